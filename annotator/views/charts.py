"""The geometry of the charts. Their templates only put it into SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotator.services.curves import Point

WIDTH, HEIGHT = 720, 300
LEFT, RIGHT, TOP, BOTTOM = 46, 700, 12, 254
AXES = {"labels": "Training labels", "hours": "Hours worked"}
MEASURES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}
SPARK_WIDTH, SPARK_HEIGHT = 96, 28


class Tick(NamedTuple):
    at: str
    text: str


class Dot(NamedTuple):
    x: str
    y: str
    title: str


@dataclass(frozen=True)
class Series:
    average: str  # "macro" or "micro"
    line: str
    band: str
    dots: list[Dot]


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    series: list[Series]
    target: Tick | None
    frame = {
        "width": WIDTH,
        "height": HEIGHT,
        "left": LEFT,
        "right": RIGHT,
        "bottom": BOTTOM,
    }


def draw_curve(
    curve: Sequence[Point], *, axis: str, measure: str, target: float | None
) -> Chart:
    names = {average: f"{average}_{measure}" for average in ["micro", "macro"]}
    shown = [
        p.scores[name] for p in curve for name in names.values() if name in p.scores
    ]
    lowest = min(target or 1, 0.9, *(score.low for score in shown))
    x_ticks = _ticks(
        0, max(getattr(point, axis) for point in curve) or 1, whole=axis == "labels"
    )
    y_ticks = _ticks(100 * lowest, 100, whole=True)
    x = _scale(x_ticks[0], x_ticks[-1], LEFT, RIGHT)
    y = _scale(y_ticks[0] / 100, y_ticks[-1] / 100, BOTTOM, TOP)

    def series(average: str, name: str) -> Series:
        points = [
            (p, x(getattr(p, axis)), p.scores[name]) for p in curve if name in p.scores
        ]
        upper = [f"{at},{y(score.high)}" for _, at, score in points]
        lower = [f"{at},{y(score.low)}" for _, at, score in reversed(points)]
        dots = [
            Dot(
                at,
                y(score.value),
                f"Model {point.model}, {point.labels:,} labels: {score.value:.0%} "
                f"({score.low:.0%} to {score.high:.0%})",
            )
            for point, at, score in points
        ]
        line = " ".join(f"{dot.x},{dot.y}" for dot in dots)
        return Series(average, line, " ".join(upper + lower), dots)

    return Chart(
        title=f"{MEASURES[measure]} against {AXES[axis].lower()}",
        x_title=AXES[axis],
        x_ticks=[Tick(x(tick), f"{tick:,g}") for tick in x_ticks],
        y_ticks=[Tick(y(tick / 100), f"{tick:g}%") for tick in y_ticks],
        series=[each for pair in names.items() if (each := series(*pair)).dots],
        target=Tick(y(target), f"Target {100 * target:g}%") if target else None,
    )


def draw_trend(curve: Sequence[Point], name: str) -> str:
    """The points of a line that is too small for axes; none until it has two."""
    points = [point for point in curve if name in point.scores]
    if len(points) < 2:
        return ""
    values = [point.scores[name].value for point in points]
    x = _scale(points[0].labels, points[-1].labels, 2, SPARK_WIDTH - 2)
    # A floor under the range keeps noise from looking like a climb.
    y = _scale(min(*values, max(values) - 0.2), max(values), SPARK_HEIGHT - 2, 2)
    return " ".join(f"{x(p.labels)},{y(p.scores[name].value)}" for p in points)


def _scale(low: float, high: float, start: int, end: int) -> Callable[[float], str]:
    span = (high - low) or 1
    return lambda value: f"{start + (value - low) / span * (end - start):.1f}"


def _ticks(low: float, high: float, *, whole: bool) -> list[float]:
    """Round numbers that enclose the range, in at most about six steps."""
    rough = max((high - low) / 6, 1 if whole else 0)
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
