"""Reads videos' rights as a caller may know them, and turns them into the API's messages and back."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date

from rushes.store.catalog.records import RIGHTS
from rushes.store.catalog.reuses import Reuse
from rushes.types.rights import Rights, RightsRange, RightsStatus, VideoRights, strictest
from rushes.types.search import SearchScope
from rushes.v1 import editing_pb2, search_pb2, video_pb2
from rushes_services.pipeline.context import AppContext
from rushes_services.wire import messages

_BATCH_SIZE = 2000


def rights_of(app: AppContext, video_ids: Collection[str], scope: SearchScope) -> dict[str, VideoRights]:
    """Return the rights of each of the videos that is in the scope."""
    ids = list(video_ids)
    by_id: dict[str, VideoRights] = {}
    for start in range(0, len(ids), _BATCH_SIZE):
        by_id |= _of_batch(app, ids[start : start + _BATCH_SIZE], scope)
    return by_id


def add_to_hits(app: AppContext, hits: Iterable[search_pb2.Hit], scope: SearchScope) -> list[search_pb2.Hit]:
    """Give each hit its rights, and return those that allow the scope's use."""
    listed = list(hits)
    by_id, today = rights_of(app, {hit.video_id for hit in listed}, scope), app.today()
    allowed = []
    for hit in listed:
        rights = by_id.get(hit.video_id, VideoRights())
        if known := range_message(rights, hit.start, hit.end, today):
            hit.rights.CopyFrom(known)
        if scope.use is None or rights.allows(scope.use, hit.start, hit.end):
            allowed.append(hit)
    return allowed


def range_message(rights: VideoRights, start: float, end: float, today: date) -> video_pb2.RangeRights | None:
    """Return the rights of a range, or None if nothing is known of them."""
    parts, is_unchecked = rights.during(start, end), rights.is_unchecked_during(start, end)
    if not (is_unchecked or any(part.rights for part in parts)):
        return None
    status = strictest(parts, today)
    if is_unchecked and status is not RightsStatus.RESTRICTED:
        status = RightsStatus.UNKNOWN
    message = video_pb2.RangeRights(status=status, unchecked=is_unchecked)
    for part in parts:
        message.parts.add(
            start=part.start,
            end=part.end,
            rights=messages.rights(part.rights),
            inherited=part.is_inherited,
            source_video_id=part.source_id,
            source_start=part.source_start,
        )
    return message


def _of_batch(app: AppContext, ids: list[str], scope: SearchScope) -> dict[str, VideoRights]:
    whole = app.catalog.videos.rights(ids, scope)
    edited = defaultdict(list)
    for item in sorted(app.catalog.edits.of(ids, RIGHTS), key=lambda item: item.revision):
        rights = messages.stored_rights(editing_pb2.Item.FromString(item.content.body).rights)
        edited[item.video_id].append(RightsRange(item.content.start, item.content.end, rights))
    reuses, unchecked = app.catalog.reuses.in_videos(ids)
    inherited = _as_known_to(app, [reuse for of_video in reuses.values() for reuse in of_video], scope)
    return {key: VideoRights(own, edited[key], inherited[key], key in unchecked) for key, own in whole.items()}


def _as_known_to(app: AppContext, reuses: list[Reuse], scope: SearchScope) -> dict[str, list[RightsRange]]:
    """Return each video's inherited ranges. Those from a hidden source say only that they are restricted."""
    scope = scope.unfiltered()  # A source need not pass the search's filter.
    source_ids = list({reuse.source_id for reuse in reuses})
    known = app.catalog.videos.not_hidden(source_ids, scope.with_deleted()) if reuses else set()
    present = app.catalog.videos.rights(source_ids, scope) if reuses else {}
    by_video = defaultdict(list)
    for reuse in reuses:
        for part in reuse.inherited:
            shown = part if reuse.source_id in present else replace(part, source_id="", source_start=0)
            if reuse.source_id not in known:  # With no holder to credit, it cannot be used.
                shown = replace(shown, rights=Rights(RightsStatus.RESTRICTED))
            by_video[reuse.video_id].append(shown)
    return by_video
