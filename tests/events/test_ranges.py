from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.events.ranges import event_ranges
from rushes.events.timeline import Timeline
from rushes.segment.shots import Shot
from tests.events.timelines import of_shots


def matches(timeline, log_odds):
    return [(one.start, one.end) for one in event_ranges(timeline, np.array(log_odds, float)) if one.log_odds > 0]


def test_beats_tile_the_shots_that_have_pictures_and_take_the_nearest_keyframe():
    shots = [Shot(0, 0.5, None, (0.1,)), Shot(0.5, 3, None, ()), Shot(3, 12, None, (3.5, 9.5))]
    timeline = Timeline.of(shots, np.eye(3), rate=24)
    assert timeline.starts.tolist() == [0, 3, 5.25, 7.5, 9.75]
    assert Timeline.of(shots, np.eye(3), rate=1).starts.tolist() == [0, 3, 5, 7, 10]
    assert timeline.nearest.tolist() == [0, 1, 1, 2, 2]
    members, weights = timeline.windows(np.array([0, 1]))
    assert [set(own[share > 0]) for own, share in zip(members, weights, strict=True)] == [{0}, {1, 2, 3}]


@pytest.mark.parametrize(
    ("label", "beats"),
    [((2, 7.5), [1, 2, 3]), ((4.1, 4.2), [2]), ((7, 7), [2, 3, 4]), ((10.5, 11), []), ((0, 99), range(6))],
)
def test_a_label_covers_the_beats_that_it_means(label, beats):
    assert of_shots(4, 6, 2, 2, black=[2]).covered(*label).tolist() == list(beats)


def test_an_event_runs_over_cuts_and_a_cutaway_but_not_over_a_long_break():
    timeline = of_shots(6, 4, 2, 8, 10, 6)
    log_odds = np.repeat([3, 2, -4, 3, -4, 2], [3, 2, 1, 4, 5, 3])
    assert matches(timeline, log_odds) == [(0, 20), (30, 36)]


def test_black_ends_an_event_and_a_flicker_is_none():
    assert matches(of_shots(4, 30, 4, black=[1]), [3] * 4) == [(0, 4), (34, 38)]
    assert matches(of_shots(4, 0.3, 4), [-3, -3, 1, -3, -3]) == []
    assert matches(of_shots(0.04), [1]) == [(0, 0.04)]


@given(st.lists(st.floats(0.04, 30), min_size=1, max_size=40), st.integers(0, 99))
def test_every_video_has_a_range_and_none_overlap(lengths, seed):
    timeline = of_shots(*lengths)
    log_odds = np.random.default_rng(seed).normal(seed % 5 - 3, 2, len(timeline))
    found = event_ranges(timeline, log_odds)
    assert found
    assert all(one.start < one.end <= other.start for one, other in pairwise(found))
    assert set(np.flatnonzero(log_odds > 0)) <= {beat for one in found for beat in one.beats}


def test_what_is_marked_wrong_is_neither_a_cutaway_nor_a_near_miss():
    timeline = Timeline.of([Shot(0, 18, None, (1.0,))], np.eye(1))
    assert matches(timeline, [5] * 4 + [-5] + [5] * 4) == [(0, 18)]
    assert matches(timeline, [5] * 4 + [-np.inf] + [5] * 4) == [(0, 8), (10, 18)]
    assert event_ranges(timeline, np.full(9, -np.inf)) == []
