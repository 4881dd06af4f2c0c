"""Thresholds, units, scopes and marks."""

from hypothesis import given
from hypothesis import strategies as st

from rushes.detect.labels import LabelledRange
from rushes.search.query import Unit
from rushes.types.hits import NearMiss, SegmentHit
from rushes.types.search import SearchScope
from tests.search.library import Library


@given(tagged=st.sets(st.integers(0, 299)), above=st.integers(0, 60), size=st.integers(1, 100))
def test_a_short_page_is_the_start_of_a_long_one_however_many_hits_are_borderline(tagged, above, size):
    archive = Library()
    for place in range(300):
        archive.shot("a", place, place + 1, dog=(above - place - 0.5) / 1e5, tags=["dog"] if place in tagged else [])
    short, long = archive.found("dog", size=size), archive.found("dog", size=1000)
    assert short == long[:size]
    assert {start for _, start, _ in long} == set(range(above))


def test_by_video_each_has_one_hit_at_its_best_shot(archive):
    for place in range(200):
        archive.shot("many", place, place + 1, dog=0.1 - place / 1e4)
    archive.shot("one", 0, 4, dog=0.01)
    assert archive.found("dog", unit=Unit.VIDEO, size=2) == [("many", 0, 1), ("one", 0, 4)]


def test_by_scene_shots_are_widened_and_a_video_without_scenes_is_warned_of(archive):
    archive.scenes["a"] = [(0, 30), (30, 60)]
    for video, start, margin in (("a", 32, 0.05), ("a", 40, 0.04), ("b", 8, 0.03)):
        archive.shot(video, start, start + 4, dog=margin)
    assert archive.found("dog", unit=Unit.SCENE) == [("a", 30, 60), ("b", 8, 12)]
    assert archive.found("dog", SearchScope(min_length=20), unit=Unit.SCENE) == [("a", 30, 60)]
    assert archive.search("dog", unit=Unit.SCENE).warnings[0].startswith("1 of the videos have no scenes")


def test_a_shot_has_the_range_that_editors_have_left_it(archive):
    for start in (0, 4, 8):
        archive.shot("a", start, start + 4, dog=0.05)
    archive.cuts["a"] = [(0, 8.2)]
    assert archive.found("dog") == [("a", 0, 8.2), ("a", 8.2, 12)]
    assert archive.found("dog", SearchScope(min_length=6, recut={"a"})) == [("a", 0, 8.2)]


def test_better_hits_outside_the_scope_take_no_places(archive):
    for place in range(600):
        archive.shot("outside", place, place + 1, dog=0.2, beach=0.2)
        archive.say("outside", 10 * place, "Lise Meitner")
    archive.shot("inside", 0, 4, dog=0.01, beach=0.01)
    archive.say("inside", 0, "Lise Meitner")
    for query in ("dog", "dog AND beach", "Lise Meitner"):
        assert [video for video, _, _ in archive.found(query, SearchScope({"inside"}), size=1)] == ["inside"]


def test_marks_lift_what_is_like_the_right_ones_even_from_outside_the_scope(archive):
    for place in range(20):
        archive.shot("street", place, place + 1, dog=0.03, street=0.5 + place / 100)
        archive.shot("beach", place, place + 1, dog=0.02, beach=0.5 + place / 100)
    archive.shot("example", 0, 4, dog=0.02, beach=0.6)
    marks = LabelledRange("example", "", 0, 4, False, ""), LabelledRange("street", "", 0, 1, True, "")

    assert archive.found("dog")[0][0] == "street"
    assert archive.found("dog", marks=marks)[0] == ("example", 0, 4)
    scoped = archive.found("dog", SearchScope({"street", "beach"}), marks=marks, rank_all=True)
    assert [video for video, _, _ in scoped] == ["beach"] * 20 + ["street"] * 19
    assert ("street", 0, 1) not in scoped


@given(tagged=st.sets(st.integers(0, 99)), above=st.integers(0, 60))
def test_a_near_miss_is_a_hit_that_would_not_come_unless_everything_was_asked_for(tagged, above):
    archive = Library()
    for place in range(100):
        archive.shot("a", place, place + 1, dog=(above - place - 0.5) / 1e5, tags=["dog"] if place in tagged else [])
    everything = [hit for _, hit in archive.search("dog", rank_all=True).hits]
    assert len(everything) == 100
    matches = [("a", hit.start, hit.end) for hit in everything if not isinstance(hit, NearMiss)]
    assert matches == archive.found("dog")


def test_a_hit_opens_on_the_frame_or_the_words_that_matched_however_its_range_is_shaped(archive):
    def moments(query, **options):
        return [(hit.start, SegmentHit.of(hit).moment()[0]) for _, hit in archive.search(query, **options).hits]

    archive.scenes["a"] = [(0, 30), (30, 60)]
    archive.shot("a", 32, 48, dog=0.05)
    keyframe = archive.keyframes[0][0].time
    archive.say("a", 44, "Lise Meitner")
    archive.titles["b"] = "Otto Hahn"
    assert 32 < keyframe < 44
    assert moments("dog") == [(32, keyframe)]
    assert moments("dog", unit=Unit.SCENE) == [(30, keyframe)]
    assert moments('"Lise Meitner"', unit=Unit.SCENE) == [(30, 44)]
    assert moments('dog AND "Lise Meitner"') == [(44, 44)]  # The keyframe is outside the range that they share.
    assert moments('"Otto Hahn"') == [(0, 0)]
