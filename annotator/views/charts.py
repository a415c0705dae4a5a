"""The geometry of the charts. Their templates only put it into SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotator.services.curves import Point
from modeling.scoring.intervals import Estimate

WIDTH, HEIGHT = 720, 300
LEFT, RIGHT, TOP, BOTTOM = 46, 700, 12, 254
AXES = {"labels": "Training labels", "hours": "Hours worked"}
MEASURES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}
SPARK_WIDTH, SPARK_HEIGHT = 96, 28


class Spot(NamedTuple):
    at: float
    score: Estimate
    title: str


class Line(NamedTuple):
    style: str  # A class of the style sheet, which gives it its colour.
    name: str
    spots: list[Spot]


class Tick(NamedTuple):
    at: str
    text: str


class Dot(NamedTuple):
    x: str
    y: str
    title: str


@dataclass(frozen=True)
class Series:
    style: str
    name: str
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
    lines = [
        Line(
            average,
            average.capitalize(),
            [
                Spot(getattr(p, axis), score, f"Model {p.model}, {p.labels:,} labels")
                for p in curve
                if (score := p.scores.get(f"{average}_{measure}"))
            ],
        )
        for average in ["micro", "macro"]
    ]
    return draw_lines(lines, axis=axis, measure=MEASURES[measure], target=target)


def draw_lines(
    lines: Sequence[Line], *, axis: str, measure: str, target: float | None = None
) -> Chart:
    spots = [spot for line in lines for spot in line.spots]
    lowest = min(target or 1, 0.9, *(spot.score.low for spot in spots))
    furthest = max((spot.at for spot in spots), default=0)
    x_ticks = _ticks(0, furthest or 1, whole=axis == "labels")
    y_ticks = _ticks(100 * lowest, 100, whole=True)
    x = _scale(x_ticks[0], x_ticks[-1], LEFT, RIGHT)
    y = _scale(y_ticks[0] / 100, y_ticks[-1] / 100, BOTTOM, TOP)

    def series(line: Line) -> Series:
        upper = [f"{x(at)},{y(score.high)}" for at, score, _ in line.spots]
        lower = [f"{x(at)},{y(score.low)}" for at, score, _ in reversed(line.spots)]
        dots = [
            Dot(
                x(at),
                y(score.value),
                f"{title}: {score.value:.0%} ({score.low:.0%} to {score.high:.0%})",
            )
            for at, score, title in line.spots
        ]
        through = " ".join(f"{dot.x},{dot.y}" for dot in dots)
        return Series(line.style, line.name, through, " ".join(upper + lower), dots)

    return Chart(
        title=f"{measure} against {AXES[axis].lower()}",
        x_title=AXES[axis],
        x_ticks=[Tick(x(tick), f"{tick:,g}") for tick in x_ticks],
        y_ticks=[Tick(y(tick / 100), f"{tick:g}%") for tick in y_ticks],
        series=[series(line) for line in lines if line.spots],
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
