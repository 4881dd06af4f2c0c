"""Finds where stories start, by the signs that a viewer goes by.

Every cut is a candidate, and so is every sentence that starts within a long shot. Each sign adds to a candidate's log
odds of starting a story. Some lie at the candidate itself, such as a pause. Others compare the passages on its two
sides, such as a change of subject. The least likely candidate is dropped, which lengthens the passages beside its
neighbours, and so on until all that are left are more likely than not.
"""

import math
from dataclasses import dataclass

import numpy as np

from rushes.concepts.margins import unit
from rushes.structure.narration import Narration
from rushes.structure.storyboard import Storyboard, firsts
from rushes.types.arrays import Floats, Mask

# The log odds that each sign adds. They were chosen on the development set that docs/benchmarks.md describes.
_PRIOR = -3.0
_STING = 6.0
_PRESENTER = (2.0, 3.5)  # for one who returns `_FEW_RETURNS` times, as an interviewee may too, and for twice as many
_FEW_RETURNS = 3
_NEW_HEADLINE = 2.5
_SAME_HEADLINE = -4.0
_MID_SENTENCE = -2.0
_SILENCE = -2.0  # A story opens with words. Pictures without any are more often the end of the last one.
_PAUSE = 0.7
_TRANSITION = 0.7  # a dissolve, a fade, a wipe, or black
_WIPE = 1.8  # more. Reports hardly use one, and a bulletin's own is a short sting.
_SHARED_WORDS = (0.0, -0.3, -1.5, -3.0)  # by how many rare words both sides use. One may be chance.
_NEW_SCENE = 1.5  # from a unanimous vote against to a unanimous vote for
_SAME_PICTURES, _OTHER_PICTURES = -2.5, 4.0  # One studio may tell many stories, so the same pictures say less.
_MAX_SUBJECT = 3.5  # either way, for passages of `_USUAL_SECONDS`
_BRIEF = -2.0  # for the shortest story, and less for one of up to `_BRIEF_SECONDS`
_TOO_SHORT = -20.0

# Longer passages say more, and are more alike whatever their subjects.
_USUAL_SECONDS, _AMPLE_SECONDS = 10.0, 40.0  # of words
_EVEN_COSINES = (0.22, 0.34)  # at which passages of those lengths are as likely to be of one story as of two
_SUBJECT_SLOPE = 14.0  # log odds for each unit of cosine

_MIN_REACH_SECONDS, _MAX_REACH_SECONDS = 8.0, 45.0  # of the passage that is compared on each side
_MIN_STORY_SECONDS, _BRIEF_SECONDS = 6.0, 16.0
_MIN_WORDLESS_SECONDS = 20.0  # Anything shorter that has no words is an opening or an end card, and no story.
_MIN_WORDS_SECONDS = 2.0
_CLEAR_OF_CUT_SECONDS = 3.0  # A sentence that starts nearer to a cut is that cut's.


@dataclass(frozen=True)
class Pictures:
    """What the pictures say of each shot."""

    board: Storyboard
    scene_votes: Floats  # the share of the vote by which it starts a scene
    stings: Mask
    presenters: Mask


def story_starts(pictures: Pictures, narration: Narration, duration: float) -> Floats:
    """Return the time at which each story starts, except the first."""
    signs = _Signs(pictures, narration)
    times = np.array([0.0, *_candidates(pictures.board, narration), duration])
    at_candidate = [signs.at(time) for time in times]
    previous, following = np.arange(len(times)) - 1, np.arange(len(times)) + 1
    odds = np.full(len(times), np.inf)  # The two ends stay infinite, and so does each candidate that is dropped.

    def weigh(place: int) -> None:
        if 0 < place < len(times) - 1:
            odds[place] = at_candidate[place] + signs.between(*times[[previous[place], place, following[place]]])

    for place in range(len(times)):
        weigh(place)
    while odds.min() <= 0:
        weakest = odds.argmin()
        before, after = previous[weakest], following[weakest]
        following[before], previous[after], odds[weakest] = after, before, np.inf
        weigh(before)
        weigh(after)
    return np.asarray(times[np.isfinite(odds)])


def _candidates(board: Storyboard, narration: Narration) -> Floats:
    starts = narration.sentence_starts
    shots = board.shots_at(starts)
    clearance = np.minimum(starts - board.starts[shots], board.ends[shots] - starts)
    return np.union1d(board.starts[1:], starts[clearance >= _CLEAR_OF_CUT_SECONDS])


class _Signs:
    """Gives the log odds that a story starts at some time."""

    def __init__(self, pictures: Pictures, narration: Narration) -> None:
        self._board = board = pictures.board
        self._narration = narration
        self._is_studio = pictures.stings | pictures.presenters
        after_black = np.flatnonzero(board.starts[1:] > board.ends[:-1]) + 1
        returns = firsts(self._is_studio)  # A presenter who follows a sting, or another presenter, has not returned.
        self._at_cut = _NEW_SCENE * (pictures.scene_votes - 0.5)
        self._at_cut[np.union1d(board.dissolves, after_black)] += _TRANSITION
        self._at_cut[board.wipes] += _WIPE
        returns = returns[pictures.presenters[returns]]
        self._at_cut[returns] += np.interp(len(returns), (_FEW_RETURNS, 2 * _FEW_RETURNS), _PRESENTER)
        self._at_cut[firsts(pictures.stings)] += _STING

    def at(self, time: float) -> float:
        """Return the sum of the signs at the time itself."""
        shot = self._board.shots_at(time)
        in_pictures = self._at_cut[shot] if time == self._board.starts[shot] else -_NEW_SCENE / 2
        return float(_PRIOR + in_pictures + self._sound(time))

    def between(self, start: float, time: float, end: float) -> float:
        """Return the sum of the signs that the stories from `start` to `time`, and from there to `end`, differ."""
        first = time - min(max(time - start, _MIN_REACH_SECONDS), _MAX_REACH_SECONDS)
        last = time + min(max(end - time, _MIN_REACH_SECONDS), _MAX_REACH_SECONDS)
        odds = self._subject(first, time, last) + self._pictures(first, time, last)
        shared = self._narration.rare_words(first, time) & self._narration.rare_words(time, last)
        odds += _SHARED_WORDS[min(len(shared), len(_SHARED_WORDS) - 1)]
        if self._narration.keeps_headline(first, time, last):
            odds += _SAME_HEADLINE
        elif self._narration.has_new_headline(first, time):
            odds += _NEW_HEADLINE
        return odds + min(self._length(start, time), self._length(time, end))

    def _sound(self, time: float) -> float:
        if self._narration.runs_across(time):
            return _MID_SENTENCE
        if self._narration.is_silent_after(time):
            return _SILENCE
        return _PAUSE if self._narration.resumes_at(time) else 0.0

    def _subject(self, start: float, time: float, end: float) -> float:
        before, seconds_before = self._narration.subject(start, time)
        after, seconds_after = self._narration.subject(time, end)
        seconds = min(seconds_before, seconds_after)
        if seconds < _MIN_WORDS_SECONDS:
            return 0.0
        even = float(np.interp(seconds, (_USUAL_SECONDS, _AMPLE_SECONDS), _EVEN_COSINES))
        odds = _SUBJECT_SLOPE * (even - float(unit(before) @ unit(after)))
        weight = math.sqrt(min(seconds, _AMPLE_SECONDS) / _USUAL_SECONDS)
        return weight * min(max(odds, -_MAX_SUBJECT), _MAX_SUBJECT)

    def _pictures(self, start: float, time: float, end: float) -> float:
        """Compare the two sides' footage. The studio is the same in every story, so it is left out."""
        before, after = self._footage(start, time), self._footage(time, end)
        if before is None or after is None:
            return 0.0
        unlike, alike = self._board.calibration.same_story_range
        return float(np.interp(before @ after, (unlike, alike), (_OTHER_PICTURES, _SAME_PICTURES)))

    def _footage(self, start: float, end: float) -> Floats | None:
        """Return the mean embedding of a range, or None if it shows only black and the studio."""
        shots, seconds = self._board.overlaps(start, end)
        seconds[self._is_studio[shots]] = 0
        return unit(seconds @ self._board.shot_embeddings[shots]) if seconds.sum() > 0.5 else None

    def _length(self, start: float, end: float) -> float:
        """Return the log odds against a story as short as this."""
        seconds = end - start
        is_card = seconds < _MIN_WORDLESS_SECONDS and self._narration.seconds_of_words(start, end) < _MIN_WORDS_SECONDS
        if is_card or seconds < _MIN_STORY_SECONDS:
            return _TOO_SHORT
        return float(np.interp(seconds, (_MIN_STORY_SECONDS, _BRIEF_SECONDS), (_BRIEF, 0)))
