"""How long a person waits in a real browser for the first item, the next, and a model.

    python -m benchmarks.loop [CORPUS] [--items N]

Run it with nothing else on the machine.
"""

import argparse
import gzip
import json
import shutil
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import sync_playwright

from tests.browser.actions import create_project, signed_in_to, upload_and_start
from tests.server import Server, wait_until
from tests.shared_files import SHARED

RESULTS = Path(__file__).parent / "results"
ANSWERS = 150

# Times the request, and from the key going down until the next card is laid out.
ANSWER = """(name) => new Promise((done) => {
    const search = document.getElementById("search");
    search.value = name;
    search.dispatchEvent(new Event("input"));
    const path = document.getElementById("answer").getAttribute("hx-post");
    const address = new URL(path, location).href;
    const started = performance.now();
    document.addEventListener("htmx:afterSwap", function heard(event) {
        if (event.target.id !== "card") return;
        document.removeEventListener("htmx:afterSwap", heard);
        document.body.offsetHeight;
        const [request] = performance.getEntriesByName(address);
        performance.clearResourceTimings();
        done([request.responseEnd - request.requestStart, performance.now() - started]);
    });
    const enter = new KeyboardEvent("keydown", {key: "Enter", bubbles: true});
    document.body.dispatchEvent(enter);
})"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="banking77")
    parser.add_argument("--items", type=int, default=10_000)
    options = parser.parse_args()
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        truth, path = write_pool(options.corpus, options.items, Path(home))
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-background-networking", "--disable-component-update"],
        )
        with Server(Path(home, "data")) as server:
            figures = measure(
                server, browser.new_page(base_url=server.url), truth, path
            )
    RESULTS.mkdir(exist_ok=True)
    report = json.dumps(figures, indent=1)
    (RESULTS / f"loop-{options.corpus}-{options.items}.json").write_text(report)
    print(report)


def write_pool(corpus, size, folder):
    """Past the corpus's size, its texts come again with a number added."""
    with gzip.open(SHARED / f"corpora/{corpus}/train.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    truth, path = {}, folder / "pool.jsonl"
    with path.open("w") as file:
        for number, row in enumerate(islice(cycle(rows), size)):
            text = row["text"] + (f" #{number}" if number >= len(rows) else "")
            truth[str(number)] = row["labels"][0]
            print(json.dumps({"id": str(number), "text": text}), file=file)
    return truth, path


def measure(server, page, truth, path):
    signed_in_to(server, page)
    create_project(page, "One label per item", sorted(set(truth.values())))
    wait_until(lambda: server.http.get("/healthz").is_success)
    time.sleep(5)  # A person takes longer to find their file.

    started = time.monotonic()
    upload_and_start(page, path)
    figures = {"upload_to_first_item_s": time.monotonic() - started}
    server.wait_until_idle(1, seconds=900)
    figures["upload_to_encoder_in_use_s"] = time.monotonic() - started

    def answer_many():
        waits = []
        for _ in range(ANSWERS):
            waits.append(page.evaluate(ANSWER, truth[page.inner_text("#item-id")]))
            time.sleep(0.05)
        medians, slow = np.percentile(waits, [50, 95], axis=0)
        return {
            name: {"median": medians[column], "p95": slow[column]}
            for column, name in enumerate(["request", "key_to_screen"])
        }

    server.api("PATCH", "projects/1/", json={"batch_size": 1000})
    figures["answer_to_next_ms"] = answer_many()
    # At this pace a batch fills faster than a round, so the worker never rests.
    server.api("PATCH", "projects/1/", json={"batch_size": 10})
    figures["answer_to_next_while_training_ms"] = answer_many()
    server.api("PATCH", "projects/1/", json={"batch_size": 30})
    figures["round_s"] = time_rounds(server, page, truth)
    return figures


def kinds_under_way(server):
    return [job["kind"] for job in server.api("GET", "projects/1/status/")["jobs"]]


def time_rounds(server, page, truth):
    """From asking for a round until it is scored. Fine-tuning runs beside it."""
    seconds = []
    for _ in range(5):
        for _ in range(10):
            page.evaluate(ANSWER, truth[page.inner_text("#item-id")])
        wait_until(lambda: "round" not in kinds_under_way(server))
        started = time.monotonic()
        job = f"projects/1/jobs/{server.api('POST', 'projects/1/train/')['id']}/"
        wait_until(lambda job=job: server.api("GET", job)["state"] == "done")
        seconds.append(time.monotonic() - started)
    return {"median": np.median(seconds), "slowest": max(seconds)}


if __name__ == "__main__":
    main()
