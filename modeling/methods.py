"""How a project learns. Light: the web process imports it."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

from modeling.augmentation.catalog import AUGMENTATIONS, CLASSES
from modeling.types import Task

TASK_WORDS = {
    "classify": "one label an item",
    "multilabel": "several labels an item",
    "spans": "spans",
}


class Entry(NamedTuple):
    title: str
    sentence: str
    paper: str
    tasks: tuple[Task, ...] = CLASSES
    slow: bool = False  # Too slow for a quick round.
    neural: bool = False  # Trains in the loop that takes unlabelled terms.
    needs_encoder: bool = False


_HIERARCHY = "Yang et al. 2016; Pappagari et al. 2019, arXiv:1910.10781"
_RELATION = "Sung et al. 2018, arXiv:1711.06025"
_BERT = "Devlin et al. 2019, arXiv:1810.04805"

MODELS = {
    "default": Entry(
        "Handful's default",
        "Learns in a second from the answers, the label names and the unlabelled text.",
        "Sung et al. 2018; Laine and Aila 2017; Grandvalet and Bengio 2005",
        tasks=(*CLASSES, "spans"),
    ),
    "head": Entry(
        "Head on sentence vectors",
        "A small network on the frozen sentence vectors of the project's encoder.",
        "Reimers and Gurevych 2019, arXiv:1908.10084",
        neural=True,
        needs_encoder=True,
    ),
    "fasttext": Entry(
        "FastText with regression",
        "Averages word vectors, learned from your texts or read from a file.",
        "Bojanowski et al. 2017, arXiv:1607.04606",
        slow=True,
    ),
    "hierarchical": Entry(
        "Hierarchical transformer",
        "Reads words, then sentences, then paragraphs, and needs no pretrained model.",
        _HIERARCHY,
        slow=True,
        neural=True,
    ),
    "hierarchical-relation": Entry(
        "Hierarchical relation network",
        "The hierarchical transformer, comparing each item with each label's examples.",
        _RELATION,
        slow=True,
        neural=True,
    ),
    "pretrained-hierarchical": Entry(
        "Hierarchical transformer on the encoder",
        "The project's encoder reads each sentence, and the upper levels are trained.",
        _HIERARCHY,
        slow=True,
        neural=True,
        needs_encoder=True,
    ),
    "pretrained-hierarchical-relation": Entry(
        "Hierarchical relation network on the encoder",
        "The relation network, on sentences that the project's encoder has read.",
        _RELATION,
        slow=True,
        neural=True,
        needs_encoder=True,
    ),
    "frozen-bert": Entry(
        "Frozen BERT",
        "A small network on the last layers of a BERT-family model, which stays fixed.",
        _BERT,
        slow=True,
        neural=True,
        needs_encoder=True,
    ),
    "bert": Entry(
        "Fine-tuned BERT",
        "Trains the layers of a BERT-family model on your answers.",
        _BERT,
        slow=True,
        neural=True,
        needs_encoder=True,
    ),
}

UNLABELLED = {
    "pi": Entry(
        "Pi model",
        "Two perturbed copies of an item should get the same answer.",
        "Laine and Aila 2017, arXiv:1610.02242",
    ),
    "same-item": Entry(
        "Same-item pair",
        "An item and its perturbed self should relate with score 1.",
        "Sung et al. 2018; Laine and Aila 2017",
    ),
    "entropy": Entry(
        "Entropy minimisation",
        "Answers on unlabelled items should be decisive.",
        "Grandvalet and Bengio 2005",
    ),
    "mean-teacher": Entry(
        "Mean teacher",
        "The model should agree with a running average of its own past weights.",
        "Tarvainen and Valpola 2017, arXiv:1703.01780",
    ),
    "vat": Entry(
        "Virtual adversarial training",
        "The small change to an item that matters most should not change its answer.",
        "Miyato et al. 2017, arXiv:1605.07725",
    ),
    "pseudo-labels": Entry(
        "Pseudo-labelling",
        "The model's confident answers on unlabelled items are taken as labels.",
        "Lee 2013",
    ),
    "uda": Entry(
        "UDA with TF-IDF replacement",
        "Replacing an item's least telling words should not change its answer.",
        "Xie et al. 2020, arXiv:1904.12848",
    ),
    "uda-translation": Entry(
        "UDA with back-translation",
        "Translating an item there and back should not change its answer.",
        "Xie et al. 2020, arXiv:1904.12848",
        slow=True,
    ),
}


@dataclass(frozen=True)
class Method:
    """As text, its parts are joined by plus signs: `bert+pi+eda+bert_model=NAME`."""

    model: str = "default"
    unlabelled: tuple[str, ...] = ()
    augmentation: tuple[str, ...] = ()
    # An empty option means its default.
    vector_file: str = ""  # For "fasttext": word vectors as text; else the pool's own.
    bert_model: str = ""  # For "bert" and "frozen-bert"; else the project's encoder.
    translation_model: str = ""
    translation_languages: str = ""  # The texts' own and another: "French,English".
    generating_model: str = ""

    @property
    def title(self) -> str:
        return " + ".join(part.title for part in self._parts())

    @property
    def slow(self) -> bool:
        return any(part.slow for part in self._parts())

    def can_start(self, encoder: str | None) -> bool:
        """Whether it has a language model, if it needs one."""
        return bool(encoder or self.bert_model or not MODELS[self.model].needs_encoder)

    def check(self, task: Task) -> None:
        """Raise ValueError, with the cause, unless this can learn the task."""
        for part in self._parts():
            if task not in part.tasks:
                raise ValueError(
                    f"{part.title} does not serve projects with {TASK_WORDS[task]}."
                )
        model = MODELS[self.model]
        if not model.neural and (trained := self._needing_a_network()):
            raise ValueError(
                f"{trained[0].title} needs a neural model, such as "
                f"“{MODELS['head'].title}”. It cannot be added to “{model.title}”."
            )
        if self.vector_file and self.model != "fasttext":
            raise ValueError("Only the FastText model reads a vector file.")
        if self.bert_model and self.model not in ("bert", "frozen-bert"):
            raise ValueError("Only frozen and fine-tuned BERT take a BERT model.")

    def to_json(self) -> dict[str, Any]:
        """Only what differs from the default, which is thus `{}`."""
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
            if value != getattr(Method, name)
        }

    @classmethod
    def from_json(cls, stored: object) -> "Method":
        if not isinstance(stored, Mapping):
            raise ValueError('A method is an object, such as {"model": "fasttext"}.')
        defaults = asdict(cls())
        values: dict[str, Any] = {}
        for name, value in stored.items():
            if isinstance(_look_up(defaults, name, "setting of a method"), str):
                if not isinstance(value, str):
                    raise ValueError(f"A method's {name} must be text.")
                values[name] = value
            elif isinstance(value, list | tuple) and all(
                isinstance(key, str) for key in value
            ):
                values[name] = tuple(dict.fromkeys(value))
            else:
                raise ValueError(f"A method's {name} must be a list of names.")
        method = cls(**values)
        method._parts()
        return method

    def __str__(self) -> str:
        options = (f"{name}={v}" for name in OPTIONS if (v := getattr(self, name)))
        return "+".join([self.model, *self.unlabelled, *self.augmentation, *options])

    @classmethod
    def parse(cls, text: str) -> "Method":
        """Read the text form. It may start with a preset's name, or with no model."""
        names, *options = re.split(rf"\+(?=(?:{'|'.join(OPTIONS)})=)", text.strip())
        keys = [key.strip() for key in names.split("+")]
        start = PRESETS.get(keys[0]) or (keys[0] in MODELS and cls(keys[0])) or None
        added = keys[1:] if start else keys
        known = {**UNLABELLED, **AUGMENTATIONS}
        for place, key in enumerate(added):
            choices = known if start or place else {**PRESETS, **MODELS, **known}
            _look_up(choices, key, "method")
        values = asdict(start or cls())
        values["unlabelled"] += tuple(key for key in added if key in UNLABELLED)
        values["augmentation"] += tuple(key for key in added if key not in UNLABELLED)
        return cls.from_json(values | dict(each.split("=", 1) for each in options))

    def _parts(self) -> list[Any]:
        return [
            _look_up(MODELS, self.model, "model"),
            *(_look_up(UNLABELLED, key, "unlabelled term") for key in self.unlabelled),
            *(_look_up(AUGMENTATIONS, k, "augmentation") for k in self.augmentation),
        ]

    def _needing_a_network(self) -> list[Any]:
        # The default classifier interpolates its own points.
        keys = () if self.model == "default" else self.augmentation
        added = [AUGMENTATIONS[key] for key in keys]
        return [
            *(UNLABELLED[key] for key in self.unlabelled),
            *(each for each in added if each.acts_on == "embeddings"),
        ]


def _look_up(table: Mapping[str, Any], key: str, kind: str) -> Any:
    if key not in table:
        raise ValueError(f"“{key}” is no {kind}. Choose from: {', '.join(table)}.")
    return table[key]


OPTIONS = tuple(field.name for field in fields(Method) if field.default == "")
DEFAULT = Method()

PRESETS = {
    "default": DEFAULT,
    "head": Method("head"),
    "mean-teacher": Method("head", ("mean-teacher",)),
    "vat": Method("head", ("vat",)),
    "pseudo-labels": Method("head", ("pseudo-labels",)),
    "uda": Method("head", ("uda",)),
    "fasttext": Method("fasttext"),
    "hierarchical": Method("hierarchical"),
    "combined": Method("hierarchical-relation", ("pi", "same-item", "entropy")),
    "pretrained-combined": Method(
        "pretrained-hierarchical-relation", ("pi", "same-item", "entropy")
    ),
    "frozen-bert": Method("frozen-bert"),
    "bert": Method("bert"),
}
"""What "Compare methods" offers. Each name also serves on the command line."""
