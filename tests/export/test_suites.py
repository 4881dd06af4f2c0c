"""What a suite needs in order to link: channels, shapes, tapes, handles and paths, as others' readers find them."""

from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import aaf2
import opentimelineio as otio
import pytest
import xmlschema

from rushes.export import ebucore
from rushes.export.clips import mapped
from rushes.types.dates import PartialDate
from rushes.types.formats import FieldOrder, MediaFormat, SoundStream
from rushes.types.metadata import Metadata
from tests.export.masters import AN_HOUR_IN, NTSC_RATE, PAL, PHOTO, export, frames_of, master
from tests.footage import DATA

UMID = "060a2b340101010501010d4313000000" + "12ab" * 8
INTERCHANGE = DATA / "interchange"
needs_samples = pytest.mark.skipif(not INTERCHANGE.is_dir(), reason="the samples of interchange are not at hand")


def stored_as(source, *described, **more):
    return replace(source, info=replace(source.info, format=MediaFormat("mxf", "mpeg2video", *described, **more)))


XDCAM = stored_as(
    master("xdcam", fields={"Reel": "A012"}),
    *(1440, 1080, Fraction(4, 3), FieldOrder.UPPER, (SoundStream(1, bits=24),) * 8),
    material_umid=UMID,
)
MUTE = stored_as(master("mute"), 1920, 1080)
CLIP = frames_of(XDCAM, 250, 300, name="Flood", said="The bridge is closed.")


def texts(element, *paths):
    return [element.findtext(path) for path in paths]


def labels(clip, rate):
    span = clip.source_range
    return [time.to_timecode(rate, False) for time in (span.start_time, span.end_time_exclusive())]


def test_xml_states_a_masters_true_channels_and_picture():
    root = ElementTree.fromstring(export("xml", CLIP, frames_of(MUTE, 0, 10)))
    xdcam, mute = (file for file in root.iter("file") if len(file))
    picture = xdcam.find("media/video/samplecharacteristics")
    described = texts(picture, "width", "height", "pixelaspectratio", "fielddominance")
    assert described == ["1440", "1080", "HD-(1440x1080)", "upper"]
    assert [texts(audio, "channelcount", "*/depth") for audio in xdcam.iter("audio")] == [["1", "24"]] * 8
    assert (xdcam.findtext("timecode/reel/name"), mute.find("media/audio")) == ("A012", None)
    assert [len(track) for track in root.findall("sequence/media/audio/track")] == [1] * 8


def test_an_aaf_clip_leads_through_its_own_mob_id_to_its_tape(tmp_path):
    (tmp_path / "a.aaf").write_bytes(export("aaf", CLIP, frames_of(MUTE, 0, 10)))
    with aaf2.open(str(tmp_path / "a.aaf")) as file:
        (composition,) = file.content.toplevel()
        tracks = [slot.segment for slot in composition.slots if slot.media_kind in ("Picture", "Sound")]
        assert [track.media_kind for track in tracks] == ["Picture"] + ["Sound"] * 8
        for track in tracks:
            clip = track.components[0]
            to_file, to_tape, _ = clip.walk()
            assert clip.mob_id.urn.removeprefix("urn:smpte:umid:").replace(".", "") == UMID
            assert (to_tape.mob.name, type(to_tape.mob.descriptor).__name__) == ("A012", "TapeDescriptor")
            assert clip.start + to_file.start + to_tape.start == 10 * 3600 * 25 + 250
        assert {type(track.components[1]).__name__ for track in tracks[1:]} == {"Filler"}


@needs_samples
def test_an_aaf_has_the_chain_of_mobs_that_avid_writes(tmp_path):
    def chain(path):
        with aaf2.open(str(path)) as file:
            (composition,) = file.content.toplevel()
            picture = next(slot.segment for slot in composition.slots if slot.media_kind == "Picture")
            clip = next(part for part in picture.components if isinstance(part, aaf2.components.SourceClip))
            mobs = [link.mob for link in (clip, *clip.walk()) if link.mob]
            has_timecode = any(slot.media_kind == "Timecode" for slot in mobs[-1].slots)
            return [type(mob).__name__ for mob in mobs], type(mobs[1].descriptor).__name__, has_timecode

    (tmp_path / "a.aaf").write_bytes(export("aaf", CLIP))
    assert chain(tmp_path / "a.aaf") == chain(INTERCHANGE / "timecode_test.aaf")


@pytest.mark.parametrize(
    ("kind", "adapter"),
    [("otio", "otio_json"), ("xml", "fcp_xml"), ("aaf", "AAF"), ("edl", "cmx_3600"), ("ale", "ale")],
)
def test_handles_lengthen_a_clip_as_far_as_its_master_goes_and_its_words_go_with_it(tmp_path, kind, adapter):
    clips = [clip.with_handles(2) for clip in (CLIP, frames_of(XDCAM, 10, 20), frames_of(XDCAM, 179_980, 179_990))]
    (path := tmp_path / "timeline").write_bytes(export(kind, *clips))
    read = otio.adapters.read_from_file(str(path), adapter, **{"rate": 25} if kind == "edl" else {})
    found = list(read if kind == "ale" else read.tracks[0])
    assert [labels(clip, 25) for clip in found] == [
        ["10:00:08:00", "10:00:14:00"],
        ["10:00:00:00", "10:00:02:20"],
        ["11:59:57:05", "12:00:00:00"],
    ]
    assert "The bridge is closed." in otio.adapters.write_to_string(found[0])
    if kind in ("otio", "xml", "aaf"):
        assert found[0].markers[0].marked_range.start_time.value % (3600 * 25) == 250


@pytest.mark.parametrize(("clip", "source_in", "source_out"), AN_HOUR_IN)
def test_fcpxml_and_ale_have_the_sources_timecode(clip, source_in, source_out):
    rate, track = clip.master.info.frame_rate, clip.master.info.timecode
    element = ElementTree.fromstring(export("fcpxml", clip)).find(".//asset-clip")
    start, length = (Fraction(element.get(name).removesuffix("s")) * rate for name in ("start", "duration"))
    assert [track.label(int(frame) - track.first_frame) for frame in (start, start + length)] == [source_in, source_out]
    assert f"\t{source_in}\t{source_out}\t" in export("ale", clip).decode()


def test_fcpxml_reads_back_with_its_files_and_markers():
    clips = CLIP.with_handles(1), frames_of(PAL, 0, 25)
    (timeline,) = otio.adapters.read_from_string(export("fcpxml", *clips).decode(), "fcpx_xml")
    first, second = timeline.find_clips()
    assert [labels(clip, 25) for clip in (first, second)] == [
        ["10:00:09:00", "10:00:13:00"],
        ["10:00:00:00", "10:00:01:00"],
    ]
    assert (first.media_reference.target_url, first.markers[0].name) == ("file:///media/xdcam.mxf", "Flood")


@pytest.mark.parametrize(("rate", "last"), [(50, 49), (2 * NTSC_RATE, 59)])
def test_an_edl_counts_every_frame_at_the_double_rates(rate, last):
    text = export("edl", frames_of(master("sport", rate), last, 2 * last)).decode()
    (clip,) = otio.adapters.read_from_string(text, "cmx_3600", rate=float(rate)).tracks[0]
    assert (f" 10:00:00:{last} " in text, clip.source_range.duration.value) == (True, last)


def test_an_edl_goes_on_across_midnight():
    text = export("edl", frames_of(master("late", timecode="23:59:58:00"), 25, 100)).decode()
    assert "23:59:59:00 00:00:02:00 01:00:00:00 01:00:03:00" in text
    read = otio.adapters.read_from_string(text, "cmx_3600", rate=25, ignore_timecode_mismatch=True)
    assert labels(read.tracks[0][0], 25) == ["23:59:59:00", "00:00:02:00"]


@pytest.mark.parametrize(
    ("theirs", "url"),
    [
        ("/Volumes/News", "file://localhost/Volumes/News/a%20b/c%23.mxf"),
        ("N:\\", "file://localhost/N%3a/a%20b/c%23.mxf"),
        ("\\\\nas\\news", "file://nas/news/a%20b/c%23.mxf"),
    ],
)
def test_a_mapped_path_is_linked_as_the_suite_has_it(theirs, url):
    path = mapped("/media/a b/c#.mxf", {"/med": "/wrong", "/media": theirs, "/": "/also/wrong"})
    root = ElementTree.fromstring(export("xml", frames_of(replace(PAL, path=path), 0, 1)))
    assert texts(root, ".//pathurl", ".//file/name") == [url, "c#.mxf"]


DESCRIBED = Metadata("Flut <&> Ebbe", "N-17", PartialDate("1975~"), {"Description": "Two\nlines", "Desk": "Köln"})


def test_ebucore_is_read_back_as_it_was_written():
    assert ebucore.read(export("ebucore", replace(CLIP, master=replace(XDCAM, metadata=DESCRIBED)))) == DESCRIBED


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    """The EBU's schema. The one of Dublin Core's that it imports is stood in for, with the same fifteen elements."""
    names = "title creator subject description publisher contributor date type format identifier source language"
    elements = "".join(
        f'<element name="{name}" type="dc:elementType"/>' for name in f"{names} relation coverage rights".split()
    )
    dublin_core = tmp_path_factory.mktemp("schemas") / "dc.xsd"
    dublin_core.write_text(
        '<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:dc="http://purl.org/dc/elements/1.1/" '
        'targetNamespace="http://purl.org/dc/elements/1.1/" elementFormDefault="qualified">'
        '<import namespace="http://www.w3.org/XML/1998/namespace"/><complexType name="elementType"><simpleContent>'
        f'<extension base="string"><attribute ref="xml:lang"/></extension></simpleContent></complexType>'
        f"{elements}</schema>"
    )
    locations = {"http://purl.org/dc/elements/1.1/": str(dublin_core)}
    return xmlschema.XMLSchema(INTERCHANGE / "ebucore.xsd", locations=locations, allow="local", validation="lax")


@needs_samples
@pytest.mark.slow
def test_ebucore_is_valid_by_the_ebus_schema(schema):
    described = replace(CLIP, master=replace(XDCAM, metadata=DESCRIBED, recorded="1974-05-01", size=9), tags=("rain",))
    others = [clip for clip, *_ in AN_HOUR_IN]
    for clips in ([described], [described, frames_of(PHOTO, 0, 1), *others]):
        assert [error.reason for error in schema.iter_errors(export("ebucore", *clips).decode())] == []
    assert not schema.is_valid(export("ebucore", described).decode().replace("fileSize", "bytes"))
