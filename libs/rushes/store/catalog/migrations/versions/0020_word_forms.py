"""Normalises the stored terms as they now are, and adds the keys by which metadata is found in other forms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

from rushes.text.keys import metadata_tokens
from rushes.text.terms import whole_terms

revision = "20"
down_revision = "19"

_PAGE = 2000  # rows


def upgrade() -> None:
    _rewrite("videos", ["number"], {"terms": metadata_tokens, "title_terms": _normalised, "sort_name": _normalised})
    _rewrite("sources", ["number"], {"name_terms": _normalised})
    _rewrite("items", ["video_id", "id"], {"terms": metadata_tokens})
    _rewrite_vocabulary_keys()


def _normalised(stored: str) -> str:
    """Return terms as they now are, with the same spaces. Each follows from the old term alone."""
    if stored.isascii():
        return stored
    return " ".join("".join(whole_terms(term)) or term for term in stored.split(" "))


def _rewrite(name: str, key: Sequence[str], conversions: Mapping[str, Callable[[str], str]]) -> None:
    table = sa.table(name, *map(sa.column, [*key, *conversions]))
    write = sa.update(table).where(*(table.c[column] == sa.bindparam(f"old_{column}") for column in key))
    for page in _pages(table, key):
        changed = []
        for row in page:
            values = {column: convert(row[column]) for column, convert in conversions.items()}
            if any(value != row[column] for column, value in values.items()):
                changed.append(values | {f"old_{column}": row[column] for column in key})
        if changed:
            op.get_bind().execute(write, changed)


def _rewrite_vocabulary_keys() -> None:
    """Replace the rows of the labels that change. The term is in their primary key, and two terms may become one."""
    key = ["edition", "key", "label"]
    table = sa.table("vocabulary_keys", *map(sa.column, [*key, "entry", "terms", "preferred"]))
    remove = sa.delete(table).where(*(table.c[column] == sa.bindparam(column) for column in key))
    add = sa.text(
        'INSERT INTO vocabulary_keys (edition, "key", label, entry, terms, preferred) '
        "VALUES (:edition, :key, :label, :entry, :terms, :preferred) ON CONFLICT DO NOTHING"
    )
    for page in _pages(table, key):
        old = [dict(row) for row in page if _normalised(row["terms"]) != row["terms"]]
        if old:
            new = [row | {"key": _normalised(row["key"]), "terms": _normalised(row["terms"])} for row in old]
            op.get_bind().execute(remove, old)
            op.get_bind().execute(add, new)


def _pages(table: sa.TableClause, key: Sequence[str]) -> Iterator[Sequence[Any]]:
    columns = [table.c[column] for column in key]
    first = sa.select(table).order_by(*columns).limit(_PAGE)
    query = first
    while page := op.get_bind().execute(query).mappings().all():
        yield page
        query = first.where(sa.tuple_(*columns) > tuple(page[-1][column] for column in key))
