from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from rushes.objects.keypoint_frames import KeypointFrame
from rushes.objects.matching import Placement
from rushes.objects.sighting import Sighting
from rushes.objects.template import Template
from rushes.objects.tracking import tracks
from tests.objects.lettering import lettering, overlaid

RATE, SHOT = 10, (0.0, 20.0)
LOGO, CAPTION = lettering("ABC NEWS"), lettering("SKY NEWS")
BLANK = np.full((180, 320), 110, np.uint8)
TEMPLATE = Template.of(overlaid(BLANK, LOGO), (40, 30, *LOGO.shape[::-1]))


class Video:
    """One shot, with the logo at the top and a caption below. At `changes_at` the logo becomes the caption."""

    def __init__(self, changes_at=np.inf):
        self.changes_at, self.reads = changes_at, Counter()

    def read(self, start, end, shown=None):
        times = [number / RATE for number in range(round(RATE * start), round(RATE * end))]
        self.reads.update(times)
        captioned = overlaid(BLANK, CAPTION, y=120)
        return [(time, overlaid(captioned, LOGO if time < self.changes_at else CAPTION)) for time in times]


def sighting(time, y=30, inliers=10):
    scale = LOGO.shape[1] / TEMPLATE.picture.shape[1]
    placement = Placement(np.array([[scale, 0, 40], [0, scale, y], [0, 0, 1]]), inliers, 0.5)
    return Sighting(KeypointFrame(time, SHOT, 320, 180, (0, 0)), TEMPLATE, placement)


@pytest.mark.parametrize("last", [7, 19], ids=["short", "long"])
def test_a_false_sighting_among_true_ones_gives_no_box(last):
    sightings = [sighting(time, y=120, inliers=14) if time == 3 else sighting(time) for time in range(1, last + 1, 2)]
    (track,) = tracks(sightings, Video().read)
    assert (track.start, track.end) == SHOT
    assert [180 * box[1] for box in (track.best.box, *track.boxes.values())] == pytest.approx(
        [30] * (len(track.boxes) + 1), abs=1.5
    )


@pytest.mark.parametrize("last", [7, 19], ids=["short", "long"])
def test_a_track_ends_where_other_words_take_the_logo_s_place(last):
    (track,) = tracks([sighting(time) for time in range(1, last + 1, 2)], Video(changes_at=4.2).read)
    assert (track.start, track.end) == (0, 4.2)


def test_an_appearance_is_not_read_again_for_a_later_sighting():
    video = Video()
    known = tracks([sighting(1)], video.read)
    assert tracks([sighting(15), sighting(17)], video.read, known) == []
    assert set(video.reads.values()) == {1}


def test_a_sighting_in_a_keyframe_that_the_master_does_not_give_is_passed_over():
    ((_, keyframe),) = Video().read(1, 1.1)
    expected = replace(sighting(1.05), is_expected=True).compared(keyframe)
    assert expected.is_confirmed
    assert tracks([expected], Video().read) == []
