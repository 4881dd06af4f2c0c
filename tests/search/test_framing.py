from collections import defaultdict

import pytest

from rushes.search.query import Leaf
from rushes.types.detectors import Kind
from rushes.types.framing import MOVEMENT_CHOICES, SIZE_CHOICES, FramingFilter
from rushes.types.hits import NearMiss
from rushes.types.search import SearchScope
from tests.search.library import Library
from tests.search.test_marks import right

CLOSE_UPS = SearchScope(framing=FramingFilter((SIZE_CHOICES["close-up"],)))
PANS = SearchScope(framing=FramingFilter((MOVEMENT_CHOICES["pan"],)))


class FramedLibrary(Library):
    """Each video is one shot, with some labels."""

    def __init__(self):
        super().__init__()
        self.labels = defaultdict(set)

    def framed(self, video, *labels, **margins):
        self.shot(video, 0, 4, **margins)
        self.labels[video].update(labels)

    def videos(self, query, *scope, **options):
        return [record.video_id for _, record in self.search(query, *scope, **options).hits]

    def nearest(self, probe, scope, limit):
        return [hit for hit in super().nearest(probe, scope, 10**6) if self._passes(hit[1].run_id, scope)][:limit]

    def surest(self, scope, limit):
        passing = [record for record, _ in self.keyframes if self._passes(record.run_id, scope)]
        return [(0.9 - place / 1000, record) for place, record in enumerate(passing)][:limit]

    def passing_shots(self, run_ids, scope):
        return {run: [(0, 4)] for run in run_ids if self._passes(run, scope)}

    def not_looked_at(self, labels, scope):
        return (f"not looked at for {min(labels)}",)

    def _passes(self, run, scope):
        labels = self.labels[run]
        return all(labels & choice for choice in scope.framing.required) and not labels & scope.framing.excluded


@pytest.fixture
def library():
    library = FramedLibrary()
    library.framed("wide dog", "wide", "pan left", dog=0.09)
    library.framed("unsure dog", dog=0.08)
    library.framed("close dog", "close-up", "zoom in", dog=0.04)
    library.framed("close door", "close-up", "pan right", door=0.05)
    return library


def test_a_size_puts_labelled_shots_first_and_leaves_out_those_of_another_size(library):
    assert library.videos("close-up of a dog") == ["close dog", "unsure dog"]


def test_a_movement_must_have_been_seen(library):
    assert library.videos("slow zoom in on a dog") == ["close dog"]
    assert library.videos("zoom out from a dog") == []


def test_framing_words_alone_find_every_shot_with_the_label(library):
    assert library.videos("pan") == ["wide dog", "close door"]
    assert library.videos("close-up, pan") == ["close door"]


def test_the_right_thing_in_the_wrong_framing_is_a_near_miss(library):
    hits = [record for _, record in library.search("slow zoom in on a dog", rank_all=True).hits]
    assert [(hit.video_id, isinstance(hit, NearMiss)) for hit in hits[:3]] == [
        ("close dog", False),
        ("wide dog", True),
        ("unsure dog", True),
    ]


def test_framing_words_work_as_a_part_of_logic_and_under_a_filter(library):
    assert library.videos("a dog NOT pan") == ["unsure dog", "close dog"]
    assert library.videos("pan", CLOSE_UPS) == ["close door"]


def test_a_filter_alone_finds_the_shots_that_pass(library):
    assert library.videos(Leaf("framing", ""), CLOSE_UPS) == ["close dog", "close door"]


def test_a_filter_keeps_only_the_words_that_are_said_in_a_shot_that_passes(library):
    library.say("wide dog", 1, "the budget deficit")
    library.say("close dog", 1, "the budget deficit")
    library.say("close door", 9, "the budget deficit")
    assert library.videos('"budget deficit"', CLOSE_UPS) == ["close dog"]


def test_a_filter_comes_before_the_limit_of_a_detector(library):
    for number in range(300):
        library.detect(Kind.EVENT, "parade", f"other {number}", 0, 4, 0.99 - number / 1000)
    library.detect(Kind.EVENT, "parade", "wide dog", 2, 9, 0.55)
    assert library.videos(Leaf("event", "parade"), PANS, size=1) == ["wide dog"]


def test_a_search_that_rests_on_labels_warns_of_the_videos_without_them(library):
    assert library.search("a dog", CLOSE_UPS).warnings == ("not looked at for close-up",)
    assert library.search("pan across a beach").warnings == ("not looked at for pan left",)
    assert library.search("close-up of a dog").warnings == ()  # The encoder still finds those.


def test_a_marked_shot_must_pass_the_filter_too():
    library = FramedLibrary()
    library.framed("close", *SIZE_CHOICES["close-up"], dog=0.05)
    library.framed("wide", dog=0.05)
    assert library.videos("dog", CLOSE_UPS, marks=(right("wide", 0),)) == ["close"]
