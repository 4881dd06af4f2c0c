"""Fits turns and the lines of a transcript to one another."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rushes.types.annotations import Annotation, Track
from rushes.types.ranges import shared_seconds
from rushes.types.speakers import SPEAKER, SPEAKER_NAME, Turn

_SNAP_SECONDS = 0.8  # A change of voice is found to within half of the encoder's window.
_REACH_SECONDS = 1.0  # A line that lies in no turn goes to one that is this near.


def snapped(turns: Sequence[Turn], lines: Sequence[Annotation], duration: float) -> list[Turn]:
    """Return the turns with their ends moved to those of nearby lines, which are timed more finely."""
    starts, ends = sorted(line.start for line in lines), sorted(line.end for line in lines)
    fitted: list[Turn] = []
    for turn in turns:
        start = max(_nearest(starts, turn.start), 0)
        end = min(_nearest(ends, turn.end), duration)
        if fitted and start < fitted[-1].end:
            start = max(start, (fitted[-1].start + fitted[-1].end) / 2)
            fitted[-1] = replace(fitted[-1], end=start)
        if start < end:
            fitted.append(replace(turn, start=start, end=end))
    return fitted


def with_speakers(track: Track, speakers: Sequence[Annotation]) -> Track:
    """Return a track in which each line has the speaker who says most of it. `speakers` is the speaker track."""
    if track.is_parallel:  # A dub or a description is not spoken by those who are heard on the main sound track.
        return track
    starts, ends = [turn.start for turn in speakers], [turn.end for turn in speakers]

    def attributed(line: Annotation) -> Annotation:
        near = speakers[
            bisect_right(ends, line.start - _REACH_SECONDS) : bisect_left(starts, line.end + _REACH_SECONDS)
        ]
        shares: Counter[tuple[str, str]] = Counter()
        for turn in near:
            milliseconds = round(1000 * shared_seconds((line.start, line.end), (turn.start, turn.end)))
            shares[turn.attributes[SPEAKER], turn.text] += milliseconds
        if not shares:
            return line
        (((speaker, name), _),) = shares.most_common(1)
        return replace(line, attributes={**line.attributes, SPEAKER: speaker, **({SPEAKER_NAME: name} if name else {})})

    return replace(track, annotations=tuple(map(attributed, track.annotations)))


def _nearest(times: Sequence[float], time: float) -> float:
    """Return the nearest of some sorted times, or the time itself if none is near."""
    near = times[bisect_left(times, time - _SNAP_SECONDS) : bisect_right(times, time + _SNAP_SECONDS)]
    return min(near, key=lambda other: abs(other - time), default=time)
