"""Stores passages of words in a table, and searches them by their terms."""

import hashlib
import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from rushes.store.index.conditions import And, Compare, In, IsNull, Or, in_scope, of_runs
from rushes.store.index.tables import ArrowTable, Row, Table, Tables
from rushes.text.keys import Clause, passage_tokens, terms_among
from rushes.text.passages import Passage, PlacedPassage
from rushes.text.terms import words
from rushes.types.search import SearchScope

FORMAT = 2  # of a row's terms and keys. Those of an earlier one are made again from the row's text.

TABLE = Table("passages", keys=("source",), numbers=("ends", "format"), terms="terms")

_TEXTS = (
    "id",
    "terms",
    "run_id",
    "video_id",
    "folder",
    "rate",
    "start_timecode",
    "source",
    "language",
    "track",
    "text",
)
_TIMES = ("starts", "ends", "stills")
_COLUMNS = (*_TEXTS, "offsets", *_TIMES, "format")
_OUTDATED = Or([IsNull("format"), Compare("format", "<", FORMAT)])
_UPGRADED_AT_ONCE = 20_000  # rows, which take some seconds

_log = logging.getLogger(__name__)


class Texts:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._has_checked_format = False
        self._is_current = False  # Every row is known to have the current format.

    def put(self, placed: Sequence[PlacedPassage], editions: Mapping[str, int] | None = None) -> None:
        """Add all the passages of some runs.

        A run whose words have been corrected has an edition: the number of the latest change to them. Its passages
        take the place of those of any other edition, which go only when the new ones are there.
        """
        editions = editions or {}
        numbers: Counter[str] = Counter()
        by_id = {}
        for item in placed:
            numbers[item.run_id] += 1
            edition = f"@{editions[item.run_id]}" if editions.get(item.run_id) else ""
            by_id[f"{item.run_id}/{numbers[item.run_id]}{edition}"] = item
        self._add(by_id)
        if outdated := self._of_other_editions(editions):
            self._delete(outdated)

    def revise(self, run_id: str, series: str, first: int, by_period: Mapping[int, Sequence[PlacedPassage]]) -> bool:
        """Replace one series of a live run's passages, from the period `first` on. Return whether any is new.

        A row is named by its period and its content, so only what has changed is written.
        """
        prefix = f"{run_id}/{series}/"
        by_id = {}
        for period, placed in by_period.items():
            for item in placed:
                digest = hashlib.sha256(repr((item.passage, item.stills)).encode()).hexdigest()[:16]
                by_id[f"{prefix}{period:08}/{digest}"] = item
        revised = And([of_runs([run_id]), Compare("id", ">=", f"{prefix}{first:08}"), Compare("id", "<", f"{prefix}~")])
        held = {row["id"]: row for row in self._tables.rows(TABLE, revised, ["id", "run_id"])}
        self._add({row_id: item for row_id, item in by_id.items() if row_id not in held})
        if stale := [row for row_id, row in held.items() if row_id not in by_id]:
            self._delete(stale)
        return bool(by_id.keys() - held.keys())

    def search(
        self,
        clauses: Sequence[Clause],
        terms: Collection[str],
        sources: Collection[str] | None,
        scope: SearchScope,
        limit: int,
    ) -> list[PlacedPassage]:
        """Return the passages that meet every clause; or, with none, have any of the terms.

        They are ranked by BM25, to which the terms add in either case.
        `sources` are names of tracks; None is for all. Rows may be of runs that do not serve.
        """
        if sources is not None and not sources:
            return []
        self._check_format()
        conditions = [in_scope(scope.at_any_length(), ends_column="ends")]
        if sources:
            conditions.append(In("source", sources))
        return list(map(_placed, self._tables.matching(TABLE, clauses, terms, And(conditions), _COLUMNS, limit)))

    def rows_by_run(self, runs: Collection[str] | None = None) -> Counter[str]:
        return self._tables.count_by_run(TABLE, of_runs(runs))

    def of_other_editions(self, editions: Mapping[str, int]) -> set[str]:
        """Return those of the runs that have passages of another edition than this, as an older backup would."""
        return {row["run_id"] for row in self._of_other_editions(editions)}

    def count(self, runs: Collection[str] | None = None) -> int:
        return self._tables.count(TABLE, of_runs(runs))

    def tidy(self) -> None:
        """Bring every row to the current format, and keep the table quick."""
        while not self._is_current and self._upgrade_some():
            pass
        self._is_current = True
        self._tables.tidy(TABLE)

    def _add(self, by_id: Mapping[str, PlacedPassage]) -> None:
        if by_id:
            self._tables.add(TABLE, _in_arrow([_row_of(row_id, placed) for row_id, placed in by_id.items()]))

    def _of_other_editions(self, editions: Mapping[str, int]) -> list[Row]:
        rows = self._tables.rows(TABLE, of_runs(editions), ["id", "run_id"]) if editions else []
        return [row for row in rows if not row["id"].endswith(f"@{editions[row['run_id']]}")]

    def _delete(self, rows: Sequence[Row]) -> None:
        ids = In("id", [row["id"] for row in rows])
        self._tables.delete(TABLE, And([of_runs({row["run_id"] for row in rows}), ids]))

    def _check_format(self) -> None:
        """Upgrade a small table at its first search, since no indexer need be running. A large one is left to that."""
        if self._has_checked_format:
            return
        outdated = self._tables.count(TABLE, _OUTDATED)
        if outdated > _UPGRADED_AT_ONCE:
            _log.warning(
                "%d passages were indexed by an earlier release, and some of their words are not found until "
                "a retry or a running server has indexed them again.",
                outdated,
            )
        elif outdated:
            self._upgrade_some()
        self._has_checked_format = True

    def _upgrade_some(self) -> bool:
        """Make the terms and keys of some outdated rows again, and return whether there were any."""
        rows = self._tables.rows(TABLE, _OUTDATED, _COLUMNS, _UPGRADED_AT_ONCE)
        for row in rows:
            row.update(terms=passage_tokens(words(row["text"]), row["language"]), format=FORMAT)
        if rows:
            self._tables.update(TABLE, _in_arrow(rows))  # Each row is replaced whole, so no search misses it.
            self._tables.tidy(TABLE)
        return bool(rows)


def _in_arrow(rows: list[Row]) -> ArrowTable:
    import pyarrow as pa

    schema = dict.fromkeys(_TEXTS, pa.string()) | {"offsets": pa.list_(pa.int32())}
    schema |= dict.fromkeys(_TIMES, pa.list_(pa.float64())) | {"format": pa.int32()}
    return pa.Table.from_pylist(rows, pa.schema(schema))


def _row_of(row_id: str, placed: PlacedPassage) -> Row:
    passage = placed.passage
    return {
        "id": row_id,
        "terms": passage_tokens(passage.words, passage.language),
        "format": FORMAT,
        "run_id": placed.run_id,
        "video_id": placed.video_id,
        "folder": placed.folder,
        "rate": placed.rate,
        "start_timecode": placed.start_timecode,
        "stills": placed.stills,
        "source": passage.source,
        "language": passage.language,
        "track": passage.track,
        "text": passage.text,
        "offsets": passage.offsets,
        "starts": passage.starts,
        "ends": passage.ends,
    }


def _placed(row: Row) -> PlacedPassage:
    passage = Passage(
        row["source"], row["language"], row["text"], row["offsets"], row["starts"], row["ends"], row["track"]
    )
    if row.get("format") == FORMAT:
        object.__setattr__(passage, "terms", terms_among(row["terms"]))  # This saves working them out again.
    return PlacedPassage(
        row["run_id"], row["video_id"], row["folder"], row["rate"], row["start_timecode"], row["stills"], passage
    )
