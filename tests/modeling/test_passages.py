from itertools import accumulate, pairwise

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.passages import MAX_CHARACTERS, count_words, cut_passages

OPENING = (
    "The parties that signed this deed on the day named above have all agreed that"
)
SENTENCE = f"{OPENING} nothing is owed. "
PIECES = [
    *(SENTENCE, "word ", "x", ". ", "!", "\n\n", "\r\n", " ", "\u2028", "\x1c"),
    *("e\u0301", " \u0301", "👩🏽\u200d🔬", "🇪🇪", "快递还没有到。", "क्षि", "Dr. "),
]


def passages(text):
    return [text[start:end] for start, end in cut_passages(text)]


@pytest.mark.parametrize("text", ["", " \n", "One. Two. Three.", SENTENCE * 3])
def test_a_short_text_is_one_passage(text):
    assert passages(text) == [text]


def test_passages_end_where_sentences_end():
    assert passages(SENTENCE * 6) == [SENTENCE] * 6


@pytest.mark.parametrize(
    "rest",
    [
        "art. 12 applies",
        "art. 5 ust. 2 przy ul. Długiej obowiązuje",
        "o Sr. João pagou, fls. 22, conforme descrito",
        "gem. § 5 Abs. 2 am 3. Januar gezahlt",
        "John F. Kennedy attended",
        "the line is wrapped\nHere and continues",
        "the line is wrapped\r\nHere and continues",
    ],
)
def test_abbreviations_and_wrapped_lines_end_no_passage(rest):
    sentence = f"{OPENING} {rest}. "
    assert passages(sentence * 6) == [sentence] * 6


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n"])
def test_a_blank_line_ends_a_passage(gap):
    assert passages((OPENING + gap) * 6) == [OPENING + gap] * 6


def test_text_without_spaces_is_cut_at_its_own_full_stops():
    cut = passages("快递还没有到，请帮我查一下订单。" * 30)
    assert len(cut) > 5
    assert all(passage.endswith("。") for passage in cut)


@pytest.mark.parametrize("piece", ["word ", "x", "字", "a clause; "])
def test_text_without_sentence_ends_is_capped(piece):
    cut = passages(piece * 5000)
    assert all(len(p) <= MAX_CHARACTERS and p.endswith(piece) for p in cut)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([1, 3, 500]))))
def test_passages_cover_any_text_and_split_no_grapheme(runs):
    text = "".join(piece * times for piece, times in runs[:8])
    edges = {0, *accumulate(map(len, regex.findall(r"\X", text)))}

    ranges = cut_passages(text)

    assert (ranges[0][0], ranges[-1][1]) == (0, len(text))
    assert all(first[1] == second[0] for first, second in pairwise(ranges))
    assert all(end in edges for _, end in ranges)
    assert len(ranges) == 1 or all(text[start:end].strip() for start, end in ranges)


@pytest.mark.parametrize(
    ("text", "words"), [("", 0), (" São  Paulo ,\nSP", 4), ("快递还没有到", 3)]
)
def test_words_are_counted_with_or_without_spaces(text, words):
    assert count_words(text) == words
