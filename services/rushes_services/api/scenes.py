"""Widens hits from shots to the scenes that they are in."""

from bisect import bisect_right
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from rushes.store.catalog.records import WHOLE, Run
from rushes.store.entries import Entry, Scope
from rushes.structure.outline import Outline
from rushes_services.api.ranking import Query, Row
from rushes_services.runtime.outputs import Outputs
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.topology import STRUCTURE

_READERS = 8


def outline_of(parts: Parts, run: Run) -> Outline | None:
    """None until it has been made."""
    if STRUCTURE.name in run.folders and WHOLE in parts.catalog.runs.chunks_done(run, STRUCTURE.name):
        return Outputs(parts.blobs, run).read(STRUCTURE, WHOLE)
    return None


class Scenes:
    """For one search. A video that has no scenes yet keeps its shots."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._known: dict[str, tuple[Run, Outline] | None] = {}

    def widening(self, query: Query) -> Query:
        def find(scope: Scope, limit: int) -> Sequence[Row]:
            rows = query.find(Scope(scope.runs), limit)
            new = list({entry.run_id for _, entry in rows} - set(self._known))
            with ThreadPoolExecutor(_READERS) as pool:
                self._known.update(zip(new, pool.map(self._read, new), strict=True))
            return [(score, self._widened(entry)) for score, entry in rows]

        lacking = self._parts.catalog.videos.count_lacking(STRUCTURE.name)
        advice = (
            "of the videos have no scenes yet, so their hits are shots. `rushes reindex --profile full` finds them."
        )
        return replace(query, find=find, warnings=(*query.warnings, *[f"{lacking:,} {advice}"] * bool(lacking)))

    def _read(self, run_id: str) -> tuple[Run, Outline] | None:
        run = self._parts.catalog.runs.get(run_id)
        try:
            return (run, outline) if run and (outline := outline_of(self._parts, run)) else None
        except FileNotFoundError:  # It has just been swept.
            return None

    def _widened(self, entry: Entry) -> Entry:
        if not ((known := self._known[entry.run_id]) and (facts := known[0].facts)):
            return entry
        scenes = known[1].scenes
        first, last = (
            scenes[bisect_right(scenes, at, key=lambda scene: scene.start) - 1]
            for at in (entry.start + 1e-4, entry.end - 1e-4)
        )
        return replace(entry, start=first.start, end=last.end, start_timecode=facts.timecode.at(first.start))
