"""The methods that a comparison can try, and how long each may take."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Avg

from annotator.models import Comparison, Fit, Project
from annotator.services import methods
from annotator.services.encoders import encoder_title, untuned_encoder
from annotator.services.errors import Refused
from annotator.services.pretraining import other_encoder
from modeling.augmentation.catalog import AUGMENTATIONS
from modeling.methods import MODELS, PRESETS, UNLABELLED, Method

OTHER_ENCODER = "other-encoder"
REMEMBERED_COMPARISONS = 10
# Seconds a fit, on one core, for a method that the project has not timed yet.
QUICK_FIT, QUICK_SPAN_FIT, SLOW_FIT = 4, 20, 120


@dataclass(frozen=True)
class Contender:
    key: str  # A method as text, or OTHER_ENCODER.
    title: str
    method: str  # As text, without options.
    encoder: str

    @property
    def parts(self) -> Method:
        return Method.parse(self.method)

    @property
    def sentence(self) -> str:
        """What its last part does."""
        parts = self.parts
        if self.key == OTHER_ENCODER:
            return "The method in use, on the other language model."
        if parts.augmentation:
            return AUGMENTATIONS[parts.augmentation[-1]].sentence
        if len(parts.unlabelled) == 1:
            return UNLABELLED[parts.unlabelled[0]].sentence
        return MODELS[parts.model].sentence


def contenders_in(comparison: Comparison) -> list[Contender]:
    return [Contender(**each) for each in comparison.contenders]


def contender_in_use(project: Project) -> Contender:
    return _contender(project, methods.parts_of(project))


def is_in_use(project: Project, contender: Contender) -> bool:
    same_encoder = contender.encoder in ("", project.wanted_encoder)
    return same_encoder and contender.parts == methods.parts_of(project)


def challengers(project: Project) -> list[Contender]:
    """Those on offer. The API takes any other method too."""
    found = []
    for parts in dict.fromkeys(_suggested()):
        if parts != methods.parts_of(project):
            try:
                found.append(challenger(project, str(parts)))
            except Refused:
                continue  # It does not serve this project.
    if other_encoder(project):
        found.append(challenger(project, OTHER_ENCODER))
    return found


def challenger(project: Project, key: str) -> Contender:
    if key == OTHER_ENCODER:
        if not (encoder := other_encoder(project)):
            raise Refused("There is no other language model. Pretrain one first.")
        parts = methods.parts_of(project)
        title = f"{parts.title}, on {encoder_title(project, encoder)}"
        return Contender(key, title, str(parts), encoder)
    found = _contender(project, methods.checked_parts(project, key))
    if not methods.with_options(project, found.parts).can_start(found.encoder):
        raise Refused(f"{found.title} needs the language model, which is not ready.")
    return found


def seconds_a_fit(project: Project, contenders: list[Contender]) -> list[float]:
    """As last measured in this project, or else a guess."""
    recent = project.comparisons.order_by("-pk")[:REMEMBERED_COMPARISONS]
    keys = dict(recent.values_list("pk", "contenders"))
    timed = (
        Fit.objects.filter(comparison__in=list(keys), error="")
        .values_list("comparison", "contender")
        .annotate(Avg("seconds"))
        .order_by("comparison")
    )
    measured = {keys[pk][place]["method"]: seconds for pk, place, seconds in timed}
    quick = QUICK_SPAN_FIT if project.task == "spans" else QUICK_FIT
    return [
        measured.get(each.method, SLOW_FIT if each.parts.slow else quick)
        for each in contenders
    ]


def _contender(project: Project, parts: Method) -> Contender:
    return Contender(str(parts), parts.title, str(parts), untuned_encoder(project))


def _suggested() -> Iterator[Method]:
    yield from PRESETS.values()
    for key in AUGMENTATIONS:
        yield Method(augmentation=(key,))
