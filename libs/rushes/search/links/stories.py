"""Finds the story that a moment belongs to: an editor's chapter, or else one that was found."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rushes.search.backend import Catalog
from rushes.search.shaping import Scenes, Shaper, segment_at
from rushes.types.hits import KeyframeRecord
from rushes.types.outline import Outline, Segment
from rushes.types.ranges import TimeRange, range_at
from rushes.types.search import SearchScope
from rushes.types.timecode import Timecode

_CONTEXT_SECONDS = 30  # on each side of a range, in a video that has no chapters
_SLACK_SECONDS = 2e-3  # Matroska rounds its times to the millisecond.
_MIN_SHARE_OF_CHAPTER, _MIN_SHARE_OF_RANGE = 0.5, 0.25  # A range that has less of a chapter only spills into it.


class Stories(Shaper):
    """Widens hits to their stories. A chapter that was found without words is none, so its hits keep their scenes."""

    def __init__(self, catalog: Catalog, scope: SearchScope, scenes: Scenes) -> None:
        self._catalog = catalog
        self._scope = scope
        self._scenes = scenes
        self._read: set[str] = set()
        self._edited: dict[str, tuple[Sequence[TimeRange], Timecode]] = {}

    def reshape(self, records: Sequence[KeyframeRecord]) -> Sequence[KeyframeRecord]:
        self.read(record.run_id for record in records)
        return list(map(self._widened, self._scenes.reshape(records)))

    def scope_before(self, scope: SearchScope) -> SearchScope:
        return scope.at_any_length()

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._scenes.warnings

    def read(self, run_ids: Iterable[str]) -> None:
        """Read several runs' chapters at once, which is quicker than asking for each."""
        if unread := set(run_ids) - self._read:
            self._scenes.read(unread)
            self._edited.update(self._catalog.edited_chapters(unread, self._scope))
            self._read |= unread

    def split(self, run_id: str, span: TimeRange) -> list[tuple[TimeRange, TimeRange]]:
        """Return each part of a range that lies in another chapter, with the context that the part is read in."""
        start, end = span
        chapters = self._chapters(run_id)
        if not chapters:
            return [(span, (max(start - _CONTEXT_SECONDS, 0), end + _CONTEXT_SECONDS))]
        parts = []
        for first, last in chapters:
            part = max(start, first), min(end, last)
            least = min(_MIN_SHARE_OF_CHAPTER * (last - first), _MIN_SHARE_OF_RANGE * (end - start))
            if part[1] - part[0] >= least:
                parts.append((part, (first, last)))
        # Editors may leave gaps between their chapters.
        is_covered = sum(last - first for (first, last), _ in parts) >= (end - start) / 2
        return parts if parts and is_covered else [(span, span), *parts]

    def _chapters(self, run_id: str) -> Sequence[TimeRange]:
        self.read([run_id])
        if run_id in self._edited:
            return self._edited[run_id][0]
        outline = self._scenes.outline(run_id)
        return [(chapter.start, chapter.end) for chapter in outline.chapters] if outline else []

    def _widened(self, record: KeyframeRecord) -> KeyframeRecord:
        time = record.time + _SLACK_SECONDS
        outline = self._scenes.outline(record.run_id)
        if record.run_id in self._edited:
            chapters, timecode = self._edited[record.run_id]
            story = range_at(chapters, time)
        elif outline:
            chapter = segment_at(outline.chapters, time)
            timecode = self._scenes.timecode(record.run_id)
            story = (chapter.start, chapter.end) if _has_words(chapter, outline) else None
        else:
            return record
        return replace(record, start=story[0], end=story[1], start_timecode=timecode.at(story[0])) if story else record


def _has_words(chapter: Segment, outline: Outline) -> bool:
    middles = ((passage.start + passage.end) / 2 for passage in outline.embeddings)
    return bool(chapter.keywords) or any(chapter.start <= middle < chapter.end for middle in middles)
