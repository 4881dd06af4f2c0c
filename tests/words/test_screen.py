import cv2
import pytest

from rushes.words.screen.reader import TextReader
from rushes.words.screen.roles import annotate
from rushes.words.screen.tracking import TextTracker
from tests.footage import scene
from tests.voices import with_banner

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def reader():
    return TextReader()


def follow(reader, pictures):
    """Each picture is half a second."""
    tracker = TextTracker(reader)
    searches = sum(tracker.push(n / 2, cv2.cvtColor(one, cv2.COLOR_RGB2GRAY)) for n, one in enumerate(pictures))
    return [(line.start, line.end, line.text) for line in annotate(tracker.finish(len(pictures) / 2))], searches


def test_a_banner_over_moving_pictures_is_read_once_with_its_role(reader):
    lines, searches = follow(reader, with_banner(scene("car", 240)[::6], range(6, 30), "Ada Lovelace", "Mathematician"))
    assert lines == [(3, 15, "Ada Lovelace, Mathematician")]
    assert searches <= 3


def test_a_name_that_replaces_another_in_the_same_banner_is_read(reader):
    pictures = with_banner(scene("bunny", 120)[::6], range(2, 10), "Irene Curie", "Chemist")
    pictures[10:16] = with_banner(scene("bunny", 120)[::6], range(10, 16), "Marie Curie", "Chemist")[10:16]
    lines, _ = follow(reader, pictures)
    assert [line for line in lines if "Curie" in line[2]] == [
        (1, 5, "Irene Curie, Chemist"),
        (5, 8, "Marie Curie, Chemist"),
    ]


def test_burnt_in_timecode_is_neither_text_nor_a_reason_to_read_each_frame(reader):
    pictures = with_banner(scene("bunny", 1).repeat(40, axis=0), range(0), "")
    for number, picture in enumerate(pictures):
        picture[20:60, 200:440] = 0
        cv2.putText(picture, f"10:00:{number // 2:02}:{number % 2 * 12:02}", (210, 50), 0, 1, (255, 255, 255), 2)
    lines, searches = follow(reader, pictures)
    assert lines == []
    assert searches <= 2
