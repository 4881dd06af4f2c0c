"""A new stage's labels are checked before they are stored, and all that they hold reaches `show --json`."""

import math
from fractions import Fraction
from types import SimpleNamespace

import pytest

from rushes.types.annotations import Annotation, Track, TrackSpec, in_order
from rushes.types.timecode import Timecode
from rushes.v1 import video_pb2
from rushes_services.cli.output import annotation_record
from rushes_services.cli.show import _label_records
from rushes_services.pipeline.products import Annotations
from rushes_services.wire import annotations


def test_a_labels_score_box_and_attributes_are_fields_of_its_json():
    turn = Annotation(1, 3, "", score=0.5, box=(10, 20, 30, 40), attributes={"speaker": "S1", "start": "ignored"})
    message = annotations.message(Track("speaker", (turn,)), turn, Timecode(Fraction(25)))
    assert annotation_record(message) == {
        "speaker": "S1",
        "name": None,
        "start": 1,
        "end": 3,
        "timecode": "00:00:01:00",
        "score": 0.5,
        "box": [10, 20, 30, 40],
    }


def test_a_label_with_no_length_is_in_the_one_range_where_it_starts():
    tracks = [Track("sound", (Annotation(2, 2, "bang"),))]
    assert [len(in_order(tracks, start, start + 1)) for start in (1, 2, 3)] == [0, 1, 0]


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        (Annotation(2, 1, "dark"), "from 2 to 1 s"),
        (Annotation(900, 901, "dark"), "in 17 s of video"),
        (Annotation(math.nan, 1, "dark"), "from nan to 1 s"),
        (Annotation(1, 2, "dark", score=37), "the score 37"),
        (Annotation(1, 2, "dark", attributes={"level": 31}), "not a string"),
    ],
)
def test_a_stages_mistake_is_named_before_it_is_stored(label, cause):
    declared = [TrackSpec("light", "Light")]
    Annotations((Track("light", (Annotation(1, 17.5, "dark", score=1),)),)).check(declared, 17)
    with pytest.raises(ValueError, match=cause):
        Annotations((Track("light", (label,)),)).check(declared, 17)


def test_a_track_never_takes_the_place_of_a_field_of_show():
    client = SimpleNamespace(annotations=lambda video, track: [])
    tracks = [video_pb2.TrackSpec(name=name) for name in ("shot", "brightness", "sound", "cue")]
    assert list(_label_records(client, "id", tracks, taken={"shots", "cues"})) == ["shot_track", "brightness", "sounds"]
