"""The index of words: a table of passages, searched by their terms."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from rushes.store.lance import Lance, narrowed
from rushes.text.passages import Passage, PlacedPassage
from rushes.types.annotations import TrackName
from rushes.types.search import SearchScope

_NAME = "passages"


class Texts:
    def __init__(self, lance: Lance) -> None:
        self._lance = lance

    def exists(self) -> bool:
        return self._lance.read(_NAME, lambda table: True, False)

    def put(self, placed: Sequence[PlacedPassage]) -> None:
        """All the passages of some runs."""
        import pyarrow as pa

        numbers: Counter[str] = Counter()
        rows = []
        for one in placed:
            numbers[one.run_id] += 1
            keys = {"id": f"{one.run_id}/{numbers[one.run_id]}", "terms": " ".join(one.passage.terms)}
            rows.append(vars(one) | vars(one.passage) | keys)
        texts = ("id", "terms", "run_id", "video_id", "folder", "rate", "start_timecode", "source", "language", "track")
        schema = dict.fromkeys((*texts, "text"), pa.string()) | {"offsets": pa.list_(pa.int32())}
        schema |= dict.fromkeys(("starts", "ends", "stills"), pa.list_(pa.float64()))
        if rows:
            self._lance.add(_NAME, pa.Table.from_pylist(rows, pa.schema(schema)), _index_terms)

    def search(
        self,
        phrases: Sequence[Sequence[str]],
        terms: Collection[str],
        sources: Collection[str],
        scope: SearchScope,
        limit: int,
    ) -> list[PlacedPassage]:
        """The passages that have every phrase; or, with none, any of the terms. They are ranked by BM25."""
        from lancedb.query import BooleanQuery, MatchQuery, Occur, PhraseQuery

        wanted = [(Occur.MUST, (PhraseQuery if one[1:] else MatchQuery)(" ".join(one), "terms")) for one in phrases]
        asked = BooleanQuery(wanted) if phrases else MatchQuery(" ".join(sorted(terms)), "terms")
        among = [f"'{source}'" for source in TrackName if source in sources]
        condition = f"source IN ({', '.join(among)})" if len(among) < len(TrackName) else ""

        def best_in(table: Any, depth: int) -> list[PlacedPassage]:
            if not among or not table.list_indices():
                return []
            rows = narrowed(table.search(asked), scope.at_any_length(), condition).limit(depth).to_list()
            return list(map(_placed, rows))

        def best(depth: int) -> list[PlacedPassage]:
            return self._lance.read(_NAME, partial(best_in, depth=depth), [])

        return scope.best_serving(best, lambda placed: placed.run_id, limit)

    def rows_by_run(self) -> Counter[str]:
        return self._lance.rows_by_run(_NAME)

    def count(self) -> int:
        return self._lance.read(_NAME, lambda table: int(table.count_rows()), 0)

    def tidy(self) -> None:
        self._lance.tidy(_NAME, {}, most_unindexed=500)  # Each query has to split those into terms.


def _index_terms(table: Any) -> None:
    from lancedb.index import FTS

    if not table.list_indices():
        as_they_are = dict.fromkeys(("lower_case", "stem", "remove_stop_words", "ascii_folding"), False)
        config = FTS(with_position=True, base_tokenizer="whitespace", max_token_length=200, **as_they_are)
        table.create_index("terms", config=config)


def _placed(row: dict[str, Any]) -> PlacedPassage:
    row["passage"] = passage = Passage(**{name: row[name] for name in Passage.__dataclass_fields__})
    vars(passage)["terms"] = row["terms"].split()  # which saves working them out again
    return PlacedPassage(**{name: row[name] for name in PlacedPassage.__dataclass_fields__})
