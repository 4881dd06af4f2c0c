"""Carries rights along with footage: it finds where a licensed or restricted video's pictures recur in others."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from rushes.errors import BadMediaError, NotFoundError
from rushes.store.catalog.records import Video
from rushes.store.catalog.reuses import Queued, Reuse
from rushes.types.rights import RightsRange, VideoRights
from rushes.types.search import WHOLE_LIBRARY
from rushes.v1 import search_pb2
from rushes_services.peers import objects
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import logs, metrics
from rushes_services.platform.outages import as_outage
from rushes_services.wire.rights import rights_of

_log = logging.getLogger(__name__)

_RETRY_SECONDS = 3600


class ReuseTracer:
    """Every api process has one, and they take turns."""

    def __init__(self, app: AppContext) -> None:
        self._app, self._reuses = app, app.catalog.reuses

    def poll(self) -> None:
        while self._reuses.next_due() and not self._app.stop.is_set():
            with self._app.catalog.database.exclusively("reuses"):
                if queued := self._reuses.next_due():
                    self._try_to_trace(queued)

    def measure(self) -> None:
        metrics.RIGHTS_QUEUE.set(self._reuses.count_queued())

    def _try_to_trace(self, queued: Queued) -> None:
        """Leave a video in the queue for as long as anything that it should be compared with cannot be read."""
        with logs.about(video_id=queued.video_id):
            try:
                problem = self._trace(self._app.catalog.videos.get(queued.video_id), queued)
            except Exception as error:
                is_expected = isinstance(error, BadMediaError | NotFoundError)
                if as_outage(error) and not is_expected:
                    raise
                problem = str(error) if is_expected else repr(error)
            if problem:
                _log.warning("It could not be searched for reused footage, and will be again. %s", problem)
                self._reuses.put_off(queued.number, _RETRY_SECONDS)
            else:
                self._reuses.finish(queued.number)

    def _trace(self, video: Video, queued: Queued) -> str:
        own = self._own_rights(video.id)
        # These need no master, so a change of rights reaches them at once.
        self._reuses.put([_with_rights(reuse, own) for reuse in self._reuses.of_source(video.id)])
        is_source = own.whole.is_inherited or any(each.rights.is_inherited for each in own.edited)
        if not (is_source or queued.is_unchecked):
            return ""
        answers = list(objects.reuse(self._app, video.id, None if is_source else self._reuses.source_runs()))
        copies = [answer.reuse for answer in answers if answer.HasField("reuse")]
        self._reuses.put([reuse for reuse in self._in_both_directions(video, copies) if reuse.inherited])
        return " ".join(answer.warning for answer in answers if answer.warning)

    def _in_both_directions(self, video: Video, copies: list[search_pb2.Reuse]) -> Iterator[Reuse]:
        others = {
            other.id: other for other in self._app.catalog.videos.get_many([copy.hit.video_id for copy in copies])
        }
        rights = {video_id: self._own_rights(video_id) for video_id in (video.id, *others)}
        for copy in (copy for copy in copies if copy.hit.video_id in others):
            other, theirs = others[copy.hit.video_id], copy.hit
            if not _is_earlier(other, video):
                yield _with_rights(Reuse(other.id, theirs.start, theirs.end, video.id, copy.start), rights[video.id])
            if not _is_earlier(video, other):
                yield _with_rights(Reuse(video.id, copy.start, copy.end, other.id, theirs.start), rights[other.id])

    def _own_rights(self, video_id: str) -> VideoRights:
        """What a video has inherited is not passed on, since its own source passes that on."""
        return replace(rights_of(self._app, [video_id], WHOLE_LIBRARY).get(video_id, VideoRights()), inherited=())


def _is_earlier(video: Video, source: Video) -> bool:
    """Return whether a video is known to be the older, so that the source can only have had the footage from it."""
    if video.date_source.is_last_resort or source.date_source.is_last_resort or not (video.date and source.date):
        return False
    return video.date.last < source.date.first


def _with_rights(reuse: Reuse, of_source: VideoRights) -> Reuse:
    shift = reuse.start - reuse.source_start
    parts = of_source.during(reuse.source_start, reuse.end - shift)
    inherited = (
        RightsRange(
            part.start + shift,
            part.end + shift,
            part.rights,
            is_inherited=True,
            source_id=reuse.source_id,
            source_start=part.start,
        )
        for part in parts
        if part.rights.is_inherited
    )
    return replace(reuse, inherited=tuple(inherited))
