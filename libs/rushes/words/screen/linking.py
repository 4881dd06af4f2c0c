"""Joins the sightings of one line of text, which is lost and found again as it grows, fades or shimmers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from rushes.words.screen.blocks import concurrent_pairs
from rushes.words.screen.readings import letters_of, similarity
from rushes.words.screen.rows import Line

_MAX_GAP_SECONDS = 1.6  # for which text may go and still be the same showing
_MAX_ANIMATION_SECONDS = 1.0
_MIN_SIMILARITY = 0.75
_MIN_SURE_SCORE = 0.98
_MIN_SETTLED_SECONDS = 1.4
_MAX_VOTERS = 12  # the longest sightings of a line


def linked(sightings: Iterable[Line]) -> list[Line]:
    """Return one line for each showing of a text, in order, with the wording that its sightings agree on."""
    groups: list[_Group] = []
    open_groups: list[_Group] = []
    for sighting in sorted(sightings, key=lambda line: (line.start, -line.box.width)):
        open_groups = [group for group in open_groups if sighting.start - group.end <= _MAX_GAP_SECONDS]
        matching = [group for group in open_groups if _is_same_line(group.best, sighting)]
        if not matching:
            groups.append(_Group(sighting))
            open_groups.append(groups[-1])
            continue
        # A whole row may match each of the parts in which it was first seen.
        matching[0].absorb(_Group(sighting))
        for part in matching[1:]:
            if _is_same_line(matching[0].best, part.best):
                matching[0].absorb(part)
                open_groups.remove(part)
                part.sightings = []
    lines = [replace(group.best, start=group.start, end=group.end) for group in groups if group.sightings]
    return _without_animation(sorted(lines, key=lambda line: line.start))


def _without_animation(lines: Sequence[Line]) -> list[Line]:
    """Drop what was seen for one frame in the place of a steady line, as that came in or went out."""
    passing = set()
    for pair in concurrent_pairs(lines, _MAX_ANIMATION_SECONDS):
        for glimpse, line in (pair, pair[::-1]):
            is_glimpse = not glimpse.is_steady and not glimpse.slides and glimpse.seconds < _MAX_ANIMATION_SECONDS
            is_in_place = glimpse.box.is_level_with(line.box) and (line.slides or glimpse.box.gap_across(line.box) < 0)
            # A video's first frame may show the last of a whole banner.
            is_first = glimpse.start == 0 and glimpse.score >= _MIN_SURE_SCORE and not line.slides
            if is_glimpse and is_in_place and (line.is_steady or line.slides) and not is_first:
                passing.add(glimpse)
    return [line for line in lines if line not in passing]


class _Group:
    """The sightings of one line."""

    def __init__(self, first: Line) -> None:
        self.sightings = [first]
        self.best = first
        self.start, self.end = first.start, first.end

    def absorb(self, other: "_Group") -> None:
        self.start, self.end = min(self.start, other.start), max(self.end, other.end)
        self.sightings = sorted(self.sightings + other.sightings, key=lambda line: -line.seconds)[:_MAX_VOTERS]
        self.best = max(self.sightings, key=self._support)

    def _support(self, line: Line) -> tuple[bool, float]:
        """Return how well the sightings bear out one of them. A part of a line counts for the whole."""
        support = 0.0
        for other in self.sightings:
            is_part = line.seconds >= _MIN_SETTLED_SECONDS and _is_part(other.text, line.text)
            agreement = 1 if is_part else similarity(line.text, other.text)
            support += agreement * other.score * (other.seconds + 0.5)
        return line.is_steady, support * line.score


def _is_same_line(line: Line, other: Line) -> bool:
    if line.slides or other.slides:
        return False
    letters, other_letters = letters_of(line.text), letters_of(other.text)
    if not (line.is_steady and other.is_steady) and letters == other_letters:
        return True  # It moves with the camera.
    if not line.box.is_level_with(other.box) or line.box.gap_across(other.box) >= 0:
        return False
    if letters == other_letters:
        return True
    are_together = min(line.end, other.end) - max(line.start, other.start) > 0.6
    are_sure = all(one.score >= _MIN_SURE_SCORE and one.seconds >= _MIN_SETTLED_SECONDS for one in (line, other))
    if are_sure and not are_together:
        return False  # One replaced the other, however alike they are.
    is_part = _is_part(line.text, other.text) or _is_part(other.text, line.text)
    return is_part or similarity(letters, other_letters) >= _MIN_SIMILARITY


def _is_part(part: str, whole: str) -> bool:
    """Return whether a text is a stretch of a longer one, but for a slip or two."""
    part, whole = letters_of(part), letters_of(whole)
    if len(part) >= len(whole) - 1:
        return False
    blocks = SequenceMatcher(None, part, whole, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks if block.size > 1) >= 0.8 * len(part)
