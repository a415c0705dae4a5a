import io
import json
import tracemalloc
import zipfile

import openpyxl
import pytest

from annotator.formats import docbin, workbook, zipping
from annotator.formats.records import PAGE_BREAK, Record, Span
from tests.formats.reading_helpers import read, write

FLIGHTS = Record(
    "Flights Oslo-Riga,Kyiv",
    id="f1",
    spans=[Span(8, 12, "LOC"), Span(13, 17, "LOC"), Span(18, 22, "LOC")],
)
PARTLY_READ = Record(" In  Oslo.\nIn Riga.", spans=[Span(5, 9, "LOC")], read=[(0, 10)])


def sheets(data):
    book = openpyxl.load_workbook(io.BytesIO(data))
    return {sheet.title: [list(row) for row in sheet.values] for sheet in book}


def test_conll_tokens_are_cut_at_the_edges_of_spans():
    data, _ = write([FLIGHTS], "conll", "spans")

    assert data.decode().split() == [
        *("Flights", "O", "Oslo", "B-LOC", "-", "O"),
        *("Riga", "B-LOC", ",", "O", "Kyiv", "B-LOC"),
    ]
    assert len(read(data, "a.conll", "spans").mentions) == 3


def test_conll_never_calls_unread_text_free_of_spans():
    data, notes = write([PARTLY_READ, Record("Unread")], "conll", "spans")

    assert read(data, "a.conll", "spans").texts == ["In Oslo ."]
    assert "Unlabelled items left out" in notes


def test_conll_cuts_a_long_document_into_sentences():
    document = Record("The parcel came two days late. " * 50, spans=[])

    data, _ = write([document], "conll", "spans")

    assert (
        read(data, "a.conll", "spans").texts == ["The parcel came two days late ."] * 50
    )


@pytest.mark.parametrize("format", ["brat", "doccano", "label-studio", "huggingface"])
def test_a_format_that_cannot_say_partly_read_says_so(format):
    _, notes = write([PARTLY_READ], format, "spans")

    assert "Partly read items, written as unlabelled: 1." in notes


def test_doccanos_rows_share_their_keys_and_count_as_its_editor_does():
    marked = Record("😀 Oslo", spans=[Span(2, 6, "LOC")], meta={"shop": 1})

    data, _ = write([marked, Record("Plain", spans=[])], "doccano", "spans")

    first, second = map(json.loads, data.splitlines())
    assert (first["label"], first.keys()) == ([[3, 7, "LOC"]], second.keys())
    assert data.isascii()


def test_labels_stay_distinct_when_their_spaces_are_replaced():
    records = [Record("a\nb", labels=["so late"]), Record("c", labels=["so_late"])]

    data, notes = write(records, "fasttext")

    assert data == b"__label__so_late_ a b\n__label__so_late c\n"
    assert "“so late”" in notes


def test_excel_holds_a_formula_as_text_and_reports_a_cut_cell():
    records = [Record("=1+1", id="007", labels=["a"]), Record("x" * 40_000)]

    data, notes = write(records, "xlsx")

    sheet = openpyxl.load_workbook(io.BytesIO(data)).active
    assert [(cell.value, cell.data_type) for cell in sheet[2][:2]] == [
        ("007", "s"),
        ("=1+1", "s"),
    ]
    assert len(sheet["B3"].value) == 32_767
    assert "row 3" in notes


def test_rows_past_excels_limit_go_on_in_further_sheets(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 3)

    data, _ = write([Record(letter) for letter in "abcde"], "xlsx")

    assert [[row[1] for row in rows] for rows in sheets(data).values()] == [
        ["text", "a", "b"],
        ["text", "c", "d"],
        ["text", "e"],
    ]


def test_the_register_has_a_row_per_document_and_each_mentions_page():
    text = f"Ada in Oslo{PAGE_BREAK}Oslo or Riga"
    places = [Span(7, 11, "LOC"), Span(14, 18, "LOC"), Span(22, 26, "LOC")]
    record = Record(text, id="a.pdf", spans=[Span(0, 3, "PER"), *places])

    book = sheets(write([record], "register", "spans")[0])

    assert book["Documents"] == [
        ["document", "text", "read", "LOC", "PER"],
        ["a.pdf", "Ada in Oslo Oslo or Riga", "yes", "Oslo; Riga", "Ada"],
    ]
    assert [row[2:4] for row in book["Mentions"][1:]] == [
        ["Ada", 1],
        ["Oslo", 1],
        ["Oslo", 2],
        ["Riga", 2],
    ]


def spacy_docs(records, task):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    data, _ = write(records, "spacy", task)
    return list(DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab()))


def test_spacy_loads_the_exact_texts_and_spans():
    flights, partly, unread = spacy_docs([FLIGHTS, PARTLY_READ, Record("New")], "spans")

    assert (flights.text, partly.text) == (FLIGHTS.text, PARTLY_READ.text)
    assert [(e.start_char, e.end_char, e.label_) for e in flights.ents] == FLIGHTS.spans
    assert flights.user_data["id"] == "f1"
    marks = [token.ent_iob_ for token in partly if token.text.strip()]
    assert marks == ["O", "B", "O", "", "", ""]
    assert not unread.has_annotation("ENT_IOB")


def test_spacy_loads_categories():
    records = [Record("Late", labels=["late"]), Record("Bent", labels=["damage"])]

    assert spacy_docs(records, "classify")[0].cats == {"damage": 0.0, "late": 1.0}


def test_spacy_loads_docs_that_were_written_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr(docbin, "DOCS_AT_ONCE", 2)
    records = [
        Record(f"To City{n}", f"r{n}", spans=[Span(3, 8, "LOC")]) for n in range(5)
    ]

    docs = spacy_docs(records, "spans")

    assert [(doc.user_data["id"], doc.ents[0].text) for doc in docs] == [
        (f"r{n}", f"City{n}") for n in range(5)
    ]
    assert spacy_docs([], "spans") == []


def test_a_zip_of_many_files_holds_none_of_them_in_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(zipping, "IN_MEMORY_BYTES", 1000)
    members = ((f"{n}.txt", [b"%d" % n]) for n in range(8000))

    with (tmp_path / "a.zip").open("wb") as file:
        tracemalloc.start()
        file.writelines(zipping.zipped(members))
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()

    assert peak < 1_500_000
    with zipfile.ZipFile(tmp_path / "a.zip") as packed:
        assert (len(packed.namelist()), packed.read("7999.txt")) == (8000, b"7999")


def load_dataset(records, task, folder, **details):
    import datasets

    data, _ = write(records, "huggingface", task, **details)
    zipfile.ZipFile(io.BytesIO(data)).extractall(folder / "corpus")
    return datasets.load_dataset(
        str(folder / "corpus"), cache_dir=str(folder / "cache")
    )


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)


@pytest.mark.parametrize(
    ("task", "column", "expected"),
    [("classify", "label", [1, 0, None]), ("multilabel", "labels", [[1], [0], None])],
)
def test_datasets_loads_the_folder_with_its_splits_and_classes(
    task, column, expected, tmp_path, offline
):
    records = [
        Record("Late", labels=["no"], meta={"shop": 7}, extra={"split": "train"}),
        Record("Bent", labels=["1"], meta={"shop": "Riga"}, extra={"split": "train"}),
        Record("Unread", extra={"split": "train"}),
        Record("404", labels=["no"], extra={"split": "dev"}),
    ]

    corpus = load_dataset(records, task, tmp_path, meta_keys=["shop"])

    assert list(corpus["train"][column]) == expected
    assert list(corpus["train"]["shop"]) == ["7", "Riga", None]
    assert list(corpus["validation"]["text"]) == ["404"]


def test_datasets_loads_tokens_with_tags(tmp_path, offline):
    train = load_dataset([FLIGHTS], "spans", tmp_path)["train"]

    names = train.features["ner_tags"].feature.names
    assert train[0]["tokens"] == ["Flights", "Oslo", "-", "Riga", ",", "Kyiv"]
    assert [names[tag] for tag in train[0]["ner_tags"]] == ["O", "B-LOC"] * 3
    assert train[0]["spans"][0] == {"start": 8, "end": 12, "label": "LOC"}
