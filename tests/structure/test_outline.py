from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.concepts.margins import unit
from rushes.features.registry import DEFAULT_ENCODER
from rushes.segment.shots import Shot, Transition, TransitionKind
from rushes.structure.outline import ProfileMatches, outline
from rushes.structure.storyboard import Storyboard
from rushes.types.concepts import ConceptScore

LENGTHS = {"|": 2, "A": 6, "B": 6}  # seconds, of a bumper and two presenters; any other shot has five


def board(script):
    """A letter is a place. A space is two seconds of black, and a tilde a dissolve."""
    chance, shots, places, time, into = np.random.default_rng(0), [], [], 0, None
    for place in script:
        if place == "~":
            into = Transition(TransitionKind.DISSOLVE, time, time)
            continue
        length = 2 if place == " " else LENGTHS.get(place, 5) + (place in "AB") * len(shots) % 3
        if place != " ":
            shots.append(Shot(time, time + length, into, (time + 1,)))
            places.append(place)
        time, into = time + length, None
    looks = unit(np.eye(128)[list(map(ord, places))] + 0.02 * chance.normal(size=(len(places), 128)))
    tags = [
        [ConceptScore("news anchor" if place in "AB" else f"place {place}", 0.9), ConceptScore("day", 0.8)]
        for place in places
    ]
    return Storyboard(shots, looks, looks, tags, DEFAULT_ENCODER.calibration.structure), time


def split(script, kind, **signs):
    """The script's shots, with a slash before each scene or chapter."""
    story, end = board(script)
    places = script.replace(" ", "").replace("~", "")
    marked = (np.array([place in signs.get(part, "") for place in places]) for part in ("bumpers", "banners"))
    found = outline(story, end, ProfileMatches(*marked, signs.get("dissolves", True)) if signs else None)
    starts = {one.start for one in getattr(found, kind)}
    return "".join("/" * (shot.start in starts) + place for shot, place in zip(story.shots, places, strict=True))[1:]


@pytest.mark.parametrize(
    ("script", "scenes"),
    [("aaabbbb", "aaa/bbbb"), ("ababcdcd", "abab/cdcd"), ("aaxaabb", "aaxaa/bb"), ("aa aa", "aa/aa"), ("a", "a")],
)
def test_a_scene_runs_for_as_long_as_its_shots_keep_coming_back(script, scenes):
    assert split(script, "scenes") == scenes


@pytest.mark.parametrize(
    ("script", "chapters"),
    [
        ("aaa|bbcc|ddd|eeff", "aaa/|bbcc/|ddd/|eeff"),
        ("AaabbAcccAdddeeAfff", "Aaabb/Accc/Adddee/Afff"),
        ("ABaaaBbbbAcccBdddABeee", "ABaaa/Bbbb/Accc/Bddd/ABeee"),
        ("|Aaaa|Abbb|Accc|", "|Aaaa/|Abbb/|Accc|"),
        ("AaaaaaaAbbbbbbAcBccBddddAee", "Aaaaaaa/Abbbbbb/AcBccBdddd/Aee"),
        ("aaaaaaaabbbbbbbbcccccccc", "aaaaaaaa/bbbbbbbb/cccccccc"),
        ("ABABABABABAB", "ABABABABABAB"),
        ("a", "a"),
    ],
    ids=["bumper", "anchor", "two anchors", "both", "interviewee", "no sign", "dialogue", "one shot"],
)
def test_chapters_with_no_profile(script, chapters):
    assert split(script, "chapters") == chapters


def test_with_a_profile_an_item_starts_at_the_last_dissolve_before_its_banner():
    script = "aa|bnb~cc~dnd~ee~ff|gng"
    assert split(script, "chapters", bumpers="|", banners="n") == "aa/|bnbcc/dndeeff/|gng"
    assert split("anabbcmcdd", "chapters", banners="nm", dissolves=False) == "anabb/cmcdd"


def test_a_chapter_s_thumbnail_comes_from_its_report_and_not_the_studio():
    story, end = board("AaaabAcccAddd")
    chapters = outline(story, end).chapters
    assert [one.start + 6 < one.keyframe < one.end for one in chapters] == [True] * 3


@given(st.text("abcAB|~ ", min_size=1, max_size=60).filter(lambda script: script.strip("~")))
def test_scenes_and_chapters_tile_any_video_and_nest(script):
    story, end = board(script)
    found = outline(story, end)
    for segments in (found.scenes, found.chapters):
        assert (segments[0].start, segments[-1].end) == (0, end)
        assert all(one.start < one.end == other.start for one, other in pairwise(segments))
        assert all(one.start <= one.keyframe < one.end for one in segments if len(story))
    assert {one.start for one in found.chapters} <= {one.start for one in found.scenes}
