"""Keeps a search table quick as rows come and go, at a cost for each row that does not grow with the table."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

KEEP_VERSIONS = timedelta(minutes=10)  # for readers that are part way through a query

_INDEX_FROM = 10_000  # rows; below this a scan is as quick
_MOST_VERSIONS = 32  # Each write leaves a version, and a small file.
_MERGING = {"target_rows_per_fragment": 50_000, "materialize_deletions_threshold": 0.3}
# A vector index takes new rows as a segment of their own, and each segment costs a query what 7,500 rows do.
_FEW_SEGMENTS = 32
_ROWS_FOR_A_SEGMENT = 30_000


def unindexed_rows(table: Any) -> int:
    """Those that every query has to scan."""
    return int(max((index.num_unindexed_rows for index in table.list_indices()), default=table.count_rows()))


def most_segments(rows: int) -> int:
    return max(_FEW_SEGMENTS, rows // _ROWS_FOR_A_SEGMENT)


def is_untidy(table: Any, most_unindexed: int, tidied: int) -> bool:
    """`tidied` is its version when it was last tidied, if that is known."""
    *old, _ = table.list_versions()
    long_ago = datetime.now().astimezone() - 2 * KEEP_VERSIONS
    return (
        sum(version["version"] >= tidied for version in old) >= _MOST_VERSIONS
        or any(version["timestamp"].astimezone() < long_ago for version in old)
        or unindexed_rows(table) >= most_unindexed
    )


def tidy(table: Any, indexes: Mapping[str, object]) -> None:
    """Merges small files, drops old versions, and brings the indexes up to date. They are given by their columns."""
    table.optimize(cleanup_older_than=KEEP_VERSIONS, compaction_options=_MERGING)
    rows, segments = table.count_rows(), {index.columns[0]: index.num_segments for index in table.list_indices()}
    for column, config in indexes.items():
        if segments[column] >= most_segments(rows) if column in segments else rows >= _INDEX_FROM:
            table.create_index(column, config=config, replace=True)
