"""Turns keyframes' records into rows, and back. The tables of vectors and of detections share these columns."""

from collections.abc import Mapping, Sequence
from typing import Any

from rushes.store.index.conditions import And, Compare, of_runs
from rushes.store.index.tables import ArrowTable, Row, Table, Tables
from rushes.types.concepts import ConceptScore
from rushes.types.hits import KeyframeRecord

RECORD_COLUMNS = ("run_id", "video_id", "keyframe", "time", "timecode", "start", "end", "start_timecode")
RECORD_NUMBERS = ("time", "start", "end", "length")


def row_id(run_id: str, keyframe: str) -> str:
    return f"{run_id}/{keyframe.rpartition('/')[2]}"


def rows_of(records: Sequence[KeyframeRecord], more: Mapping[str, Any]) -> ArrowTable:
    """Return a row for each record, with `more` columns."""
    import pyarrow as pa

    rows = pa.Table.from_pylist(list(map(_row_of, records)))
    for column, values in more.items():
        rows = rows.append_column(column, [values])
    return rows


def record_of(row: Row) -> KeyframeRecord:
    """Return the record in a row that has the `RECORD_COLUMNS`, with its tags if the row has those too."""
    tags = tuple(ConceptScore(tag["name"], tag["score"]) for tag in row.get("concepts", ()))
    return KeyframeRecord(
        run_id=row["run_id"],
        video_id=row["video_id"],
        keyframe=row["keyframe"],
        time=row["time"],
        timecode=row["timecode"],
        start=row["start"],
        end=row["end"],
        start_timecode=row["start_timecode"],
        concepts=tags,
    )


def move_ends(tables: Tables, table: Table, run_id: str, ends: Mapping[float, float]) -> None:
    """Give some of a run's shots, by their starts, new ends. A recording's last shot is indexed before it ends."""
    for start, end in ends.items():
        of_shot = And([of_runs([run_id]), Compare("start", ">", start - 1e-4), Compare("start", "<", start + 1e-4)])
        tables.set(table, of_shot, {"end": end, "length": round(end - start, 6)})


def _row_of(record: KeyframeRecord) -> Row:
    return {
        "run_id": record.run_id,
        "video_id": record.video_id,
        "keyframe": record.keyframe,
        "time": record.time,
        "timecode": record.timecode,
        "start": record.start,
        "end": record.end,
        "start_timecode": record.start_timecode,
        "id": row_id(record.run_id, record.keyframe),
        "length": round(record.end - record.start, 6),
    }
