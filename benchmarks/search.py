"""Time a search in Handful and its peers, by the request that each one's page makes.

python -m benchmarks.search [--rows N] [--doccano VENV] [--label-studio VENV]
"""

import argparse
import re
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.files import tools
from benchmarks.files.__main__ import sheet

WORDS = ["refund", "card", "exchange", "identity"]
REPEATS = 8


def in_handful(tool, word):
    """The reply is 50 rows of finished HTML."""
    address, headers = f"/{tool.project}/items/", {"HX-Request": "true"}

    def search():
        page = tool.server.http.get(address, params={"text": word}, headers=headers)
        return int(re.search(r'id="count">([\d,]+)', page.text)[1].replace(",", ""))

    return search


def in_doccano(tool, word):
    address, query = f"{tool.project}/examples", {"limit": 10, "offset": 0, "q": word}
    return lambda: tool.send("GET", address, params=query).json()["count"]


def in_label_studio(tool, word):
    """Its search is a saved filter. Saving it is not timed."""
    project = int(tool.project.rpartition("/")[2])
    rule = {
        "filter": "filter:tasks:data.text",
        "operator": "contains",
        "type": "String",
    }
    filters = {"conjunction": "and", "items": [rule | {"value": word}]}
    body = {"project": project, "data": {"filters": filters}}
    view = tool.send("POST", "/api/dm/views/", json=body).json()["id"]
    query = {"project": project, "view": view, "page": 1, "page_size": 30}
    return lambda: tool.send("GET", "/api/tasks", params=query).json()["total"]


def measure(start, venv, searching, content):
    with TemporaryDirectory() as home, start(Path(home), venv) as tool:
        tool.import_csv(content)
        times, found = [], {}
        for word in WORDS:
            search = searching(tool, word)
            for _ in range(REPEATS):
                started = time.perf_counter()
                found[word] = search()
                times.append(1000 * (time.perf_counter() - started))
    return f"first {times[0]:.0f} ms, median {median(times[1:]):.1f} ms, found {found}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--doccano", type=Path, metavar="VENV")
    parser.add_argument("--label-studio", type=Path, metavar="VENV")
    options = parser.parse_args()
    content = sheet(options.rows, labelled=False)
    print("Handful:", measure(tools.handful, None, in_handful, content), flush=True)
    for name, start, venv, searching in [
        ("doccano", tools.doccano, options.doccano, in_doccano),
        ("Label Studio", tools.label_studio, options.label_studio, in_label_studio),
    ]:
        if venv:
            print(f"{name}:", measure(start, venv.absolute(), searching, content))


if __name__ == "__main__":
    main()
