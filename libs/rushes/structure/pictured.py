"""Titles chapters by what is seen in them."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from rushes.concepts.vocabulary import uninformative
from rushes.structure.storyboard import Storyboard
from rushes.types.outline import Outline

_TITLE_WORDS = 3


def titled_by_pictures(outline: Outline, board: Storyboard) -> Outline:
    """Title each chapter by the concepts that it shows for longest, of those that not all chapters show."""
    shown = [defaultdict[str, float](float) for _ in outline.chapters]
    for weights, chapter in zip(shown, outline.chapters, strict=True):
        for shot in range(*np.searchsorted(board.starts, (chapter.start, chapter.end))):
            for tag in (tag for tag in board.tags[shot] if tag.name not in uninformative()):
                weights[tag.name] += (board.ends[shot] - board.starts[shot]) * (tag.score - 0.5) ** 2
    spread = Counter(name for weights in shown for name in _greatest(weights, 2 * _TITLE_WORDS))
    chapters = []
    for weights, chapter in zip(shown, outline.chapters, strict=True):
        distinctive = {name: weight / max(spread[name], 1) ** 0.5 for name, weight in weights.items()}
        title = ", ".join(_greatest(distinctive, _TITLE_WORDS))
        chapters.append(replace(chapter, title=title[:1].upper() + title[1:]))
    return replace(outline, chapters=tuple(chapters))


def _greatest(weights: dict[str, float], count: int) -> list[str]:
    return sorted(weights, key=lambda name: -weights[name])[:count]
