import gzip
from pathlib import Path

import pytest
from rdflib import Graph

from rushes.enrich import rdf, skos
from rushes.enrich.results import entry_result
from rushes.errors import InvalidArgumentError, LimitError

TURTLE = Path(__file__).with_name("names.ttl").read_bytes()


def read(data, name, language="en"):
    pieces = (data[start : start + 100] for start in range(0, len(data), 100))
    return {one.title: one for one in (entry_result(entry, "Names", language) for entry in skos.entries(pieces, name))}


def xml(label, doctype="", about="https://example.org/a", encoding="utf-8"):
    return f"""<?xml version="1.0" encoding="{encoding}"?>{doctype}
        <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">
        <Concept r:about="{about}"><prefLabel>{label}</prefLabel></Concept></r:RDF>""".encode(encoding)


def written(form):
    return Graph().parse(data=TURTLE).serialize(format=form, encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "data"),
    {
        "a.ttl": TURTLE,
        "a.TTL.gz": gzip.compress(TURTLE),
        "notepad.ttl": TURTLE.decode().encode("utf-8-sig"),
        "wide.ttl": TURTLE.decode().encode("utf-16"),
        "a.rdf": written("pretty-xml"),
        "a.nt": written("nt"),
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_syntax_gives_the_same_entries(name, data):
    found = read(data, name)
    assert set(found) == {"cities", "Cologne", "Kölner Dom", "Łódź", "Gogh, Vincent van"}
    cologne = found["Cologne"]
    assert (cologne.uri, cologne.description) == ("https://example.org/names/cologne", "A city on the Rhine.")
    assert dict(cologne.facts) == {"Also called": "Colonia", "Broader": "cities"}
    assert (found["Łódź"].facts, found["Gogh, Vincent van"].description) == ((("Broader", "cities"),), "schilder")


def test_labels_are_in_the_nearest_language():
    assert read(TURTLE, "a.ttl", "de-CH")["Köln"].description == "Eine Stadt am Rhein."


def test_xml_may_have_another_encoding_and_entities_for_its_namespaces():
    data = xml("Köln &amp; &lt;Bonn>", '<!DOCTYPE r [<!ENTITY n "urn:x:">]>', "&n;1", "iso-8859-1")
    assert read(data, "a.rdf")["Köln & <Bonn>"].uri == "urn:x:1"


def test_a_uri_that_a_browser_would_run_is_left_out():
    assert read(xml("A", about="javascript:alert(1)"), "a.rdf")["A"].uri == ""


def test_entities_can_neither_multiply_nor_open_a_file(tmp_path):
    (other := tmp_path / "other").write_text('<!ENTITY b "text">')
    for declared in ('<!ENTITY a "x"><!ENTITY b "&a;&a;">', f'<!ENTITY b SYSTEM "{other.as_uri()}">'):
        with pytest.raises(InvalidArgumentError, match="a.rdf declares an entity"):
            read(xml("&b;", f"<!DOCTYPE r [{declared}]>"), "a.rdf")
    assert set(read(xml("A&b;", f'<!DOCTYPE r SYSTEM "{other.as_uri()}">'), "a.rdf")) == {"A"}


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.csv", TURTLE, "must end in .ttl"),
        ("a.ttl", b"", "nothing with a skos:prefLabel"),
        ("a.ttl", TURTLE[:-9], "not Turtle.*line 22"),
        ("a.ttl", TURTLE.replace("ö".encode(), b"\xf6"), "not Turtle in UTF-8"),
        ("a.rdf", xml("A")[:-8], "not RDF/XML"),
        ("a.ttl.gz", gzip.compress(TURTLE)[:-9], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name(name, data, words):
    with pytest.raises(InvalidArgumentError, match=f"{name} .*{words}"):
        read(data, name)


@pytest.mark.parametrize(("module", "limit"), [(skos, "MAX_ENTRIES"), (skos, "MAX_STATEMENTS"), (rdf, "MAX_BYTES")])
def test_a_file_past_a_limit_is_refused(module, limit, monkeypatch):
    monkeypatch.setattr(module, limit, 4)
    with pytest.raises(LimitError, match="a.ttl .*Split it"):
        read(TURTLE, "a.ttl")
