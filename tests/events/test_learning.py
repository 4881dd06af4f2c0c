from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rushes import storage
from rushes.detect.labels import LabelledRange, read_labels
from rushes.errors import InvalidArgumentError
from rushes.events.examples import gather
from rushes.events.marks import reranked
from rushes.events.model import EventModel
from rushes.events.pseudo_feedback import with_feedback
from rushes.events.training import summarise, train
from rushes.features.registry import DEFAULT_ENCODER
from rushes.learn.metrics import average_precision
from rushes.types.detectors import Evaluation
from tests.events.timelines import REFERENCE_BANK, Studio, of_shots, words

pytestmark = pytest.mark.slow

CALIBRATION = DEFAULT_ENCODER.calibration


@pytest.fixture
def studio():
    return Studio()


def middles(clips):
    return [(clip, 1) for clip in clips]


def examples(library=(), exhaustive=False, **clips):
    """`near`, `no` and `background` are what they say; any other name is an event."""
    footage = {f"{name}{n}": clip for name, own in clips.items() for n, clip in enumerate(own)}
    names = {"near": "event", "no": "event", "background": ""}
    spans = [
        LabelledRange(f"{name}{n}", names.get(name, name), 0, 6, name in ("no", "near"), f"line {n}", name == "near")
        for name, own in clips.items()
        for n in range(len(own))
    ]
    return gather(spans, footage, middles(library), exhaustive=exhaustive)


def test_motion_is_kept_only_for_the_events_that_looks_cannot_tell_apart(studio):
    kinds = {"a": (0, 0), "b": (0, 1), "c": (2, 2)}
    labelled = examples(
        exhaustive=True, **{name: [studio.clip(*kind) for _ in range(10)] for name, kind in kinds.items()}
    )
    model, held_out = train(labelled, [words(0), words(0), words(2)], REFERENCE_BANK, studio, CALIBRATION)
    summaries = summarise(model, labelled, held_out)
    assert [one.parts for one in summaries] == [("keyframes", "motion")] * 2 + [("keyframes",)]
    assert summaries[2].concepts[0].name == "concept 2"

    new = [studio.clip(*kind) for kind in kinds.values()]
    assert (storage.unpack(storage.pack(model)).log_odds(middles(new), studio, CALIBRATION) > 0).tolist() == np.eye(
        3, dtype=bool
    ).tolist()


def test_nothing_is_watched_where_looks_are_enough(studio):
    labelled = examples(event=[studio.clip(0, 0) for _ in range(5)], no=[studio.clip(1, 0) for _ in range(5)])
    model, _ = train(labelled, [words(0)], REFERENCE_BANK, studio, CALIBRATION)
    assert (
        model.log_odds(middles([studio.clip(0, 3), studio.clip(1, 3)]), studio, CALIBRATION)[:, 0] > 0
    ).tolist() == [True, False]
    assert not studio.watched


def test_a_video_that_cannot_be_read_is_judged_by_its_keyframes(studio):
    labelled = examples(event=[studio.clip(0, 0) for _ in range(9)], no=[studio.clip(n % 2, 1) for n in range(18)])
    model, new = train(labelled, [words(0)], REFERENCE_BANK, studio, CALIBRATION)[0], middles([studio.clip(0, 1)])
    assert (
        model.log_odds(new, lambda wanted: {}, CALIBRATION)
        == model.keyframe_log_odds(new, CALIBRATION)
        != model.log_odds(new, studio, CALIBRATION)
    )
    assert train(labelled, [words(0)], REFERENCE_BANK, lambda wanted: {}, CALIBRATION)[0].second is None


def test_three_clips_find_their_like_though_the_library_that_gives_the_negatives_holds_them(studio):
    library = [studio.clip(n % 6, n % 6) for n in range(90)]
    labelled = examples(library, event=[studio.clip(0, 0) for _ in range(3)])
    model, held_out = train(labelled, [words(7)], REFERENCE_BANK, studio, CALIBRATION)
    (summary,) = summarise(model, labelled, held_out)
    assert (summary.positives, summary.drawn) == (3, 90)
    assert (summary.evaluation, summary.warnings) == (Evaluation(right=3, found=3, wrong=0, false_hits=0), ())
    assert np.flatnonzero(model.log_odds(middles(library), studio, CALIBRATION) > 0).tolist() == list(range(0, 90, 6))


def test_near_misses_draw_the_line_between_an_event_and_its_like(studio):
    event, near, others = ([studio.clip(*kind) for _ in range(8)] for kind in ((0, 0), (0, 1), (3, 3)))
    new = middles([studio.clip(0, 0), studio.clip(0, 1)])
    for given, expected in (({}, [True, True]), ({"near": near}, [True, False])):
        model, _ = train(
            examples(event=event, background=others, **given), [words(0)], REFERENCE_BANK, studio, CALIBRATION
        )
        assert (model.log_odds(new, studio, CALIBRATION)[:, 0] > 0).tolist() == expected


def test_the_shorter_label_wins_and_the_order_of_rows_does_not_matter():
    footage = {name: of_shots(6, 6, 6) for name in "abc"}
    spans = [LabelledRange(name, "talk", 0, 18, False, "row") for name in "abc"] + [
        LabelledRange(n, "", 6, 12, False, "row") for n in "ab"
    ]
    spans.append(LabelledRange("all black", "", 0, 5, False, "row"))
    found = [gather(order, footage, [], exhaustive=False) for order in (spans, spans[::-1])]
    assert found[0].windows == found[1].windows
    assert [beat for (_, beat), label in zip(found[0].windows, found[0].labels, strict=True) if label == 0] == [4, 4]
    with pytest.raises(InvalidArgumentError, match="disagrees with"):
        gather([*spans, LabelledRange("c", "Talk", 0, 18, True, "row")], footage, [], exhaustive=False)
    with pytest.raises(InvalidArgumentError, match="row: 'talk' has too few examples: 2"):
        gather([*spans[:2], *spans[3:]], footage, [], exhaustive=False)


def test_a_table_of_events_has_near_misses(tmp_path):
    (table := tmp_path / "a.csv").write_text(
        "Log\n\nFILE;Event Name;Label\na;Busking;Near miss\nb;busking;NO\nc;busking;\n"
    )
    assert [(one.absent, one.near) for one in read_labels(table, of="event")] == [
        (True, True),
        (True, False),
        (False, False),
    ]
    with pytest.raises(InvalidArgumentError, match="needs a column `concept`"):
        read_labels(table)


@pytest.mark.parametrize("telling", [True, False])
def test_pseudo_relevance_feedback_is_kept_only_where_motion_agrees_with_the_words(studio, telling):
    shown = np.arange(150) % 6 == 0
    library = middles([studio.clip(n % 6, n % 6 if telling else n // 6 % 5, noise=1.6) for n in range(150)])
    hazy = replace(words(0), vector=2 * (words(0).vector + 0.9 * words(1).vector))
    plain = EventModel(("event",), (hazy,), REFERENCE_BANK.vectors, None, None, np.array([np.inf]))
    model = with_feedback(plain, library, studio, CALIBRATION)
    assert (model.second is not None) == telling
    before, after = (
        average_precision(shown, own.log_odds(library, studio, CALIBRATION)[:, 0]) for own in (plain, model)
    )
    assert after > before if telling else after >= before
    assert with_feedback(plain, library[2::6], studio, CALIBRATION, forced=True) is plain  # Nothing there matches.


def test_marks_lift_what_is_like_the_right_hits_and_sink_what_is_like_the_wrong(studio):
    def vectors(looks):
        return np.vstack([studio.clip(look, 0).embeddings for look in looks])

    candidates, library, nth = vectors([0, 1, 2] * 5), vectors([3, 4, 5, 6] * 10), np.arange(15)
    prior = np.tile([0.0, 2.0, 1.0], 5)
    after = reranked(candidates, prior, nth == 0, nth == 1, library, CALIBRATION.pictures).reshape(5, 3)
    assert after[:, 0].min() > max(after[:, 1:].max(), 0)
    assert after[:, 1].max() < 2
    only_wrong = reranked(candidates, prior, nth < 0, nth == 1, library, CALIBRATION.pictures).reshape(5, 3)
    assert (only_wrong[:, [0, 2]].tolist(), only_wrong[:, 1].max() < 1) == ([[0, 1]] * 5, True)


def test_a_stored_model_keeps_giving_its_scores(studio):
    model = storage.unpack((Path(__file__).with_name("stored") / "format-1.safetensors").read_bytes())
    found = model.log_odds(middles([studio.clip(0, 0), studio.clip(0, 1), studio.clip(3, 3)]), studio, CALIBRATION)
    assert found[:, 0] == pytest.approx([5.65, 1.12, -45.01], abs=1e-2)
