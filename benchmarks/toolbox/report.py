"""The tables and the curves of docs/methods.md, from what has been run so far."""

from benchmarks.toolbox import plan
from modeling.curves import draw_curves


def reproduction_table():
    columns = [(t, size) for t in plan.REPRODUCED for size in (*plan.SIZES, plan.MANY)]
    rows = [["", *(f"`{trials.corpus}` {size}" for trials, size in columns), "Seconds"]]
    for method, title in plan.ROWS.items():
        results = [trials.result(method, size) for trials, size in columns]
        scores = [f"{each['macro_f1']:.3f}" if each else "" for each in results]
        longest = max((_seconds(each) for each in results if each), default=0)
        rows.append([title, *scores, f"{longest:.0f}"])
    return _markdown(rows)


def gains_table():
    corpora = (f"`{trials.corpus}`" for trials in plan.COMPARED)
    rows = [["Method", "Against", *corpora, "Seconds"]]
    for method, baseline in plan.BASELINES.items():
        gains = [_gain(trials, method, baseline) for trials in plan.COMPARED]
        results = [trials.result(method, plan.FEW) for trials in plan.COMPARED]
        costs = ", ".join(f"{_seconds(each):.0f}" for each in results if each)
        rows.append([f"`{method}`", baseline or "", *gains, costs])
    return _markdown(rows)


def draw(path):
    panels = {
        trials.corpus: {
            title: curve
            for method, title in plan.ROWS.items()
            if (curve := _curve(trials, method))
        }
        for trials in plan.REPRODUCED
    }
    draw_curves(panels, path, unit="Labels", score="Macro-F1")


def _curve(trials, method):
    results = (trials.result(method, size) for size in plan.SIZES)
    return {each["labels"]: each["macro_f1"] for each in results if each}


def _gain(trials, method, baseline):
    if not (result := trials.result(method, plan.FEW)):
        return ""
    before = baseline and trials.result(baseline, plan.FEW)
    macro_f1, accuracy = (
        f"{result[score] - before[score]:+.3f}" if before else f"{result[score]:.3f}"
        for score in ("macro_f1", "accuracy")
    )
    return f"{macro_f1} ({accuracy})"


def _seconds(result):
    return result["preparing"] + result["fitting"]


def _markdown(rows):
    rows = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
