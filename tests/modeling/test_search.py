import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling import search
from modeling.duplicates import duplicate_groups
from modeling.search import Lines, fold, terms_in

letters = "ab é退款😀"


@given(st.lists(st.text(letters)), st.text(letters, min_size=1, max_size=3))
def test_lines_finds_what_python_finds_across_its_blocks(lines, part):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "BYTES_AT_ONCE", 7)
        found = Lines(enumerate(lines)).containing(part)

    assert found.tolist() == [at for at, line in enumerate(lines) if part in line]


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
