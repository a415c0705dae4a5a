"""Draw learning curves."""

import math
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

Curve = Mapping[int, float]
"""Scores by budget."""

COLUMNS = 3
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#56b4e9", "#e69f00", "#009e73", "#999999", "#cc79a7", "#d55e00"]


def draw_curves(
    panels: Mapping[str, Mapping[str, Curve]], path: Path, *, unit: str, score: str
) -> None:
    """Draw a panel per title and a line per method, the first in bold."""
    columns = min(len(panels), COLUMNS)
    rows = math.ceil(len(panels) / columns)
    figure = Figure(
        figsize=(3.2 * max(columns, 2), 2.7 * rows + 0.5), layout="constrained"
    )
    methods = list(dict.fromkeys(name for curves in panels.values() for name in curves))
    lines = {}
    for place, (title, curves) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(rows, columns, place, title=title, xlabel=unit)
        for name, curve in curves.items():
            rank = methods.index(name)
            [lines[name]] = axes.plot(
                *zip(*sorted(curve.items()), strict=True),
                color=COLOURS[rank % len(COLOURS)],
                linewidth=1.3 if rank else 2.4,
                marker="o",
                markersize=3,
                zorder=len(methods) + 2 - rank,
            )
        axes.set_xlim(left=0)
        axes.grid(color="#e8e8e8")
        axes.spines[["top", "right"]].set_visible(False)
    figure.supylabel(score, fontsize="medium")
    figure.legend(
        [lines[name] for name in methods],
        methods,
        loc="outside lower center",
        ncols=COLUMNS,
        frameon=False,
    )
    figure.savefig(path, dpi=110)
