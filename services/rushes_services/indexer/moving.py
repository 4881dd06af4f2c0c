"""Fills an index that is not in use yet. The one that is goes on answering searches, and taking in new videos."""

from collections.abc import Callable
from dataclasses import dataclass

from rushes.errors import InvalidArgumentError
from rushes.learn.arrays import blocks
from rushes.store.index.bookmark import TABLE as BOOKMARK
from rushes.store.index.tables import Table
from rushes_services.indexer.audit import Audit
from rushes_services.indexer.mending import Mender
from rushes_services.indexer.reconciler import count_keyframes, tidy_index
from rushes_services.indexer.service import Indexer
from rushes_services.indexer.words import Words
from rushes_services.pipeline.context import AppContext

_RUNS_AT_ONCE = 1000


@dataclass(frozen=True)
class Filled:
    """What an index holds after it has been filled."""

    index: str
    keyframes: int
    passages: int
    unreadable_videos: list[str]  # Some of their stored features are missing.


def fill_index(app: AppContext, on_progress: Callable[[int], None]) -> Filled:
    """Bring the context's index up to date, from wherever an earlier call got to. It calls cascade and stacking."""
    if app.earlier_models():
        raise InvalidArgumentError("Some videos still have an earlier model. Reindex them, and let that finish first.")
    mender = Mender(app, Indexer(app), Words(app))

    def on_checked(runs: int) -> None:
        tidy_index(app)
        on_progress(runs)

    count_keyframes(app)
    Audit(app, mender).run(on_checked)
    after = ""
    while run_ids := app.catalog.runs.unretired_ids(after, _RUNS_AT_ONCE):  # An earlier call may have passed some by.
        mender.mend(run_ids)
        after = run_ids[-1]
    _remove_forgotten_runs(app)
    return Filled(app.tables.location, app.index.count(), app.texts.count(), sorted(mender.unreadable))


def _remove_forgotten_runs(app: AppContext) -> None:
    """Take out what an index that has long been out of use has of runs that the catalog no longer remembers."""
    held: set[str] = set()
    for name in set(app.tables.names()) - {BOOKMARK.name}:
        held.update(app.tables.count_by_run(Table(name)))
    run_ids = sorted(held)
    for some in blocks(len(run_ids), _RUNS_AT_ONCE):
        if gone := set(run_ids[some]) - app.catalog.runs.unretired_among(run_ids[some]):
            app.tables.delete_runs(gone)
