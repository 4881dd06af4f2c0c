"""Stores passages of words in a table, and searches them by their terms."""

import hashlib
import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rushes.store.lance import Lance, among, narrowed
from rushes.text.keys import AnyOf, Clause, passage_tokens, terms_among
from rushes.text.passages import Passage, PlacedPassage
from rushes.text.terms import words
from rushes.types.search import SearchScope

FORMAT = 2  # of a row's terms and keys. Those of an earlier one are made again from the row's text.

_NAME = "passages"
_OUTDATED = f"format IS NULL OR format < {FORMAT}"
_UPGRADED_AT_ONCE = 20_000  # rows, which take some seconds

_log = logging.getLogger(__name__)


class Texts:
    def __init__(self, lance: Lance) -> None:
        self._lance = lance
        self._has_checked_format = False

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
        outdated = [f"({among([run_id])} AND id NOT LIKE '%@{edition}')" for run_id, edition in editions.items()]
        if outdated:
            self._lance.delete_where(_NAME, " OR ".join(outdated))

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
        condition = f"{among([run_id])} AND id >= '{prefix}{first:08}' AND id < '{prefix}~'"

        def ids(table: Any) -> list[str]:
            return list(table.search().where(condition).select(["id"]).limit(None).to_arrow()["id"].to_pylist())

        held = set(self._lance.read(_NAME, ids, list[str]()))
        self._add({row_id: item for row_id, item in by_id.items() if row_id not in held})
        if stale := held - by_id.keys():
            self._lance.delete_where(_NAME, f"{among([run_id])} AND {among(stale, 'id')}")
        return bool(by_id.keys() - held)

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
        `sources` are names of tracks, never typed text; None is for all. Rows may be of runs that do not serve.
        """
        import lancedb

        if sources is not None and not sources:
            return []
        self._check_format()
        query = _query(AnyOf(frozenset(terms)))
        if clauses:
            required = [(lancedb.query.Occur.MUST, _query(clause)) for clause in clauses]
            query = lancedb.query.BooleanQuery([*required, (lancedb.query.Occur.SHOULD, query)] if terms else required)
        condition = "source IN ({})".format(", ".join(f"'{source}'" for source in sources)) if sources else ""

        def best(table: Any) -> list[PlacedPassage]:
            if not table.list_indices():
                return []
            rows = narrowed(table.search(query), scope.at_any_length(), condition, end="array_max(ends)")
            return list(map(_placed, rows.limit(limit).to_list()))

        return self._lance.read(_NAME, best, [])

    def rows_by_run(self) -> Counter[str]:
        return self._lance.rows_by_run(_NAME)

    def of_other_editions(self, editions: Mapping[str, int]) -> set[str]:
        """Return those of the runs that have passages of another edition than this, as an older backup would."""

        def outdated(table: Any) -> set[str]:
            run_ids = set()
            for batch in table.search().where(among(editions)).select(["id", "run_id"]).limit(None).to_batches():
                for row in batch.to_pylist():
                    if not row["id"].endswith(f"@{editions[row['run_id']]}"):
                        run_ids.add(row["run_id"])
            return run_ids

        return self._lance.read(_NAME, outdated, set()) if editions else set()

    def count(self, runs: Collection[str] | None = None) -> int:
        return self._lance.count(_NAME, runs)

    def tidy(self) -> None:
        """Bring every row to the current format, and keep the table quick."""
        while self._count_outdated():
            self._upgrade_some()
        self._tidy()

    def _add(self, by_id: Mapping[str, PlacedPassage]) -> None:
        import pyarrow as pa

        texts = ("id", "terms", "run_id", "video_id", "folder", "rate", "start_timecode", "source", "language", "track")
        schema = dict.fromkeys((*texts, "text"), pa.string()) | {"offsets": pa.list_(pa.int32())}
        schema |= dict.fromkeys(("starts", "ends", "stills"), pa.list_(pa.float64())) | {"format": pa.int32()}
        if rows := [_row_of(row_id, placed) for row_id, placed in by_id.items()]:
            self._lance.add(_NAME, pa.Table.from_pylist(rows, pa.schema(schema)), _prepare)

    def _tidy(self) -> None:
        self._lance.tidy(_NAME, {}, most_unindexed=500)  # Each query has to split those into terms.

    def _check_format(self) -> None:
        """Upgrade a small table at its first search, since no indexer need be running. A large one is left to that."""
        if self._has_checked_format:
            return
        outdated = self._count_outdated()
        if outdated > _UPGRADED_AT_ONCE:
            _log.warning(
                "%d passages were indexed by an earlier release, and some of their words are not found until "
                "a retry or a running server has indexed them again.",
                outdated,
            )
        elif outdated:
            self._upgrade_some()
        self._has_checked_format = True

    def _count_outdated(self) -> int:
        def count(table: Any) -> int:
            return int(table.count_rows(_OUTDATED if "format" in table.schema.names else None))

        return self._lance.read(_NAME, count, 0)

    def _upgrade_some(self) -> None:
        self._lance.change(_NAME, _upgrade_rows)
        self._tidy()


def _query(clause: Clause) -> Any:
    import lancedb

    if isinstance(clause, AnyOf):
        return lancedb.query.MatchQuery(" ".join(sorted(clause.tokens)), "terms")
    return (lancedb.query.PhraseQuery if clause[1:] else lancedb.query.MatchQuery)(" ".join(clause), "terms")


def _upgrade_rows(table: Any) -> None:
    """Make the terms and keys of some outdated rows again. Each row is replaced at one stroke, so none is missed."""
    import pyarrow as pa

    _add_format(table)
    rows = table.search().where(_OUTDATED).limit(_UPGRADED_AT_ONCE).to_list()
    for row in rows:
        row.update(terms=passage_tokens(words(row["text"]), row["language"]), format=FORMAT)
    if rows:
        table.merge_insert("id").when_matched_update_all().execute(pa.Table.from_pylist(rows, table.schema))


def _add_format(table: Any) -> None:
    import pyarrow as pa

    if "format" not in table.schema.names:
        table.add_columns(pa.field("format", pa.int32()))


def _prepare(table: Any) -> None:
    import lancedb

    _add_format(table)
    if not table.list_indices():
        as_they_are = dict.fromkeys(("lower_case", "stem", "remove_stop_words", "ascii_folding"), False)
        config = lancedb.index.FTS(with_position=True, base_tokenizer="whitespace", max_token_length=200, **as_they_are)
        table.create_index("terms", config=config)


def _row_of(row_id: str, placed: PlacedPassage) -> dict[str, object]:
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


def _placed(row: dict[str, Any]) -> PlacedPassage:
    passage = Passage(
        row["source"], row["language"], row["text"], row["offsets"], row["starts"], row["ends"], row["track"]
    )
    if row.get("format") == FORMAT:
        object.__setattr__(passage, "terms", terms_among(row["terms"]))  # This saves working them out again.
    return PlacedPassage(
        row["run_id"], row["video_id"], row["folder"], row["rate"], row["start_timecode"], row["stills"], passage
    )
