import subprocess
import zipfile
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from itertools import cycle
from typing import Any

from benchmarks.tools.base import PATIENCE, Browser, Tool
from tests.server import PASSWORD, wait_until


class Doccano(Tool):
    name = "doccano"
    first_page = "/auth"

    def environment(self) -> dict[str, str]:
        return super().environment() | {
            "DATABASE_URL": f"sqlite:///{self.home}/db.sqlite3",
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "DOCCANO_HOME": str(self.home),
            "MEDIA_ROOT": str(self.home / "media"),
            "STANDALONE": "True",
        }

    def install(self) -> None:
        account = ["--username", "lead", "--password", PASSWORD]
        for step in ["init"], ["createuser", *account]:
            command = [self.venv / "bin" / "doccano", *step]
            subprocess.run(
                command, env=self.environment(), check=True, capture_output=True
            )

    def commands(self) -> list[list[str]]:
        """Its own command listens on every address, so its server is started here."""
        [code] = self.venv.glob("lib/*/site-packages/backend")
        web = [str(self.venv / "bin" / "gunicorn"), "config.wsgi", f"--chdir={code}"]
        web += [f"--bind=127.0.0.1:{self.port}", "--workers=2", f"--timeout={PATIENCE}"]
        return [web, [str(self.venv / "bin" / "doccano"), "task"]]

    def create_project(self, labels: Sequence[str]) -> None:
        self.lead = self._sign_in("lead")
        made = self.lead.post(
            "/v1/projects",
            name="Speed",
            description="Speed",
            project_type="DocumentClassification",
            resourcetype="TextClassificationProject",
            single_class_classification=True,
        )
        self.project = f"/v1/projects/{made['id']}"
        address = f"{self.project}/category-types"
        self.labels = [self.lead.post(address, text=name)["id"] for name in labels]

    def add_annotator(self, name: str) -> Browser:
        form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
        user = self.lead.post("/v1/users/create", **form)["id"]
        roles = {role["name"]: role["id"] for role in self.lead.get("/v1/roles")}
        self.lead.post(f"{self.project}/members", user=user, role=roles["annotator"])
        return self._sign_in(name)

    def _sign_in(self, name: str) -> Browser:
        (browser := Browser(self)).send("GET", self.first_page)
        browser.post("/v1/auth/login/", username=name, password=PASSWORD)
        return browser

    def _run(self, action: str, **body: Any) -> str:
        task = self.lead.post(f"{self.project}/{action}", **body)["task_id"]
        wait_until(lambda: self.lead.get(f"/v1/tasks/status/{task}")["ready"], PATIENCE)
        return task

    def import_csv(self, content: bytes) -> None:
        files = {"filepond": ("rows.csv", content)}
        upload = self.lead.send("POST", "/v1/fp/process/", files=files).text
        self._run(
            "upload", format="CSV", task="DocumentClassification", uploadIds=[upload]
        )

    def export_all(self) -> int:
        task = self._run("download", format="JSONL", exportApproved=False)
        packed = self.lead.send("GET", f"{self.project}/download?taskId={task}").content
        with zipfile.ZipFile(BytesIO(packed)) as archive:
            return archive.read(archive.namelist()[0]).count(b"\n")

    def work(self, browser: Browser) -> Iterator[int]:
        """It has no queue: everyone walks the same list."""
        examples = f"{self.project}/examples"
        for place, label in enumerate(cycle(self.labels)):
            [item] = browser.get(examples, limit=1, offset=place)["results"]
            browser.get(categories := f"{examples}/{item['id']}/categories")
            yield item["id"]
            browser.post(categories, label=label)
            browser.get(categories)
            browser.post(f"{examples}/{item['id']}/states")
            browser.get(f"{examples}/{item['id']}")
            browser.get(f"{self.project}/metrics/progress")

    def listing(self, word: str) -> Callable[[], int]:
        address = f"{self.project}/examples"
        return lambda: self.lead.get(address, limit=10, offset=0, q=word)["count"]
