from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rushes.errors import InvalidArgumentError
from rushes.search.parser import detector_query, parse
from rushes.search.query import Join, Leaf

A, B, C = (Leaf("text", words) for words in ("a dog", "rain", "a bus"))


@pytest.mark.parametrize(
    "text",
    [
        "a cat and a dog, or not",
        "he chops an onion then fries it",
        "the summit (2019)",
        "ANDES and NOTRE-DAME",
        'a sign that says "NOT for sale"',
        "a goal within 5 minutes",
        "breaking: a flood",
        'a sign saying "DO NOT ENTER"',
        "a sign saying \u00abDO NOT ENTER\u00bb",
        "a NOT-FOR-PROFIT group",
        "surgeons in the OR",
        "Event: town hall meeting",
    ],
)
def test_ordinary_text_is_left_whole(text):
    assert parse(text) == Leaf("text", text)


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a dog AND rain OR a bus", Join("OR", Join("AND", A, B), C)),
        ("a dog AND (rain OR a bus)", Join("AND", A, Join("OR", B, C))),
        ("a dog NOT rain AND a bus", Join("NOT", Join("AND", A, C), B)),
        ("NOT rain AND a dog", Join("NOT", A, B)),
        ("a dog AND NOT rain", Join("NOT", A, B)),
        ("(concept:dog)", Leaf("concept", "dog")),
        ("a dog THEN rain", Join("THEN", A, B, 60)),
        ("a dog then rain within 30 s", Join("THEN", A, B, 30)),
        ("a dog, and then rain Within 1,5 Minutes.", Join("THEN", A, B, 90)),
        ("a dog then rain then a bus within 5s", Join("THEN", Join("THEN", A, B, 5), C, 5)),
        ("a dog THEN rain WITHIN 2 s THEN a bus", Join("THEN", Join("THEN", A, B, 2), C, 60)),
        ("a dog AND rain THEN a bus", Join("THEN", Join("AND", A, B), C, 60)),
        (
            'Event: "Stop AND search" OR concept:flood',
            Join("OR", Leaf("event", "Stop AND search"), Leaf("concept", "flood")),
        ),
        ("a dog then rain within two minutes?", Join("THEN", A, B, 120)),
        ("a dog then rain within 1:30", Join("THEN", A, B, 90)),
        ("a dog then rain within a minute", Join("THEN", A, B, 60)),
        ('concept:"a 12"" record"', Leaf("concept", 'a 12" record')),
        ('concept:"AC\\DC"', Leaf("concept", "AC\\DC")),
        ("event:\u201ctown hall\u201d", Leaf("event", "town hall")),
        ("event:town hall", Leaf("event", "town hall")),
        ("(BBC) AND (ITV)", Join("AND", Leaf("text", "BBC"), Leaf("text", "ITV"))),
        ("狗AND雨", Join("AND", Leaf("text", "狗"), Leaf("text", "雨"))),
        ('"a dog"OR"rain"', Join("OR", Leaf("text", '"a dog"'), Leaf("text", '"rain"'))),
        ('a 12" disc OR a 7" disc', Join("OR", Leaf("text", 'a 12" disc'), Leaf("text", 'a 7" disc'))),
        ("a dog,NOT rain", Join("NOT", A, B)),
        ("a dog OR 🐈", Join("OR", A, Leaf("text", "🐈"))),
        ("狗 AND 雨", Join("AND", Leaf("text", "狗"), Leaf("text", "雨"))),
    ],
)
def test_logic_is_read_as_people_mean_it(text, tree):
    assert parse(text) == tree


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a dog THEN rain within a few seconds", "not a time that can be read"),
        ("a dog THEN rain within 30", "not a time that can be read"),
        ("a dog THEN rain within 2 days", "not a time that can be read"),
        ("a dog AND rain OR", "its end where words should be"),
        ("a beach concept:dog", "needs AND, OR, NOT or THEN before it"),
        ("NOT rain", "NOT needs something"),
        ("(a dog OR rain", "closing bracket"),
        ("a dog AND rain within 5 s", "WITHIN where AND, OR, NOT or THEN"),
        (" OR ".join("abcdefghi"), "at most 8 parts"),
        ("(" * 400 + "a OR b" + ")" * 400, "at most 8 parts"),
    ],
)
def test_broken_logic_is_explained(text, message):
    with pytest.raises(InvalidArgumentError, match=message):
        parse(text)


@given(st.lists(st.sampled_from(["AND", "OR", "NOT", "THEN", "then", "within 3 s", "(", ")", '"', "x", "event:", ""])))
def test_any_query_is_read_or_refused(tokens):
    with suppress(InvalidArgumentError):
        assert isinstance(parse(" ".join(tokens)), Leaf | Join)


WORDS = st.sampled_from(["NASA", "ISS", "DO", "A", "BBC1", "U.S.", "rain", "Москва", "США", "서울", "G7", "🐕"])
PARTS = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)


@given(PARTS, st.sampled_from(["AND", "OR", "NOT", "THEN"]), PARTS)
def test_an_operator_means_the_same_whatever_stands_beside_it(left, operator, right):
    tree = parse(f"{left} {operator} {right}")
    assert (tree.left, tree.operator, tree.right) == (Leaf("text", left), operator, Leaf("text", right))


AWKWARD = [*'"\\\u201c\u201d(),;: ', " AND ", " NOT ", "DO", " then ", " within 3 s", " within a few minutes", "event:"]
NAMES = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=2)).map(lambda parts: " ".join("".join(parts).split()))


@given(st.sampled_from(["concept", "event", "object"]), NAMES, NAMES)
@example("concept", 'the "Six"', "within a few minutes")
def test_a_detector_of_any_name_can_be_written_alone_or_in_logic(kind, name, other):
    written, leaf = detector_query(kind, name), Leaf(kind, name)
    assert parse(written) == leaf
    assert parse(f"({written} OR a dog) NOT rain") == Join("NOT", Join("OR", leaf, A), B)
    assert parse(f"{written} THEN {detector_query(kind, other)}") == Join("THEN", leaf, Leaf(kind, other), 60)
