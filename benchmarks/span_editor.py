"""How long the span editor makes a person wait, in a real browser.

    python -m benchmarks.span_editor

The documents are generated: 50 pages of 500 words, with 2,000 names in each. Three are
imported with their spans, which makes 6,000 known mentions. The others are unread, and
every name in them is a known one. No worker runs. Run it on a quiet machine.
"""

import json
import random
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import sync_playwright

from tests.server import Server, handful

RESULTS = Path(__file__).parent / "results"
SENTENCES, NAMES = 1000, 5000
LABELLED, UNREAD = 3, 3
OPENINGS, ROUNDS, ANSWERS = 3, 15, 60
WORDS = "the party shall pay within days after written notice to court under clause"

# It ends once the frame that shows the change is painted.
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
OPENED = f"async () => {{ await {PAINTED}; return performance.now(); }}"
PRESS = f"""async (key) => {{
    await {PAINTED};
    const started = performance.now();
    const event = new KeyboardEvent("keydown", {{ ...key, bubbles: true }});
    document.getElementById("text").dispatchEvent(event);
    await {PAINTED};
    return performance.now() - started;
}}"""
ANSWER = """() => new Promise((done) => {
    const accept = document.getElementById("accept");
    const button = accept.hidden ? "nothing" : (accept.click(), "save");
    const started = performance.now();
    document.addEventListener("htmx:afterSwap", function heard(event) {
        if (event.target.id !== "card") return;
        document.removeEventListener("htmx:afterSwap", heard);
        document.body.offsetHeight;
        done(performance.now() - started);
    });
    document.getElementById(button).click();
})"""
KEYS = {
    "choose_a_span": {"key": "ArrowDown"},
    "relabel": {"key": "2"},
    "move_an_edge": {"key": "ArrowRight", "shiftKey": True},
    "remove": {"key": "Delete"},
    "undo": {"key": "z", "ctrlKey": True},
    "next_passage": {"key": "Enter"},
}


def main():
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        path, data = Path(home, "documents.jsonl"), Path(home, "data")
        path.write_text("\n".join(map(json.dumps, documents(random.Random(0)))))
        handful(data, "import", "Long", path, "--task", "spans", check=True)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-background-networking", "--disable-component-update"],
        )
        with Server(data, "--no-workers") as server:
            figures = measure(server, browser.new_page(base_url=server.url))
    RESULTS.mkdir(exist_ok=True)
    report = json.dumps(figures, indent=1)
    (RESULTS / "span-editor.json").write_text(report)
    print(report)


def documents(rng):
    def made_up_word():
        syllables = (rng.choice("bdgklmnprstv") + rng.choice("aeiou") for _ in range(3))
        return "".join(syllables).title()

    names = [f"{made_up_word()} {made_up_word()}" for _ in range(NAMES)]
    used = []
    for number in range(LABELLED + UNREAD):
        text, spans = "", []
        for _ in range(SENTENCES):
            text += "Then"
            for name in rng.sample(names if number < LABELLED else used, k=2):
                text += " ".join(["", *rng.choices(WORDS.split(), k=10), ""])
                label = ("person", "firm", "place")[ord(name[0]) % 3]
                start, text = len(text), text + name
                spans.append({"start": start, "end": len(text), "label": label})
                used += [name] * (number < LABELLED)
            text += ". "
        yield {"text": text} | ({"spans": spans} if number < LABELLED else {})


def measure(server, page):
    server.create_admin()
    page.context.add_cookies(
        [
            {"name": name, "value": value, "url": server.url}
            for name, value in server.http.cookies.items()
        ]
    )
    items = server.api("GET", "projects/1/documents/")["results"]
    unread = next(
        row["item"]
        for row in items[LABELLED:]
        if not server.api("GET", f"projects/1/documents/{row['item']}/")["reserved"]
    )
    figures = {
        "labelled_document": time_document(page, items[0]["item"]),
        "document_of_suggestions": time_document(page, unread),
    }
    page.goto("/projects/1/label/")
    figures["answer_to_next_ms"] = summary(
        [page.evaluate(ANSWER) for _ in range(ANSWERS)]
    )
    return figures


def time_document(page, item):
    openings = []
    for _ in range(OPENINGS):
        page.goto(f"/projects/1/documents/{item}/")
        openings.append(page.evaluate(OPENED))
    figures = {"spans": page.locator("mark").count(), "open_ms": summary(openings)}
    waits = {action: [] for action in KEYS}
    for _ in range(ROUNDS):
        for action, key in KEYS.items():
            waits[action].append(page.evaluate(PRESS, key))
    page.wait_for_selector("#standing:not(:has-text('saving'))")
    return figures | {f"{action}_ms": summary(waits[action]) for action in KEYS}


def summary(waits):
    median, slow = np.percentile(waits, [50, 95])
    return {"median": round(median, 1), "p95": round(slow, 1)}


if __name__ == "__main__":
    main()
