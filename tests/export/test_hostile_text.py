"""Whatever is in a title, a path, a name or a note, it stays text."""

import csv
import html
import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import aaf2
import opentimelineio as otio
import pycmx
import pysubs2
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rdflib.compare import isomorphic

from rushes.export.clips import Clip
from rushes.types.metadata import Metadata
from tests.export.graphs import graph
from tests.export.masters import PAL, export

pytestmark = pytest.mark.filterwarnings("ignore:ConjunctiveGraph")  # which rdflib itself uses

TRICKS = [
    *"\n\r\t\0\x1b\x85\u2028\ud800\udcff\uffff\"'\\<>&;,=+-@#% {}é東🎬",
    "\r\n002  AX       V     C        00:00:00:00 00:00:01:00 00:00:00:00 00:00:01:00\r\n",
    "\n\n2\n00:00:05,000 --> 00:00:06,000\nboo",
    "\n\n00:05.000 --> 00:06.000\nboo",
    "</name><clipitem>]]>&x;<b>",
    '> . <urn:a> <urn:b> """ .',
    '=HYPERLINK("x")',
]
hostile = given(st.lists(st.sampled_from(TRICKS) | st.text(max_size=3), max_size=6).map("".join))
quick, worst = settings(max_examples=40), example("".join(TRICKS))


def exported(kind, text):
    master = replace(PAL, id=text, path=f"/{text}", metadata=Metadata(text, text, fields={"Reel": text}))
    return export(kind, Clip(master, 1, 2, f"{text}.", f"{text}.", (f"{text}.",)), title=text)


def letters(text):
    return re.sub("[^A-Za-z0-9é東🎬]", "", text)


@quick
@worst
@hostile
def test_an_edl_has_one_event_and_only_comments_after_it(text):
    content = exported("edl", text).decode()
    assert len(list(pycmx.parse_cmx3600(io.StringIO(content)).events)) == 1
    assert all(line.startswith("* ") for line in content.splitlines()[4:])


@quick
@worst
@hostile
def test_xml_has_no_more_elements(text):
    theirs, plain = (ElementTree.fromstring(exported("xml", f"a{each}")) for each in (text, ""))
    assert [element.tag for element in theirs.iter()] == [element.tag for element in plain.iter()]
    assert letters(theirs.findtext(".//marker/name")) == "a" + letters(text)


@quick
@worst
@hostile
def test_otio_keeps_the_words(text):
    assert letters(otio.adapters.read_from_string(exported("otio", text).decode()).tracks[0][0].name) == letters(text)


@pytest.mark.parametrize("text", ["", "".join(TRICKS), "🎬" * 40_000], ids=["none", "tricks", "long"])
def test_aaf_keeps_the_words_that_fit(tmp_path, text):
    (tmp_path / "a.aaf").write_bytes(exported("aaf", text))
    with aaf2.open(str(tmp_path / "a.aaf")) as file:
        (marker,) = next(file.content.toplevel()).slots[-1].segment.components
        assert letters(marker["Comment"].value) == letters(text * 3)[:16_000]


@pytest.mark.parametrize("kind", ["vtt", "srt"])
@quick
@worst
@hostile
def test_there_is_one_cue_and_no_markup(kind, text):
    content = exported(kind, text).decode()
    (cue,) = pysubs2.SSAFile.from_string(content, kind)
    assert (cue.start, cue.end, content.count("-->"), "<" in content) == (1000, 2000, 1, False)
    assert letters(html.unescape(cue.text.replace(r"\N", "")) if kind == "vtt" else cue.plaintext) == letters(text * 2)


@pytest.mark.parametrize("separator", ",;")
@quick
@worst
@hostile
def test_no_cell_is_a_formula_whichever_separator_the_reader_expects(separator, text):
    _, row = csv.reader(io.StringIO(exported("csv", text).decode("utf-8-sig")), delimiter=separator)
    assert not [cell for cell in row if cell.lstrip().startswith(tuple("=+-@"))]


@settings(max_examples=20)
@worst
@hostile
def test_a_graph_has_no_more_triples(text):
    one, other = (graph(kind, exported(kind, f"a{text}")) for kind in ("jsonld", "turtle"))
    assert isomorphic(one, other)
    assert len(one) == len(graph("turtle", exported("turtle", "a")))
