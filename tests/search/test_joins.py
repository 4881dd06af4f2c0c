import pytest

from rushes.search.query import Unit
from rushes.types.detectors import Kind
from rushes.types.search import SearchScope

RANGES = {
    "meeting": [(0, 600)],
    "microphone": [(10, 15), (100, 105), (595, 600)],
    "banner": [(100, 105)],
    "door": [(0, 5)],
    "stairs": [(5, 7), (7, 15)],
    "street": [(22, 25)],
}


@pytest.fixture
def events(archive):
    for name, ranges in RANGES.items():
        for start, end in ranges:
            archive.detect(Kind.EVENT, name, "video", start, end, 0.6 if name == "banner" else 0.9)
    return archive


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
def test_no_match_is_lost_whatever_the_order_of_the_parts(events, text, expected):
    assert sorted((start, end) for _, start, end in events.found(text)) == expected


def test_a_joined_hit_scores_as_its_weakest_part(events):
    assert [score for score, _ in events.search("microphone AND banner").hits] == [0.6]


def test_by_video_the_parts_need_not_be_at_the_same_time(events):
    assert events.found("door AND street") == events.found("door NOT street", unit=Unit.VIDEO) == []
    assert events.found("door AND street", unit=Unit.VIDEO) == [("video", 0, 5)]


def test_a_filter_on_length_is_for_the_joined_hit_and_not_its_parts(events):
    assert events.found("door THEN street", SearchScope(min_length=20)) == [("video", 0, 25)]
    assert events.found("door THEN street", SearchScope(max_length=20)) == []
