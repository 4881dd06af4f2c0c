"""Editors' names over the turns, and the speakers of a transcript's lines."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from rushes.types.annotations import Annotation, Track
from rushes.types.speakers import NameSource, Naming, Turn
from rushes.voices.overlay import SpeakerEdit, annotations, known_voices, with_edits, with_recognised
from rushes.voices.transcript import snapped, with_speakers

ADA = Naming("Ada", NameSource.BANNER, 11)
TURNS = [Turn(0, 10, 1), Turn(10, 20, 2, ADA), Turn(20, 30, 1), Turn(30, 40, 2, ADA), Turn(40, 50, 3)]


def edit(start, end, name, *, only=False):
    return SpeakerEdit(start, end, name, "editor", only)


def track(*edits, recognised=None, usual_names=None):
    turns = with_recognised(with_edits(TURNS, edits), recognised or {})
    return [(turn.start, turn.attributes["speaker"][-1], turn.text) for turn in annotations(turns, usual_names or {})]


def test_a_name_holds_for_the_whole_voice_and_one_name_makes_one_speaker():
    assert track(edit(21, 29, "Mary"), edit(40, 50, "ADA")) == [
        (0, "1", "Mary"),
        (10, "2", "Ada"),
        (20, "1", "Mary"),
        (30, "2", "Ada"),
        (40, "2", "ADA"),
    ]


def test_a_range_is_split_off_and_the_later_edit_wins():
    assert track(edit(0, 10, "Mary"), edit(4, 12, "Emmy", only=True))[:4] == [
        (0, "1", "Mary"),
        (4, "2", "Emmy"),
        (12, "3", "Ada"),
        (20, "1", "Mary"),
    ]


def test_an_editors_no_overrules_both_a_banner_and_a_voice():
    recognised = dict.fromkeys((1, 2, 3), Naming("Charles", NameSource.VOICE, 0, "0a"))
    names = [name for _, _, name in track(edit(10, 20, ""), edit(0, 10, ""), recognised=recognised)]
    assert names == ["", "", "", "", "Charles"]


def test_a_person_goes_by_their_usual_name():
    assert track(usual_names={"ada": "Ada Lovelace"})[1] == (10, "2", "Ada Lovelace")


def test_only_a_voice_that_is_one_persons_is_an_example_of_them():
    assert known_voices(TURNS, TURNS) == {2: "Ada"}
    edited = with_edits(TURNS, [edit(30, 40, "Mary", only=True), edit(0, 10, "Emmy")])
    assert known_voices(TURNS, edited) == {1: "Emmy", 2: ""}


def test_a_line_goes_to_whoever_says_most_of_it_and_one_far_from_any_turn_to_nobody():
    lines = (Annotation(8, 16, "a"), Annotation(50.5, 52, "b"), Annotation(60, 62, "c"))
    attributed = with_speakers(Track("speech", lines), list(annotations(TURNS, {})))
    assert [dict(line.attributes) for line in attributed.annotations] == [
        {"speaker": "Speaker 2", "speaker_name": "Ada"},
        {"speaker": "Speaker 3"},
        {},
    ]


def test_a_dub_is_not_put_in_the_mouth_of_the_person_under_it():
    dub = Track("speech", (Annotation(8, 16, "a"),), "es", "sound track 3-4", is_parallel=True)
    assert with_speakers(dub, list(annotations(TURNS, {}))) == dub


def test_a_change_of_speaker_moves_to_the_pause_between_two_lines():
    lines = [Annotation(0.2, 9.5, "a"), Annotation(9.7, 20.1, "b")]
    assert [(turn.start, turn.end) for turn in snapped(TURNS[:2], lines, 20)] == [(0.2, 9.5), (9.7, 20)]


spans = st.tuples(st.integers(0, 550), st.integers(1, 150)).map(lambda pair: (pair[0] / 10, sum(pair) / 10))


@given(st.lists(st.tuples(spans, st.sampled_from(["", "Ada", "Mary"]), st.booleans()), max_size=6), st.lists(spans))
def test_turns_stay_in_order_and_apart(edits, lines):
    fitted = snapped(TURNS, [Annotation(*span, "a") for span in lines], 50)
    turns = with_edits(fitted, [edit(*span, name, only=only) for span, name, only in edits])
    assert all(turn.start < turn.end for turn in turns)
    assert all(first.end <= second.start for first, second in pairwise(turns))


def test_a_speaker_of_two_voices_is_renamed_as_one():
    assert [name for _, _, name in track(edit(40, 50, "ADA"), edit(10, 20, "Emmy"))] == ["", "Emmy", "", "Emmy", "Emmy"]
