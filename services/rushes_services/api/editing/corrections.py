"""Checks the corrections that an editor sends, and anchors each in the words that it was made on."""

import math
import unicodedata
from dataclasses import replace
from functools import cached_property

from rushes.errors import ConflictError, InvalidArgumentError
from rushes.store.catalog.edits import CORRECTION, Content, Item
from rushes.store.catalog.merging import NEXT_STEP
from rushes.store.catalog.records import Run
from rushes.types.annotations import Track, TrackSpec
from rushes.v1 import editing_pb2 as pb
from rushes.words.corrections.correction import Correction, corrected_line, correction_id
from rushes.words.corrections.overlay import Lines, correction_origin, lines_for
from rushes.words.corrections.timing import retimed, words_of
from rushes_services.api.editing import items
from rushes_services.pipeline import corrections
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import corrected_tracks, found_tracks
from rushes_services.pipeline.stages import TRACKS, WORD_TRACKS, WORDS
from rushes_services.platform import limits

MAX_IN_ONE_CHANGE = 1000

_MAX_TEXT_CHARACTERS, _MAX_HEARD_CHARACTERS = 1000, 10_000
_QUOTED_CHARACTERS = 60


class Corrector:
    """Makes the corrections of one request. It reads the video's words only if there are any."""

    def __init__(self, app: AppContext, run: Run, removed_ids: frozenset[str] = frozenset()) -> None:
        self._app = app
        self._run = run
        self._removed_ids = removed_ids
        self._lines: dict[tuple[str, str, bool], Lines] = {}

    def content(self, item: pb.Item) -> Content | None:
        """Return what the catalog stores of a correction, which is nothing for an added line that is removed again.

        Of one that is saved already, only the text changes.
        """
        limits.at_most(_MAX_TEXT_CHARACTERS, item.correction.text, "The line")
        text = _plain(item.correction.text)
        _, saved = self._saved.get(item.id, ("", None))
        correction = self._retyped(saved, text) if saved else self._new(item, text)
        if not (correction.text or correction.heard):
            return None
        body = pb.Item(correction=corrections.message(correction))
        return items.packed(CORRECTION, correction.start, correction.end, body)

    def fits(self, item: Item) -> bool:
        """Return whether another video's correction belongs in this one too. In another cut it would hide words."""
        correction = corrections.correction_of(item)
        return correction.track in WORD_TRACKS and self._lines_of(correction).fits(correction)

    def _retyped(self, saved: Correction, text: str) -> Correction:
        if not saved.marks:
            retyped = replace(saved, text=text)
            return replace(retyped, marks=self._lines_of(saved).anchored(retyped).marks)
        earlier = words_of(corrected_line(saved))
        return replace(saved, text=text, marks=retimed(text, earlier, saved.start, saved.end))

    def _new(self, item: pb.Item, text: str) -> Correction:
        given = item.correction
        limits.at_most(_MAX_HEARD_CHARACTERS, given.heard, "The line that is replaced")
        if not (text or given.heard):
            raise InvalidArgumentError("A line that is added needs words.")
        spec = self._spec(given)
        origins = {correction_origin(spec, track) for track in self._found if track.name == spec.name}
        origin = given.origin if given.origin in origins else ""
        correction = Correction(spec.name, item.start, item.end, text, given.heard, origin, id=item.id)
        self._check_times(correction)
        if item.id not in self._shown_ids:
            self._check_clashes(correction, spec)
        if not correction.heard and (words := self._lines_of(correction, as_shown=True).replaced_text(correction)):
            raise InvalidArgumentError(
                f"There are words at that time already: “{words[:_QUOTED_CHARACTERS]}”. "
                "Correct their line, or choose times between two lines."
            )
        return self._lines_of(correction).anchored(correction)

    def _spec(self, given: pb.Correction) -> TrackSpec:
        if given.track not in WORD_TRACKS:
            choices = ", ".join(WORD_TRACKS)
            raise InvalidArgumentError(f"{given.track[:40]!r} is not a track of words. Choose among {choices}.")
        if WORDS.name not in self._run.folders:
            raise InvalidArgumentError("The fast profile has no words. Reindex the video with the full profile first.")
        spec = TRACKS[given.track]
        origins = [track.origin for track in self._found if track.name == spec.name]
        if spec.has_alternatives and given.origin not in origins:
            raise InvalidArgumentError(
                f"The video has no {spec.name} track from {given.origin[:255]!r}. "
                f"It has {', '.join(origins) or 'none'}."
            )
        return spec

    def _check_times(self, correction: Correction) -> None:
        """Refuse times that no line can have. A subtitle that exists may have no length, or lie past the picture."""
        assert self._run.info is not None
        start, end = correction.start, correction.end
        is_possible = 0 <= start <= end < math.inf
        is_inside = start < end and start < self._run.info.duration
        if not (is_possible and (is_inside or correction.heard)):
            raise InvalidArgumentError("A line must start inside the video, and end after it starts.")

    def _check_clashes(self, correction: Correction, spec: TrackSpec) -> None:
        """Refuse a correction of words that another has corrected under another id, as after a reindex."""
        for author, other in self._saved.values():
            if (other.track, other.origin) != (correction.track, correction.origin) or other.id in self._removed_ids:
                continue
            shared = min(other.end, correction.end) - max(other.start, correction.start)
            shorter = min(other.end - other.start, correction.end - correction.start)
            is_same_line = correction.heard and (other.start, other.heard) == (correction.start, correction.heard)
            if is_same_line or (spec.is_prose and other.text and 2 * shared > shorter):
                words = other.text[:_QUOTED_CHARACTERS]
                what = f"written “{words}”" if words else "removed the line"
                raise ConflictError(f"{author} has {what} at that time. {NEXT_STEP}")

    def _lines_of(self, correction: Correction, *, as_shown: bool = False) -> Lines:
        key = correction.track, correction.origin, as_shown
        if key not in self._lines:
            tracks = self._shown if as_shown else self._found
            self._lines[key] = lines_for(TRACKS[correction.track], tracks, correction.origin)
        return self._lines[key]

    @cached_property
    def _saved(self) -> dict[str, tuple[str, Correction]]:
        """Return the video's corrections by their ids, each with its author."""
        saved = self._app.catalog.edits.of([self._run.video_id], CORRECTION)
        return {item.id: (item.author, corrections.correction_of(item)) for item in saved}

    @cached_property
    def _found(self) -> list[Track]:
        return found_tracks(self._app, self._run)

    @cached_property
    def _shown(self) -> list[Track]:
        standing = [correction for _, correction in self._saved.values() if correction.id not in self._removed_ids]
        return corrected_tracks(self._found, standing)

    @cached_property
    def _shown_ids(self) -> set[str]:
        return {correction_id(track, line) for track in self._shown for line in track.annotations}


def _plain(text: str) -> str:
    """Return typed text as a line holds it: on one line, with single spaces and no control characters."""
    spaced = "".join(" " if unicodedata.category(character) == "Cc" else character for character in text)
    return " ".join(spaced.split())
