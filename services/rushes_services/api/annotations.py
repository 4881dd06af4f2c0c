"""Cuts pages from a run's annotations. Every call that lists any is a view of these."""

import math
from collections.abc import Collection

from rushes.store.catalog.records import Run
from rushes.types.annotations import Annotation, Track, in_order
from rushes_services.api.requests import Paging
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import tracks_with_speakers


def page_of_annotations(
    app: AppContext,
    run: Run | None,
    names: Collection[str],
    paging: Paging,
    size: int,
    start: float = 0,
    end: float = math.inf,
) -> tuple[list[tuple[Track, Annotation]], str]:
    """Return a page of the annotations on the named tracks, in order of time, and the token of the next page."""
    ordered = in_order(tracks_with_speakers(app, run, names, start), start, end)
    stop = paging.position + size
    return ordered[paging.position : stop], paging.token(stop) if stop < len(ordered) else ""
