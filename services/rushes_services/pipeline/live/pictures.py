"""Reads a recording's shots with their tags and embeddings, from the index. Its chunks are too many and too small."""

from collections.abc import Sequence
from dataclasses import replace

from rushes.segment.shots import Shot
from rushes.store.catalog.records import Run
from rushes.types.arrays import Vectors
from rushes.types.concepts import ConceptScore
from rushes.types.hits import KeyframeRecord
from rushes_services.pipeline.context import AppContext

Rows = dict[float, tuple[KeyframeRecord, Vectors]]  # by the time of the keyframe


def indexed_rows(app: AppContext, run: Run, shots: Sequence[Shot]) -> Rows:
    """Return the rows that the index has so far of some consecutive shots."""
    count = sum(len(shot.keyframes) for shot in shots)
    # The last shot may have gained keyframes since it was read.
    rows = app.index.during([(run.id, shots[0].start, shots[-1].end)], 2 * count + 100) if count else []
    return {record.time: (record, vector) for record, vector in rows}


def tags_of(shot: Shot, rows: Rows) -> list[ConceptScore]:
    """Return a shot's tags, best first. Each keyframe was tagged as it came, so a concept has its best score."""
    tags = [tag for time in shot.keyframes if time in rows for tag in rows[time][0].concepts]
    best = {tag.name: tag for tag in sorted(tags, key=lambda tag: tag.score)}
    return sorted(best.values(), key=lambda tag: -tag.score)


def clipped(shot: Shot, rows: Rows, start: float, end: float) -> Shot:
    """Return the part of a shot that lies in a range, with the indexed keyframes that stand for that part."""
    indexed = [time for time in shot.keyframes if time in rows and time < end]
    keyframes = [time for time in indexed if time < start][-1:] + [time for time in indexed if time >= start]
    return replace(shot, start=max(shot.start, start), end=min(shot.end, end), keyframes=tuple(keyframes))
