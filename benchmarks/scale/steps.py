"""What is measured at one size, against a real server and real workers."""

import json
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.texts import sheet, true_labels
from benchmarks.timing import crowd, percentiles, repeat
from benchmarks.tools import HandfulAtRest
from benchmarks.tools.base import PATIENCE, Browser
from benchmarks.tools.handful import HANDFUL, HTMX
from tests.server import wait_until

ANSWERS = 2000
LATER_ROUNDS = 3
# These send the whole project, or a model, so they cannot but grow.
DOWNLOADS = re.compile("archive|download|left-out|/api/.*/export/$")
FILTERS = [
    "page=100",
    "text=refund",
    "text=card",
    "text=%22my+card%22",
    "column=id%3D1",
    "state=unlabelled",
    "state=labelled",
    "state=reserved",
    "label=1",
    "predicted=1&state=unlabelled&order=surest",
    "order=least_sure",
]


class Installation(HandfulAtRest):
    database_url = ""
    # In one session, as under `handful serve`. Linux weighs niceness only within one.
    grouping = {"process_group": 0}

    def environment(self):
        ours = {"DJANGO_SETTINGS_MODULE": "annotator.settings"}
        return super().environment() | ours | {"DATABASE_URL": self.database_url}

    def worker(self, queue):
        return self.process([*HANDFUL, "worker", queue])


def measure(items, *, database_url, seconds):
    with Installation.installed() as tool, ExitStack() as stack:
        tool.database_url = database_url
        stack.enter_context(tool.running())
        processes = dict(zip(["web", "interactive"], tool.processes, strict=True))
        tool.create_project(sorted(set(true_labels())))
        figures = time_import(tool, items)
        made = populate(tool, min(ANSWERS, items // 5))
        processes["rounds"] = stack.enter_context(tool.worker("rounds"))
        figures |= time_rounds(tool)
        figures["pages"] = time_pages(tool, made["addresses"])
        processes["slow"] = stack.enter_context(tool.worker("slow"))
        team = [signed_in(tool, session) for session in made["sessions"]]
        before = model_number(tool)
        figures["crowd"] = crowd(tool, team, seconds=seconds, pace=1)
        figures["crowd"]["models"] = model_number(tool) - before
        figures["peak_mb"] = {name: peak_mb(each) for name, each in processes.items()}
    return figures


def time_import(tool, items):
    tool.upload(sheet(items))
    started, card = time.perf_counter(), f"{tool.project}/label/"
    wait_until(
        lambda: "data-passage" in tool.lead.send("GET", card, headers=HTMX).text,
        PATIENCE,
    )
    figures = {"first_item_s": time.perf_counter() - started}
    tool.wait_for("index")
    figures["indexed_s"] = time.perf_counter() - started
    for name, query in [("search", "text=refund"), ("column", "column=id%3D1")]:
        started = time.perf_counter()
        tool.lead.send("GET", f"{tool.project}/items/?{query}", headers=HTMX)
        figures[f"first_{name}_ms"] = 1000 * (time.perf_counter() - started)
    return figures


def populate(tool, answers):
    command = [sys.executable, "-m", "benchmarks.scale.populate", str(answers)]
    return json.loads(subprocess.check_output(command, env=tool.environment()))


def time_rounds(tool):
    """The first also waits for the worker to start, and for the pool to be read."""
    started = time.perf_counter()
    tool.wait_for("round")
    first, later, work = time.perf_counter() - started, [], tool.work(tool.lead)
    for _ in range(LATER_ROUNDS):
        for _ in range(2):  # Too few for a batch, so each round has to be asked for.
            next(work)
        started = time.perf_counter()
        tool.lead.post(f"{tool.api}/train/")
        tool.wait_for("round")
        later.append(time.perf_counter() - started)
    return {"first_round_s": first, "round_s": max(later)}


def time_pages(tool, addresses):
    filters = [f"{tool.project}/items/?{query}" for query in FILTERS]
    pages = {}
    for address in [*addresses, *filters]:
        fetch = partial(tool.lead.http.get, address)
        if not DOWNLOADS.search(address) and fetch().is_success:
            name = re.sub(r"/\d+/", "/N/", address)
            pages[name] = percentiles(repeat(fetch, times=100, seconds=1))
    return pages


def signed_in(tool, session):
    browser = Browser(tool)
    browser.http.cookies.set("handful_session", session)
    browser.send("GET", f"{tool.project}/label/")
    return browser


def model_number(tool):
    return tool.lead.get(f"{tool.api}/status/")["model"]


def peak_mb(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024
