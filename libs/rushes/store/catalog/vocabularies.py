"""Stores the library's vocabularies. Each load is an edition, written a batch at a time and then swapped in."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice, product
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, and_, delete, func, insert, select, tuple_, update

from rushes.errors import ConflictError, LimitError
from rushes.store.catalog.database import Database
from rushes.store.catalog.schema import vocabularies
from rushes.store.catalog.schema import vocabulary_entries as entries
from rushes.store.catalog.schema import vocabulary_keys as keys
from rushes.text import fold
from rushes.text.terms import joined_terms, terms
from rushes.types.vocabulary import Entry, Text

_MAX_VOCABULARIES = 50  # A look-up asks each.
_KEYS_PER_SORT = 100_000  # In order, a batch of them touches few of the index's pages.
_ABANDONED_AFTER_SECONDS = 3600
_INDEXED_CHARACTERS = 200  # of a label
_MAX_CANDIDATES = 300
_MAX_COUNTED_LABELS = 20_000  # of one word


@dataclass(frozen=True)
class Vocabulary:
    name: str
    entries: int


class _Key(NamedTuple):
    key: str
    label: int
    entry: int
    terms: str
    preferred: bool


_KEY_COLUMNS = "key", "label", "entry", "terms", "preferred"  # They are in the order of a key's fields.


class Vocabularies:
    """The vocabularies. Loading and removing take many transactions, but readers see all of a vocabulary or none."""

    def __init__(self, database: Database, batch_size: int = 2000) -> None:
        """`batch_size` is the number of rows that are written in one turn at the writers' lock."""
        self._database = database
        self._batch_size = batch_size

    def all(self) -> list[Vocabulary]:
        live = select(vocabularies.c.name, vocabularies.c.entries).filter_by(state="live")
        with self._database.reading() as connection:
            return sorted(
                (Vocabulary(*row) for row in connection.execute(live)), key=lambda vocabulary: fold(vocabulary.name)
            )

    def replace(self, name: str, given: Iterable[Entry]) -> Vocabulary:
        row = {"name": name, "name_folded": fold(name), "state": "loading", "entries": 0}
        with self._database.writing() as connection:
            _check_room(connection, name)
            begun = insert(vocabularies).values(**row, touched=self._database.now()).returning(vocabularies.c.edition)
            edition = connection.execute(begun).scalar_one()
        try:
            size = self._fill(edition, given)
            with self._database.writing() as connection:
                _check_room(connection, name)
                _retire(connection, _live(name))
                self._touch(connection, edition, state="live", entries=size)
        finally:
            stale = vocabularies.c.touched < self._database.now() - _ABANDONED_AFTER_SECONDS
            with self._database.writing() as connection:
                _retire(connection, (vocabularies.c.state == "loading") & (stale | (vocabularies.c.edition == edition)))
            self._sweep()
        return Vocabulary(name, size)

    def remove(self, name: str) -> Vocabulary | None:
        with self._database.writing() as connection:
            removed = _retire(connection, _live(name))
        self._sweep()
        return removed[0] if removed else None

    def look_up(self, name: str, query: str, limit: int) -> tuple[str, list[Entry]] | None:
        """Return the vocabulary's name, and the entries with a label in which each word of the query starts a word."""
        words = terms(query[:_INDEXED_CHARACTERS])
        whole = joined_terms([query[:_INDEXED_CHARACTERS]])[:_INDEXED_CHARACTERS]
        with self._database.reading() as connection:
            live = connection.execute(select(vocabularies.c.edition, vocabularies.c.name).where(_live(name))).first()
            if not (live and words):
                return (live.name, []) if live else None
            candidates = _labels(connection, _starting(live.edition, whole.rstrip()))
            rotations = [joined_terms(words[n:] + words[:n]) for n in range(1, len(words))]  # as "Gogh, Vincent van"
            candidates += _labels(connection, (keys.c.edition == live.edition) & keys.c.key.in_(rotations))
            rarest = min(sorted(set(words), key=len)[-4:], key=lambda word: _count(connection, live.edition, word))
            others = (keys.c.terms.contains(f" {word}", autoescape=True) for word in set(words) - {rarest})
            candidates += _labels(connection, and_(_starting(live.edition, rarest), *others))
            candidates.sort(key=lambda key: _distance(key, words, whole))
            best = list(dict.fromkeys(key.entry for key in candidates))[:limit]
            rows = connection.execute(select(entries).filter_by(edition=live.edition).where(entries.c.entry.in_(best)))
            stored = {row.entry: Entry(row.uri, [Text(*text) for text in row.texts]) for row in rows}
            return live.name, [stored[number] for number in best]

    def editions(self) -> tuple[int, ...]:
        """Return the number of each vocabulary's present edition. They change with any load or removal."""
        with self._database.reading() as connection:
            return tuple(sorted(connection.scalars(select(vocabularies.c.edition).filter_by(state="live"))))

    def terms_of(self, editions: Sequence[int]) -> list[str]:
        """Return each term that is in a label of these editions, once."""
        single = select(keys.c.key).where(keys.c.edition.in_(editions), ~keys.c.key.startswith(" ")).distinct()
        with self._database.reading() as connection:
            return list(connection.scalars(single))

    def labels_with(self, wanted: Iterable[str]) -> list[str]:
        """Return the labels that have any of these terms, and up to 300 entries' for each term and vocabulary.

        Hidden labels are left out, since SKOS keeps misspellings there.
        """
        labels = []
        for edition, term in product(self.editions(), sorted(wanted)):
            having = select(keys.c.entry).filter_by(edition=edition, key=term).order_by(keys.c.label)
            rows = select(entries.c.texts).filter_by(edition=edition)
            with self._database.reading() as connection:
                stored = connection.scalars(rows.where(entries.c.entry.in_(having.limit(_MAX_CANDIDATES)))).all()
            labels += [value for texts in stored for role, _, value in texts if role in ("preferred", "alternative")]
        return list(dict.fromkeys(labels))

    def _fill(self, edition: int, given: Iterable[Entry]) -> int:
        numbered, labels, size = enumerate(given), count(), 0
        waiting: list[_Key] = []
        while True:
            batch = list(islice(numbered, self._batch_size))
            size += len(batch)
            rows = [{"entry": number, "uri": entry.uri, "texts": entry.texts} for number, entry in batch]
            self._write(edition, entries, rows)
            waiting += (key for number, entry in batch for key in _keys(number, entry, labels))
            if len(waiting) >= _KEYS_PER_SORT or not batch:
                waiting.sort()
                for start in range(0, len(waiting), self._batch_size):
                    some = waiting[start : start + self._batch_size]
                    self._write(edition, keys, [dict(zip(_KEY_COLUMNS, key, strict=True)) for key in some])
                waiting.clear()
            if not batch:
                return size

    def _write(self, edition: int, table: Table, rows: Sequence[dict[str, Any]]) -> None:
        if rows := [row | {"edition": edition} for row in rows]:
            with self._database.writing() as connection:
                self._touch(connection, edition)
                connection.execute(insert(table), rows)
            _give_way()

    def _touch(self, connection: Connection, edition: int, **values: object) -> None:
        loading = update(vocabularies).filter_by(edition=edition, state="loading")
        if not connection.execute(loading.values(touched=self._database.now(), **values)).rowcount:
            raise ConflictError("The load stood still for an hour, and was given up. Load the file again.")

    def _sweep(self) -> None:
        with self._database.reading() as connection:
            retired = connection.scalars(select(vocabularies.c.edition).filter_by(state="retired")).all()
        for edition in retired:
            for table in (keys, entries):
                while self._delete_some(table, edition):
                    _give_way()
            with self._database.writing() as connection:
                connection.execute(delete(vocabularies).filter_by(edition=edition))

    def _delete_some(self, table: Table, edition: int) -> bool:
        """Delete a batch of an edition's rows, and return whether there may be more."""
        order, rows = list(table.primary_key)[1:], delete(table).filter_by(edition=edition)
        beyond = select(*order).filter_by(edition=edition).order_by(*order).offset(5 * self._batch_size).limit(1)
        with self._database.writing() as connection:
            kept = connection.execute(beyond).first()
            connection.execute(rows.where(tuple_(*order) < tuple(kept)) if kept else rows)
        return kept is not None


def _give_way() -> None:
    time.sleep(0.01)  # The writers' lock keeps no queue.


def _live(name: str) -> ColumnElement[bool]:
    return (vocabularies.c.name_folded == fold(name)) & (vocabularies.c.state == "live")


def _check_room(connection: Connection, name: str) -> None:
    others = select(func.count()).where(vocabularies.c.state == "live", ~_live(name))
    if connection.execute(others).scalar_one() >= _MAX_VOCABULARIES:
        raise LimitError(f"A library may have {_MAX_VOCABULARIES} vocabularies. Remove one.")


def _retire(connection: Connection, which: ColumnElement[bool]) -> list[Vocabulary]:
    retired = update(vocabularies).where(which).values(state="retired")
    return [Vocabulary(*row) for row in connection.execute(retired.returning(*vocabularies.c["name", "entries"]))]


def _keys(number: int, entry: Entry, labels: Iterator[int]) -> Iterator[_Key]:
    preferred: dict[str, bool] = {}
    for text in entry.labels:
        whole = joined_terms([text.value[:_INDEXED_CHARACTERS]])[:_INDEXED_CHARACTERS]
        preferred[whole] = preferred.get(whole, False) or text.role == "preferred"
    for whole, label in zip(filter(None, preferred), labels, strict=False):
        yield from (_Key(key, label, number, whole, preferred[whole]) for key in {whole, *whole.split()})


def _starting(edition: int, prefix: str) -> ColumnElement[bool]:
    return and_(keys.c.edition == edition, keys.c.key >= prefix, keys.c.key < f"{prefix}\U0010ffff")


def _count(connection: Connection, edition: int, prefix: str) -> int:
    capped = (
        select(keys.c.key).where(_starting(edition, prefix)).order_by(keys.c.key).limit(_MAX_COUNTED_LABELS).subquery()
    )
    return connection.execute(select(func.count()).select_from(capped)).scalar_one()


def _labels(connection: Connection, which: ColumnElement[bool]) -> list[_Key]:
    """Return the first keys that meet a condition.

    A key sorts before its extensions, so exact ones are never cut off.
    """
    first = select(*keys.c[_KEY_COLUMNS]).where(which).order_by(keys.c.key, keys.c.label).limit(_MAX_CANDIDATES)
    return [_Key(*row) for row in connection.execute(first)]


def _distance(key: _Key, words: Sequence[str], whole: str) -> tuple[object, ...]:
    key_words = key.terms.split()
    exact = key.terms != whole, sorted(key_words) != sorted(words)
    near = not set(words) <= set(key_words), not key.terms.startswith(whole.rstrip())
    return *exact, *near, not key.preferred, len(key.terms), key.terms, key.entry
