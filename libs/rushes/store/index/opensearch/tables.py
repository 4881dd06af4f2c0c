"""Holds the index's tables in OpenSearch. Each is an index there, and writers never wait for each other."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from rushes.errors import UnavailableError
from rushes.store.index.conditions import EVERY_ROW, And, Condition, NotIn, of_runs
from rushes.store.index.opensearch import documents, queries
from rushes.store.index.opensearch.cluster import Cluster, ClusterHealth, Json, MissingIndexError
from rushes.store.index.opensearch.documents import Layout
from rushes.store.index.tables import ArrowTable, Ranking, Row, Table
from rushes.text.keys import Clause
from rushes.types.arrays import Vectors

_PAGE = 5000  # rows in one reply
_MIN_SPARE_CANDIDATES = 30  # that are fetched beyond a limit, since a code's score is a little off
_FORMAT = 1  # of the documents. It ends each index's name, and the name without it is an alias.


class OpenSearchTables:
    """Implements `Tables`."""

    def __init__(self, cluster: Cluster, prefix: Callable[[], str], layout: Layout, search_width: int) -> None:
        """`prefix` gives the start of the indexes' names. A search keeps `search_width` candidates in each shard."""
        self._cluster = cluster
        self._read_prefix = prefix
        self._layout = layout
        self._search_width = search_width

    @property
    def location(self) -> str:
        return f"the indexes {self._prefix}* in OpenSearch"

    def health(self) -> ClusterHealth:
        return self._cluster.health(f"{self._prefix}*")

    def names(self) -> list[str]:
        aliases = self._cluster.aliases(f"{self._prefix}*")
        return [alias.removeprefix(self._prefix) for alias in aliases if alias.startswith(self._prefix)]

    def exists(self, table: Table) -> bool:
        return table.name in self.names()

    def add(self, table: Table, rows: ArrowTable) -> None:
        alias = self._alias(table)
        actions = [_action("create", document, _source=document) for document in documents.documents(table, rows)]
        is_there = ["version_conflict_engine_exception"]
        with suppress(MissingIndexError):
            return self._cluster.write(alias, actions, is_there)
        definition: Json = documents.definition(table, rows, self._layout) | {"aliases": {alias: {}}}
        self._cluster.create(f"{alias}.{_FORMAT}", definition)
        try:
            self._cluster.write(alias, actions, is_there)
        except MissingIndexError as error:
            raise UnavailableError(f"OpenSearch has no alias {alias} yet, or it has just been deleted.") from error

    def update(self, table: Table, rows: ArrowTable) -> None:
        self._change(table, (_update(document, document) for document in documents.documents(table, rows)))

    def set(self, table: Table, condition: Condition, values: Mapping[str, float]) -> None:
        self._change(table, (_update(row, values) for row in self._keys(table, condition)))

    def delete(self, table: Table, condition: Condition) -> None:
        self._change(table, (_action("delete", row) for row in self._keys(table, condition)))

    def delete_runs(self, run_ids: Collection[str]) -> None:
        for name in self.names():
            self.delete(Table(name), of_runs(run_ids))

    def drop(self, table: Table) -> None:
        self._cluster.drop(f"{self._alias(table)}.{_FORMAT}")

    def rows(self, table: Table, condition: Condition, columns: Sequence[str], limit: int | None = None) -> list[Row]:
        body = {"query": queries.filter_of(condition), **documents.fetching(table, columns)}
        return [documents.row_of(table, hit) for hit in self._hits(table, body, limit, queries.routing(condition))]

    def count(self, table: Table, condition: Condition = EVERY_ROW) -> int:
        body = {"query": queries.filter_of(condition), "size": 0, "track_total_hits": True}
        reply = self._search(table, body, queries.routing(condition))
        return int(reply["hits"]["total"]["value"]) if reply else 0

    def count_by_run(self, table: Table, condition: Condition = EVERY_ROW) -> Counter[str]:
        counts: Counter[str] = Counter()
        by_run: Json = {"size": _PAGE, "sources": [{"run_id": {"terms": {"field": "run_id"}}}]}
        body = {"query": queries.filter_of(condition), "size": 0, "aggs": {"runs": {"composite": by_run}}}
        while reply := self._search(table, body, queries.routing(condition)):
            page = reply["aggregations"]["runs"]
            counts.update({bucket["key"]["run_id"]: bucket["doc_count"] for bucket in page["buckets"]})
            if len(page["buckets"]) < _PAGE:
                break
            by_run["after"] = page["after_key"]
        return counts

    def nearest(
        self, table: Table, column: str, vector: Vectors, condition: Condition, columns: Sequence[str], limit: int
    ) -> list[tuple[float, Row]]:
        wanted = limit + max(_MIN_SPARE_CANDIDATES, limit // 4)
        candidates: list[Row] = []
        unseen = condition
        while (count := min(wanted - len(candidates), _PAGE)) > 0:
            page = self._candidates(table, column, vector, unseen, ["id", column, *columns], count)
            candidates += page
            if len(page) < count:
                break
            unseen = And([condition, NotIn("id", [row["id"] for row in candidates])])
        scores = np.array([row[column] @ vector for row in candidates])
        best = np.argsort(-scores, kind="stable")[:limit]
        return [(float(scores[place]), {name: candidates[place][name] for name in columns}) for place in best]

    def highest(
        self, table: Table, ranking: Ranking, condition: Condition, columns: Sequence[str], limit: int
    ) -> list[tuple[float, Row]]:
        body = {"query": queries.filter_of(condition), **documents.fetching(table, columns)}
        hits = self._hits(table, body | {"sort": [queries.highest_first(ranking)]}, limit, queries.routing(condition))
        return [(float(np.float32(hit["sort"][0])), documents.row_of(table, hit)) for hit in hits]

    def matching(
        self,
        table: Table,
        clauses: Sequence[Clause],
        terms: Collection[str],
        condition: Condition,
        columns: Sequence[str],
        limit: int,
    ) -> list[Row]:
        query = queries.full_text_query(table.terms, clauses, terms, condition)
        body = {"query": query, "sort": ["_score"], **documents.fetching(table, columns)}
        # A term's rarity is counted over all shards, so that a ranking does not depend on how many there are.
        hits = self._hits(table, body, limit, {"search_type": "dfs_query_then_fetch"})
        return [documents.row_of(table, hit) for hit in hits]

    def count_unindexed(self, table: Table) -> int:
        return 0

    def tidy(self, table: Table) -> None:
        """Do nothing, since OpenSearch merges its segments by itself."""

    def close(self) -> None:
        self._cluster.close()

    @cached_property
    def _prefix(self) -> str:
        return f"{self._read_prefix()}."

    def _alias(self, table: Table) -> str:
        return self._prefix + table.name

    def _candidates(
        self, table: Table, column: str, vector: Vectors, condition: Condition, columns: Sequence[str], count: int
    ) -> list[Row]:
        """Return the rows whose codes are nearest to a vector's, among those that meet a condition."""
        search: Json = {"vector": documents.query_code(vector), "k": count}
        search["method_parameters"] = {"ef_search": max(count, self._search_width)}
        if "match_all" not in (passing := queries.filter_of(condition)):
            search["filter"] = passing
        body = {"query": {"knn": {documents.code_column(column): search}}, "size": count}
        reply = self._search(table, body | documents.fetching(table, columns), queries.routing(condition))
        return [documents.row_of(table, hit) for hit in reply["hits"]["hits"]] if reply else []

    def _keys(self, table: Table, condition: Condition) -> list[Row]:
        return self.rows(table, condition, ["id", "run_id"])

    def _hits(self, table: Table, body: Json, limit: int | None, options: Mapping[str, str]) -> Iterator[Json]:
        """Yield a search's first hits, a page at a time. Ids settle the order, so no page repeats another's."""
        body = body | {"sort": [*body.get("sort", ()), "id"]}
        left = np.inf if limit is None else limit
        while left > 0:
            size = int(min(left, _PAGE))
            reply = self._search(table, body | {"size": size}, options)
            hits = reply["hits"]["hits"] if reply else []
            yield from hits
            if len(hits) < size:
                return
            left -= size
            body["search_after"] = hits[-1]["sort"]

    def _search(self, table: Table, body: Json, options: Mapping[str, str]) -> Json | None:
        """Return the reply to a search, or None if there is no such table."""
        with suppress(MissingIndexError):
            return self._cluster.search(self._alias(table), {"track_total_hits": False} | body, **options)
        return None

    def _change(self, table: Table, actions: Iterable[Json]) -> None:
        with suppress(MissingIndexError):
            self._cluster.write(self._alias(table), actions, harmless=["document_missing_exception"])


def _action(kind: str, row: Row, **more: object) -> Json:
    return {"_op_type": kind, "_id": row["id"], "routing": row["run_id"], **more}


def _update(row: Row, values: Mapping[str, object]) -> Json:
    return _action("update", row, doc=values, retry_on_conflict=3)
