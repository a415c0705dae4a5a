import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle

from benchmarks.tools.base import PATIENCE, Browser, Tool
from tests.server import PASSWORD, environment, wait_until

HANDFUL = [sys.executable, "-m", "annotator"]
HTMX = {"HX-Request": "true"}


class Handful(Tool):
    """As `handful serve` runs it, so it encodes the texts and trains all the while."""

    name = "Handful, training"
    first_page = "/sign-in/"
    csrf_cookie = "handful_csrf"

    def environment(self) -> dict[str, str]:
        return environment(self.home)

    def commands(self) -> list[list[str]]:
        return [[*HANDFUL, "serve", "--port", str(self.port)]]

    def create_project(self, labels: Sequence[str]) -> None:
        link = re.findall(r"once, at (\S+)", self._log())[-1]
        self.lead = self._sign_up(link, "lead")
        body = {"name": "Speed", "task": "classify", "language": "en"}
        self.project = f"/projects/{self.lead.post('/api/projects/', **body)['id']}"
        self.api = f"/api{self.project}"
        self.labels = [
            self.lead.post(f"{self.api}/labels/", name=n)["id"] for n in labels
        ]

    def add_annotator(self, name: str) -> Browser:
        invitation = self.lead.post(f"{self.api}/invitations/", role="annotator")
        return self._sign_up(invitation["link"], name)

    def _sign_up(self, link: str, name: str) -> Browser:
        (browser := Browser(self)).send("GET", link)
        form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
        assert browser.send("POST", link, data=form).is_redirect
        return browser

    def upload(self, content: bytes) -> str:
        """Return the import's address."""
        files = {"file": ("rows.csv", content)}
        sent = self.lead.send("POST", f"{self.api}/imports/", files=files).json()
        return f"{self.api}/imports/{sent['id']}/"

    def import_csv(self, content: bytes) -> None:
        address = self.upload(content)
        wait_until(lambda: self.lead.get(address)["state"] != "importing", PATIENCE)

    def wait_until_ready(self) -> None:
        self.wait_for("index", "round")

    def wait_for(self, *kinds: str) -> None:
        def are_done() -> bool:
            jobs = self.lead.get(f"{self.api}/status/")["jobs"]
            ours = [job for job in jobs if job["kind"] in kinds]
            assert all(job["state"] != "failed" for job in ours), ours
            return not ours

        wait_until(are_done, PATIENCE)

    def export_all(self) -> int:
        return self.lead.send("GET", f"{self.api}/export/?all=true").content.count(
            b"\n"
        )

    def work(self, browser: Browser) -> Iterator[int]:
        card = browser.send("GET", f"{self.project}/label/", headers=HTMX).text
        for label in cycle(self.labels):
            yield (passage := int(re.findall(r'data-passage="(\d+)', card)[0]))
            form = {"marks": json.dumps([[label, None, None]]), "seconds": 1}
            address = f"{self.project}/passages/{passage}/answer/"
            card = browser.send("POST", address, data=form, headers=HTMX).text

    def listing(self, word: str) -> Callable[[], int]:
        def fetch() -> int:
            address, query = f"{self.project}/items/", {"text": word}
            rows = self.lead.send("GET", address, params=query, headers=HTMX).text
            return int(re.findall(r'id="count">([\d,]+)', rows)[0].replace(",", ""))

        return fetch


class HandfulAtRest(Handful):
    """With only the import's worker, since the peers train no model."""

    name = "Handful"

    def commands(self) -> list[list[str]]:
        [serve] = super().commands()
        return [[*serve, "--no-workers"], [*HANDFUL, "worker", "interactive"]]

    def wait_until_ready(self) -> None:
        self.wait_for("index")
