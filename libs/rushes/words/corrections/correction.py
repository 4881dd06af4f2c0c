"""Defines a correction, and the line that shows one."""

import hashlib
from dataclasses import dataclass

from rushes.types.annotations import Annotation, Track


@dataclass(frozen=True)
class Correction:
    """What an editor says the words of one track are during `[start, end)`.

    It names no line, since another model makes other lines. Its times and the words around it are its anchor.
    """

    track: str
    start: float
    end: float
    text: str  # empty if the line is removed
    heard: str = ""  # the line that it replaced; empty if it adds one
    origin: str = ""  # the subtitle file or stream, on a track that has alternatives
    before: str = ""  # the few words that came before that line
    after: str = ""
    marks: tuple[tuple[int, float], ...] = ()  # as an annotation's
    id: str = ""
    revision: int = 0


@dataclass(frozen=True, kw_only=True)
class CorrectedLine(Annotation):
    """A line that an editor has typed."""

    correction: Correction


def corrected_line(correction: Correction) -> CorrectedLine:
    """Return the line that a correction shows where it replaces nothing."""
    return CorrectedLine(correction.start, correction.end, correction.text, correction.marks, correction=correction)


def correction_id(track: Track, line: Annotation) -> str:
    """Return the id that a line's correction has or will have. It is the same for everyone who corrects that line."""
    if isinstance(line, CorrectedLine):
        return line.correction.id
    identity = repr((track.name, track.origin, line.start, line.end, line.text))
    return f"line-{hashlib.sha256(identity.encode()).hexdigest()[:20]}"
