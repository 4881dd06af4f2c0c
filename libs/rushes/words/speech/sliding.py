"""Transcribes a recording as it runs: the latest sentences are heard again and again, until they are settled."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from rushes.types.annotations import Annotation, Track, main_tracks
from rushes.words.speech.sentences import lines, words_of

CONTEXT_SECONDS = 1.0  # of settled sound, which are heard again so that the next word is not clipped

_UNSURE_SECONDS = 1.5  # at the end of what has come, where a word may be cut short
_MAX_UNSETTLED_SECONDS = 10.0  # After this a sentence is settled in parts.
_MAX_MARGIN_SECONDS = 0.3


def settle(heard: Sequence[Track], start: float, end: float) -> tuple[list[Track], float]:
    """Return the words of a reading from `start` on, and the time before which they need not be heard again.

    That time lies well away from the start of any word, since the next reading may time it a little differently.
    No line runs across it.
    """
    tracks = [replace(track, annotations=_parted(track.annotations, start)[1]) for track in heard]
    spoken = sorted((line for track in main_tracks(tracks) for line in track.annotations), key=lambda line: line.start)
    settled = max(_settled(spoken, start, end), start)
    parted = [replace(track, annotations=sum(_parted(track.annotations, settled), ())) for track in tracks]
    return [track for track in parted if track.annotations], settled


def _settled(spoken: Sequence[Annotation], start: float, end: float) -> float:
    sure_until = end - _UNSURE_SECONDS
    if not spoken or max(line.end for line in spoken) < sure_until - _MAX_MARGIN_SECONDS:
        return sure_until
    starts = sorted(time for line in spoken for _, time in line.marks)
    gaps = [(before, after) for before, after in pairwise([start - 1, *starts]) if before < after < sure_until]
    first_words = {line.start for line in spoken}
    chosen = max((gap for gap in gaps if gap[1] in first_words), default=None)
    if end - (chosen[1] if chosen else start) > _MAX_UNSETTLED_SECONDS:
        later = [gap for gap in gaps if gap[1] > end - _MAX_UNSETTLED_SECONDS / 2]
        chosen = max(later, key=lambda gap: gap[1] - gap[0], default=max(gaps, default=None))
    if chosen is None:
        return start
    before, after = chosen
    return after - min((after - before) / 2, _MAX_MARGIN_SECONDS)


def _parted(spoken: Sequence[Annotation], time: float) -> tuple[tuple[Annotation, ...], tuple[Annotation, ...]]:
    """Return the lines before a time and those from it on. One that runs across it is parted between two words."""
    before: list[Annotation] = []
    after: list[Annotation] = []
    for line in spoken:
        if line.start >= time:
            after.append(line)
        elif line.marks[-1][1] < time:
            before.append(line)
        else:
            before += lines(word for word in words_of(line) if word.start < time)
            after += lines(word for word in words_of(line) if word.start >= time)
    return tuple(before), tuple(after)
