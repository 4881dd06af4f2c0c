"""Keeps a search table quick as rows come and go, at a cost for each row that does not grow with the table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

_FOR_EVER = timedelta(days=3650)
_LEEWAY = timedelta(seconds=30)  # between our look at the versions and LanceDB's look at the clock
_MIN_INDEXED_ROWS = 10_000  # Below this, a scan is as quick.
_MERGING = {"target_rows_per_fragment": 50_000, "materialize_deletions_threshold": 0.3}
# A vector index takes new rows as a segment of their own, and each segment costs a query what 7,500 rows do.
_ROWS_FOR_A_SEGMENT = 30_000


@dataclass(frozen=True)
class UpkeepPolicy:
    """Says when a table is tidied, and when its vector index is built afresh."""

    keep_versions: timedelta = timedelta(minutes=10)  # after they are replaced, for queries that are part way through
    max_versions: int = 32  # between two upkeeps. Each write leaves a version, and a small file.
    small_table_segments: int = 32

    def max_segments(self, rows: int) -> int:
        """Return the number of segments at which the vector index of a table of this size is built afresh."""
        return max(self.small_table_segments, rows // _ROWS_FOR_A_SEGMENT)


DEFAULT_POLICY = UpkeepPolicy()


def unindexed_rows(table: Any) -> int:
    """Return the number of rows that every query has to scan."""
    return int(max((index.num_unindexed_rows for index in table.list_indices()), default=table.count_rows()))


def expired_before(created: Sequence[datetime], horizon: datetime) -> datetime | None:
    """Return a time before which every version was replaced by the `horizon`, or None if no version may go.

    `created` has the time of each version, oldest first. LanceDB ages a version from its creation. But one that is
    days old may have been replaced a moment ago, while a query was reading it.
    """
    earlier = [time for time in created if time <= horizon]
    if not earlier:
        return None
    # LanceDB never removes the latest version.
    cutoff = horizon if len(earlier) == len(created) else earlier[-1] - _LEEWAY
    return cutoff if len(earlier) > 1 and created[0] < cutoff else None


def is_untidy(table: Any, max_unindexed: int, tidied: int, policy: UpkeepPolicy) -> bool:
    """Return whether a table is due to be tidied. `tidied` is its version when it last was, if that is known."""
    versions = table.list_versions()
    return (
        sum(version["version"] >= tidied for version in versions[:-1]) >= policy.max_versions
        or expired_before(_times(versions), _now() - 2 * policy.keep_versions) is not None
        or unindexed_rows(table) >= max_unindexed
    )


def tidy(table: Any, indexes: Mapping[str, object], policy: UpkeepPolicy = DEFAULT_POLICY) -> None:
    """Merge small files, drop old versions, and bring the indexes up to date. `indexes` is keyed by column."""
    # LanceDB merges and cleans up in one call, and takes an age, not a time. So the long part is done first, by itself.
    table.optimize(cleanup_older_than=_FOR_EVER, compaction_options=_MERGING)
    cutoff = expired_before(_times(table.list_versions()), _now() - policy.keep_versions)
    if cutoff:
        table.optimize(cleanup_older_than=_now() - cutoff, compaction_options=_MERGING)
    rows, segments = table.count_rows(), {index.columns[0]: index.num_segments for index in table.list_indices()}
    for column, config in indexes.items():
        is_due = segments[column] >= policy.max_segments(rows) if column in segments else rows >= _MIN_INDEXED_ROWS
        if is_due:
            table.create_index(column, config=config, replace=True)


def _times(versions: Sequence[Mapping[str, Any]]) -> list[datetime]:
    return [version["timestamp"].astimezone() for version in versions]


def _now() -> datetime:
    return datetime.now().astimezone()
