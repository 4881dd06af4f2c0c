"""Finds videos by the terms of their metadata, through an inverted index: FTS5 in SQLite, and GIN in PostgreSQL.

The database keeps the index up to date by itself. Migration 23 defines it.
"""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Boolean, ColumnElement, String, and_, bindparam, or_, true
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from rushes.store.catalog.database import strpos
from rushes.store.catalog.schema import videos
from rushes.text.keys import AnyOf, Clause

NAME = "video_terms"


def metadata_has(clauses: Iterable[Clause]) -> ColumnElement[bool]:
    """Return the condition that a video's metadata meets every clause."""
    choices: list[list[str]] = []  # It must have one token of each.
    phrases = []
    for clause in clauses:
        if isinstance(clause, AnyOf):
            choices.append(sorted(clause.tokens))
        else:
            choices += [[term] for term in clause]
            phrases.append(clause)
    if not choices:
        return true()
    match = " AND ".join(f"({' OR '.join(map(_quoted, tokens))})" for tokens in choices)
    parameters = (bindparam(None, text, String) for text in (match, *map(" ".join, choices)))
    return and_(_IsIndexed(*parameters), *holding(videos.c.terms, phrases))


def holding(terms: ColumnElement[str], clauses: Iterable[Clause]) -> list[ColumnElement[bool]]:
    """Return the conditions that some stored terms meet every clause. They use no index."""
    conditions = []
    for clause in clauses:
        if isinstance(clause, AnyOf):
            conditions.append(or_(*(strpos(terms, text) > 0 for text in clause.substrings())))
            conditions.append(or_(*(strpos(terms, f" {token} ") > 0 for token in sorted(clause.tokens))))
        else:
            conditions.append(strpos(terms, f" {' '.join(clause)} ") > 0)
    return conditions


def _quoted(token: str) -> str:
    return '"{}"'.format(token.replace('"', '""'))


class _IsIndexed(FunctionElement[bool]):
    """Its first argument is a query of FTS5's. The others say the same, as lists of tokens between spaces."""

    type = Boolean()
    inherit_cache = True

    def self_group(self, against: Any = None) -> "_IsIndexed":
        return self  # Otherwise SQLite is given "... = 1", and reads every row.


@compiles(_IsIndexed, "sqlite")
def _in_sqlite(element: _IsIndexed, compiler: SQLCompiler, **options: Any) -> str:
    match, *_ = element.clauses
    return f"videos.number IN (SELECT rowid FROM {NAME} WHERE {NAME} MATCH {compiler.process(match, **options)})"


@compiles(_IsIndexed, "postgresql")
def _in_postgresql(element: _IsIndexed, compiler: SQLCompiler, **options: Any) -> str:
    _, *choices = element.clauses
    lists = (f"string_to_array({compiler.process(tokens, **options)}, ' ')" for tokens in choices)
    return "({})".format(" AND ".join(f"string_to_array(videos.terms, ' ') && {tokens}" for tokens in lists))
