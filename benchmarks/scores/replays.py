"""One seeded project: its reserved sample, and what the dashboard would have said."""

from dataclasses import dataclass

import numpy as np

from benchmarks.scores.predictions import MATRICES, Setting, Stage
from modeling.scoring.certainty import Thresholds, Trial
from modeling.scoring.forecast import fit_trend, has_levelled_off, labels_to_reach
from modeling.scoring.intervals import Estimate, draw_scores, plain_scores
from modeling.scoring.tally import Tally

SAMPLE_SIZES = [20, 30, 50, 100, 200, 400]
# Reserved passages yet to be answered: none left, of a small pool, of a large one.
UPCOMING = [0, 200, 1000]
UPCOMING_FOR_SPANS = 20
RESERVED_OF_45_DOCUMENTS = 11
PRECISIONS = [0.8, 0.9, 0.95]


@dataclass
class Replay:
    setting: Setting
    stages: list[Stage]
    seed: int

    def __post_init__(self):
        self.rng = np.random.default_rng(self.seed)
        spans = self.setting.task == "spans"
        self.upcoming = UPCOMING_FOR_SPANS if spans else UPCOMING[self.seed % 3]
        self.rows, self.documents = self._reserve()

    def intervals(self):
        """A score's interval at each sample size, beside the truth."""
        for answers in self._sizes():
            stage = self._stage_for(answers)
            tally = self._tally(stage, answers)
            plain, truth = plain_scores(tally), stage.truth
            for name, draws in self._draw(stage, tally).items():
                value, low, high = Estimate.of(draws)
                yield {
                    "answers": answers,
                    "score": name,
                    "held": low <= round(truth[name], 4) <= high,
                    "width": high - low,
                    "error": value - truth[name],
                    "plain_error": plain[name] - truth[name],
                }

    def savings(self):
        """Micro-F1's interval on 100 answers, with and without unanswered passages."""
        if self.upcoming == max(UPCOMING):
            stage = self._stage_for(100)
            aided, alone = (
                Estimate.of(self._draw(stage, self._tally(stage, 100, n))["micro_f1"])
                for n in (self.upcoming, 0)
            )
            yield {"aided": aided.width, "alone": alone.width}

    def thresholds(self):
        """The precision that the model's labels would have had on the whole pool."""
        for answers in self._sizes():
            stage = self._stage_for(answers)
            pool = stage.tally
            right = (pool.spurious + pool.missed).sum(axis=1) == 0
            empty = pool.said.sum(axis=1) == 0
            trials = [
                Trial(stage.certainties[row], empty[row], right[row], document)
                for row, document in zip(
                    self.rows[:answers], self.documents, strict=False
                )
            ]
            for precision in PRECISIONS:
                marked, blank = (
                    np.inf if bar is None else bar
                    for bar in Thresholds.to_hold(precision, trials)
                )
                taken = stage.certainties >= np.where(empty, blank, marked)
                if taken.any():
                    yield {
                        "answers": answers,
                        "precision": precision,
                        "held": bool(right[taken].mean() >= precision),
                        "share": float(taken.mean()),
                    }

    def forecasts(self):
        """For a score that the curve reached later, and for one that it did not."""
        labels = np.array([stage.trained_on for stage in self.stages])
        known = np.flatnonzero((labels >= 80) & (labels <= labels[-1] / 2))
        if not len(known):
            return
        now = self.rng.choice(known)
        answers = min(labels[now] // 4, len(self.rows))
        draws = [
            self._draw(stage, self._tally(stage, answers), uses=self.stages[now].uses)
            for stage in self.stages[: now + 1]
        ]
        for name in ["macro_f1", "micro_f1"]:
            if not all(name in each for each in draws):
                continue
            trend = fit_trend(
                labels[: now + 1].tolist(),
                [each[name] for each in draws],
                classes=len(self.stages[now].uses),
            )
            if not trend:
                continue
            curve = np.array([s.truth[name] for s in self.stages[now:]])
            if has_levelled_off(trend):
                doubled = np.interp(2 * labels[now], labels[now:], curve)
                yield {"score": name, "gain": doubled - curve[0]}
                continue
            beyond = curve.max() + self.rng.uniform(0, 0.05)
            if draws[-1][name][0] < beyond < 1:
                at_most = labels[now] + labels_to_reach(trend, beyond).high
                yield {"score": name, "promised": bool(at_most <= labels[-1])}
            target = self.rng.uniform(curve[0], curve.max())
            if draws[-1][name][0] < target:  # Otherwise the page gives no forecast.
                needed = np.interp(target, np.maximum.accumulate(curve), labels[now:])
                low, likely, high = labels[now] + np.array(
                    labels_to_reach(trend, target)
                )
                yield {
                    "score": name,
                    "held": bool(low <= needed <= high),
                    "ratio": min(likely / needed, 1e6),
                }

    def _reserve(self):
        """Drawn with replacement, so that the pool is as good as endless."""
        documents = self.stages[0].tally.documents
        count = max(SAMPLE_SIZES) + self.upcoming
        if self.setting.long_documents:
            count = RESERVED_OF_45_DOCUMENTS
        drawn = self.rng.integers(documents.max() + 1, size=count)
        starts, ends = documents.searchsorted([drawn, drawn + 1])
        rows = np.concatenate([*map(np.arange, starts, ends)])
        order = self.rng.permutation(len(rows))
        return rows[order], np.repeat(np.arange(count), ends - starts)[order]

    def _sizes(self):
        return [size for size in SAMPLE_SIZES if size <= len(self.rows)]

    def _stage_for(self, answers):
        """Any model that has learnt from at least as many answers as score it."""
        later = [s for s in self.stages if s.trained_on >= answers] or self.stages[-1:]
        return later[self.rng.integers(len(later))]

    def _tally(self, stage, answers, upcoming=None):
        size = answers + (self.upcoming if upcoming is None else upcoming)
        rows = self.rows[:size]
        matrices = (getattr(stage.tally, name)[rows] for name in MATRICES)
        return Tally(*matrices, np.arange(len(rows)) < answers, self.documents[:size])

    def _draw(self, stage, tally, uses=None):
        right, _, missed = tally.counts().T
        return draw_scores(
            tally, (stage.uses if uses is None else uses) + right + missed
        )
