"""Stores passages of words in a table, and searches them by their terms."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rushes.store.lance import Lance, among, narrowed
from rushes.text.passages import Passage, PlacedPassage
from rushes.types.search import SearchScope

_NAME = "passages"


class Texts:
    def __init__(self, lance: Lance) -> None:
        self._lance = lance

    def put(self, placed: Sequence[PlacedPassage], editions: Mapping[str, int] | None = None) -> None:
        """Add all the passages of some runs.

        A run whose words have been corrected has an edition: the number of the latest change to them. Its passages
        take the place of those of any other edition, which go only when the new ones are there.
        """
        import pyarrow as pa

        editions = editions or {}
        numbers: Counter[str] = Counter()
        rows = []
        for item in placed:
            numbers[item.run_id] += 1
            rows.append(_row_of(item, numbers[item.run_id], editions.get(item.run_id)))
        texts = ("id", "terms", "run_id", "video_id", "folder", "rate", "start_timecode", "source", "language", "track")
        schema = dict.fromkeys((*texts, "text"), pa.string()) | {"offsets": pa.list_(pa.int32())}
        schema |= dict.fromkeys(("starts", "ends", "stills"), pa.list_(pa.float64()))
        if rows:
            self._lance.add(_NAME, pa.Table.from_pylist(rows, pa.schema(schema)), _index_terms)
        outdated = [f"({among([run_id])} AND id NOT LIKE '%@{edition}')" for run_id, edition in editions.items()]
        if outdated:
            self._lance.delete_where(_NAME, " OR ".join(outdated))

    def search(
        self,
        phrases: Sequence[Sequence[str]],
        terms: Collection[str],
        sources: Collection[str] | None,
        scope: SearchScope,
        limit: int,
    ) -> list[PlacedPassage]:
        """Return the passages that have every phrase; or, with none, any of the terms. They are ranked by BM25.

        `sources` are names of tracks, never typed text; None is for all. Rows may be of runs that do not serve.
        """
        from lancedb.query import BooleanQuery, MatchQuery, Occur, PhraseQuery

        if sources is not None and not sources:
            return []
        required = [(PhraseQuery if phrase[1:] else MatchQuery)(" ".join(phrase), "terms") for phrase in phrases]
        query = MatchQuery(" ".join(sorted(terms)), "terms")
        if required:
            query = BooleanQuery([(Occur.MUST, phrase) for phrase in required])
        condition = "source IN ({})".format(", ".join(f"'{source}'" for source in sources)) if sources else ""

        def best(table: Any) -> list[PlacedPassage]:
            if not table.list_indices():
                return []
            rows = narrowed(table.search(query), scope.at_any_length(), condition).limit(limit).to_list()
            return list(map(_placed, rows))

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
        self._lance.tidy(_NAME, {}, most_unindexed=500)  # Each query has to split those into terms.


def _index_terms(table: Any) -> None:
    from lancedb.index import FTS

    if not table.list_indices():
        as_they_are = dict.fromkeys(("lower_case", "stem", "remove_stop_words", "ascii_folding"), False)
        config = FTS(with_position=True, base_tokenizer="whitespace", max_token_length=200, **as_they_are)
        table.create_index("terms", config=config)


def _row_of(placed: PlacedPassage, number: int, edition: int | None) -> dict[str, object]:
    passage = placed.passage
    return {
        "id": f"{placed.run_id}/{number}" + (f"@{edition}" if edition else ""),
        "terms": " ".join(passage.terms),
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
    object.__setattr__(passage, "terms", row["terms"].split())  # This saves working them out again.
    return PlacedPassage(
        row["run_id"], row["video_id"], row["folder"], row["rate"], row["start_timecode"], row["stills"], passage
    )
