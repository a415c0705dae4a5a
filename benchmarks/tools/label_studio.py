from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from xml.sax.saxutils import quoteattr

from benchmarks.tools.base import Browser, Tool
from tests.server import PASSWORD


class LabelStudio(Tool):
    name = "Label Studio"
    first_page = "/user/signup/"

    def environment(self) -> dict[str, str]:
        return super().environment() | {
            "LABEL_STUDIO_BASE_DATA_DIR": str(self.home),
            # It must not call home.
            "COLLECT_ANALYTICS": "false",
            "FEATURE_FLAGS_OFFLINE": "true",
            "FRONTEND_SENTRY_DSN": "",
            "LATEST_VERSION_CHECK": "false",
            "SENTRY_DSN": "",
        }

    def commands(self) -> list[list[str]]:
        start = [str(self.venv / "bin" / "label-studio"), "start", "--no-browser"]
        return [[*start, "--internal-host", "127.0.0.1", "--port", str(self.port)]]

    def create_project(self, labels: Sequence[str]) -> None:
        self.lead, self.labels = self.add_annotator("lead"), labels or ["yes", "no"]
        choices = "".join(f"<Choice value={quoteattr(name)}/>" for name in self.labels)
        setup = (
            '<View><Text name="text" value="$text"/>'
            f'<Choices name="answer" toName="text">{choices}</Choices></View>'
        )
        made = self.lead.post("/api/projects/", title="Speed", label_config=setup)
        self.project = made["id"]

    def add_annotator(self, name: str) -> Browser:
        (browser := Browser(self)).send("GET", self.first_page)
        form = {"email": f"{name}@example.org", "password": PASSWORD}
        browser.send("POST", self.first_page, data=form)
        return browser

    def import_csv(self, content: bytes) -> None:
        files = {"rows.csv": ("rows.csv", content)}
        self.lead.send("POST", f"/api/projects/{self.project}/import", files=files)

    def export_all(self) -> int:
        address = f"/api/projects/{self.project}/export"
        return len(self.lead.get(address, exportType="JSON", download_all_tasks=True))

    def work(self, browser: Browser) -> Iterator[int]:
        project = self.project
        choice = {"from_name": "answer", "to_name": "text", "type": "choices"}
        for label in cycle(self.labels):
            item = browser.post(f"/api/dm/actions?id=next_task&project={project}")["id"]
            browser.get("/api/label_links", project=project, expand="label")
            yield item
            browser.post(
                f"/api/tasks/{item}/annotations?project={project}",
                result=[choice | {"value": {"choices": [label]}}],
                lead_time=1,
                project=project,
            )

    def listing(self, word: str) -> Callable[[], int]:
        """Its search is a saved filter. Saving it is not timed."""
        rule = {"filter": "filter:tasks:data.text", "operator": "contains"}
        rules = [rule | {"type": "String", "value": word}] if word else []
        data = {"filters": {"conjunction": "and", "items": rules}}
        view = self.lead.post("/api/dm/views/", project=self.project, data=data)["id"]
        query = {"project": self.project, "view": view, "page": 1, "page_size": 30}
        return lambda: self.lead.get("/api/tasks", **query)["total"]
