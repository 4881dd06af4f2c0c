"""Records what standing detectors have found in new videos, in the order in which it was found."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from rushes.store.catalog.database import Database
from rushes.store.catalog.occurrences import Occurrence
from rushes.store.catalog.records import Video
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import matches, videos
from rushes.text import fold
from rushes.types.detectors import Detector, Kind
from rushes.types.stored import stored

_RETENTION_SECONDS = 30 * 86400


@stored("kind version occurrence")
@dataclass(frozen=True)
class Finding:
    kind: Kind
    version: int  # 0 for a concept that has only its name
    occurrence: Occurrence


@dataclass(frozen=True)
class Match:
    number: int  # rises with each
    id: str
    time: float
    finding: Finding


class Matches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, video: Video, findings: Sequence[Finding]) -> list[Finding]:
        """Record a video's findings, and return those that were new."""
        new, now = {_id(video, finding): finding for finding in findings}, self._database.now()
        with self._database.writing() as connection:
            if connection.scalar(select(videos.c.id).filter_by(id=video.id)) is None:
                return []
            known = select(matches.c.id, matches.c.match).filter_by(video_id=video.id)
            for match_id, finding in connection.execute(known):
                new.pop(match_id, None)
                new.pop(_id(video, from_json(Finding, finding)), None)  # Its detector may have been renamed.
            shared = {"video_id": video.id, "created": now, "sent": False}
            if new:
                rows = [shared | {"id": match_id, "match": to_json(finding)} for match_id, finding in new.items()]
                connection.execute(insert(matches), rows)
            return list(new.values())

    def after(self, number: int, limit: int) -> list[Match]:
        return self._load(matches.c.number > number, limit)

    def latest(self) -> int:
        with self._database.reading() as connection:
            return connection.scalar(select(func.max(matches.c.number))) or 0

    def waiting(self, limit: int) -> list[Match]:
        """Return the oldest matches that have not been put on the bus."""
        return self._load(~matches.c.sent, limit)

    def sent(self, numbers: Collection[int]) -> None:
        with self._database.writing() as connection:
            connection.execute(update(matches).where(matches.c.number.in_(numbers)).values(sent=True))

    def forget_old(self) -> None:
        with self._database.writing() as connection:
            connection.execute(
                delete(matches).where(matches.c.sent, matches.c.created < self._database.now() - _RETENTION_SECONDS)
            )

    def _load(self, condition: ColumnElement[bool], limit: int) -> list[Match]:
        with self._database.reading() as connection:
            rows = connection.execute(select(matches).where(condition).order_by(matches.c.number).limit(limit))
            return [Match(row.number, row.id, row.created, from_json(Finding, row.match)) for row in rows]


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
            renamed = replace(finding, occurrence=replace(finding.occurrence, name=new_name))
            connection.execute(update(matches).filter_by(number=number).values(match=to_json(renamed)))


def _id(video: Video, finding: Finding) -> str:
    """Return a match's id, which depends only on the video's bytes, the detector and where the match starts."""
    occurrence = finding.occurrence
    about = json.dumps([video.fingerprint, finding.kind, fold(occurrence.name), round(occurrence.hit.start, 3)])
    return hashlib.sha256(about.encode()).hexdigest()[:24]
