"""Reads the catalog and the blobs for a search."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

from rushes.search.backend import Description, Phrases
from rushes.store.catalog.edits import CHAPTER, SHOT
from rushes.store.catalog.filters import filter_of
from rushes.store.catalog.records import Run
from rushes.types.annotations import Track, TrackName
from rushes.types.arrays import Pixels
from rushes.types.hits import KeyframeRecord
from rushes.types.media import MediaInfo
from rushes.types.outline import Outline
from rushes.types.ranges import TimeRange
from rushes.types.search import SearchScope, best_kept
from rushes.types.timecode import Timecode
from rushes.v1.editing_pb2 import Item
from rushes_services.api.editing import items
from rushes_services.api.scopes import MIN_UNLISTED_SHARE
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import tracks_of, whole
from rushes_services.pipeline.samples import grey
from rushes_services.pipeline.stages import DECODE, STRUCTURE, WORD_TRACKS

T = TypeVar("T")

_READER_THREADS = 8
# A wide scope has at least so many runs, and such a share of the library.
_WIDE_RUNS, _WIDE_SHARE = 1000, 0.25
_MAX_BLIND_DEPTH = 8000  # rows


class StoredCatalog:
    """Implements `rushes.search.backend.Catalog` for one request."""

    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._searchable = app.catalog.searchable
        self._serves: dict[tuple[str, bool], bool] = {}  # by a run's id, and whether a filter was applied to it
        self._shares: dict[bool, float] = {}

    def serving(self, run_ids: Collection[str], scope: SearchScope) -> set[str]:
        is_filtered = filter_of(scope) is not None
        in_scope = set(filter(scope.has_run, run_ids))
        if unchecked := [run_id for run_id in in_scope if (run_id, is_filtered) not in self._serves]:
            serving = self._app.catalog.videos.still_serving(unchecked, scope)
            self._serves.update({(run_id, is_filtered): run_id in serving for run_id in unchecked})
        return {run_id for run_id in in_scope if self._serves[run_id, is_filtered]}

    def best_serving(
        self,
        search: Callable[[SearchScope, int], Sequence[T]],
        scope: SearchScope,
        limit: int,
        run_of: Callable[[T], str],
    ) -> Sequence[T]:
        """Return the best results of a search of a table, among the scope's runs that serve."""

        def served(results: Sequence[T]) -> list[T]:
            serving = self.serving(set(map(run_of, results)), scope)
            return [result for result in results if run_of(result) in serving]

        def search_to(depth: int) -> Sequence[T]:
            """Search the whole library, unless its best rows keep lying outside the scope."""
            is_too_deep = depth > max(_MAX_BLIND_DEPTH, 16 * limit)
            return search(scope.within(self._searchable.serving_runs(scope)) if is_too_deep else scope, depth)

        if scope.runs is None:
            if self._readable_share(scope) >= MIN_UNLISTED_SHARE:
                return best_kept(search_to, served, limit, self._readable_share(scope))
            scope = scope.within(self._searchable.serving_runs(scope))
        count = len(scope.runs or ())
        if count >= _WIDE_RUNS and count >= _WIDE_SHARE * self._library_size:
            # A table is slow to take a long list of runs. If enough of its best rows are in the scope, none is needed.
            depth = round(1.5 * limit * max(self._library_size / count, 1))
            results = search(replace(scope, runs=None), depth)
            kept = [result for result in results if scope.has_run(run_of(result))]
            if len(kept) >= limit or len(results) < depth:
                return kept[:limit]
        return search(scope, limit)  # A scope lists only runs that serve.

    def _readable_share(self, scope: SearchScope) -> float:
        is_filtered = filter_of(scope) is not None
        if is_filtered not in self._shares:
            has_all = scope.viewer.sees_all and not is_filtered
            self._shares[is_filtered] = 1 if has_all else self._searchable.readable_share(scope)
        return self._shares[is_filtered]

    @cached_property
    def _library_size(self) -> int:
        return self._app.catalog.activity.rough_size()

    def runs_of(self, video_ids: Sequence[str], scope: SearchScope) -> Mapping[str, str]:
        return {video.id: video.serving.id for video in self._searchable.videos(video_ids, scope) if video.serving}

    def described_videos(self, phrases: Phrases, scope: SearchScope, limit: int) -> Sequence[Description]:
        descriptions = []
        for video in self._searchable.videos(self._searchable.videos_saying(phrases, scope, limit), scope):
            if video.serving and video.serving.info:
                info = video.serving.info
                descriptions.append(
                    _description(video.serving, info, video.metadata.texts(), (0, info.duration), info.poster)
                )
        return descriptions

    def described_ranges(self, phrases: Phrases, scope: SearchScope, limit: int) -> Sequence[Description]:
        written = self._searchable.items_saying(phrases, scope, limit)
        runs = {run.id: run for run in self._searchable.runs({run_id for run_id, _ in written}, scope)}
        descriptions = []
        for run_id, content in written:
            run = runs.get(run_id)
            if run and run.info:
                texts = list(items.texts(Item.FromString(content.body)))
                descriptions.append(_description(run, run.info, texts, (content.start, content.end), None))
        return descriptions

    def edited_shots(
        self, run_ids: Collection[str], scope: SearchScope
    ) -> Mapping[str, tuple[Sequence[TimeRange], Timecode]]:
        return self._edited(SHOT, run_ids, scope)

    def edited_chapters(
        self, run_ids: Collection[str], scope: SearchScope
    ) -> Mapping[str, tuple[Sequence[TimeRange], Timecode]]:
        return self._edited(CHAPTER, run_ids, scope)

    def _edited(
        self, kind: str, run_ids: Collection[str], scope: SearchScope
    ) -> Mapping[str, tuple[Sequence[TimeRange], Timecode]]:
        ranges = self._searchable.edited_ranges(kind, scope.within(run_ids))
        return {run.id: (ranges[run.id], run.info.timecode) for run in self._searchable.runs(ranges, scope) if run.info}

    def outlines(self, run_ids: Collection[str], scope: SearchScope) -> Mapping[str, tuple[Outline, Timecode]]:
        runs = self._searchable.runs(run_ids, scope)
        with ThreadPoolExecutor(_READER_THREADS) as pool:
            outlines = zip(runs, pool.map(lambda run: whole(self._app, run, STRUCTURE), runs), strict=True)
            return {run.id: (outline, run.info.timecode) for run, outline in outlines if outline and run.info}

    def count_without_scenes(self, scope: SearchScope) -> int:
        return self._searchable.count_lacking(STRUCTURE.name, scope)

    def tracks(self, run_ids: Collection[str], scope: SearchScope) -> Mapping[str, Sequence[Track]]:
        runs = self._searchable.runs(run_ids, scope)
        with ThreadPoolExecutor(_READER_THREADS) as pool:
            tracks = pool.map(partial(tracks_of, self._app, names=(*WORD_TRACKS, TrackName.FURNITURE)), runs)
            return dict(zip((run.id for run in runs), tracks, strict=True))

    def grey_keyframe(self, record: KeyframeRecord, longest_side: int, scope: SearchScope) -> Pixels:
        if not scope.has_run(record.run_id):
            raise FileNotFoundError(record.keyframe)
        return grey(self._app.blobs.get(record.keyframe), longest_side)


def _description(
    run: Run, info: MediaInfo, texts: Sequence[tuple[str, str]], span: TimeRange, still: float | None
) -> Description:
    return Description(run.id, run.video_id, run.folders[DECODE.name], info.timecode, texts, *span, still)
