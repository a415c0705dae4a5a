"""Whatever the text, the exported offsets are those of what was selected."""

import json
import random

import pytest
import regex

from annotator.models import Role
from annotator.services.export_options import ExportOptions
from annotator.services.exports import Download
from tests.browser.span_actions import drawn, mark, point_in, save, select
from tests.factories import make_project, make_user

SCIENTIST = "\U0001f469\U0001f3fd\u200d\U0001f52c"
FLAG = "\U0001f1ea\U0001f1ea"
PIECES = [
    *[SCIENTIST, FLAG, "😀", "1\ufe0f\u20e3", "𝒳", "𠮷", "e\u0301", "ß", "İ", "ﬁ"],
    *[
        "快递",
        "カー",
        "한국",
        "\u1112\u1161\u11ab",
        "น้ำ",
        "कि",
        "عمان",
        "שלום",
        "ab",
        "7",
    ],
    *[" ", "  ", "\t", "\n", "\r", "\r\n", "\u00a0", "\u2028", "\f", "\u3000"],
    *["<b>", "&amp;", "</script>", '"', "\\", "\u200f", "\u00ad", "\ufffd"],
]


@pytest.fixture
def labelling(page_of):
    def open_project(*texts):
        project = make_project(texts, task="spans", labels=["place", "firm"])
        page = page_of(make_user(project, Role.LEAD))
        page.goto(f"/projects/{project.pk}/label/")
        return project, page

    return open_project


def exported(project):
    lines = b"".join(Download(project, ExportOptions("jsonl")).chunks())
    return {
        row["text"]: [(span["start"], span["end"]) for span in row["spans"]]
        for row in map(json.loads, lines.splitlines())
    }


def drag(page, first, last):
    page.mouse.move(*point_in(page, first, across=0.2))
    page.mouse.down()
    page.mouse.move(*point_in(page, last, across=0.8), steps=3)
    page.mouse.up()


def after_reload(project, page):
    """Save, see that the answer is drawn the same when opened again, and export it."""
    before = drawn(page)
    save(page)
    page.goto(f"/projects/{project.pk}/history/{project.passages.get().pk}/")
    assert drawn(page) == before
    return exported(project)


def test_an_emoji_before_a_word_counts_in_code_points(labelling):
    project, page = labelling(text := f"{SCIENTIST} lab in Tartu {FLAG}")

    drag(page, 12, 16)
    page.keyboard.press("1")

    assert drawn(page) == [("Tartu", "place")]
    assert after_reload(project, page) == {text: [(12, 17)]}


def test_no_span_starts_or_ends_inside_an_emoji(labelling):
    project, page = labelling(text := f"{SCIENTIST} lab in Tartu {FLAG}")

    mark(page, 1, 8, "place")
    mark(page, 12, 19, "firm")

    assert after_reload(project, page) == {text: [(0, 8), (12, 20)]}


def test_every_kind_of_line_end_is_kept_and_shown_as_one(labelling):
    project, page = labelling(text := "Order 12\r\nShip to:\r\n\nBergen\rNorway")

    for first, last in [(21, 26), (28, 33)]:
        drag(page, first, last)
        page.keyboard.press("1")

    assert point_in(page, 28)[1] > point_in(page, 21)[1]
    assert after_reload(project, page) == {text: [(21, 27), (28, 34)]}


def test_white_space_is_trimmed_from_a_selection_but_kept_inside_it(labelling):
    project, page = labelling(text := "\n  Depot:\tSan  Remo\u00a0 (closed)")

    drag(page, 9, 20)
    page.keyboard.press("1")

    assert page.locator("#text").text_content() == text
    assert after_reload(project, page) == {text: [(10, 19)]}


def test_right_to_left_words_keep_their_order_once_marked(labelling):
    project, page = labelling(text := "وصل طرد DHL إلى عمان أمس")

    for inside, key in [(9, "2"), (17, "1")]:
        page.mouse.click(*point_in(page, inside))
        page.keyboard.press(key)

    lefts = [point_in(page, start)[0] for start in (0, 4, 8, 12, 16, 21)]
    assert lefts == sorted(lefts, reverse=True)
    assert after_reload(project, page) == {text: [(8, 11), (16, 20)]}


def test_a_double_click_keeps_an_accent_with_its_letter(labelling):
    project, page = labelling(text := "E\u0301vry cafe\u0301 in Bogot\u00e1")

    for inside in (3, 7, 17):
        page.mouse.dblclick(*point_in(page, inside))
        page.keyboard.press("1")

    assert after_reload(project, page) == {text: [(0, 5), (6, 11), (15, 21)]}


def test_a_drag_snaps_to_whole_words_but_not_where_there_are_no_spaces(labelling):
    project, page = labelling(text := "Flights Oslo-Riga 我想去北京市看看")

    for start, end in [(9, 11), (21, 23)]:
        select(page, start, end)
        page.keyboard.press("1")

    assert after_reload(project, page) == {text: [(8, 12), (21, 23)]}


def whole_characters(text, start, end):
    touched = [
        found.span()
        for found in regex.finditer(r"\X", text)
        if found.start() < end and start < found.end() and not found[0].isspace()
    ]
    return (touched[0][0], touched[-1][1]) if touched else None


def test_any_selection_in_any_unicode_is_stored_as_its_whole_characters(labelling):
    rng = random.Random(4)
    texts = ["".join(rng.choices(PIECES, k=40)) + "." for _ in range(12)]
    project, page = labelling(*texts)
    expected = {}

    for _ in texts:
        passage = page.locator("#card").get_attribute("data-passage")
        text = project.passages.get(pk=passage).text
        edges = sorted(rng.sample(range(len(text) + 1), 8))
        expected[text] = []
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            span = whole_characters(text, start, end)
            if span and all(span[0] >= other[1] for other in expected[text]):
                mark(page, start, end, "place")
                expected[text].append(span)
        save(page)

    assert exported(project) == expected
