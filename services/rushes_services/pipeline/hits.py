"""Gives a range of a run its timecodes and keyframes."""

from collections.abc import Sequence

from rushes.store.catalog.records import Run
from rushes.types.concepts import ConceptScore
from rushes.types.hits import SegmentHit, Still, keyframe_key
from rushes_services.pipeline.stages import DECODE

MAX_EVIDENCE = 3  # keyframes


def hit_for_range(
    run: Run, start: float, end: float, times: Sequence[float], concepts: Sequence[ConceptScore]
) -> SegmentHit:
    """Return the hit for a range of a run, given the times of its keyframes, best first."""
    assert run.info is not None
    at = run.info.timecode.at
    stills = [Still(keyframe_key(run.folders[DECODE.name], time), time, at(time)) for time in times[:MAX_EVIDENCE]]
    return SegmentHit(
        run.id,
        run.video_id,
        keyframe=stills[0].keyframe,
        time=stills[0].time,
        timecode=stills[0].timecode,
        start=start,
        end=end,
        start_timecode=at(start),
        concepts=tuple(concepts),
        evidence=tuple(sorted(stills, key=lambda still: still.time)),
    )
