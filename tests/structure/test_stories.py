"""Scripted programmes. Their pictures are made up, and their words go through the real passage encoder."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.concepts.margins import unit
from rushes.features.checkpoint import download
from rushes.features.registry import DEFAULT_ENCODER
from rushes.segment.shots import Shot
from rushes.structure.narration import Narration
from rushes.structure.outline import outline
from rushes.structure.storyboard import Storyboard
from rushes.types.annotations import Annotation, Track
from rushes.types.concepts import ConceptScore
from rushes.words import meaning

SECONDS = 5  # of each shot, and of each sentence with its pause
FLOOD = [
    "The river burst its banks overnight after days of heavy rain.",
    "Hundreds of homes in the valley are under water.",
    "Rescue boats took families from the flooded streets.",
    "Forecasters say that more rain will keep the river high.",
]
RATES = [
    "The central bank has raised interest rates again.",
    "Mortgages will cost more from next month.",
    "Economists say that inflation is still far too high.",
    "Savers can expect the banks to pay a better return.",
]
FINAL = [
    "The home side won the cup final on penalties.",
    "Their goalkeeper saved twice in the shoot-out.",
    "The captain scored the equaliser in the last minute of the match.",
    "Fans will see the team parade the trophy on Sunday.",
]
SPANISH_FLOOD = ["El río se desbordó tras varios días de lluvia.", "Cientos de casas siguen inundadas."]
WELSH_NEWS = [  # the same three stories
    "Mae'r afon wedi gorlifo dros nos ar ôl dyddiau o law trwm.",
    "Mae cannoedd o gartrefi yn y dyffryn o dan ddŵr.",
    "Mae cychod achub wedi cludo teuluoedd o'r strydoedd.",
    "Mae disgwyl mwy o law yn ystod y dydd.",
    "Mae'r banc canolog wedi codi cyfraddau llog eto.",
    "Bydd morgeisi yn costio mwy o'r mis nesaf.",
    "Mae economegwyr yn dweud bod chwyddiant yn rhy uchel.",
    "Mae disgwyl i'r banciau dalu mwy i gynilwyr.",
    "Mae'r tîm cartref wedi ennill y cwpan ar giciau o'r smotyn.",
    "Mae'r golwr wedi arbed dwy gic yn y gêm.",
    "Sgoriodd y capten yn y munud olaf.",
    "Bydd y cefnogwyr yn gweld y tlws ddydd Sul.",
]


@pytest.fixture(scope="module")
def embed():
    return meaning.PassageEncoder(download(meaning.DEFAULT_MODEL, meaning.FILES)).embed


def board(places, likeness=0.7):
    """A letter is a shot of a place, and a dash carries the shot on. `A` is a presenter. Two places are this alike."""
    starts = [SECONDS * number for number, place in enumerate(places) if place != "-"]
    shots = [Shot(start, end, None, (start + 1,)) for start, end in pairwise([*starts, SECONDS * len(places)])]
    codes = [ord(place) for place in places.replace("-", "")]
    looks = unit(np.hstack([np.eye(128)[codes] * (1 - likeness) ** 0.5, np.full((len(codes), 1), likeness**0.5)]))
    tags = [[ConceptScore("news anchor", 0.9)] if code == ord("A") else [] for code in codes]
    return Storyboard(shots, looks, np.eye(128)[codes], tags, DEFAULT_ENCODER.calibration.structure)


def said(texts, name="speech", score=0.9):
    lines = (Annotation(SECONDS * n + 0.3, SECONDS * n + 4.6, text, score=score) for n, text in enumerate(texts))
    return Track(name, tuple(line for line in lines if line.text))


def headlines(*banners):
    return Track("screen", tuple(Annotation(*banner, attributes={"role": "headline"}) for banner in banners))


def starts(places, tracks, embed, likeness=0.7):
    found = outline(board(places, likeness), SECONDS * len(places), None, Narration(tracks, embed))
    return [round(chapter.start) for chapter in found.chapters[1:]]


@pytest.mark.slow
class TestWithTheEncoder:
    @pytest.mark.parametrize("track", ["speech", "subtitle"])
    def test_a_story_starts_where_the_subject_changes_and_not_at_every_scene(self, embed, track):
        assert starts("aabbccddeeff", [said(FLOOD + FINAL + RATES, track)], embed) == [20, 40]

    def test_a_report_stays_whole_through_new_places_new_headlines_and_another_language(self, embed):
        banners = headlines((1, 9, "FLOODS HIT THE VALLEY"), (11, 19, "Families rescued by boat"), (21, 29, '"Ruin"'))
        assert starts("aabbcc", [said(FLOOD + SPANISH_FLOOD), banners], embed) == []

    def test_a_return_to_the_presenter_starts_a_story_only_with_a_new_subject(self, embed):
        words = said(FLOOD + FLOOD[::-1] + RATES + FINAL)
        assert starts("AaaaAbbbAcccAddd", [words], embed) == [40, 60]

    def test_a_language_that_the_encoder_and_the_word_lists_lack_is_not_all_one_subject(self, embed):
        words = replace(said(WELSH_NEWS, "subtitle"), language="cy")
        assert starts("AbcdAefgAhij", [words], embed) == [20, 40]

    def test_a_presenter_may_read_several_stories_in_one_shot(self, embed):
        banners = headlines((1, 19, "FLOODS"), (21, 39, "CUP FINAL"), (41, 59, "RATES UP"))
        assert starts("a-----------", [said(FLOOD + FINAL + RATES), banners], embed) == [20, 40]

    def test_opening_titles_and_an_end_card_are_not_stories(self, embed):
        assert starts("xxaaaayy", [said(["", "", *FLOOD, "", ""])], embed, likeness=0.5) == []

    def test_words_that_were_not_made_out_say_nothing_of_the_subject(self, embed):
        assert starts("aaaabbbb", [said(FLOOD + FINAL, score=0.4)], embed, likeness=0.8) == []
        assert starts("aaaabbbb", [said(FLOOD + FINAL, score=0.9)], embed, likeness=0.8) == [20]


def test_with_no_encoder_the_headline_holds_a_story_together_or_parts_two():
    words = said(FLOOD + RATES)
    assert starts("aaaabbbb", [words, headlines((1, 19, "FLOODS"), (21, 39, "RATES UP"))], None, 0.75) == [20]
    assert starts("aaaabbbb", [words, headlines((1, 12, "Floods"), (26, 39, "FLOODS"))], None, 0.55) == []


@given(
    st.text("abA-", max_size=40).map("a".__add__),
    st.lists(st.sampled_from(["", "and then", "It rained.", "We won."]), max_size=44),
    st.lists(st.tuples(st.floats(0, 220), st.floats(0, 60), st.sampled_from(["Rain", "Cup", "!"])), max_size=6),
)
def test_stories_tile_any_video_and_hold_whole_scenes(places, texts, banners):
    def by_length(passages):
        return np.eye(16)[[len(passage) % 16 for passage in passages]]

    tracks = [said(texts), headlines(*((start, start + length, text) for start, length, text in banners))]
    end = SECONDS * len(places)
    found = outline(board(places), end, None, Narration(tracks, by_length))
    for segments in (found.scenes, found.chapters):
        assert (segments[0].start, segments[-1].end) == (0, end)
        assert all(segment.start < segment.end == following.start for segment, following in pairwise(segments))
    assert {chapter.start for chapter in found.chapters} <= {scene.start for scene in found.scenes}
