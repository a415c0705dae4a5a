"""The learning curves that `handful simulate` draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from annotator.management.progress import progress_bar
from modeling.learners import make_learner
from modeling.methods import DEFAULT, Method
from modeling.simulation import Point, RandomOrder, Split, Stop, refit, replay, score
from modeling.types import LabelText, Learner, Task


@dataclass
class Replays:
    task: Task
    labels: Sequence[LabelText]
    train: Split
    test: Split
    encoder: str
    budgets: Sequence[int]
    seed: int
    _replayed: dict[tuple[Method, bool], list[Stop]] = field(default_factory=dict)

    def curve(self, method: Method, *, at_random: bool = False) -> list[Point]:
        if not method.slow:
            return [score(stop, self.test) for stop in self._stops(method, at_random)]
        stops, learner = self._stops(DEFAULT, at_random), self._learner(method)
        points: list[Point] = []
        with progress_bar(method.title) as progress:
            for stop in stops:
                progress(len(points), len(stops))
                fitted = refit(stop, learner, self.labels, seed=self.seed)
                points.append(score(fitted, self.test))
        return points

    def _stops(self, method: Method, at_random: bool) -> list[Stop]:
        if (key := (method, at_random)) not in self._replayed:
            learner = self._learner(method)
            order = "in random order" if at_random else f"with {method.title}"
            with progress_bar(f"Labelling {order}") as progress:
                stops = replay(
                    RandomOrder(learner) if at_random else learner,
                    self.labels,
                    self.train,
                    self.budgets,
                    seed=self.seed,
                    progress=progress,
                )
                self._replayed[key] = list(stops)
        return self._replayed[key]

    def _learner(self, method: Method) -> Learner:
        pool = self.train.pool
        return make_learner(self.task, pool, encoder=self.encoder, method=method)
