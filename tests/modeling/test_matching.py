import pytest

from modeling.matching import PatternError, PhraseMatcher, find_pattern
from modeling.types import Mark


def found(phrase, text):
    return [text[m.start : m.end] for m in PhraseMatcher({phrase: 7}).find(text)]


@pytest.mark.parametrize(
    ("phrase", "text", "wanted"),
    [
        (
            "Kowalski",
            "Pozew Kowalskiego przeciw KOWALSKIEMU",
            ["Kowalskiego", "KOWALSKIEMU"],
        ),
        ("Kowalskiego", "Stawił się Kowalski.", ["Kowalski"]),
        ("Jan Kowalski", "z Janem\r\nKowalskim", ["Janem\r\nKowalskim"]),
        ("Anna Nowakowska", "dla Anny Nowakowskiej", ["Anny Nowakowskiej"]),
        ("Kraków", "w Krakowie", ["Krakowie"]),
        ("Москва", "живёт в Москве", ["Москве"]),
        ("Virtanen", "Annoin sen Virtaselle", ["Virtaselle"]),
        ("tumour", "Tumours of the skin", ["Tumours"]),
        ("Acme", "Acme's goods", ["Acme"]),
        ("北京", "我住在北京市", ["北京"]),
        ("กรุงเทพ", "ฉันอยู่กรุงเทพมานาน", ["กรุงเทพ"]),
        ("서울", "서울에서 만나요", ["서울"]),
        ("DHL", "我用DHL寄的", ["DHL"]),
        ("Évry", "à E\u0301vry", ["E\u0301vry"]),
        ("C++ (ISO)", "in C++ (ISO).", ["C++ (ISO)"]),
    ],
)
def test_a_phrase_is_found_in_its_forms(phrase, text, wanted):
    assert found(phrase, text) == wanted


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("Mark", "Market Denmark mark"),
        ("Jan", "January Janet"),
        ("Austria", "Australia"),
        ("Paris", "Parish"),
        ("Kowalski", "Kowalczyk Kowalewski"),
        ("Robert", "Roberta signed the deed"),
        ("Paulo", "Paula disse que sim"),
        ("US", "Us, us and USA"),
        ("12", "112, 12.50 and 3/12"),
        ("cafe", "cafe\u0301"),
        ("タイ", "タイムを計る"),
        ("San Remo", "San\n\nRemo"),
        (" ", "any text"),
    ],
)
def test_a_lookalike_is_not_found(phrase, text):
    assert found(phrase, text) == []


def test_the_longest_then_the_closest_phrase_wins():
    matcher = PhraseMatcher({"Nowak": 1, "Nowaka": 2, "Nowak Bank": 3, "Bank": 4})
    assert matcher.find("Nowak Bank, Nowaka") == [Mark(3, 0, 10), Mark(2, 12, 18)]


def test_a_range_gives_offsets_into_the_whole_text_and_no_part_of_a_word():
    text = "unOslo Oslo Oslon"
    assert PhraseMatcher({"Oslo": 0}).find(text, 2, 16) == [Mark(0, 7, 11)]


def test_a_pattern_marks_its_matches_within_the_range():
    text = "1 zł, 25 zł, 300 zł"
    assert find_pattern(r"\s*\d+ zł", 3, text, 5, 12) == [Mark(3, 6, 11)]


def test_a_pattern_marks_whole_graphemes_and_nothing_empty():
    assert find_pattern(r"e|\u0301|\s*", 3, "cafe\u0301 x") == [Mark(3, 3, 5)]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(unclosed", "not valid"),
        ("(" * 900 + ")" * 900, "not valid"),
        ("a" * 3000, "characters"),
        ("((a{100}){100}){100}", "too many times"),
        (r"(a|aa)+$", "took over"),
    ],
    ids=["syntax", "depth", "length", "counts", "time"],
)
def test_a_bad_or_slow_pattern_is_refused_with_its_cause(pattern, cause):
    with pytest.raises(PatternError, match=cause):
        find_pattern(pattern, 3, "a" * 80 + "!")
