import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.detect.answers import Keyframe
from rushes.detect.examples import gather
from rushes.detect.labels import LabelledRange
from rushes.errors import InvalidArgumentError

# Five videos of five shots, each ten seconds long, with keyframes at its second and its sixth second.
FOOTAGE = {
    video: [
        Keyframe(video, start + at, start, start + 10, "", video, 10) for start in range(0, 50, 10) for at in (2, 6)
    ]
    for video in "abcde"
}


def label(video, concept, start=0, end=50, absent=False, line=1):
    return LabelledRange(video, concept, start, end, absent, f"line {line}")


def gathered(spans, library="", exhaustive=False):
    listed = {video: FOOTAGE[video] for video in sorted({span.video_id for span in spans})}
    return gather(spans, listed, [one for video in library for one in FOOTAGE[video]], exhaustive=exhaustive)


def chart(examples, column=0):
    """A character for each keyframe: + for yes, - for no, ~ for drawn, and a dot for none."""
    marks = {
        keyframe: "~" if drawn else {1: "+", 0: "-"}.get(answer, ".")
        for keyframe, answer, drawn in zip(
            examples.keyframes, examples.labels[:, column], examples.drawn[:, column], strict=True
        )
    }
    return " ".join("".join(marks.get(keyframe, ".") for keyframe in own) for own in FOOTAGE.values())


def test_a_range_takes_its_keyframes_or_the_nearest_and_a_moment_takes_its_shot():
    spans = [label("a", "x", 2, 16), label("a", "x", 37, 39.5), label("b", "x", 20, 20), label("c", "")]
    assert chart(gathered(spans)) == "+++....+.. ....++.... ---------- .......... .........."


def test_a_shorter_label_overrules_a_longer_and_two_alike_may_not_disagree():
    spans = [label("a", "x", absent=True), label("a", "X", 10, 40), label("b", ""), label("b", "x", 0, 10)]
    assert chart(gathered(spans)).startswith("--++++++-- ++--------")
    assert chart(gathered([label("a", "x"), label("a", "", 10, 30)])).startswith("++----++++")
    with pytest.raises(InvalidArgumentError, match="^line 9: it says the opposite of line 1. Keep one.$"):
        gathered([*spans, label("a", "x", 10, 40, absent=True, line=9)])
    with pytest.raises(InvalidArgumentError, match="the opposite"):
        gathered([label("a", "x", 13, 13), label("a", "x", 14, 14, absent=True)])


def test_what_is_listed_under_another_concept_is_a_negative_only_if_the_table_is_exhaustive():
    spans = [label("a", "x"), label("b", "y", 0, 30), label("c", "")]
    assert chart(gathered(spans)).startswith("++++++++++ .......... ----------")
    assert chart(gathered(spans, exhaustive=True)).startswith("++++++++++ ------.... ----------")


def test_negatives_are_drawn_from_the_library_but_never_from_a_shot_that_shows_the_concept():
    examples = gathered([label("a", "x", 0, 23), label("b", "y")], library="abe")
    assert chart(examples) == "+++++.~~~~ ~~~~~~~~~~ .......... .......... ~~~~~~~~~~"


def test_shots_are_left_out_one_by_one_only_where_one_video_has_all_the_examples():
    examples = gathered([label("a", "x"), label("b", "y"), label("c", "y"), label("d", ""), label("e", "")])
    assert [len(np.unique(groups)) for groups in examples.groups.reshape(5, 10)] == [5, 1, 1, 1, 1]
    assert ["one video" in "".join(own) for own in examples.warnings] == [True, False]


def test_every_concept_that_cannot_be_learnt_is_named_with_its_first_row():
    spans = [label("a", "rare", 0, 20, line=4), label("a", "rare", 3, 9, line=5), label("b", "Alone", line=7)]
    with pytest.raises(InvalidArgumentError, match="line 7: 'Alone' has no negative.*line 4: 'rare' has too few .*: 2"):
        gathered(spans)


@given(st.permutations([label("a", "x", 0, 30), label("a", "x", 5, 7, True), label("b", "y"), label("c", "x")] * 2))
def test_the_order_and_the_repetition_of_rows_make_no_difference(spans):
    examples = gathered(spans, library="d", exhaustive=True)
    assert chart(examples, 0) == "+-++++.... ---------- ++++++++++ ~~~~~~~~~~ .........."
    assert chart(examples, 1) == "------.... ++++++++++ ---------- ~~~~~~~~~~ .........."


def test_a_long_tape_is_thinned_but_keeps_every_rare_example():
    tape = {"a": [Keyframe("a", at, at, at + 1, "", "a", 1) for at in range(5000)]}
    spans = [label("a", "", 0, 5000), *(label("a", "x", at, at) for at in range(1, 13, 2))]
    labels = gather(spans, tape, [], exhaustive=False).labels
    assert (np.sum(labels == 1), np.sum(labels == 0)) == (6, 1994)


def test_a_row_that_labels_only_black_is_named():
    black = label("a", "x", 55, 55, line=8)
    assert "line 8 covers only black" in gathered([label("a", "x"), black], library="b").warnings[0][0]
    with pytest.raises(InvalidArgumentError, match="too few examples: 2.*line 8 covers only black"):
        gathered([label("a", "x", 0, 20), black], library="b")


def test_a_concept_that_is_half_of_a_large_table_still_gets_the_library_as_background():
    tape = {video: [Keyframe(video, at, at, at + 1, "", video, 1) for at in range(300)] for video in "ab"}
    spans = [label("a", "x", 0, 300), label("b", "y", 0, 300)]
    assert gather(spans, tape, FOOTAGE["c"], exhaustive=True).drawn.sum(axis=0).tolist() == [10, 10]
