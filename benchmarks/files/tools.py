"""Handful and its peers, each started on loopback and driven over HTTP."""

import os
import signal
import socket
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any, Protocol

import httpx

from tests.server import PASSWORD, Server, environment, wait_until

PATIENCE = 900


class Tool(Protocol):
    def import_csv(self, content: bytes) -> None: ...

    def export_all(self) -> int:
        """Return how many rows came."""
        ...


class Handful:
    def __init__(self, server: Server) -> None:
        self.server = server
        server.create_admin()
        body = {"name": "Speed", "task": "classify", "language": "en"}
        self.project = f"projects/{server.api('POST', 'projects/', json=body)['id']}"

    def import_csv(self, content: bytes) -> None:
        files = {"file": ("rows.csv", content)}
        sent = self.server.api("POST", f"{self.project}/imports/", files=files)
        address = f"{self.project}/imports/{sent['id']}/"
        wait_until(lambda: self.server.api("GET", address)["state"] != "importing")

    def export_all(self) -> int:
        response = self.server.http.get(f"/api/{self.project}/export/?all=true")
        return response.content.count(b"\n")


@contextmanager
def handful(home: Path, _: Path | None) -> Iterator[Tool]:
    """With only the import's worker, since the peers train no model afterwards."""
    worker = [sys.executable, "-m", "annotator", "worker", "interactive"]
    with (
        Server(home, "--no-workers") as server,
        _running(worker, home, environment(home)),
    ):
        yield Handful(server)


class Browser:
    """A signed-in tab: it keeps cookies and sends Django's CSRF header."""

    def __init__(self, port: int, first_page: str) -> None:
        address = f"http://127.0.0.1:{port}"
        self.http = httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False)

        def is_up() -> bool:
            with suppress(httpx.TransportError):
                return self.http.get(first_page).is_success
            return False

        wait_until(is_up, PATIENCE)

    def send(self, method: str, address: str, **options: Any) -> httpx.Response:
        token = {"X-CSRFToken": self.http.cookies.get("csrftoken", "")}
        response = self.http.request(method, address, headers=token, **options)
        assert not response.is_error, response.text[:500]
        return response


class Doccano:
    def __init__(self, port: int) -> None:
        self.send = Browser(port, "/auth").send
        self.send(
            "POST", "/v1/auth/login/", json={"username": "lead", "password": PASSWORD}
        )
        project = {
            "name": "Speed",
            "description": "Speed",
            "project_type": "DocumentClassification",
            "resourcetype": "TextClassificationProject",
        }
        made = self.send("POST", "/v1/projects", json=project).json()
        self.project = f"/v1/projects/{made['id']}"

    def _run(self, action: str, **body: Any) -> str:
        task = self.send("POST", f"{self.project}/{action}", json=body).json()[
            "task_id"
        ]
        address = f"/v1/tasks/status/{task}"
        wait_until(lambda: self.send("GET", address).json()["ready"], PATIENCE)
        return task

    def import_csv(self, content: bytes) -> None:
        files = {"filepond": ("rows.csv", content)}
        upload = self.send("POST", "/v1/fp/process/", files=files).text
        self._run(
            "upload", format="CSV", task="DocumentClassification", uploadIds=[upload]
        )

    def export_all(self) -> int:
        task = self._run("download", format="JSONL", exportApproved=False)
        packed = self.send("GET", f"{self.project}/download?taskId={task}").content
        with zipfile.ZipFile(BytesIO(packed)) as archive:
            return archive.read(archive.namelist()[0]).count(b"\n")


@contextmanager
def doccano(home: Path, venv: Path) -> Iterator[Tool]:
    port, program = _free_port(), str(venv / "bin" / "doccano")
    env = _bare_environment(home) | {"DOCCANO_HOME": str(home)}
    for step in (
        ["init"],
        ["createuser", "--username", "lead", "--password", PASSWORD],
    ):
        subprocess.run([program, *step], env=env, check=True, capture_output=True)
    # Its own command listens on every address, so its server is started directly.
    env |= {
        "DATABASE_URL": f"sqlite:///{home}/db.sqlite3",
        "DJANGO_SETTINGS_MODULE": "config.settings.production",
        "MEDIA_ROOT": str(home / "media"),
        "STANDALONE": "True",
    }
    [code] = venv.glob("lib/*/site-packages/backend")
    web = [str(venv / "bin" / "gunicorn"), "config.wsgi", f"--chdir={code}"]
    web += [f"--bind=127.0.0.1:{port}", "--workers=2", f"--timeout={PATIENCE}"]
    with _running(web, home, env), _running([program, "task"], home, env):
        yield Doccano(port)


class LabelStudio:
    SETUP = (
        '<View><Text name="text" value="$text"/><Choices name="answer" toName="text">'
        '<Choice value="yes"/><Choice value="no"/></Choices></View>'
    )

    def __init__(self, port: int) -> None:
        self.send = Browser(port, "/user/signup/").send
        self.send(
            "POST",
            "/user/signup/",
            data={"email": "lead@example.org", "password": PASSWORD},
        )
        project = {"title": "Speed", "label_config": self.SETUP}
        made = self.send("POST", "/api/projects/", json=project).json()
        self.project = f"/api/projects/{made['id']}"

    def import_csv(self, content: bytes) -> None:
        self.send(
            "POST", f"{self.project}/import", files={"rows.csv": ("rows.csv", content)}
        )

    def export_all(self) -> int:
        query = {"exportType": "JSON", "download_all_tasks": True}
        return len(self.send("GET", f"{self.project}/export", params=query).json())


@contextmanager
def label_studio(home: Path, venv: Path) -> Iterator[Tool]:
    port = _free_port()
    env = _bare_environment(home) | {
        "LABEL_STUDIO_BASE_DATA_DIR": str(home),
        # It must not call home.
        "COLLECT_ANALYTICS": "false",
        "FEATURE_FLAGS_OFFLINE": "true",
        "FRONTEND_SENTRY_DSN": "",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
    }
    command = [str(venv / "bin" / "label-studio"), "start", "--no-browser"]
    command += ["--internal-host", "127.0.0.1", "--port", str(port)]
    with _running(command, home, env):
        yield LabelStudio(port)


def _bare_environment(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "LANG": "C.UTF-8", "PATH": os.defpath}


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _running(command: list[str], home: Path, env: dict[str, str]) -> Iterator[None]:
    with (home / "output.log").open("ab") as log:
        process = subprocess.Popen(
            command, cwd=home, env=env, stdout=log, stderr=log, start_new_session=True
        )
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
