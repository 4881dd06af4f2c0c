"""Records how far through the log of additions each saved search has been run.

A check's matches are stored in the transaction that moves its search on. So a check that fails or is cut short skips
nothing, and one that is done twice raises nothing twice.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from sqlalchemy import func, select, update

from rushes.store.catalog import matches
from rushes.store.catalog.additions import Addition, AdditionKind, add
from rushes.store.catalog.database import Database
from rushes.store.catalog.edits import CORRECTION
from rushes.store.catalog.schema import additions, items, saved_searches, videos
from rushes.types.hits import Scored

MAX_RETRY_SECONDS = 600

_MAX_WARNINGS = 5


@dataclass(frozen=True)
class ChangedVideo:
    """Holds a video that a saved search has yet to be run over, and what it has gained."""

    id: str
    run_id: str  # the one that serves
    is_recent: bool  # It came after the search was saved, and so lately that all its matches are still kept.
    additions: list[Addition] = field(default_factory=list)


@dataclass(frozen=True)
class Check:
    """Holds the next batch of videos for one saved search."""

    search_id: str
    owner: str
    author: str
    through: int  # the number of the batch's last addition
    videos: Sequence[ChangedVideo]


@dataclass(frozen=True)
class Backlog:
    """Counts the saved searches by how they are getting on."""

    current: int
    behind: int
    failing: int


class SearchChecks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_corrections(self, video_id: str, change: int) -> None:
        """Log the lines that editors have written, up to a change that the index has just taken in."""
        logged = select(func.coalesce(func.max(additions.c.change), 0)).filter_by(video_id=video_id)
        lines = select(items.c.start, items.c.end, items.c.revision).filter_by(video_id=video_id, kind=CORRECTION)
        lines = lines.where(items.c.revision > logged.scalar_subquery(), items.c.revision <= change)
        with self._database.writing(video_id) as connection:
            for start, end, revision in connection.execute(lines).all():
                add(connection, video_id, Addition(AdditionKind.CORRECTION, start=start, end=end), change=revision)

    def taking_turns(self) -> AbstractContextManager[None]:
        """Wait until no other process is checking. This only saves work."""
        return self._database.exclusively("saved-searches")

    def due(self, *, at_once: bool = False) -> list[str]:
        """Return the ids of the searches that have videos to check, the furthest behind first.

        With `at_once`, neither back-filled videos nor searches that have failed wait for their time.
        """
        now = self._database.now()
        latest = select(additions.c.number).order_by(additions.c.number.desc()).limit(1)
        query = select(saved_searches.c.id).order_by(saved_searches.c.checked, saved_searches.c.number)
        if not at_once:
            latest = latest.where(additions.c.due <= now)
            query = query.where(saved_searches.c.retry <= now)
        with self._database.reading() as connection:
            return list(connection.scalars(query.where(saved_searches.c.checked < latest.scalar_subquery())))

    def begin(self, search_id: str, limit: int) -> Check | None:
        """Return the videos of a search's next `limit` additions, or None if it has none, or has been deleted."""
        with self._database.reading() as connection:
            search = connection.execute(select(saved_searches).filter_by(id=search_id)).first()
            if search is None:
                return None
            query = select(additions, videos.c.serving_run_id, videos.c.created).join_from(additions, videos)
            query = query.where(additions.c.number > search.checked).order_by(additions.c.number).limit(limit)
            rows = connection.execute(query).all()
        if not rows:
            return None
        recent_since = max(search.created, self._database.now() - matches.RETENTION_SECONDS)
        changed: dict[str, ChangedVideo] = {}
        for row in rows:
            if row.serving_run_id:  # Otherwise the next run that serves will log all of the video.
                video = ChangedVideo(row.video_id, row.serving_run_id, row.created >= recent_since)
                addition = Addition(AdditionKind(row.kind), row.stage, row.start, row.end)
                changed.setdefault(video.id, video).additions.append(addition)
        return Check(search_id, search.owner, search.author, rows[-1].number, list(changed.values()))

    def finish(
        self, check: Check, hits: Mapping[str, Sequence[Scored]], warnings: Sequence[str], *, by_video: bool
    ) -> int:
        """Store a check's hits, which are given by video, and move its search on. Return how many of them were new."""
        now = self._database.now()
        with self._database.writing(check.search_id) as connection:
            search = connection.execute(select(saved_searches).filter_by(id=check.search_id)).first()
            if search is None or search.checked >= check.through:
                return 0
            kept_warnings = list(dict.fromkeys([*warnings, *search.warnings]))[:_MAX_WARNINGS]
            moved_on = {"checked": check.through, "error": "", "failures": 0, "retry": 0, "warnings": kept_warnings}
            connection.execute(update(saved_searches).filter_by(id=search.id).values(moved_on))
            return matches.add_of_search(connection, search.id, hits, now, by_video=by_video)

    def fail(self, check: Check, error: str) -> None:
        """Record why a check could not be done, and double the wait before its search is tried again."""
        is_unchecked = (saved_searches.c.id == check.search_id) & (saved_searches.c.checked < check.through)
        with self._database.writing(check.search_id) as connection:
            failures = 1 + (connection.scalar(select(saved_searches.c.failures).where(is_unchecked)) or 0)
            retry = self._database.now() + min(2**failures, MAX_RETRY_SECONDS)
            failed = {"error": error.replace("\0", ""), "failures": failures, "retry": retry}
            connection.execute(update(saved_searches).where(is_unchecked).values(failed))

    def backlog(self) -> Backlog:
        is_behind = saved_searches.c.checked < select(func.max(additions.c.number)).scalar_subquery()
        has_failed = saved_searches.c.error != ""
        query = select(func.count(), func.count().filter(is_behind), func.count().filter(is_behind, has_failed))
        with self._database.reading() as connection:
            total, behind, failing = connection.execute(query.select_from(saved_searches)).one()
        return Backlog(current=total - behind, behind=behind - failing, failing=failing)
