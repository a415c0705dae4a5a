import os
import shutil
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Self

import httpx

from tests.daemons import free_port

PATIENCE = 900
INSTALLED = Path(__file__).parents[1] / "results" / "installed"


class Browser:
    """A tab: it keeps cookies and sends Django's CSRF header."""

    def __init__(self, tool: "Tool") -> None:
        address, self._csrf_cookie = f"http://127.0.0.1:{tool.port}", tool.csrf_cookie
        self.http = httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False)

    def send(self, method: str, address: str, **options: Any) -> httpx.Response:
        token = {"X-CSRFToken": self.http.cookies.get(self._csrf_cookie, "")}
        headers = token | options.pop("headers", {})
        response = self.http.request(method, address, headers=headers, **options)
        return response.raise_for_status() if response.is_error else response

    def get(self, address: str, **query: Any) -> Any:
        return self.send("GET", address, params=query or None).json()

    def post(self, address: str, **body: Any) -> Any:
        return self.send("POST", address, json=body).json()


class Tool(ABC):
    name: ClassVar[str]
    first_page: ClassVar[str]
    csrf_cookie: ClassVar[str] = "csrftoken"
    grouping: ClassVar[dict[str, Any]] = {"start_new_session": True}
    lead: Browser

    def __init__(self, home: Path, venv: Path | None = None) -> None:
        self.home, self.venv, self.port = home, venv, free_port()

    @classmethod
    @contextmanager
    def installed(cls, venv: Path | None = None) -> Iterator[Self]:
        """In a new folder. A peer's first start is slow, so what it leaves is kept."""
        with TemporaryDirectory(prefix="handful-benchmark-") as home:
            tool, kept = cls(Path(home), venv and venv.absolute()), INSTALLED / cls.name
            if venv and kept.exists():
                shutil.copytree(kept, home, dirs_exist_ok=True)
            else:
                tool.install()
                if venv:
                    shutil.copytree(home, kept)
            yield tool

    @contextmanager
    def running(self) -> Iterator[float]:
        """Gives the seconds from its start until the first page came."""
        browser, started = Browser(self), time.perf_counter()
        with ExitStack() as stack:
            self.processes = [
                stack.enter_context(self.process(each)) for each in self.commands()
            ]
            while not self._is_up(browser):
                assert all(each.poll() is None for each in self.processes), self._log()
                time.sleep(0.02)
            yield time.perf_counter() - started

    @contextmanager
    def process(self, command: Sequence[str]) -> Iterator["subprocess.Popen[bytes]"]:
        with (self.home / "output.log").open("ab") as log:
            process = subprocess.Popen(
                command,
                cwd=self.home,
                env=self.environment(),
                stdout=log,
                stderr=log,
                **self.grouping,
            )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _is_up(self, browser: Browser) -> bool:
        with suppress(httpx.TransportError):
            return browser.send("GET", self.first_page).is_success
        return False

    def _log(self) -> str:
        return (self.home / "output.log").read_text()

    def environment(self) -> dict[str, str]:
        return {"HOME": str(self.home), "LANG": "C.UTF-8", "PATH": os.defpath}

    def install(self) -> None:
        with self.running():
            pass

    def wait_until_ready(self) -> None:  # noqa: B027 (most have nothing to wait for)
        """For what the tool does by itself after an import."""

    @abstractmethod
    def commands(self) -> list[list[str]]: ...

    @abstractmethod
    def create_project(self, labels: Sequence[str]) -> None:
        """Sign in as `lead`, and create the project of the other steps."""

    @abstractmethod
    def add_annotator(self, name: str) -> Browser: ...

    @abstractmethod
    def import_csv(self, content: bytes) -> None: ...

    @abstractmethod
    def export_all(self) -> int:
        """Return how many rows came."""

    @abstractmethod
    def work(self, browser: Browser) -> Iterator[int]:
        """Yield the id of each item given, and answer it on the way to the next."""

    @abstractmethod
    def listing(self, word: str) -> Callable[[], int]:
        """What fetches the list's first page, and returns how many items match."""
