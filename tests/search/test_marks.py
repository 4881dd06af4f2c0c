"""What marks may and may not take away."""

import numpy as np
import pytest

from rushes.detect.labels import LabelledRange


def right(video, start):
    return LabelledRange(video, "", start, start + 1, False, "")


def wrong(video, start):
    return LabelledRange(video, "", start, start + 1, True, "")


@pytest.mark.parametrize("matches", [36, 700])
def test_marking_a_hit_right_loses_no_match(archive, matches):
    chance = np.random.default_rng(matches)
    for place in range(matches + 50):
        looks = dict(zip(("beach", "street", "stairs", "door"), chance.random(4), strict=True))
        archive.shot("a", place, place + 1, dog=chance.uniform(0.001, 0.02) if place < matches else -0.1, **looks)
    before = archive.found("dog", size=1000)
    after = archive.found("dog", size=1000, marks=(right("a", 7),))
    assert len(before) == matches
    assert after[0] == ("a", 7, 8)
    assert set(before) <= set(after)


def test_a_match_that_has_no_picture_is_kept_unless_it_is_marked_wrong(archive):
    archive.shot("pictures", 0, 1, dog=0.05)
    archive.shot("pictures", 1, 2, beach=0.05)
    archive.say("radio", 0, "a dog")
    archive.say("radio", 20, "a dog")
    found = archive.found("dog", marks=(right("pictures", 0), wrong("radio", 20)))
    assert found == [("pictures", 0, 1), ("radio", 0, 2)]


def test_a_wrong_mark_still_takes_away_what_is_like_it(archive):
    for place in range(10):
        archive.shot("street", place, place + 1, dog=0.005, street=0.9 + place / 1000)
        archive.shot("beach", place, place + 1, dog=0.005, beach=0.9 + place / 1000)
        archive.shot("stairs", place, place + 1, dog=0.005, stairs=0.9 + place / 1000)
    found = archive.found("dog", marks=(right("beach", 0), wrong("street", 0)))
    assert [video for video, _, _ in found] == ["beach"] * 10 + ["stairs"] * 10
