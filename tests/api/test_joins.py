import pytest

from rushes.search.parser import parse
from rushes.types.hits import KeyframeRecord
from rushes.types.search import SearchScope
from rushes_services.api.joins import Joins
from rushes_services.api.ranking import CutOff, Query, listed

RANGES = {
    "meeting": [(0, 600)],
    "microphone": [(10, 15), (100, 105), (595, 600)],
    "banner": [(100, 105)],
    "door": [(0, 5)],
    "stairs": [(5, 7), (7, 15)],
    "street": [(22, 25)],
}


def found(text):
    def part(part):
        rows = [
            (0.9, KeyframeRecord("run", "video", "", start, "", start, end, "")) for start, end in RANGES[part.words]
        ]
        return Query(listed(rows), CutOff(0.5))

    rows = Joins(part, by_video=False).query(parse(text), SearchScope()).find(SearchScope(), 99)
    return sorted((entry.start, entry.end) for _, entry in rows)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("meeting AND microphone", RANGES["microphone"]),
        ("microphone AND meeting", RANGES["microphone"]),
        ("meeting AND microphone AND banner", [(100, 105)]),
        ("meeting AND microphone NOT banner", [(10, 15), (595, 600)]),
        ("meeting OR microphone", [(0, 600), *RANGES["microphone"]]),
        ("door then stairs then street within 10 s", [(0, 25)]),
        ("door then stairs then street within 6 s", []),
        ("street THEN door", []),
    ],
)
def test_no_match_is_lost_whatever_the_order_of_the_parts(text, expected):
    assert found(text) == expected
