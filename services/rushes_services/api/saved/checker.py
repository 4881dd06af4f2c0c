"""Runs each saved search over the videos that are new to it, and records its matches."""

import logging
from collections import defaultdict
from contextvars import copy_context
from dataclasses import asdict

from rushes.errors import RushesError
from rushes.search.query import Unit
from rushes.search.ranking import sort_key
from rushes.store.catalog.search_checks import Check
from rushes.types.hits import Scored
from rushes.types.search import SearchScope
from rushes.types.viewers import Viewer
from rushes.v1 import search_pb2 as pb
from rushes_services.api.saved import novelty
from rushes_services.api.saved.batch_search import BatchSearch
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import metrics
from rushes_services.platform.callers import Identity, Role, Signature, identity, signature
from rushes_services.platform.outages import as_outage

_log = logging.getLogger(__name__)

BATCH_SIZE = 200  # additions that one search covers
MAX_MATCHES_PER_VIDEO = 20  # in one check


class SavedSearchChecker:
    """Checks the saved searches. Every api process has one, and they take turns."""

    def __init__(self, app: AppContext, batch_size: int = BATCH_SIZE) -> None:
        self._app = app
        self._checks = app.catalog.search_checks
        self._batch_size = batch_size
        metrics.MATCHES.labels("search")
        for outcome in ("done", "failed"):
            metrics.SEARCH_CHECKS.labels(outcome)

    def poll(self, *, at_once: bool = False) -> None:
        """Check each search that is due, a batch in turn, until none is. `at_once` is for a command that is ending."""
        failed: set[str] = set()
        while set(self._checks.due(at_once=at_once)) - failed and not self._app.stop.is_set():
            with self._checks.taking_turns():
                for search_id in self._checks.due(at_once=at_once):
                    if self._app.stop.is_set():
                        break
                    if search_id not in failed and not self._try_next_batch(search_id):
                        failed.add(search_id)
            if not at_once:  # Then their own times keep them from being tried too soon.
                failed.clear()

    def measure(self) -> None:
        for state, count in asdict(self._checks.backlog()).items():
            metrics.SAVED_SEARCHES.labels(state).set(count)

    def _try_next_batch(self, search_id: str) -> bool:
        """Check a search's next batch, or record why that cannot be done. Return whether it could."""
        check = self._checks.begin(search_id, self._batch_size)
        if check is None:
            return True
        try:
            with metrics.SEARCH_CHECK_TIME.time():
                copy_context().run(self._check, check)
        except Exception as error:
            known = error if isinstance(error, RushesError) else as_outage(error)
            _log.warning(
                "A saved search could not be run, and will be tried again. %s", known or "", exc_info=not known
            )
            self._checks.fail(check, (known.in_app or str(known)) if known else "It failed inside the server.")
            metrics.SEARCH_CHECKS.labels("failed").inc()
            return False
        metrics.SEARCH_CHECKS.labels("done").inc()
        return True

    def _check(self, check: Check) -> None:
        """Search every video. Each match is then shown only to those who may know of its video when they look."""
        signature.set(Signature(check.author, named=False, account=check.owner))
        identity.set(Identity(Role.SERVICE, check.owner))
        videos = {video.id: video for video in check.videos if novelty.may_have_new_hits(video)}
        if not videos:
            self._checks.finish(check, {}, (), by_video=False)
            return
        message = pb.SearchRequest.FromString(self._app.catalog.saved_searches.request(check.search_id))
        search = BatchSearch(self._app, message)
        new_hits: defaultdict[str, list[Scored]] = defaultdict(list)
        anybody = SearchScope(viewer=Viewer(now=self._app.catalog.database.now()))
        open_ids = self._app.catalog.videos.not_hidden(list(videos), anybody)
        hits = search.hits([video for video in videos.values() if video.id in open_ids])
        warnings = list(search.warnings)  # All can read these, so they say nothing of the other videos.
        hits += search.hits([video for video in videos.values() if video.id not in open_ids])
        hits.sort(key=sort_key)
        # Better hits that an earlier check has raised must not use up this one's share.
        hits.sort(key=lambda scored: not novelty.is_in_gain(scored[1], videos[scored[1].video_id]))
        for score, hit in hits:
            if novelty.is_new(hit, videos[hit.video_id]) and len(new_hits[hit.video_id]) < MAX_MATCHES_PER_VIDEO:
                new_hits[hit.video_id].append((score, hit))

        run_ids = [video.run_id for video in videos.values()]
        if len(self._app.catalog.videos.still_serving(run_ids)) < len(run_ids):
            return  # A video was indexed again meanwhile, and may have been missed. The next round begins afresh.
        raised = self._checks.finish(check, new_hits, warnings, by_video=search.unit is Unit.VIDEO)
        metrics.MATCHES.labels("search").inc(raised)
