"""Other projects' own files give the results that their authors meant."""

import io
import json
import shutil
from collections import Counter

import pytest

from annotator.formats import webanno
from annotator.formats.records import FormatError, Span
from annotator.formats.source import Source
from tests.formats.reading_helpers import read, read_shared, zip_of
from tests.shared_files import shared_file, skip_without

MOODS = [["negative"], ["positive"], ["positive"]]


def sample(path, task="spans", **options):
    return read_shared(f"formats/{path}", task, **options)


def brat_pair(stem):
    files = [shared_file(f"formats/brat/{stem}{suffix}") for suffix in (".txt", ".ann")]
    return read(zip_of({f.name: f.read_bytes() for f in files}), "a.zip", "spans")


def lines(result):
    return [error.line for error in result.errors]


def test_brat_spans_cross_lines_but_are_never_widened():
    across, broken = brat_pair("across_line_break"), brat_pair("discontinuous")

    assert [words for words, _ in across.mentions] == ["This", "is\na", "test", "."]
    assert len(broken.mentions) == 5
    assert broken.records[0].spans[0] == Span(36, 46, "medication")
    assert "Discontinuous spans left out: 2" in broken.notes


def test_brat_events_and_notes_are_not_spans_and_an_empty_file_is_no_error():
    events, empty = brat_pair("events_and_notes"), brat_pair("no_annotations")

    assert len(events.mentions) == 6
    assert Span(461, 470, "Protein") in events.records[0].spans
    assert (len(empty.records), empty.mentions, empty.errors) == (1, [], [])


@pytest.mark.parametrize(
    "stem",
    ["iob2_tabs", "iob2_spaces", "bioes_tabs", "made_bilou", "iob1_tabs_docstart"],
)
def test_every_conll_scheme_gives_the_same_spans(stem):
    result = sample(f"conll/{stem}.conll")

    assert result.texts[0] == "This is a sentence ."
    assert len(result.records) == 2
    assert result.mentions == [
        ("University of Pennsylvania", "ORG"),
        ("West Philadelphia", "LOC"),
        ("Pennsylvania", "LOC"),
    ]


def test_conll_comments_columns_and_documents():
    comments = sample("conll/comments_and_hash_tokens.conll")
    columns = sample("conll/iob2_spaces_4_columns.conll")
    bare = "conll/iob2_spaces_bare_docstart.conll"

    assert (len(comments.records), comments.mentions) == (4, [])
    assert comments.texts[0].endswith("characters # ## #1 .")
    assert [words for words, _ in columns.mentions] == [
        "wedding",
        "dresses",
        "DIY dyeing",
    ]
    for split, count in [(None, 12), ("file", 3)]:
        result = sample(bare, split=split)
        assert len(result.records) == count
        assert Counter(result.mentions) == {
            ("New York", "LOC"): 8,
            ("Berlin", "LOC"): 4,
        }


@pytest.mark.parametrize(
    ("path", "task", "labels", "reported"),
    [
        ("doccano/classification_label.jsonl", "classify", MOODS, []),
        (
            "doccano/classification_old_label_ids.jsonl",
            "classify",
            [["15"], ["17"], ["17"]],
            [],
        ),
        (
            "doccano/classification_old_labels.jsonl",
            "classify",
            [["positive"], ["negative"], ["neutral"]],
            [2],
        ),
        (
            "doccano/entities_and_cats.jsonl",
            "classify",
            [["positive"], ["positive"], None, None],
            [5],
        ),
        ("fasttext/single_label.txt", "classify", MOODS, []),
        (
            "fasttext/missing_label_or_text.txt",
            "multilabel",
            [["positive"], ["positive", "negative"], None],
            [4],
        ),
        (
            "label-studio/choices_and_predictions.json",
            "classify",
            [["class_A"], ["class_A"], ["class_TESTING"], None, None, None],
            [],
        ),
        (
            "label-studio/choices_one_unannotated.json",
            "classify",
            [["positive"], None],
            [],
        ),
        (
            "label-studio/made_cancelled_and_labels.json",
            "multilabel",
            [["delivery"], None, ["delivery"], None, [], None],
            [],
        ),
        (
            "label-studio/made_json_min.json",
            "multilabel",
            [["delivery"], None, ["delivery"], [], None],
            [],
        ),
        ("xlsx/text_and_label.xlsx", "classify", [["positive"], None], [4]),
    ],
)
def test_labels_are_read_and_bad_rows_reported(path, task, labels, reported):
    result = sample(path, task)

    assert (result.labels, lines(result)) == (labels, reported)
    assert "__label__" not in "".join(result.texts)


MEDKIT = [("medkit", "ORG"), ("2022", "DATE")]
BERLINS = [("New Berlin", "LOC"), ("New Berlin", "LOC"), ("New Berlin.", "LOC")]
PRODUCTS = [(name, "PRODUCT") for name in ("Google", "MySQL", "Gatorade")]
CITIES = [("Oslo", "LOC"), ("Ghent", "LOC")]


@pytest.mark.parametrize(
    ("path", "count", "mentions", "reported", "note"),
    [
        ("doccano/entities_and_cats.jsonl", 4, [("e", "LOC")] * 2, [5], "“cats”"),
        ("doccano/spans_data_key.jsonl", 3, BERLINS, [], "“data”"),
        ("doccano/spans_label.jsonl", 1, MEDKIT, [], "doccano"),
        (
            "doccano/spans_entities_relations.jsonl",
            1,
            MEDKIT,
            [],
            "Relations left out: 1",
        ),
        ("doccano/spans_label_one_bad_row.jsonl", 2, [("e", "LOC")], [3], ""),
        (
            "doccano/spans_old_labels.jsonl",
            3,
            [("ex", "ORG"), ("e", "LOC"), ("e", "PER")],
            [],
            "Overlapping",
        ),
        ("label-studio/made_cancelled_and_labels.json", 6, CITIES, [], "disagree: 1"),
        ("label-studio/made_json_min.json", 5, CITIES, [], "disagree: 1"),
        ("prodigy/ner_binary.jsonl", 7, PRODUCTS, [], "left unlabelled: 4"),
        (
            "prodigy/ner_manual_emoji.jsonl",
            1,
            [("Axel Arigato", "FASHION_BRAND")],
            [],
            "",
        ),
        ("webanno-tsv3/multi_token.tsv", 1, [("This is a test .", "PERSON")], [], ""),
        (
            "webanno-tsv3/cross_sentence.tsv",
            1,
            [("He loves her . She loves him not .", "PERSON")],
            [],
            "",
        ),
        (
            "webanno-tsv3/stacked.tsv",
            1,
            [("This is a test .", "PERSON")],
            [],
            "Overlap",
        ),
        ("webanno-tsv3/emoji.tsv", 1, [("😊", "Span")], [], ""),
        (
            "webanno-tsv3/escaped_label.tsv",
            1,
            [(word, "_") for word in ("This", "is", "a", "test", ".")],
            [],
            "",
        ),
        ("webanno-tsv3/relation_only.tsv", 1, [], [], "relations"),
    ],
)
def test_spans_are_read_and_the_rest_reported(path, count, mentions, reported, note):
    result = sample(path)

    assert (len(result.records), result.mentions) == (count, mentions)
    assert lines(result) == reported
    assert note in result.notes


def test_other_keys_become_metadata():
    [record] = sample("doccano/spans_entities_relations.jsonl").records

    assert (record.id, record.meta) == ("1234", {"custom_metadata": "custom"})


def test_webanno_spans_can_start_and_end_inside_tokens():
    path = "webanno-tsv3/sub_token.tsv"
    data = io.BytesIO(shared_file(f"formats/{path}").read_bytes())

    [record] = webanno.read(Source(data, path, "spans"))

    assert (record.text, len(record.spans)) == ("aaaaaa bbbbbb cccccc", 12)
    assert Span(3, 17, "9") in record.spans
    assert "Empty spans left out: 3" in sample(path).notes


def test_fasttext_lines_can_have_several_labels_or_none():
    result = sample("fasttext/multi_label.txt", "multilabel")

    assert (result.texts[1], result.labels[1]) == ("apple tv", ["apple", "tv"])
    assert (len(result.records), result.labels[-1]) == (8, None)


def test_of_two_columns_of_tags_one_is_named_and_the_other_can_be_chosen():
    path = "huggingface/untyped_tags_two_columns.jsonl"

    skills, knowledge = sample(path), sample(path, label_column="tags_knowledge")

    assert (len(skills.records), len(skills.mentions)) == (6, 2)
    assert "Took the tags from “tags_skill”" in skills.notes
    assert len(knowledge.mentions) == 12  # One for each “B”.
    assert ("Information Technology", "knowledge") in knowledge.mentions


def test_an_old_label_studio_task_keeps_its_leading_space():
    [record] = sample("label-studio/labels_old_completions.json").records

    assert record.text.startswith(" ")
    assert (len(record.spans), record.text[386:395]) == (38, "Glycerin,")
    assert Span(386, 395, "INGREDIENT") in record.spans


def test_only_what_prodigy_accepted_is_an_answer():
    manual = sample("prodigy/ner_manual.jsonl")
    binary = sample("prodigy/textcat_binary.jsonl", "classify")

    assert (len(manual.records), len(manual.mentions)) == (7, 7)
    assert (manual.records[3].spans, manual.records[6].spans) == ([], None)
    assert (binary.labels.count(["DOCUMENTATION"]), binary.labels.count(None)) == (4, 6)


def test_word_paragraphs_and_tables_come_in_order():
    def paragraphs(stem):
        return sample(f"docx/{stem}.docx", split="paragraph").texts

    [nested] = sample("docx/paragraphs_and_nested_table.docx").texts
    order = [
        "Lorem ipsum",
        "Text before",
        "Table",
        "Between",
        "Text after",
        "Donec semper",
    ]

    assert len(paragraphs("hyperlinks")) == 3
    assert "One awesome hyperlink." in paragraphs("hyperlinks")
    assert paragraphs("table_between_paragraphs") == ["P1", "T2", "P3"]
    assert "4\t6" in paragraphs("merged_cells")
    assert sorted(order, key=nested.index) == order


def test_a_pdf_keeps_its_pages_and_rejoins_its_lines():
    [whole] = sample("pdf/two_pages_text.pdf").texts
    pages = sample("pdf/three_pages.pdf", split="page").records

    first, second = whole.split("\f")
    assert first.startswith("Lorem ipsum dolor sit amet, consectetur")
    assert "ex ea commodi" in first
    assert len(second.strip().splitlines()) == 4
    assert [(r.text.split(), r.meta["page"]) for r in pages] == [
        (["Page", str(number)], number) for number in (1, 2, 3)
    ]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("pdf/blank_page.pdf", "has no text"),
        ("pdf/password_protected.pdf", "a password protects it"),
        (
            "pdf/scanned_no_text.pdf",
            "looks like a scan, and needs OCR. Install Tesseract",
        ),
        ("xlsx/empty_sheet.xlsx", "the sheet is empty"),
        ("xlsx/dates_no_header.xlsx", "no header and no text column"),
    ],
)
def test_a_file_with_nothing_to_read_says_why(path, cause, monkeypatch):
    monkeypatch.setenv("PATH", "")

    with pytest.raises(FormatError, match=cause):
        sample(path)


def test_a_scan_goes_through_tesseract():
    from PIL import Image, ImageDraw

    if not shutil.which("tesseract"):
        skip_without("Tesseract")
    picture, scan = Image.new("L", (900, 200), "white"), io.BytesIO()
    ImageDraw.Draw(picture).text((40, 60), "The parcel is late", font_size=60)
    picture.save(scan, "PDF", resolution=300)

    result = read(scan.getvalue(), "scan.pdf")

    assert result.texts == ["The parcel is late"]
    assert "scan.pdf, page 1" in result.notes


def test_excel_cells_read_as_they_are_shown():
    numbers = sample("xlsx/numeric_ids.xlsx", "classify")
    dates = sample("xlsx/dates_no_header.xlsx", "classify", text_columns=["A"])
    sheets = sample("xlsx/two_sheets_whitespace.xlsx", "classify")

    assert [record.meta["Item"] for record in numbers.records] == ["1", "2", "3", "4"]
    assert "Took the text from “Type”" in numbers.notes
    assert dates.texts[:2] == ["2021-01-01", "2021-01-02"]
    assert sheets.texts[-2:] == ["line1\nline2", "日期 时间"]
    assert "Read the sheet “inlineStr”" in sheets.notes


@pytest.mark.parametrize(
    "path",
    [
        *(f"doccano/classification.{end}" for end in ("csv", "json", "jsonl", "txt")),
        *(f"doccano/{name}.jsonl.zip" for name in ("classification", "spans")),
        "doccano/spans.jsonl",
        *(
            f"label-studio/{name}.{end}"
            for name in ("classification", "spans")
            for end in ("csv", "tsv", "json", "min.json")
        ),
    ],
)
def test_a_peers_export_gives_what_was_labelled(path):
    folder = shared_file("peers/exports") / path.partition("/")[0]
    expected = [*map(json.loads, (folder / "expected.jsonl").read_bytes().splitlines())]
    task = "spans" if "spans" in path else "multilabel"

    result = read_shared(f"peers/exports/{path}", task)

    assert result.texts == [row["text"] for row in expected]
    if task == "spans":
        spans = [[Span(**span) for span in row["spans"]] for row in expected]
        assert [record.spans for record in result.records] == spans
    else:
        assert result.labels == [row["labels"] for row in expected]


def test_label_studios_conll_gives_its_spans():
    result = read_shared("peers/exports/label-studio/spans.conll", "spans")

    assert (len(result.records), len(result.mentions)) == (5, 8)
    assert ("São Paulo", "PLACE") in result.mentions
