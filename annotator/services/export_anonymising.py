"""Anonymise a project's records, and measure how well that works on unread text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import ceil, floor
from typing import Any

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from annotator.anonymising.chains import as_linked
from annotator.anonymising.places import Finder, Place
from annotator.anonymising.recall import (
    FEWEST_MENTIONS,
    Recall,
    count_hidden,
    measure_recall,
)
from annotator.anonymising.replacing import StandIn, replace_places
from annotator.anonymising.stand_ins import MadeUpValues, Placeholders
from annotator.formats.cells import as_text
from annotator.formats.export import batched
from annotator.formats.records import Record, Span
from annotator.models import AnswerMark, Item, Project, Side, Source
from annotator.services.errors import Refused
from annotator.services.export_options import Anonymising, chosen_labels
from annotator.services.export_predictions import PREDICTED_AT_ONCE, Predict
from annotator.services.export_records import Entry
from annotator.services.finals import final_marks
from annotator.services.labels import label_names, name_key
from annotator.services.reserve import scoring_passages
from modeling import types

SOUGHT_AGAIN_FROM = 0.5  # A guess this likely has its repeats hidden too.
DOUBTFUL_BELOW = 0.8
DOUBTS_SHOWN = 200
CONTEXT_CHARACTERS = 50
FURTHER_WORDS = "HIDDEN"  # The label of what the user asks to hide besides.


class Anonymiser:
    def __init__(self, project: Project, options: Anonymising) -> None:
        self.project, self.options = project, options
        names = label_names(project) if project.task == "spans" else {}
        chosen = (
            names if options.types is None else chosen_labels(project, options.types)
        )
        self.labels = {pk: names[pk] for pk in chosen if pk in names}
        self._types = set(self.labels.values())
        self._cleared = set(map(name_key, options.keep))
        # Whatever anyone marked is hidden, even if another person disagreed.
        self._marks = AnswerMark.objects.filter(
            label__in=self.labels, answer__superseded_at=None
        )
        mentions = self._mentions(self._marks)
        self._finder = Finder(mentions, options.identifiers)
        self._stand_in: StandIn = Placeholders()
        if options.made_up:
            secret = salted_hmac(
                "anonymising", project.salt, algorithm="sha256"
            ).digest()
            self._stand_in = MadeUpValues(secret, (words for words, _ in mentions))
        self._numbers: dict[int, int] = {}
        self._people: dict[str, int] = {}

    def _mentions(self, marks: QuerySet[AnswerMark]) -> list[tuple[str, str]]:
        rows = marks.order_by("answer__passage__item").values_list(
            "answer__passage__item", "start", "end", "label"
        )
        # In lower case, a phrase matches every case.
        found = dict.fromkeys((w.lower(), FURTHER_WORDS) for w in self.options.hide)
        for chunk in batched(rows.iterator(), 500):
            items = Item.objects.filter(pk__in={row[0] for row in chunk})
            texts = dict(items.values_list("pk", "text"))
            for item, start, end, label in chunk:
                found[texts[item][start:end], self.labels[label]] = None
        return list(found)

    def require_model(self, items: QuerySet[Item], predict: Predict | None) -> None:
        if self.labels and not predict and items.filter(passages__final=None).exists():
            raise Refused(
                "Some of this text is unread, and there is no model yet to find names "
                "in it. Finish labelling it, or train first."
            )

    def apply(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for (item, record, guesses), marked in self._with_marks(entries):
            places = self._places(
                self._finder, record.text, record.spans or (), guesses, marked
            )
            hidden = replace_places(record, as_linked(places, record), self._stand_in)
            if self.options.keep_metadata:
                nearby = [
                    (p.mention, p.label) for p in places if p.label in self._types
                ]
                hidden.meta = self._hidden_in(record.meta, nearby)
            else:
                hidden.id = str(self._numbers.setdefault(item, len(self._numbers) + 1))
                hidden.meta = {}
                if name := record.extra.get("annotator"):
                    number = self._people.setdefault(name, len(self._people) + 1)
                    hidden.extra = record.extra | {"annotator": f"annotator {number}"}
            yield Entry(item, hidden)

    def _with_marks(
        self, entries: Iterable[Entry]
    ) -> Iterator[tuple[Entry, list[Span]]]:
        """All that anyone marked in each item, which its record may not hold."""
        for chunk in batched(entries, PREDICTED_AT_ONCE):
            # Asked for by label or in their order, all the marks would be walked.
            marks = AnswerMark.objects.filter(
                answer__passage__item__in=[e.item for e in chunk],
                answer__superseded_at=None,
            ).order_by("answer__passage__item", "pk")
            rows = marks.exclude(answer__source=Source.MODEL).values_list(
                "answer__passage__item", "start", "end", "label"
            )
            marked = defaultdict(list)
            for item, start, end, label in rows:
                if label in self.labels:
                    marked[item].append(Span(start or 0, end or 0, self.labels[label]))
            yield from ((entry, marked[entry.item]) for entry in chunk)

    def _hidden_in(self, value: Any, nearby: list[tuple[str, str]]) -> Any:
        if isinstance(value, dict):
            return {key: self._hidden_in(part, nearby) for key, part in value.items()}
        if isinstance(value, list):
            return [self._hidden_in(part, nearby) for part in value]
        if type(value) in (str, int) or (type(value) is float and value.is_integer()):
            text = as_text(value)
            if places := self._finder.find(text, nearby=nearby):
                return replace_places(Record(text), places, self._stand_in).text
        return value

    def _places(
        self,
        finder: Finder,
        text: str,
        spans: Sequence[Span],
        guesses: Sequence[tuple[Span, float]],
        marked: Sequence[Span] = (),
    ) -> list[Place]:
        # A missed name costs far more than a hidden word, so the faintest guess counts.
        guessed = {
            span: chance
            for span, chance in guesses
            if span.label in self._types
            and name_key(text[span.start : span.end]) not in self._cleared
        }
        predicted = {span for span, _ in guesses}
        sure = [s for s in spans if s.label in self._types and s not in predicted]
        sure += [
            span for span, chance in guessed.items() if chance >= SOUGHT_AGAIN_FROM
        ]
        return finder.find(text, list(dict.fromkeys([*sure, *marked])), list(guessed))

    def measure(self, predict: Predict | None) -> Recall | None:
        """Treat the reserved sample as unread, and count what would be hidden."""
        if not self.labels or not predict:
            return None
        unseen = self._marks.filter(answer__passage__side=Side.POOL)
        finder = Finder(self._mentions(unseen), self.options.identifiers)
        sample = scoring_passages(self.project)
        truth = final_marks(sample)
        counts: dict[int, list[int]] = defaultdict(lambda: [0, 0])
        rows = list(sample.values_list("pk", "item", "start", "end"))
        for chunk in batched(rows, PREDICTED_AT_ONCE):
            items = Item.objects.filter(pk__in={row[1] for row in chunk})
            texts = dict(items.values_list("pk", "text"))
            asked = {pk: types.Passage(texts[item], a, b) for pk, item, a, b in chunk}
            found = predict(asked)
            for pk, item, start, end in chunk:
                mentions = self._within(truth[pk], start)
                end = max([end, *(start + span.end for span in mentions)])
                guesses = [
                    (span, chance)
                    for mark, chance in found[pk].guesses
                    for span in self._within([mark], start)
                ]
                text = texts[item][start:end]
                places = self._places(finder, text, (), guesses)
                counts[item][0] += count_hidden(text, mentions, places)
                counts[item][1] += len(mentions)
        return measure_recall([(hidden, total) for hidden, total in counts.values()])

    def _within(self, marks: Iterable[types.Mark], start: int) -> list[Span]:
        return [
            Span((first or 0) - start, (last or 0) - start, self.labels[label])
            for label, first, last in marks
            if label in self.labels
        ]

    def doubts(self, entries: Iterable[Entry]) -> list[dict[str, Any]]:
        """Words hidden only on the model's weak guess, most frequent first."""
        found: dict[str, dict[str, Any]] = {}
        for _, record, guesses in entries:
            text = record.text
            chances = dict(guesses)
            sure = [span for span in chances if chances[span] >= DOUBTFUL_BELOW]
            settled = self._places(self._finder, text, sure, ()) if chances else []
            for span, chance in chances.items():
                start, end, label = span
                if label not in self._types:
                    continue
                if any(place.start <= start and end <= place.end for place in settled):
                    continue
                doubt = found.setdefault(
                    name_key(text[start:end]), {"count": 0, "confidence": 0}
                )
                doubt["count"] += 1
                if chance > doubt["confidence"]:
                    before, after = _context(text, start, end)
                    doubt |= {
                        "words": " ".join(text[start:end].split()),
                        "label": label,
                        "confidence": round(float(chance), 3),
                        "before": before,
                        "after": after,
                    }
        ranked = sorted(found.values(), key=lambda d: (-d["count"], -d["confidence"]))
        return ranked[:DOUBTS_SHOWN]

    def claim(self, recall: Recall | None) -> str:
        """All that can honestly be said of the result."""
        if not self.labels:
            return (
                "Only identifiers and the words that you listed are replaced. "
                "Names and addresses stay; a project that marks them as spans can "
                "hide them."
            )
        if recall is None:
            return (
                "Recall in unread text is unknown: it takes a model, and at least "
                f"{FEWEST_MENTIONS} mentions in the answered random checks."
            )
        return (
            f"Treated as unread, the random checks had {recall.hidden:,} of their "
            f"{recall.mentions:,} mentions wholly hidden: a recall of "
            f"{recall.hidden * 100 // recall.mentions}% (95% interval "
            f"{floor(recall.low * 100)}–{ceil(recall.high * 100)}%). Expect about the "
            "same in text that nobody has read."
        )


def _context(text: str, start: int, end: int) -> tuple[str, str]:
    first, last = max(0, start - CONTEXT_CHARACTERS), end + CONTEXT_CHARACTERS
    return "…" * (first > 0) + text[first:start], text[end:last] + "…" * (
        last < len(text)
    )
