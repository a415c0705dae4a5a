"""Markdown tables and the plot, from whichever runs have finished."""

import numpy as np

from benchmarks.classification.corpora import BUDGETS
from benchmarks.classification.product import ABLATION_BUDGETS
from benchmarks.classification.store import mean_curves, seeds_run
from modeling.curves import draw_curves

HANDFUL = "Handful"
UNNAMED = "Handful, no label names"
SMALL_TEXT = "small-text, "
SETFIT = "SetFit"
WITHOUT = "without "
USUAL = [SMALL_TEXT + "breaking ties", SMALL_TEXT + "random"]
BEST_OTHER = SMALL_TEXT + "best other strategy"


def tables():
    return "\n\n".join([_scores(), _seeds(), _ablation(), _times()])


def plot(path):
    panels = {}
    for name in BUDGETS:
        curves = mean_curves(name)
        others = {m: c for m, c in _peers(curves).items() if m not in (*USUAL, SETFIT)}
        curves[BEST_OTHER] = _best(others)
        shown = [HANDFUL, UNNAMED, USUAL[0], BEST_OTHER, USUAL[1], SETFIT]
        if HANDFUL in curves:
            panels[name] = {
                method: curves[method] for method in shown if curves.get(method)
            }
    if panels:
        draw_curves(panels, path, unit="Labels", score="Macro-F1")


def _scores():
    rows = []
    for name, budgets in BUDGETS.items():
        curves, errors = mean_curves(name), mean_curves(name, "ece")
        peer = _best(_peers(curves))
        for budget in curves.get(HANDFUL, ()):
            ours = curves[HANDFUL][budget]
            scores = [
                ours,
                curves.get(UNNAMED, {}).get(budget),
                peer.get(budget),
                peer.get(2 * budget),
            ]
            rows.append(
                [
                    f"`{name}`" if budget < budgets[0] else "",
                    f"{budget:,}",
                    *map(_figure, scores),
                    _labels_needed(peer, ours),
                    _figure(errors[HANDFUL][budget]),
                ]
            )
    header = ["Corpus", "Labels", "Handful", "No names", "Best peer"]
    header += ["Best peer, twice the labels", "Labels it needs to match", "ECE"]
    return _table(header, rows)


def _seeds():
    methods = [HANDFUL, UNNAMED, *USUAL, SMALL_TEXT + "k-means", SETFIT]
    rows = [[m, *(str(seeds_run(name, m)) for name in BUDGETS)] for m in methods]
    return _table(["Seeds run", *(f"`{name}`" for name in BUDGETS)], rows)


def _ablation():
    cells = {}
    for name, budget in ABLATION_BUDGETS.items():
        # The whole model may have been run on more seeds than its ablations.
        seeds = seeds_run(name, WITHOUT + "entropy")
        curves = mean_curves(name, seeds=seeds)
        errors = mean_curves(name, "ece", seeds=seeds)
        for method, curve in curves.items():
            if method == HANDFUL or method.startswith(WITHOUT):
                cells.setdefault(method, {})[name] = (
                    curve[budget],
                    errors[method][budget],
                )
    rows = [
        [
            method,
            *(_figure(found.get(name, [None])[0]) for name in ABLATION_BUDGETS),
            *map(_figure, np.mean(list(found.values()), axis=0)),
        ]
        for method, found in cells.items()
    ]
    rows.sort(key=lambda row: (row[0] != HANDFUL, row[-2]))
    header = [f"`{name}` {budget}" for name, budget in ABLATION_BUDGETS.items()]
    return _table(["", *header, "Mean", "Mean ECE"], rows)


def _times():
    rows = []
    for name in BUDGETS:
        scores, seconds = mean_curves(name), mean_curves(name, "cpu_seconds")
        for budget, theirs in (
            seconds.get(SETFIT, {}).items() if HANDFUL in seconds else ()
        ):
            ours = seconds[HANDFUL][budget]
            both = [_figure(scores[method][budget]) for method in (HANDFUL, SETFIT)]
            rows.append(
                [f"`{name}`", str(budget), *both, f"{ours:.1f}", f"{theirs:.0f}"]
            )
    header = ["Corpus", "Labels", "Handful", "SetFit"]
    return _table([*header, "CPU seconds, a round", "CPU seconds, a SetFit fit"], rows)


def _peers(curves):
    return {m: c for m, c in curves.items() if m == SETFIT or m.startswith(SMALL_TEXT)}


def _best(curves):
    """The best of the curves at each budget, chosen with hindsight."""
    budgets = sorted({budget for curve in curves.values() for budget in curve})
    return {b: max(curve.get(b, 0) for curve in curves.values()) for b in budgets}


def _labels_needed(curve, score):
    if not curve:
        return ""
    budgets, scores = list(curve), np.maximum.accumulate(list(curve.values()))
    if score > scores[-1]:
        return f"over {budgets[-1]:,}"
    if score < scores[0]:
        return f"under {budgets[0]:,}"
    return f"{np.exp(np.interp(score, scores, np.log(budgets))):,.0f}"


def _figure(score):
    return "" if score is None else f"{score:.3f}"


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
