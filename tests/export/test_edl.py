"""An EDL reads back to the same timecodes, or is refused."""

import io
import re
from dataclasses import replace
from fractions import Fraction

import pycmx
import pytest

from rushes.errors import InvalidArgumentError
from rushes.export.clips import Clip
from tests.export.masters import AN_HOUR_IN, DROP, FILM, PAL, PHOTO, export, master


def events(*clips):
    edl = pycmx.parse_cmx3600(io.StringIO(export("edl", *clips).decode()))
    assert not any(statement.content for statement in edl.unrecognized_statements)
    return [event.edits[0] for event in edl.events]


def test_it_is_laid_out_in_the_columns_of_cmx_3600():
    assert export("edl", Clip(PAL, 1, 3, "Flood", "wide", ("water", "street"))).decode().split("\r\n") == [
        "TITLE: Selects",
        "FCM: NON-DROP FRAME",
        "",
        "001  N17      AA/V  C        10:00:01:00 10:00:03:00 01:00:00:00 01:00:02:00",
        "* FROM CLIP NAME: news.mxf",
        "* SOURCE FILE: /media/news.mxf",
        "* COMMENT: Flood",
        "* COMMENT: wide",
        "* COMMENT: water, street",
        "",
    ]


@pytest.mark.parametrize(("case", "joint"), list(zip(AN_HOUR_IN, ["02:03", "02:05", "01;23"], strict=True)))
def test_source_timecodes_are_the_master_s_and_record_timecodes_run_on(case, joint):
    clip, source_in, source_out = case
    first, second = events(clip, clip)
    assert (first.source_in, first.source_out, first.source_file) == (source_in, source_out, clip.master.path)
    assert first.record_out == second.record_in == f"01:00:{joint}"


def test_each_change_of_drop_frame_is_announced():
    plain = Clip(master("plain", Fraction(2997, 100)), 0, 1)
    text = export("edl", Clip(DROP, 0, 1), plain, plain, Clip(DROP, 0, 1)).decode()
    assert re.findall(r"(?m)^(?:FCM: \S+|\d+)", text) == [
        *("FCM: DROP", "001", "FCM: NON-DROP", "002", "003", "FCM: DROP", "004")
    ]


def test_a_photo_is_five_silent_seconds_at_the_rate_of_the_rest():
    photo, _ = events(Clip(PHOTO, 0, 0.04), Clip(FILM, 0, 1))
    assert (photo.source_out, photo.record_out, photo.channels.audio) == ("00:00:05:00", "01:00:05:00", False)


def test_reels_are_valid_and_distinct():
    names = ["BL", "Köln", "東京", "大阪", "INTE0002", *(f"interview-{number}" for number in range(993))]
    reels = [event.source for event in events(*(Clip(master(name), 0, 1) for name in [*names, "Köln"]))]
    assert all(re.fullmatch("[A-Z0-9]{1,8}", reel) for reel in reels)
    assert (len(set(reels) - {"BL"}), reels[1], reels[-1]) == (len(names), "KOLN", "KOLN")


def test_a_clip_after_midnight_has_the_new_day_s_labels():
    (event,) = events(Clip(master("late", timecode="23:59:00:00"), 60, 61))
    assert (event.source_in, event.source_out) == ("00:00:00:00", "00:00:01:00")


@pytest.mark.parametrize(
    ("clips", "cause"),
    [
        ([Clip(PAL, 0, 1)] * 1000, "holds 999 events"),
        ([Clip(PAL, 0, 1), Clip(FILM, 0, 1)], "one frame rate, here 25, and film.mxf has 23.976"),
        ([Clip(replace(PAL, info=replace(PAL.info, duration=9e4)), 87_000, 87_001)], "a day or more into it"),
        ([Clip(PAL, 0, 3600)] * 24, "together last a day"),
    ],
)
def test_what_it_cannot_say_is_refused_and_the_formats_named_instead_can(clips, cause):
    with pytest.raises(InvalidArgumentError, match=f"{cause}.*Export otio or xml"):
        export("edl", *clips)
    assert export("otio", *clips)
    assert export("xml", *clips)
