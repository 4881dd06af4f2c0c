"""Titles a chapter that has no usable words by what is seen in it, where that is sure."""

from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
import regex

from rushes.concepts.vocabulary import built_in, uninformative
from rushes.structure.storyboard import Storyboard
from rushes.types.outline import Outline, Segment

_MIN_MEAN_SCORE = 0.85  # over the whole chapter, where a shot that lacks the tag counts as 0
# These name an occasion, a person's job or a genre, which a picture suggests and cannot show.
_GUESSED_GROUPS = ("news", "people")
_GENRES = regex.compile(r"advertisement|musical|period drama|science fiction|sitcom|western|.* (?:show|programme)")


def titled_by_pictures(outline: Outline, board: Storyboard) -> Outline:
    """Return the outline with a concept for the title of each chapter that has none, and surely shows one."""
    chapters = (replace(chapter, title=chapter.title or _title(chapter, board)) for chapter in outline.chapters)
    return replace(outline, chapters=tuple(chapters))


def _title(chapter: Segment, board: Storyboard) -> str:
    shots = range(*np.searchsorted(board.starts, (chapter.start, chapter.end)))
    total = sum(board.ends[shot] - board.starts[shot] for shot in shots)
    scores = defaultdict[str, float](float)
    for shot in shots:
        for tag in board.tags[shot]:
            if tag.name not in _unfit():
                scores[tag.name] += tag.score * (board.ends[shot] - board.starts[shot]) / total
    best = max(scores, key=scores.__getitem__, default="")
    return best[:1].upper() + best[1:] if scores[best] >= _MIN_MEAN_SCORE else ""


@cache
def _unfit() -> frozenset[str]:
    guessed = (concept for concept in built_in() if concept.group in _GUESSED_GROUPS or _GENRES.fullmatch(concept.name))
    return uninformative() | {concept.name for concept in guessed}
