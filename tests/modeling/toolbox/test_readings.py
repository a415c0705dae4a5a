import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from modeling.toolbox import outline
from modeling.toolbox.models.hierarchy import Hierarchy
from modeling.toolbox.network import Batch
from modeling.toolbox.readings import DOCUMENT, LEVELS, PARAGRAPH, SENTENCE, lay_out
from tests.toy_corpus import pool_of

texts = st.lists(
    st.lists(st.sampled_from(["Go on ", "and on " * 20, ". ", "\n\n"])).map("".join),
    min_size=1,
)


def read(texts):
    """A word's leaf is its length."""
    return outline.read_by_sentence(
        pool_of(texts),
        lambda sentences: [
            np.array([len(word) for word in each.split()] or [0]) for each in sentences
        ],
    )


def test_a_text_is_words_in_sentences_in_paragraphs():
    _, layout = lay_out(read(["It rains\nall day. So stay.\r\n\r\nBye now.", "Hello"]))

    assert layout.sizes(SENTENCE).tolist() == [4, 2, 2, 1]
    assert layout.sizes(PARAGRAPH, counting=SENTENCE).tolist() == [2, 1, 1]
    assert layout.sizes(DOCUMENT, counting=PARAGRAPH).tolist() == [2, 1]


@given(texts, st.integers(0, 99))
def test_a_view_keeps_some_of_every_text_in_groups_of_bounded_size(texts, seed):
    leaves, layout = lay_out(read(texts), np.random.default_rng(seed))

    assert len(layout.sizes(DOCUMENT)) == len(texts)
    assert layout.sizes(DOCUMENT).sum() == len(leaves)
    assert layout.sizes(SENTENCE).max() <= outline.SENTENCE_LEAVES
    sentences = layout.sizes(PARAGRAPH, counting=SENTENCE)
    assert sentences.max() <= outline.PARAGRAPH_SENTENCES


def test_a_view_of_a_long_text_is_short():
    leaves, _ = lay_out(read(["Go on and on. " * 3000]), np.random.default_rng(0))

    assert 200 < len(leaves) < 1200


def test_the_hierarchy_reads_word_order_and_not_the_rest_of_the_batch():
    generator = torch.Generator().manual_seed(0)
    hierarchy, table = Hierarchy(8, LEVELS), torch.randn(9, 8, generator=generator)
    for parameter in hierarchy.parameters():
        parameter.data.normal_(std=0.3, generator=generator)

    def first_of(*texts):
        leaves, layout = lay_out(read(texts))
        return hierarchy(Batch(table[leaves], layout))[0]

    alone = first_of("A big storm")
    crowded = first_of("A big storm", "Much longer than that one is. And on.\n\nMore.")
    assert torch.allclose(alone, crowded, atol=1e-3)
    assert not torch.allclose(alone, first_of("Storm a big"), atol=1e-2)
