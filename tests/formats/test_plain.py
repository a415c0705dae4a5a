import gzip
import json
from dataclasses import asdict

import pytest

from annotator.formats.reading import ReadOptions
from annotator.formats.records import FormatError
from tests.formats.reading_helpers import read

CHINESE = ["快递还没有到，请帮我查一下订单。", "我想申请退款，因为商品已经损坏了。"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_every_encoding_gives_the_same_items(encoding):
    content = "".join(line + "\r\n\r\n" for line in CHINESE).encode(encoding)

    result = read(content, "a.txt")

    assert (result.texts, result.errors) == (CHINESE, [])
    assert ("Guessed the encoding" in result.notes) == (encoding == "gbk")


def test_a_guessed_encoding_can_be_changed():
    assert read("Łódź".encode("cp852"), "a.txt", encoding="cp852").texts == ["Łódź"]


def test_an_accent_far_into_the_file_still_decides_the_encoding():
    content = "plain\n" * 60_000 + "Die Tür ist beschädigt\n"

    assert read(content.encode("cp1252"), "a.txt").texts[-1] == "Die Tür ist beschädigt"


def test_rows_that_a_database_cannot_store_are_reported():
    result = read(b"fine\nnul \0 here\nbad \xff byte\n", "a.txt", encoding="utf-8")

    assert result.texts == ["fine"]
    assert [error.line for error in result.errors] == [2, 3]


@pytest.mark.parametrize(
    ("split", "texts"),
    [
        ("line", ["a", "b", "c"]),
        ("paragraph", ["a\nb", "c"]),
        ("file", ["a\r\nb\r\n\r\nc"]),
    ],
)
def test_text_is_split_as_asked(split, texts):
    assert read("a\r\nb\r\n\r\nc", "a.txt", split=split).texts == texts


def test_a_gzipped_file_is_read_as_it_is_and_a_cut_one_is_refused():
    packed = gzip.compress(b'{"text": "Late", "labels": ["late"]}\n')

    assert read(packed, "a.jsonl.gz").labels == [["late"]]
    with pytest.raises(FormatError, match="damaged"):
        read(packed[:-9], "a.jsonl.gz")


def test_options_survive_json():
    options = ReadOptions(text_columns=("a", "b"), label_column="", split="line")

    assert ReadOptions(**json.loads(json.dumps(asdict(options)))) == options


def test_one_broken_byte_costs_only_its_row():
    content = "Die Tür\n".encode() * 20 + b"\xff\n"

    result = read(content, "a.txt")

    assert (set(result.texts), len(result.errors)) == ({"Die Tür"}, 1)


@pytest.mark.parametrize("text", ["naïve", "It costs £5", "São Paulo", "It’s “fine”"])
def test_a_word_or_two_from_western_excel_is_read_rightly(text):
    assert read(f"text\n{text}\n".encode("cp1252"), "a.csv").texts == [text]
