"""Reads a run's shots and cues back from its chunks."""

import math
from collections.abc import Iterable, Iterator, Sequence

from rushes.segment.cues import Cue, CueKind, merged, pictured_slate
from rushes.segment.shots import Shot
from rushes.store.catalog.records import WHOLE, Run
from rushes.types.concepts import ConceptScore
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import found
from rushes_services.pipeline.outputs import Outputs
from rushes_services.pipeline.products import Chunk
from rushes_services.pipeline.stages import CASCADE, DECODE

Tags = Sequence[ConceptScore]  # of one shot, best first


def shots_of(app: AppContext, run: Run) -> Iterator[Shot]:
    if run.is_live:
        return iter(found.shots(app, run))
    outputs, chunks = Outputs(app.blobs, run), app.catalog.runs.chunks_done(run, DECODE.name) - {WHOLE}
    return (shot for number in sorted(chunks) for shot in outputs.read(DECODE, number).shots)


def tagged_chunks(app: AppContext, run: Run, first: int = 0) -> Iterator[tuple[int, Chunk, Sequence[Tags]]]:
    """Yield each decoded chunk from `first` on, with its number and its shots' tags, if it has been scored."""
    outputs, number = Outputs(app.blobs, run), first
    decoded, scored = (app.catalog.runs.chunks_done(run, stage.name) for stage in (DECODE, CASCADE))
    while number in decoded:
        chunk = outputs.read(DECODE, number)
        yield number, chunk, outputs.read(CASCADE, number).tags if number in scored else [()] * len(chunk.shots)
        number += 1


def cues_of(app: AppContext, run: Run) -> list[Cue]:
    """Return the cues that decoding found, and those that only the model can see."""
    cues = found.cues(app, run) if run.is_live else []
    for _, chunk, all_tags in () if run.is_live else tagged_chunks(app, run):
        cues += chunk.cues
        for shot, tags in zip(chunk.shots, all_tags, strict=True):
            slate = pictured_slate(shot, tags[0].name, cues) if tags else None
            if slate:
                cues.append(slate)
    gaps = run.info.gaps if run.info else ()  # A picture that is held over a gap has not frozen.
    return merged(
        cue
        for cue in cues
        if not (cue.kind is CueKind.FREEZE and any(cue.start <= gap.start < cue.end for gap in gaps))
    )


def nearest(keyframes: Iterable[float], time: float, start: float = 0, end: float = math.inf) -> float:
    """Return the keyframe that is nearest a time. One within `[start, end)` goes before any other.

    >>> nearest([1.0, 5.0], 2.5), nearest([1.0, 5.0], 2.5, start=2)
    (1.0, 5.0)
    """
    return min(keyframes, key=lambda keyframe: (not start <= keyframe < end, abs(keyframe - time)))


def nearest_keyframe(app: AppContext, run: Run, time: float) -> float:
    """Return the nearest keyframe of the shot at a time. That shot must have one."""
    shot = next(shot for shot in shots_of(app, run) if shot.end > time + 1e-4)
    return nearest(shot.keyframes, time)
