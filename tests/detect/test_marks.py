"""How a detector's marks are merged, and how they overrule its scores."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.detect.labels import LabelledRange
from rushes.detect.marks import LabelChange, keyframe_finder, labels_of_one, overlaps, overruled
from rushes.types.hits import KeyframeRecord


def label(start, end, absent=False, name="x"):
    return LabelledRange("video", name, start, end, absent, "")


@pytest.mark.parametrize(
    ("old", "new", "stays"),
    [
        (label(10, 20), label(10, 20, absent=True), False),
        (label(10, 20), label(10, 22, absent=True), False),
        (label(10, 20), label(18, 28, absent=True), False),
        (label(12, 12), label(10, 20, absent=True), False),
        (label(12, 14), label(10, 30, absent=True), False),
        (label(0, 600), label(10, 20, absent=True), True),
        (label(10, 12, absent=True), label(0, 60), True),
        (label(10.01, 20.0204), label(20.02, 30.03, absent=True), True),
    ],
)
def test_a_new_mark_replaces_only_one_of_the_same_moment(old, new, stays):
    assert LabelChange("x", (new,), ()).applied_to([old]) == [old] * stays + [new]


@given(st.lists(st.dictionaries(st.integers(0, 9), st.sampled_from([True, False, None]))))
def test_each_shot_has_the_last_word_that_anybody_said_of_it(changes):
    """None takes a mark away. The shots are at 29.97 frames a second, and marks give them to the millisecond."""

    def marked(shot, absent):
        return label(round(shot * 0.7007, 3), round((shot + 1) * 0.7007, 3), bool(absent))

    labels, expected = [], {}
    for change in changes:
        added = tuple(marked(shot, absent) for shot, absent in change.items() if absent is not None)
        removed = tuple(marked(shot, absent) for shot, absent in change.items() if absent is None)
        labels = LabelChange("x", added, removed).applied_to(labels)
        expected |= change
    assert sorted(labels, key=lambda label: label.start) == [
        marked(shot, absent) for shot, absent in sorted(expected.items()) if absent is not None
    ]

    starts = 0.7007 * np.arange(11)
    keyframes = [KeyframeRecord("", "video", "", starts[n], "", starts[n], starts[n + 1], "") for n in range(10)]
    scores = overruled(np.full((10, 1), 0.3), ["X"], labels, keyframe_finder(keyframes), wrong=0, least_right=0.6)
    assert scores[:, 0].tolist() == [{True: 0, False: 0.6, None: 0.3}[expected.get(shot)] for shot in range(10)]


def test_a_detector_that_is_taught_alone_keeps_the_negatives_that_its_table_gave_it():
    table = [label(0, 10), label(2, 3, name=""), label(20, 30, name="y"), label(0, 5, name="y")]
    assert labels_of_one("x", table, exhaustive=False) == [label(2, 3, absent=True), label(0, 10)]
    assert labels_of_one("x", table, exhaustive=True) == [label(2, 3, True), label(20, 30, True), label(0, 10)]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 9), st.sampled_from("xy")), max_size=30))
def test_another_concepts_label_is_a_negative_only_where_it_overlaps_none_of_the_detectors_own(rows):
    """The times are in milliseconds, so that the ends of many ranges are within the slack of each other."""
    table = [label(start / 1000, (start + length) / 1000, name=name) for start, length, name in rows]
    own = [row for row in table if row.concept == "x"]
    apart = [row for row in table if not any(overlaps(mine, row.start, row.end) for mine in own)]
    negatives = [row for row in labels_of_one("x", table, exhaustive=True) if row.absent]
    assert {(row.start, row.end) for row in negatives} == {(row.start, row.end) for row in apart}
