"""Timing steps over HTTP, and printing the figures."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np


def repeat(step, *, times, seconds):
    """Milliseconds for each of so many steps, or of the three or more that fit."""
    taken, deadline = [], time.perf_counter() + seconds
    while len(taken) < 3 or (len(taken) < times and time.perf_counter() < deadline):
        started = time.perf_counter()
        step()
        taken.append(1000 * (time.perf_counter() - started))
    return taken


def percentiles(taken):
    median, slow = np.percentile(taken, [50, 95]).tolist()
    return {"median": median, "p95": slow, "slowest": max(taken), "steps": len(taken)}


def crowd(tool, browsers, *, seconds, pace=0):
    """Everyone answers at once: without a pause, or every `pace` seconds.

    At a pace, a wait counts from when the answer was due, so falling behind shows.
    """

    def annotate(place):
        work, given, waits, errors = works[place], {firsts[place]}, [], 0
        due = started + pace * place / len(browsers)
        while due < started + seconds:
            time.sleep(max(0, due - time.perf_counter()))
            try:
                given.add(next(work))
                waits.append(1000 * (time.perf_counter() - due))
            except (httpx.HTTPError, LookupError):
                work, errors = tool.work(browsers[place]), errors + 1
            due = due + pace if pace else time.perf_counter()
        return given, waits, errors

    works = [tool.work(browser) for browser in browsers]
    with ThreadPoolExecutor(len(browsers)) as pool:
        firsts = list(pool.map(next, works))
        started = time.perf_counter()
        given, waits, errors = zip(*pool.map(annotate, range(len(works))), strict=True)
    taken = [wait for own in waits for wait in own]
    holders = Counter(item for own in given for item in own)
    return percentiles(taken) | {
        "a_second": len(taken) / (time.perf_counter() - started),
        "errors": sum(errors),
        "given_twice": sum(people > 1 for people in holders.values()),
    }


def rounded(number):
    return f"{number:,.0f}" if number >= 20 else f"{number:.1f}"


def print_table(header, rows):
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(map(str, cells))} |")
    print(flush=True)
