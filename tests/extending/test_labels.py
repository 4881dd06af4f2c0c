"""What a label may hold beyond its text reaches `show --json`."""

from fractions import Fraction

from rushes.types.annotations import Annotation, Track, in_order
from rushes.types.timecode import Timecode
from rushes_services.cli.output import annotation_record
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
