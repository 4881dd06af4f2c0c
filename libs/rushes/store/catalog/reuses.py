"""Records where videos reuse footage whose rights go with it, and which videos have yet to be searched for that."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, literal, select, update

from rushes.store.catalog.database import Database, require_whole_catalog
from rushes.store.catalog.filters import HAS_RANGE_RIGHTS
from rushes.store.catalog.records import RIGHTS, State
from rushes.store.catalog.rows import from_json, to_json
from rushes.store.catalog.schema import items, reuses, rights_queue, runs, videos
from rushes.types.rights import RightsRange, RightsStatus
from rushes.types.stored import stored

_HAS_RIGHTS_TO_PASS_ON = videos.c.rights_status.in_([RightsStatus.LICENSED, RightsStatus.RESTRICTED])


@stored("video_id start end source_id source_start inherited")
@dataclass(frozen=True)
class Reuse:
    """A range of one video that is a copy of a range of its source."""

    video_id: str
    start: float
    end: float
    source_id: str
    source_start: float
    inherited: tuple[RightsRange, ...] = ()  # in the video's own times


@dataclass(frozen=True)
class Queued:
    number: int
    video_id: str
    is_unchecked: bool


class Reuses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def in_videos(self, video_ids: Collection[str]) -> tuple[dict[str, list[Reuse]], set[str]]:
        """Return the reuses in each of some videos, and those of the videos that have yet to be searched."""
        unchecked = select(rights_queue.c.video_id).where(rights_queue.c.video_id.in_(video_ids))
        by_video = defaultdict(list)
        with self._database.reading() as connection:
            for row in connection.execute(select(reuses).where(reuses.c.video_id.in_(video_ids))):
                by_video[row.video_id].append(from_json(Reuse, row.reuse))
            return by_video, set(connection.scalars(unchecked.where(rights_queue.c.is_unchecked)))

    def of_source(self, source_id: str) -> list[Reuse]:
        with self._database.reading() as connection:
            stored_reuses = connection.scalars(select(reuses.c.reuse).filter_by(source_id=source_id))
            return [from_json(Reuse, reuse) for reuse in stored_reuses]

    def source_runs(self) -> list[str]:
        """Return the serving runs of the videos that may have rights to pass on."""
        query = select(videos.c.serving_run_id).where(videos.c.serving_run_id.is_not(None))
        with self._database.reading() as connection:
            return list(connection.scalars(query.where(_HAS_RIGHTS_TO_PASS_ON | HAS_RANGE_RIGHTS)))

    def next_due(self) -> Queued | None:
        """Return a video that is indexed and is due to be searched. Those that have never been go first."""
        query = select(*rights_queue.c["number", "video_id", "is_unchecked"]).join_from(rights_queue, videos)
        query = query.join(runs, runs.c.id == videos.c.run_id).where(runs.c.state != State.INDEXING)
        query = query.where(rights_queue.c.due <= self._database.now(), videos.c.serving_run_id.is_not(None))
        query = query.order_by(rights_queue.c.is_unchecked.desc(), rights_queue.c.number)
        with self._database.reading() as connection:
            row = connection.execute(query.limit(1)).first()
        return Queued(*row) if row else None

    def count_queued(self) -> int:
        with self._database.reading() as connection:
            return connection.scalar(select(func.count()).select_from(rights_queue)) or 0

    def put(self, found: Sequence[Reuse]) -> None:
        """Store some reuses, in place of all that was known of each one's video and source."""
        with self._database.writing() as connection:
            for video_id, source_id in {(reuse.video_id, reuse.source_id) for reuse in found}:
                connection.execute(delete(reuses).filter_by(video_id=video_id, source_id=source_id))
            named = select(videos.c.id).where(videos.c.id.in_({reuse.video_id for reuse in found}))
            existing = set(connection.scalars(named))
            for reuse in (reuse for reuse in found if reuse.video_id in existing):
                row = {"video_id": reuse.video_id, "source_id": reuse.source_id, "reuse": to_json(reuse)}
                connection.execute(insert(reuses).values(row))

    def finish(self, number: int) -> None:
        """Take an entry off the queue. If its video has been queued again since, it has another number."""
        with self._database.writing() as connection:
            connection.execute(delete(rights_queue).filter_by(number=number))

    def put_off(self, number: int, seconds: float) -> None:
        with self._database.writing() as connection:
            connection.execute(update(rights_queue).filter_by(number=number).values(due=self._database.now() + seconds))


def queue_new_footage(connection: Connection, video_id: str) -> None:
    """Have a video searched for the sources' footage, if the library has any source."""
    sources = (select(videos.c.id).where(_HAS_RIGHTS_TO_PASS_ON), select(items.c.id).filter_by(kind=RIGHTS))
    if any(connection.scalar(query.limit(1)) for query in sources):
        connection.execute(delete(rights_queue).filter_by(video_id=video_id))
        connection.execute(insert(rights_queue).values(video_id=video_id, is_unchecked=True, due=0))


def queue_sources(connection: Connection, video_ids: Collection[str]) -> None:
    """Have the footage of videos whose rights have changed looked for, in videos that are being indexed too."""
    if not video_ids:
        return
    require_whole_catalog(connection)
    taken = delete(rights_queue).where(rights_queue.c.video_id.in_(video_ids))
    unchecked = {row.video_id for row in connection.execute(taken.returning(rights_queue)) if row.is_unchecked}
    with_media = select(videos.c.id).where(videos.c.id.in_(video_ids), videos.c.run_id > "")
    for video_id in connection.scalars(with_media).all():
        row = {"video_id": video_id, "is_unchecked": video_id in unchecked, "due": 0}
        connection.execute(insert(rights_queue).values(row))
    indexing = select(videos.c.id, literal(value=True), literal(0)).join(runs, runs.c.id == videos.c.run_id)
    indexing = indexing.where(runs.c.state == State.INDEXING, videos.c.id.not_in(select(rights_queue.c.video_id)))
    connection.execute(insert(rights_queue).from_select(["video_id", "is_unchecked", "due"], indexing))
