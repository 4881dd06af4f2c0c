import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.search.framing_words import framing_words


def read(text):
    """The labels that will do, and what the encoder is given."""
    words = framing_words(text)
    return words and (sorted(words.sizes.union(*words.movements)), words.description)


PAN, TILT, ZOOM = ["pan left", "pan right"], ["tilt down", "tilt up"], ["zoom in", "zoom out"]
WIDE = ["aerial", "wide"]


@pytest.mark.parametrize(
    ("text", "labels", "description"),
    [
        ("pan", PAN, ""),
        ("Zoom", ZOOM, ""),
        ("tilt", TILT, ""),
        ("a slow pan", PAN, ""),
        ("panning shot", PAN, ""),
        ("pan left", ["pan left"], ""),
        ("pan left to right across a valley", ["pan right"], "a valley"),
        ("pan right to left", ["pan left"], ""),
        ("pan across a harbour", PAN, "a harbour"),
        ("pan of the crowd", PAN, "the crowd"),
        ("pan up to the sky", ["tilt up"], "the sky"),
        ("the camera slowly pans across a kitchen", PAN, "a kitchen"),
        ("slow zoom in on a face", ["zoom in"], "a face"),
        ("zoom-out from a window", ["zoom out"], "a window"),
        ("a tower, tilt down", ["tilt down"], "a tower"),
        ("handheld footage of a protest", ["handheld"], "a protest"),
        ("static wide shot of a street", ["aerial", "static", "wide"], "wide shot of a street"),
        ("close-up", ["close-up"], "close-up"),
        ("close-up of a hand", ["close-up"], "close-up of a hand"),
        ("a hand in close up", ["close-up"], "a hand in close up"),
        ("CU hands typing", ["close-up"], "close-up hands typing"),
        ("ecu of an eye", ["close-up"], "close-up of an eye"),
        ("MCU of a minister", ["close-up", "medium"], "medium close-up of a minister"),
        ("mid shot of a reporter", ["medium"], "mid shot of a reporter"),
        ("GVs hospital", WIDE, "wide shot hospital"),
        ("establishing shot", WIDE, "establishing shot"),
        ("aerial", ["aerial"], "aerial"),
        ("aerial shot of a motorway", ["aerial"], "aerial shot of a motorway"),
        ("a bird's-eye view of a city", ["aerial"], "a bird's-eye view of a city"),
    ],
)
def test_the_words_of_a_shot_list_are_labels(text, labels, description):
    assert read(text) == (labels, description)


@pytest.mark.parametrize(
    "text",
    [
        "a frying pan",
        "a pan",
        "pan of water",
        "pan on a stove",
        "pan fried fish",
        "pots and pans",
        "pan-African summit",
        "panning for gold",
        "Peter Pan",
        "Pan Am",
        "Japan",
        "a Zoom call",
        "Zoom meeting",
        "cars zooming down a road",
        "a wide river",
        "wide of the goal",
        "a TV aerial",
        "aerial on a roof",
        "aerial bombardment",
        "drone shot down near the border",
        "a medium sized dog",
        "MS patients",
        "LS Lowry",
        "static electricity",
        "a handheld console",
        "they close up the shop",
        "at full tilt",
        '"a close-up of the future"',
    ],
)
def test_the_same_words_with_their_everyday_meanings_are_not(text):
    assert framing_words(text) is None


def test_a_subject_is_whatever_is_asked_for_besides_the_framing():
    texts = "a close-up", "slow pan, wide shot", "close-up of a hand", "zoom in on a face"
    assert [framing_words(text).has_subject for text in texts] == [False, False, True, True]


_PIECES = ["pan", "left", "zoom", "in", "slow", "close-up", "CU", "wide", "shot", "of", "a", "and", ",", '"', "otter"]


@given(st.lists(st.sampled_from(_PIECES), max_size=10))
def test_no_word_of_the_subject_is_lost_whatever_stands_beside_it(pieces):
    words = framing_words(" ".join(pieces))
    if words:
        assert words.sizes or words.movements
        assert words.description.count("otter") == pieces.count("otter")
        assert words.has_subject or "otter" not in pieces
