"""Records what standing detectors and saved searches have found in new videos, in the order in which it was found."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, delete, func, insert, or_, select, update

from rushes.store.catalog import deliveries
from rushes.store.catalog.database import Database, take_turn
from rushes.store.catalog.deliveries import Event, EventType
from rushes.store.catalog.filters import is_readable
from rushes.store.catalog.occurrences import Occurrence
from rushes.store.catalog.records import Video
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import matches, saved_searches, videos
from rushes.text import fold
from rushes.types.detectors import Detector, Kind
from rushes.types.hits import METADATA, Scored, SegmentHit
from rushes.types.search import SearchScope
from rushes.types.stored import stored

RETENTION_SECONDS = 30 * 86400
KEPT_PER_SEARCH = 1000  # A saved search keeps so many of its latest matches, however old they are.

_IS_A_DETECTORS = matches.c.search_id.is_(None)


@stored("kind version occurrence")
@dataclass(frozen=True)
class Finding:
    kind: Kind | None  # None for a saved search
    version: int  # 0 for a concept that has only its name
    occurrence: Occurrence


@stored("number id time finding search_id")
@dataclass(frozen=True)
class Match:
    number: int  # rises with each
    id: str
    time: float
    finding: Finding
    search_id: str = ""  # of the saved search that raised it


class Matches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, video: Video, findings: Sequence[Finding]) -> list[Finding]:
        """Record a video's findings, and return those that were new."""
        new, now = {_id(video, finding): finding for finding in findings}, self._database.now()
        with self._database.writing(video.id) as connection:
            if connection.scalar(select(videos.c.id).filter_by(id=video.id)) is None:
                return []
            known = select(matches.c.id, matches.c.match).filter_by(video_id=video.id).where(_IS_A_DETECTORS)
            known = known.where(_reaches(min((finding.occurrence.hit.start for finding in findings), default=0)))
            for match_id, stored_finding in connection.execute(known).all():
                earlier = from_json(Finding, stored_finding)
                if video.recording:
                    new = _without_continuations(connection, new, match_id, earlier)
                new.pop(match_id, None)
                new.pop(_id(video, earlier), None)  # Its detector may have been renamed.
            shared = {"video_id": video.id, "created": now, "sent": False}
            if new:
                rows = [shared | {"id": match_id, "match": to_json(finding)} for match_id, finding in new.items()]
                take_turn(connection)
                connection.execute(insert(matches), rows)
                _queue_deliveries(connection, new.keys(), now)
            return list(new.values())

    def after(self, number: int, limit: int, owner: str | None = None) -> list[Match]:
        """Return the next matches. With `owner`, those of other accounts' saved searches are left out."""
        condition = matches.c.number > number
        if owner is not None:
            condition &= or_(_IS_A_DETECTORS, saved_searches.c.owner == owner)
        return self._load(condition, limit)

    def of_search(self, search_id: str, scope: SearchScope, after: int, before: int, limit: int) -> list[Match]:
        """Return a saved search's matches between two numbers, latest first. A `before` of 0 is no bound."""
        condition = (matches.c.search_id == search_id) & (matches.c.number > after)
        if before:
            condition &= matches.c.number < before
        return self._load(condition & is_readable(matches.c.video_id, scope), limit, latest_first=True)

    def latest(self) -> int:
        with self._database.reading() as connection:
            return connection.scalar(select(func.max(matches.c.number))) or 0

    def waiting(self, limit: int) -> list[Match]:
        """Return the oldest matches that have not been put on the bus."""
        return self._load(~matches.c.sent, limit)

    def sent(self, numbers: Collection[int]) -> None:
        with self._database.writing("matches") as connection:
            connection.execute(update(matches).where(matches.c.number.in_(numbers)).values(sent=True))

    def forget_old(self) -> None:
        """Delete the detectors' old matches. A saved search's make way for its new ones."""
        with self._database.writing("matches") as connection:
            connection.execute(delete(matches).where(_IS_A_DETECTORS, _is_old(self._database.now())))

    def _load(self, condition: ColumnElement[bool], limit: int, *, latest_first: bool = False) -> list[Match]:
        query = _select(condition).order_by(matches.c.number.desc() if latest_first else matches.c.number)
        with self._database.reading() as connection:
            return list(map(_to_match, connection.execute(query.limit(limit))))


def add_of_search(
    connection: Connection, search_id: str, hits: Mapping[str, Sequence[Scored]], now: float, *, by_video: bool
) -> int:
    """Record those of a saved search's hits that repeat none of its matches, and return how many they are.

    The hits are given by video. With `by_video`, a video has one match at most.
    """
    rows = {}
    existing = select(videos.c.id, videos.c.fingerprint).where(videos.c.id.in_(hits)).order_by(videos.c.number)
    for video_id, fingerprint in connection.execute(existing).all():
        known = select(matches.c.match).filter_by(video_id=video_id, search_id=search_id)
        if not by_video:
            known = known.where(_reaches(min((record.start for _, record in hits[video_id]), default=0)))
        raised = [from_json(Finding, row.match).occurrence.hit for row in connection.execute(known)]
        for score, record in sorted(hits[video_id], key=lambda scored: scored[1].start):
            hit = SegmentHit.of(record)
            if any(by_video or _repeats(hit, earlier) for earlier in raised):
                continue
            match_id = _digest(fingerprint, search_id, _is_of_metadata(hit), round(hit.start, 3))
            finding = to_json(Finding(None, 0, Occurrence("", score, hit)))
            rows[match_id] = {"id": match_id, "video_id": video_id, "match": finding}
    if rows:
        take_turn(connection)
        connection.execute(insert(matches).values(search_id=search_id, created=now, sent=False), list(rows.values()))
        _queue_deliveries(connection, rows.keys(), now)
        _make_way(connection, search_id, now)
    return len(rows)


def rename(connection: Connection, detector: Detector, new_name: str) -> None:
    """Give the matches of a detector's trained versions its new name. Their ids and numbers stay."""
    of_kind = matches.c.match["kind"].as_string() == detector.kind.value
    name = matches.c.match[("occurrence", "name")].as_string()
    spellings = connection.scalars(select(name).where(of_kind).distinct())
    named = name.in_([spelling for spelling in spellings if fold(spelling) == fold(detector.summary.name)])
    query = select(matches.c.number, matches.c.match).where(of_kind, named)
    for number, stored_finding in connection.execute(query).all():
        finding = from_json(Finding, stored_finding)
        if finding.version:
            renamed = to_json(_renamed(finding, new_name))
            connection.execute(update(matches).filter_by(number=number).values(match=renamed))


def _renamed(finding: Finding, name: str) -> Finding:
    return replace(finding, occurrence=replace(finding.occurrence, name=name))


def _reaches(time: float) -> ColumnElement[bool]:
    """Select the matches that a hit from this time on could repeat. A day's recording has thousands of others."""
    end: ColumnElement[float] = matches.c.match[("occurrence", "moment", "end")].as_float()
    return end >= time - 1e-3


def _repeats(hit: SegmentHit, earlier: SegmentHit) -> bool:
    """Return whether two hits are of one moment. A reindex or an editor's cut may have moved its ends."""
    if _is_of_metadata(hit) != _is_of_metadata(earlier):  # A title spans the video, and is none of its moments.
        return False
    return hit.overlaps(earlier) or round(hit.start, 3) == round(earlier.start, 3)


def _without_continuations(
    connection: Connection, new: Mapping[str, Finding], match_id: str, earlier: Finding
) -> dict[str, Finding]:
    """Drop the findings that go on from a match that was raised as a recording ran, and lengthen that match."""
    raised, others = earlier.occurrence, {}
    for new_id, finding in new.items():
        hit = finding.occurrence.hit
        is_same_detector = (finding.kind, fold(finding.occurrence.name)) == (earlier.kind, fold(raised.name))
        if not (is_same_detector and hit.start <= raised.hit.end and raised.hit.start <= hit.end):
            others[new_id] = finding
        elif hit.end > raised.hit.end:
            raised = replace(raised, hit=replace(raised.hit, end=hit.end))
            lengthened = to_json(replace(earlier, occurrence=raised))
            connection.execute(update(matches).filter_by(id=match_id).values(match=lengthened))
    return others


def _is_of_metadata(hit: SegmentHit) -> bool:
    return hit.sources == (METADATA,)


def _make_way(connection: Connection, search_id: str, now: float) -> None:
    latest_first = select(matches.c.number).filter_by(search_id=search_id).order_by(matches.c.number.desc())
    if surplus := connection.scalar(latest_first.offset(KEPT_PER_SEARCH).limit(1)):
        old = delete(matches).filter_by(search_id=search_id).where(matches.c.number <= surplus, _is_old(now))
        connection.execute(old)


def _is_old(now: float) -> ColumnElement[bool]:
    return matches.c.sent & (matches.c.created < now - RETENTION_SECONDS)


def _id(video: Video, finding: Finding) -> str:
    """Return a match's id, which depends only on the video's bytes, the detector and where the match starts."""
    occurrence = finding.occurrence
    return _digest(video.fingerprint, finding.kind, fold(occurrence.name), round(occurrence.hit.start, 3))


def _digest(*about: object) -> str:
    return hashlib.sha256(json.dumps(about).encode()).hexdigest()[:24]


def _select(condition: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    with_searches = matches.outerjoin(saved_searches, saved_searches.c.id == matches.c.search_id)
    return select(matches, saved_searches.c.name).select_from(with_searches).where(condition)


def _to_match(row: Row[Any]) -> Match:
    finding = from_json(Finding, row.match)
    if row.search_id:  # Its name is the one that the search has now.
        finding = _renamed(finding, row.name)
    return Match(row.number, row.id, row.created, finding, row.search_id or "")


def _queue_deliveries(connection: Connection, match_ids: Collection[str], now: float) -> None:
    """Each delivery holds its match, since that may have made way for others by the time that it is sent."""

    def events() -> Iterator[Event]:
        for row in connection.execute(_select(matches.c.id.in_(match_ids)).order_by(matches.c.number)).all():
            yield Event(row.video_id, to_json(_to_match(row)))

    deliveries.add(connection, EventType.MATCH, events(), now)
