"""Reads a run's shots back from its chunks."""

from collections.abc import Iterator

from rushes.segment.shots import Shot
from rushes.store.catalog.records import WHOLE, Run
from rushes_services.runtime.outputs import Outputs
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.topology import DECODE


def shots_of(parts: Parts, run: Run) -> Iterator[Shot]:
    outputs, chunks = Outputs(parts.blobs, run), parts.catalog.runs.chunks_done(run, DECODE.name) - {WHOLE}
    return (shot for number in sorted(chunks) for shot in outputs.read(DECODE, number).shots)


def nearest_keyframe(parts: Parts, run: Run, time: float) -> float:
    """In the shot at that time, which must have one."""
    shot = next(shot for shot in shots_of(parts, run) if shot.end > time + 1e-4)
    return min(shot.keyframes, key=lambda keyframe: abs(keyframe - time))
