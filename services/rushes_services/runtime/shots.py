"""Reads a run's shots and cues back from its chunks."""

from collections.abc import Iterator

from rushes.segment.cues import Cue, merged, pictured_slate
from rushes.segment.shots import Shot
from rushes.store.catalog.records import WHOLE, Run
from rushes_services.runtime.outputs import Outputs
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.topology import CASCADE, DECODE


def shots_of(parts: Parts, run: Run) -> Iterator[Shot]:
    outputs, chunks = Outputs(parts.blobs, run), parts.catalog.runs.chunks_done(run, DECODE.name) - {WHOLE}
    return (shot for number in sorted(chunks) for shot in outputs.read(DECODE, number).shots)


def nearest_keyframe(parts: Parts, run: Run, time: float) -> float:
    """In the shot at that time, which must have one."""
    shot = next(shot for shot in shots_of(parts, run) if shot.end > time + 1e-4)
    return min(shot.keyframes, key=lambda keyframe: abs(keyframe - time))


def cues_of(parts: Parts, run: Run) -> list[Cue]:
    """Those that decoding found, and those that only the model can see."""
    outputs, found = Outputs(parts.blobs, run), list[Cue]()
    decoded, scored = (parts.catalog.runs.chunks_done(run, stage.name) for stage in (DECODE, CASCADE))
    for number in sorted(decoded - {WHOLE}):
        chunk = outputs.read(DECODE, number)
        found += chunk.cues
        for shot, tags in zip(
            chunk.shots, outputs.read(CASCADE, number).tags if number in scored else (), strict=False
        ):
            if tags and (slate := pictured_slate(shot, tags[0].name, found)):
                found.append(slate)
    return merged(found)
