"""Embeds the words of each chapter, so that links can compare stories by their meaning with no model at hand."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from rushes.structure.description.sentences import split_sentences
from rushes.structure.description.station import is_courtesy
from rushes.structure.subjects import informative_tracks
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.outline import Outline, PassageEmbedding
from rushes.types.words import ScreenRole, role_of
from rushes.words.meaning import Embed, can_embed

# A passage of this length fits the encoder. A mean of single sentences tells long stories apart less well.
_MAX_PASSAGE_BYTES = 400
_TELLING_ROLES = (ScreenRole.HEADLINE, ScreenRole.CAPTION)


def tells_the_story(track: Track, line: Annotation) -> bool:
    """Return whether a line is said, captioned or headlined. Other screen text may be part of the studio."""
    return track.name != TrackName.SCREEN or role_of(line) in _TELLING_ROLES


def with_embeddings(outline: Outline, tracks: Sequence[Track], embed: Embed, model: str) -> Outline:
    """Return the outline with an embedding for each passage of its words. No passage spans two chapters.

    Greetings and sign-offs are left out, since they are alike in all of a programme's editions.
    """
    starts = [chapter.start for chapter in outline.chapters]
    embeddings = []
    for track in informative_tracks(tracks, outline.chapters[-1].end):
        if not can_embed(track.language):
            continue
        lines = [line for line in track.annotations if tells_the_story(track, line)]
        for _, in_chapter in groupby(lines, lambda line: bisect_right(starts, (line.start + line.end) / 2)):
            sentences = _sentences(list(in_chapter), track.language)
            telling = (sentence for sentence in sentences if not is_courtesy(sentence.text, embed))
            embeddings += [_embedded(passage, embed) for passage in _passages(telling)]
    return replace(outline, embeddings=tuple(embeddings), passage_model=model)


def _sentences(lines: Sequence[Annotation], language: str) -> Iterator[Annotation]:
    for sentence in split_sentences(lines, language):
        # The encoder breaks a word in capitals into fragments.
        text = sentence.text.capitalize() if sentence.text.isupper() else sentence.text
        yield Annotation(sentence.lines[0].start, sentence.lines[-1].end, text)


def _passages(sentences: Iterable[Annotation]) -> Iterator[list[Annotation]]:
    """Split sentences into runs that are short enough to embed."""
    passage: list[Annotation] = []
    length = 0
    for sentence in sentences:
        if passage and length + _length(sentence.text) > _MAX_PASSAGE_BYTES:
            yield passage
            passage, length = [], 0
        passage.append(sentence)
        length += _length(sentence.text)
    if passage:
        yield passage


def _length(text: str) -> int:
    """Return a text's length in bytes, which follows its number of tokens better than characters do across scripts."""
    return len(text.encode()) + 1


def _embedded(sentences: Sequence[Annotation], embed: Embed) -> PassageEmbedding:
    text = " ".join(dict.fromkeys(sentence.text for sentence in sentences))
    (vector,) = embed([text])
    codes = np.rint(vector * 127 / np.abs(vector).max()).astype(np.int8)
    end = max(sentence.end for sentence in sentences)
    return PassageEmbedding(sentences[0].start, end, _length(text), codes.tobytes())
