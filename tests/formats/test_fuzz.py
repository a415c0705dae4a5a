"""A damaged file gives clean records or a message, and never a crash."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.targets import TASKS, assert_clean
from tests.shared_files import shared_file

ROUNDS = 12


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        patch = rng.choice([b"", b'"', b"\0", b"\xff", b"\n", b"\t", b"[", b"9", b"-"])
        content = content[:at] + patch + content[at + rng.choice([0, 1, 1, 5, 10**6]) :]
    return content


@pytest.mark.parametrize("folder", ["formats", "peers/exports"])
def test_damaged_sample_files(folder):
    rng = random.Random(0)
    files = [f for f in shared_file(folder).glob("*/*") if f.parent.name != "licences"]
    for file in sorted(files):
        for _ in range(ROUNDS):
            assert_clean(damaged(file.read_bytes(), rng), file.name, rng.choice(TASKS))


KEYS = st.sampled_from(
    [
        *("text", "label", "labels", "spans", "start", "end", "id", "meta", "read"),
        *("data", "annotations", "result", "value", "choices", "taxonomy", "answer"),
        *("tokens", "ner_tags", "Comments", "annotator", "annotation_id", "_task_hash"),
    ]
)
scalars = st.sampled_from(
    [None, True, 0, 2, -1, 1.5, 10**30, "", "accept", "B-X", "\ud83d"]
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    rows=st.lists(st.dictionaries(KEYS, values, max_size=5), max_size=3),
    task=st.sampled_from(TASKS),
)
def test_json_of_any_shape(rows, task):
    assert_clean(json.dumps(rows), "a.json", task)
    assert_clean(json.dumps([{"text": "Some words"} | r for r in rows]), "a.json", task)
