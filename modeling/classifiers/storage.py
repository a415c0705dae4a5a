"""A classifier's numbers, as one safetensors file."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import load_file, save
from scipy.sparse import csr_array

from modeling.classifiers.class_vectors import ClassVectors
from modeling.classifiers.graph import Graph
from modeling.classifiers.head import Head
from modeling.classifiers.kernel import Kernel, Regression
from modeling.classifiers.lexicon import Lexicon
from modeling.classifiers.outcomes import Outcome
from modeling.classifiers.profiles import Profiles
from modeling.classifiers.relation import Relation
from modeling.classifiers.space import Points, Projection, Space

# These are large, and were rounded to float16 when they were made.
HALVED = {"graph.anchors", "graph.smoothed", "projection.topics"}


def save_arrays(
    space: Space, head: Head, profiles: Profiles | None, path: Path
) -> None:
    supports = head.regression.supports
    parts: dict[str, dict[str, Any]] = {
        "lexicon": vars(space.lexicon),
        "projection": vars(space.projection),
        "graph": vars(space.graph),
        "kernel": vars(head.regression.kernel),
        "regression": {"weights": head.regression.weights},
        "supports": {"plain": supports.plain, "smooth": supports.smooth},
        "words": _arrays_of(supports.words),
        "relation": head.relation.state_dict(),
        "class_vectors": vars(head.class_vectors) if head.class_vectors else {},
        "head": {
            name: getattr(head, name)
            for name in (
                "known",
                "thresholds",
                "undiscovered",
                "fewest_labels",
                "class_vector_share",
                "lifts",
            )
        },
    }
    if profiles:
        parts["pairs"] = vars(profiles.pairs)
        parts["evidence"] = _arrays_of(profiles.evidence)
        parts["profiles"] = {"tolls": profiles.tolls}
    arrays = {
        f"{part}.{name}": np.asarray(value, order="C")
        for part, values in parts.items()
        for name, value in values.items()
    }
    path.write_bytes(
        save(arrays | {name: arrays[name].astype(np.float16) for name in HALVED})
    )


def load_arrays(path: Path, outcome: Outcome) -> tuple[Space, Head, Profiles | None]:
    parts: dict[str, dict[str, Any]] = {}
    for key, array in load_file(path).items():
        part, name = key.split(".")
        value = array.astype(np.float32) if key in HALVED else array
        parts.setdefault(part, {})[name] = value if value.ndim else value.item()

    def tensors(part: str) -> dict[str, Any]:
        return {name: torch.tensor(value) for name, value in parts[part].items()}

    lexicon = Lexicon(**parts["lexicon"])
    projection, graph = Projection(**parts["projection"]), Graph(**parts["graph"])
    weights = parts["regression"]["weights"]
    words = _sparse(parts["words"], columns=len(lexicon.hashes))
    supports = Points(**parts["supports"], words=words)
    state = tensors("relation")
    relation = Relation(state["counts"], outcome, torch.Generator())
    relation.load_state_dict(state)
    head = Head(
        outcome,
        regression=Regression(Kernel(**parts["kernel"]), supports, weights),
        relation=relation.requires_grad_(False),
        class_vectors=ClassVectors(**tensors("class_vectors"))
        if "class_vectors" in parts
        else None,
        **parts["head"],
    )
    profiles = None
    if "profiles" in parts:
        evidence = _sparse(parts["evidence"], columns=len(head.known))
        profiles = Profiles(Lexicon(**parts["pairs"]), evidence, **parts["profiles"])
    return Space(lexicon, projection, graph), head, profiles


def _arrays_of(matrix: csr_array) -> dict[str, Any]:
    return {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}


def _sparse(arrays: dict[str, Any], *, columns: int) -> csr_array:
    rows = len(arrays["indptr"]) - 1
    return csr_array(
        (arrays["data"], arrays["indices"], arrays["indptr"]), shape=(rows, columns)
    )
