"""OpenTimelineIO, Final Cut XML and AAF read back to the same frames of the same files."""

from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import aaf2
import opentimelineio as otio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.errors import InvalidArgumentError
from rushes.export.clips import Clip
from tests.export.masters import AN_HOUR_IN, DROP, FILM, NTSC_RATE, PAL, PHOTO, export, frames_of, master

KINDS = ["otio", "xml", "aaf"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def saved(kind, *clips):
        path = tmp_path_factory.mktemp("export") / f"timeline.{kind}"
        path.write_bytes(export(kind, *clips))
        return str(path)

    return saved


@pytest.fixture(scope="module")
def read(saved):
    return lambda kind, *clips: otio.adapters.read_from_file(saved(kind, *clips))


def labels(clip, drop):
    times = clip.source_range.start_time, clip.source_range.end_time_exclusive()
    return tuple(time.to_timecode(time.rate, drop) for time in times)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("clip", "source_in", "source_out"), AN_HOUR_IN)
def test_picture_and_sound_have_the_source_s_timecode(read, kind, clip, source_in, source_out):
    timeline, drop = (
        read(kind, frames_of(clip.master, 0, 10), replace(clip, name="Flood", note="wide")),
        ";" in source_in,
    )
    assert timeline.name == "Selects"
    assert [track.kind for track in timeline.tracks] == ["Video", "Audio", "Audio"][: 2 if kind == "otio" else 3]
    for _, second in timeline.tracks:
        assert labels(second, drop) == (source_in, source_out)
        assert second.range_in_parent().start_time.value == 10
        assert otio.url_utils.filepath_from_url(second.media_reference.target_url) == clip.master.path
    start = timeline.global_start_time
    assert start.to_timecode(start.rate, drop) == ("01:00:00;00" if drop else "01:00:00:00")
    second = timeline.tracks[0][1]
    (marker,) = second.markers
    said = marker.name, marker.comment, marker.metadata.get("fcp_xml", {}).get("comment", "")
    assert " ".join(said).split() == ["Flood", "wide"]


@pytest.mark.parametrize("kind", ["otio", "xml"])
@settings(max_examples=25)
@given(
    rate=st.sampled_from([24, 25, 50, NTSC_RATE, NTSC_RATE * 2, FILM.info.frame_rate]),
    first=st.integers(0, 160_000),
    count=st.integers(1, 9000),
)
def test_any_frames_survive_being_given_in_milliseconds(read, kind, rate, first, count):
    start, end = (round(float(frame / Fraction(rate)), 3) for frame in (first, first + count))
    span = read(kind, Clip(master("a", rate), start, end)).tracks[0][0].source_range
    assert (span.start_time.value - 36_000 * round(rate), span.duration.value) == pytest.approx(
        (first, count), abs=1e-6
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_photo_lasts_five_seconds_and_the_sound_after_it_stays_in_step(read, kind):
    picture, sound, *_ = read(kind, Clip(PHOTO, 0, 0), Clip(FILM, 0, 1)).tracks
    assert (picture[0].duration().value, sound[1].range_in_parent().start_time.value) == (120, 120)
    assert isinstance(sound[0], otio.schema.Gap)


def test_in_otio_each_clip_keeps_its_rate(read):
    picture = read("otio", *(clip for clip, *_ in AN_HOUR_IN)).tracks[0]
    for clip, (_, source_in, source_out) in zip(picture, AN_HOUR_IN, strict=True):
        assert labels(clip, ";" in source_in) == (source_in, source_out)


# At 25 a second, frames 30 to 90 of 29.97 are 25.025 to 75.075.
MIXED = frames_of(DROP, 30, 90), Clip(PAL, 0, 1), Clip(PAL, 5, 6)


def test_in_xml_another_rate_is_counted_at_the_sequence_s_and_rounded_inwards():
    item = ElementTree.fromstring(export("xml", *MIXED)).find(".//clipitem")
    paths = [
        "rate/timebase",
        "in",
        "out",
        "start",
        "end",
        "file/rate/timebase",
        "file/rate/ntsc",
        "file/timecode/string",
    ]
    assert [item.findtext(path) for path in paths] == ["25", "26", "75", "0", "49", "30", "TRUE", "00:59:00;02"]


def test_in_aaf_another_rate_is_counted_at_the_composition_s_and_its_timecode_is_kept(saved):
    with aaf2.open(saved("aaf", *MIXED)) as file:
        picture = next(file.content.toplevel()).slots[0]
        part = picture.segment.components[0]
        assert (picture.edit_rate, part.start, part.length, part.slot.edit_rate) == (25, 26, 49, NTSC_RATE)
        on_tape = part.slot.segment.slot.segment
        (timecode,) = (slot.segment for slot in on_tape.mob.slots if slot.media_kind == "Timecode")
        assert (timecode.start + on_tape.start, timecode.fps, timecode.drop) == (107_892 - 1798, 30, True)


def test_in_xml_links_lead_to_the_items_that_they_name():
    media = ElementTree.fromstring(export("xml", Clip(PAL, 0, 1), Clip(PHOTO, 0, 0), Clip(PAL, 2, 3))).find(".//media")
    for link in media.iter("link"):
        name, kind, track, place = (child.text for child in link)
        assert media.find(f"{kind}/track[{track}]/clipitem[{place}]").get("id") == name


def test_xml_refuses_a_rate_that_it_cannot_state():
    with pytest.raises(InvalidArgumentError, match="web.mxf has 12.5. Export otio"):
        export("xml", Clip(master("web", 12.5), 0, 1))


@pytest.mark.parametrize(
    ("path", "url"),
    [
        ("/media/a b#1?.mxf", "file:///media/a%20b%231%3F.mxf"),
        ("/media/K\udcf6ln.mxf", "file:///media/K%F6ln.mxf"),
        ("s3://archive/Köln.mxf", "s3://archive/K%C3%B6ln.mxf"),
        ("http:upload.mxf", "http%3Aupload.mxf"),
    ],
)
def test_a_path_becomes_a_url(read, path, url):
    assert read("otio", Clip(replace(PAL, path=path), 0, 1)).tracks[0][0].media_reference.target_url == url


def test_a_clip_ends_with_its_master_and_cannot_start_after_it(read):
    assert read("otio", Clip(PAL, 7199, 8000)).duration().value == 25
    with pytest.raises(InvalidArgumentError, match="starts 7200 s into Six O'Clock"):
        export("otio", Clip(PAL, 7200, 8000))


@pytest.mark.parametrize(("start", "end"), [(2, 1), (-1, 1), (0, float("inf")), (float("nan"), 1)])
def test_a_clip_runs_forwards(start, end):
    with pytest.raises(InvalidArgumentError, match="an end after it"):
        Clip(PAL, start, end)
