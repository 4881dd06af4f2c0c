"""Listing, sorting and counting the videos of a large catalog."""

import shutil
import time
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from functools import partial
from statistics import median

from benchmarks import archives
from benchmarks.harness import Bench, report
from rushes.features.checkpoint import DEFAULT_MODEL
from rushes.store.catalog import Catalog
from rushes.store.catalog.database import Database
from rushes.store.catalog.listing import SortBy
from rushes.store.catalog.records import State, VideoFilter
from rushes.types.search import WHOLE_LIBRARY

VIDEOS = 100_000

_PAGE = 50  # as in the web app
_ROUNDS = 3
_FILTERS = {
    "half, by date": VideoFilter(to_date=archives.FIRST_DAY + timedelta(archives.DAYS // 2)),
    "1%, by folder": VideoFilter(folder="/archive/7/"),
    "all, by folder": VideoFilter(folder="/archive/"),
    "one, by name": VideoFilter(name="54321 Programme"),
    "all, by name": VideoFilter(name="programme"),
    "none, by state": VideoFilter(states=frozenset([State.FAILED])),
}


def listing(bench: Bench) -> None:
    """A page of the library with its total, among 100,000 made-up videos."""
    path = bench.scratch / "listing.sqlite"
    shutil.copy(bench.indexed("msvd") / "catalog.sqlite", path)
    with closing(Database(path)) as database:
        database.migrate()
        catalog = Catalog(database)
        for video in catalog.videos.sample(DEFAULT_MODEL, 1000)[1:]:
            catalog.intake.delete(video.id)
        archives.catalogue(catalog, VIDEOS)
        measure(catalog)


def measure(catalog: Catalog) -> None:
    def page_with_total(wanted: VideoFilter, sort_by: SortBy, skip: int = 0) -> None:
        catalog.listing.page(wanted, WHOLE_LIBRARY, _PAGE, sort_by=sort_by, descending=True, skip=skip)
        catalog.listing.count(wanted, WHOLE_LIBRARY)

    calls: dict[str, Callable[[], object]] = {}
    for sort_by in SortBy:
        calls[f"first page, sorted by {sort_by}"] = partial(page_with_total, VideoFilter(), sort_by)
        calls[f"last page, sorted by {sort_by}"] = partial(page_with_total, VideoFilter(), sort_by, VIDEOS - _PAGE)
    for name, wanted in _FILTERS.items():
        calls[f"{name}, sorted by name"] = partial(page_with_total, wanted, SortBy.NAME)
    calls[f"{archives.FOLDERS} folders"] = partial(catalog.listing.folders, "/archive/", WHOLE_LIBRARY, 1000)
    for name, call in calls.items():
        report(name, f"{median(_processor_milliseconds(call) for _ in range(_ROUNDS)):.0f} ms")


def _processor_milliseconds(call: Callable[[], object]) -> float:
    began = time.process_time()
    call()
    return 1000 * (time.process_time() - began)
