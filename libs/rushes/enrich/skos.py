"""Reads a SKOS vocabulary. Its statements may come in any order, so they are gathered on disk."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby, islice

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from rushes.enrich import rdf
from rushes.enrich.results import MAX_LENGTH, line
from rushes.errors import InvalidArgumentError, LimitError
from rushes.types.vocabulary import Entry, Text

MAX_ENTRIES = 1_000_000
MAX_STATEMENTS = 20_000_000  # of those that are read
_MAX_TEXTS = 2000  # of one entry

_SKOS, _XL = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2008/05/skos-xl#"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_LABELS = {"prefLabel": "preferred", "altLabel": "alternative", "hiddenLabel": "hidden"}
_ROLES = {space + name: role for space in (_SKOS, _XL) for name, role in _LABELS.items()} | {
    f"{_SKOS}definition": "definition",
    f"{_SKOS}scopeNote": "note",
    f"{_SKOS}broader": "broader",
    f"{_XL}literalForm": "form",
    f"{_RDF}value": "form",
}
_NO_ENTRIES = {f"{_SKOS}{kind}" for kind in ("ConceptScheme", "Collection", "OrderedCollection")}

_GATHER = """
CREATE INDEX links_by_subject ON links (subject);
CREATE INDEX texts_by_subject ON texts (subject, role);
INSERT INTO texts SELECT links.subject, links.role, language, value
    FROM links JOIN texts ON texts.subject = object AND texts.role = 'form' WHERE links.role != 'broader';
INSERT INTO texts SELECT links.subject, 'broader', language, value
    FROM (SELECT DISTINCT * FROM links WHERE role = 'broader') AS links
    JOIN texts ON texts.subject = object AND texts.role = 'preferred';
CREATE TABLE entries (subject PRIMARY KEY) WITHOUT ROWID;
INSERT INTO entries SELECT subject FROM texts WHERE role IN ('preferred', 'alternative')
    EXCEPT SELECT subject FROM links WHERE role = 'no entry';
"""
_TEXTS = """SELECT entries.subject, role, language, value FROM entries CROSS JOIN texts USING (subject)
    WHERE role != 'form' ORDER BY entries.subject"""


def entries(pieces: Iterable[bytes], name: str) -> Iterator[Entry]:
    """Yield all that has a label, except schemes and collections. The whole file is checked before the first."""
    with closing(sqlite3.connect("")) as scratch:
        scratch.executescript("""PRAGMA journal_mode=OFF;
            CREATE TABLE texts (subject, role, language, value); CREATE TABLE links (subject, role, object)""")
        rows = _rows(rdf.statements(pieces, name))
        for is_text, alike in groupby(islice(rows, MAX_STATEMENTS), lambda row: len(row) == 4):
            into = "texts VALUES (?, ?, ?, ?)" if is_text else "links VALUES (?, ?, ?)"
            scratch.executemany(f"INSERT INTO {into}", alike)
        if next(rows, None):
            raise LimitError(f"{name} has more than {MAX_STATEMENTS:,} labels, notes and links. Split it.")
        scratch.executescript(_GATHER)
        (count,) = scratch.execute("SELECT count(*) FROM entries").fetchone()
        if not count:
            raise InvalidArgumentError(f"{name} has nothing with a skos:prefLabel. Check that it is SKOS.")
        if count > MAX_ENTRIES:
            raise LimitError(f"{name} has {count:,} entries; the limit is {MAX_ENTRIES:,}. Split it.")
        for subject, subject_rows in groupby(scratch.execute(_TEXTS), lambda row: row[0]):
            texts = list(dict.fromkeys(Text(*row[1:]) for row in subject_rows))
            if len(texts) > _MAX_TEXTS:
                raise LimitError(f"{name} has more than {_MAX_TEXTS:,} labels and notes for {subject}. Take some out.")
            yield Entry(subject, texts)


def _rows(statements: Iterable[Quad]) -> Iterator[tuple[str, ...]]:
    for statement in statements:
        predicate, value = statement.predicate.value, statement.object
        if role := _ROLES.get(predicate):
            if not isinstance(value, Literal):
                yield _node(statement.subject), role, _node(value)
            elif text := line(value.value):
                yield _node(statement.subject), role, (value.language or "")[:35].lower().replace("_", "-"), text
        elif predicate == f"{_SKOS}narrower":
            yield _node(value), "broader", _node(statement.subject)
        elif predicate == f"{_RDF}type" and _node(value) in _NO_ENTRIES:
            yield _node(statement.subject), "no entry", ""


def _node(term: object) -> str:
    """Return a node's name. A long one is cut, but stays too long to pass for an address."""
    return term.value[: MAX_LENGTH + 1] if isinstance(term, NamedNode | BlankNode) else ""
