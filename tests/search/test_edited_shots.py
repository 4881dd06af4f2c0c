"""Every kind of search sees the shots as editors have cut them."""

import pytest

from rushes.detect.labels import LabelledRange
from rushes.search.query import Leaf, Unit
from rushes.types.detectors import Kind
from rushes.types.search import SearchScope


@pytest.fixture
def edited(archive):
    """An editor has split the shot from 0 to 8 at 4, and has joined the shots from 8 to 12 and from 12 to 16."""
    archive.shot("a", 0, 8, time=1, dog=0.05)
    archive.shot("a", 0, 8, time=5, dog=0.04, beach=0.05)
    archive.shot("a", 8, 12, door=0.05)
    archive.shot("a", 12, 16, stairs=0.05)
    archive.cuts["a"] = [(0, 4), (4, 8), (8, 16)]
    return archive


def ranges(archive, query, *scope, **options):
    return sorted((start, end) for _, start, end in archive.found(query, *scope, **options))


def mark(start, end, *, right):
    return LabelledRange("a", "", start, end, not right, "")


@pytest.mark.parametrize("unit", [Unit.SHOT, Unit.SCENE])  # A video without scenes has only its shots.
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("dog", [(0, 4), (4, 8)]),
        ("dog AND beach", [(4, 8)]),
        ("dog NOT beach", [(0, 4)]),
        ("door AND stairs", [(8, 16)]),
        ("door NOT stairs", []),
        ("beach OR door", [(4, 8), (8, 16)]),
        ("beach THEN door", [(4, 16)]),
    ],
)
def test_logic_joins_the_edited_shots(edited, query, expected, unit):
    assert ranges(edited, query, unit=unit) == expected


def test_a_filter_on_length_sees_the_edited_shots_of_a_join(edited):
    assert ranges(edited, "dog OR door", SearchScope(min_length=6, recut={"a"})) == [(8, 16)]


def test_a_mark_on_one_part_of_a_split_shot_leaves_the_other(edited):
    assert ranges(edited, "dog", marks=(mark(4, 8, right=False),), rank_all=True) == [(0, 4), (8, 16)]
    assert edited.found("dog", marks=(mark(4, 8, right=True),))[0] == ("a", 4, 8)


def test_an_event_keeps_its_range_and_a_shot_that_is_marked_for_it_is_as_edited(edited):
    edited.detect(Kind.EVENT, "walk", "a", 1, 6, 0.9)
    walk = Leaf("event", "walk")
    assert ranges(edited, walk) == [(1, 6)]
    assert edited.found(walk, marks=(mark(8, 16, right=True),))[0] == ("a", 8, 16)


def test_a_shot_quotes_only_the_words_within_its_edited_range(edited):
    edited.say("a", 5, "a dog")
    quoting = [(hit.start, hit.end) for _, hit in edited.search("dog").hits if getattr(hit, "words", ())]
    assert quoting == [(4, 8)]


def test_a_shot_that_is_drawn_out_into_the_next_scene_stays_in_that_of_its_keyframe(edited):
    edited.scenes["a"] = [(0, 12), (12, 16)]
    assert ranges(edited, "door", unit=Unit.SCENE) == [(0, 12)]
