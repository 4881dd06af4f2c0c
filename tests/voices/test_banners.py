"""Which banners name a voice. Each case is cut as television cuts it."""

from itertools import pairwise

import pytest

from rushes.types.speakers import Turn
from rushes.voices.banners import Banner, named_turns

REPORTER, GUEST, OTHER = 1, 2, 3


def names(turns, banners, cuts):
    shots = list(pairwise([0, *cuts, 200]))
    return [
        turn.name for turn in named_turns([Turn(*turn) for turn in turns], [Banner(*each) for each in banners], shots)
    ]


def test_a_sound_bite_is_named_throughout_the_video_and_says_by_which_banner():
    turns = [Turn(0, 10, REPORTER), Turn(10, 20, GUEST), Turn(20, 30, REPORTER), Turn(30, 40, GUEST)]
    named = named_turns(turns, [Banner("Ada Lovelace", 12, 16)], list(pairwise([0, 3, 6, 10, 20, 30, 40])))
    assert [turn.name for turn in named] == ["", "Ada Lovelace", "", "Ada Lovelace"]
    assert (named[3].naming.source, named[3].naming.time) == ("banner", 12)


def test_a_sound_bite_may_begin_under_the_picture_before():
    assert names([(0, 7, REPORTER), (7, 20, GUEST)], [("Ada Lovelace", 11, 15)], [5, 10]) == ["", "Ada Lovelace"]


@pytest.mark.parametrize(
    ("turns", "cuts"),
    [
        pytest.param([(0, 16, REPORTER)], [10, 16], id="it was heard long before the cut"),
        pytest.param([(10, 30, REPORTER)], [10, 16, 20, 24], id="it goes on over other pictures"),
        pytest.param([(0, 6, REPORTER), (10, 16, REPORTER)], [2, 4, 10, 16], id="it has narrated before"),
        pytest.param([(10, 13, REPORTER), (13, 16, GUEST)], [10, 16], id="two speak under the banner"),
        pytest.param([(0, 10, REPORTER), (14.5, 20, GUEST)], [10], id="the banner is nearly gone"),
        pytest.param([], [10], id="nobody speaks"),
    ],
)
def test_a_voice_that_need_not_be_the_pictured_persons_gets_no_name(turns, cuts):
    assert not any(names(turns, [("Ada Lovelace", 11, 15)], cuts))


def test_two_banners_at_once_name_nobody():
    assert names([(0, 10, GUEST)], [("Ada Lovelace", 1, 6), ("Charles Babbage", 2, 6)], []) == [""]


def test_one_voice_over_two_named_pictures_is_a_voice_over():
    assert names([(10, 20, REPORTER)], [("Ada Lovelace", 11, 14), ("Charles Babbage", 16, 19)], [10, 15]) == [""]


def test_two_people_who_sound_alike_are_named_only_under_their_banners():
    turns = [(0, 8, GUEST), (8, 12, OTHER), (12, 20, GUEST), (20, 24, OTHER), (24, 30, GUEST)]
    banners = [("Ada Lovelace", 1, 5), ("Mary Somerville", 13, 17)]
    assert names(turns, banners, [8, 12, 20, 24]) == ["Ada Lovelace", "", "Mary Somerville", "", ""]


def test_a_misread_letter_makes_no_second_person():
    banners = [("Ada Lovelace", 1, 4), ("Ada Lovelase", 11, 14), ("Ada Lovelace", 21, 24)]
    assert names([(0, 30, GUEST), (40, 50, GUEST)], banners, []) == ["Ada Lovelace"] * 2


def test_names_that_are_nearly_alike_are_two_people_if_they_are_up_together():
    assert names([(0, 10, GUEST)], [("Maria Lopez", 1, 6), ("Mario Lopez", 1, 6)], []) == [""]


def test_a_name_does_not_spread_to_a_stretch_under_other_peoples_banners():
    banners = [("Ada Lovelace", 1, 5), ("Charles Babbage", 21, 26), ("Mary Somerville", 31, 36)]
    assert names([(0, 10, GUEST), (20, 40, GUEST)], banners, [10, 20, 30, 40]) == ["Ada Lovelace", ""]
