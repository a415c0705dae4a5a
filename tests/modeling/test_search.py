from tempfile import TemporaryFile
from unittest.mock import patch

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from modeling import word_index
from modeling.duplicates import duplicate_groups
from modeling.search import fold, terms_in
from modeling.word_index import WordIndex, write_index

letters = "ab é退款😀"


@patch.object(word_index, "FEW_WORDS", 1)
@given(st.lists(st.text(letters).map(fold)), st.text(letters, max_size=6).filter(fold))
@example(["a ab a b", "b a", "b", "", "a b a"], "b a b")
def test_the_index_finds_what_python_finds_across_its_segments(lines, typed):
    with patch.object(word_index, "WORDS_A_SEGMENT", 5), TemporaryFile() as file:
        write_index(enumerate(map(str.split, lines)), file)
        index = WordIndex(file)
    part, numbered = fold(typed), list(enumerate(lines))
    word = part.split()[0]

    assert index.containing(part.split()).tolist() == [
        at for at, line in numbered if part in line
    ]
    assert index.having(word).tolist() == [
        at for at, line in numbered if word in line.split()
    ]


def test_an_index_that_was_cut_short_anywhere_is_refused():
    with TemporaryFile() as file:
        write_index([(1, ["some", "words"])], file)
        for size in range(file.tell() - 1, -1, -13):
            file.truncate(size)
            with pytest.raises(ValueError):
                WordIndex(file)


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("zurich", "ZÜRICH"),
        ("café", "cafe\u0301"),
        ("москва", "МОСКВА"),
        ("strasse", "Straße"),
        ("abc", "ＡＢＣ"),
        ("two words", "two\r\n\u00a0words"),
    ],
)
def test_case_accents_and_spacing_do_not_matter(typed, written):
    assert fold(typed) == fold(written)


@pytest.mark.parametrize(("one", "other"), [("का", "की"), ("か", "が"), ("하", "한")])
def test_marks_that_make_another_word_do_matter(one, other):
    assert fold(one) not in fold(other)


def test_quotation_marks_keep_a_phrase_together():
    assert terms_in('lost "my card" “top up” "') == ["lost", "my card", "top up"]


def test_near_duplicates_share_a_group_and_others_have_none():
    letter = "Dear team, my parcel left the depot on Monday and has still not arrived"
    texts = [
        letter,
        "How do I change the address on my account?",
        letter.upper() + "!",
        "快递还没有到，请帮我查一下订单，已经等了两个星期了，谢谢你们",
        "快递还没有到，请帮我查一下订单，已经等了两个星期了，谢谢你们。",
        "Dear team, my invoice is wrong",
        "a",
    ]

    assert duplicate_groups(texts).tolist() == [0, -1, 0, 3, 3, -1, -1]
    assert duplicate_groups([]).tolist() == []
