"""Cues, tables and annotations say where each clip is and what was said of it."""

import csv
import io
import subprocess
import sys
from dataclasses import replace

import pysubs2
import pytest
from rdflib import RDF
from rdflib.compare import isomorphic

from rushes.errors import InvalidArgumentError
from rushes.export.clips import Clip
from tests.export.graphs import AS, OA, graph
from tests.export.masters import AN_HOUR_IN, DROP, FILM, PAL, PHOTO, export, frames_of

pytestmark = pytest.mark.filterwarnings("ignore:ConjunctiveGraph")  # which rdflib itself uses

FOUND = Clip(PAL, 3600.28, 3602.4, "Flood", "Köln, 東京", ("water", "street"), 0.25, (-5.0, 20.4, 105.0, 50.0))


def cues(kind, *clips):
    parsed = pysubs2.SSAFile.from_string(export(kind, *clips).decode(), kind)
    return [(cue.start, cue.end, cue.plaintext) for cue in parsed]


def rows(*clips):
    content = export("csv", *clips)
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.mark.parametrize("kind", ["vtt", "srt"])
def test_cues_of_one_video_are_at_its_own_times_and_in_order(kind):
    assert cues(kind, FOUND, Clip(PAL, 1, 1)) == [(1000, 1040, "Six O'Clock"), (3600280, 3602400, "Flood\nKöln, 東京")]


@pytest.mark.parametrize("kind", ["vtt", "srt"])
def test_cues_of_several_are_at_record_times(kind):
    found = cues(kind, frames_of(FILM, 500, 524, name="One"), Clip(PHOTO, 0, 0.04, "Two"))
    assert found == [(0, 1001, "One"), (1001, 6006, "Two")]


def test_markup_in_a_cue_is_shown_as_text():
    clip = Clip(PAL, 0, 1, r">> <b>R&D</b> {\an8} --> x")
    assert export("vtt", clip).decode().split("\n")[4] == r"&gt;&gt; &lt;b&gt;R&amp;D&lt;/b&gt; {\an8} --&gt; x"
    assert export("srt", clip).decode().split("\n")[2] == ">> \uff1cb>R&D\uff1c/b> \uff5b\\an8} --\uff1e x"


def test_a_row_has_all_that_is_known_of_a_clip():
    (row,) = rows(FOUND)
    assert list(row.values()) == [
        *("Flood", "Six O'Clock", "N-17", "11:00:00:07", "11:00:02:10", "3600.280", "3602.400", "25", "0.2500"),
        *("water, street", "Köln, 東京", "'-5 20 105 50", "/media/news.mxf", "news", ""),
    ]


def test_rows_have_source_timecode_at_any_rate():
    found = rows(*(clip for clip, *_ in AN_HOUR_IN))
    assert [[row["in"], row["out"]] for row in found] == [labels for _, *labels in AN_HOUR_IN]


@pytest.mark.parametrize(
    ("clip", "target"),
    [
        (FOUND, "file:///media/news.mxf#t=3600.280,3602.400&xywh=0,20,100,50"),
        (frames_of(DROP, 1, 2), "file:///media/drop.mxf#t=0.034,0.066"),
        (Clip(replace(PAL, path="upload.mxf"), 1, 2), "urn:rushes:video:news#t=1.000,2.000"),
        (Clip(PHOTO, 0, 0.04), "file:///media/still.png"),
        (Clip(PHOTO, 0, 0.04, box=(1, 2, 3, 4)), "file:///media/still.png#xywh=1,2,3,4"),
    ],
)
def test_an_annotation_targets_a_media_fragment(clip, target):
    assert list(map(str, graph("jsonld", export("jsonld", clip)).objects(None, OA.hasTarget))) == [target]


def test_json_ld_and_turtle_are_one_graph_with_the_clips_in_order():
    one, other = (graph(kind, export(kind, FOUND, Clip(PHOTO, 0, 0), FOUND)) for kind in ("jsonld", "turtle"))
    assert isomorphic(one, other)
    first, photo, again = one.items(next(one.objects(None, AS["items"])))
    said = {
        (one.value(body, OA.hasPurpose), str(one.value(body, RDF.value))) for body in one.objects(first, OA.hasBody)
    }
    assert said == {
        *((OA.describing, "Flood"), (OA.commenting, "Köln, 東京"), (OA.assessing, "0.2500")),
        *((OA.tagging, "water"), (OA.tagging, "street")),
    }
    assert (first != again, one.value(photo, OA.motivatedBy)) == (True, OA.bookmarking)


def test_the_same_clips_give_the_same_turtle():
    assert export("turtle", FOUND, FOUND) == export("turtle", FOUND, FOUND)


def test_no_clips_make_an_empty_list_but_no_timeline():
    assert (export("vtt"), export("srt"), rows()) == (b"WEBVTT Selects\n\n", b"", [])
    for kind in ("jsonld", "turtle"):
        assert [total.value for total in graph(kind, export(kind)).objects(None, AS.totalItems)] == [0]
    for kind in ("edl", "otio", "xml", "aaf"):
        with pytest.raises(InvalidArgumentError, match="no clips"):
            export(kind)


def test_listing_the_formats_loads_none_of_their_libraries():
    code = "import sys, rushes.export; sys.exit(bool({'aaf2', 'opentimelineio', 'av'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_speakers_name_stays_text_in_each_format():
    first, second = (Clip(PAL, start, start + 1, "Hello", speaker=name) for start, name in ((0, "<b>=A&B"), (2, "=1")))
    assert "<v &lt;b&gt;=A&amp;B>Hello" in export("vtt", first, second).decode()
    assert "\uff1cb>=A&B: Hello" in export("srt", first, second).decode()
    assert [row["speaker"] for row in rows(first, second)] == ["<b>=A&B", "'=1"]


def test_a_cue_sheet_has_each_pieces_times_and_room_for_the_rest():
    content = export("cuesheet", Clip(PAL, 2, 65, "music", tags=("background",))).decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(content))
    assert (row["Cue"], row["Duration"], row["Use"], row["Composer"]) == ("1", "0:01:03", "background", "")
    assert (row["In"], row["Out"]) == ("10:00:02:00", "10:01:05:00")
