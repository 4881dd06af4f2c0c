"""Drops the lines of a sound track that an earlier one has too, where their sound was too unlike to show that."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from rushes.text.terms import terms
from rushes.types.annotations import Annotation, Track

_NEAR_SECONDS = 1.0
_LONGEST_LINE_SECONDS = 60
_MIN_REPEATED_SHARE = 0.7  # of a line's terms


def without_repeats(tracks: Sequence[Track], earlier: Sequence[Track]) -> list[Track]:
    """Return the tracks without each line whose words the earlier tracks have at that time. Empty ones are left out."""
    lines = sorted((line for track in earlier for line in track.annotations), key=lambda line: line.start)
    starts = [line.start for line in lines]

    def is_new(line: Annotation) -> bool:
        start, end = line.start - _NEAR_SECONDS, line.end + _NEAR_SECONDS
        nearby = lines[bisect_left(starts, start - _LONGEST_LINE_SECONDS) : bisect_left(starts, end)]
        said = {term for other in nearby if other.overlaps(start, end) for term in terms(other.text)}
        own = list(terms(line.text))
        return not said or sum(term in said for term in own) < _MIN_REPEATED_SHARE * len(own)

    kept = [replace(track, annotations=tuple(filter(is_new, track.annotations))) for track in tracks]
    return [track for track in kept if track.annotations]
