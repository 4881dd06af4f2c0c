"""Stores saved searches, and how far their owners have seen their matches. The catalog does not read a request."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from rushes.errors import ConflictError, LimitError, NotFoundError
from rushes.store.catalog.database import Database
from rushes.store.catalog.filters import is_readable
from rushes.store.catalog.schema import additions, matches, saved_requests, saved_searches
from rushes.text import fold
from rushes.types.search import SearchScope

MAX_PER_OWNER = 200


@dataclass(frozen=True)
class NewSearch:
    id: str
    name: str
    owner: str  # the account that saves it
    author: str
    summary: bytes  # what a list shows of its request
    request: bytes


@dataclass(frozen=True)
class SavedSearch:
    number: int  # rises with each new saved search
    id: str
    name: str
    owner: str
    author: str
    created: float
    summary: bytes
    seen: int  # the number of the latest match that has been seen
    error: str  # why its latest check failed
    warnings: Sequence[str]
    new_matches: int  # These two count only the videos in the reader's scope.
    unchecked_videos: int


class SavedSearches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, search: NewSearch, max_total: int, max_per_owner: int = MAX_PER_OWNER) -> None:
        """Save a search, unless one has its id. What is in the library by now raises no matches for it."""
        count = select(func.count()).select_from(saved_searches)
        with self._database.writing() as connection:
            if connection.scalar(count.filter_by(id=search.id)):
                return
            _require_free_name(connection, search.id, search.owner, search.name)
            if connection.execute(count.filter_by(owner=search.owner)).scalar_one() >= max_per_owner:
                raise LimitError(f"You have {max_per_owner:,} saved searches, which is the limit. Delete some.")
            if connection.execute(count).scalar_one() >= max_total:
                raise LimitError(
                    f"The library has {max_total:,} saved searches, which is the limit. "
                    "Delete some, or ask an admin to raise limits.saved_searches."
                )
            connection.execute(
                insert(saved_searches).values(
                    id=search.id,
                    name=search.name,
                    name_folded=fold(search.name),
                    owner=search.owner,
                    author=search.author,
                    summary=search.summary,
                    created=self._database.now(),
                    checked=connection.scalar(select(func.max(additions.c.number))) or 0,
                    seen=0,
                    error="",
                    failures=0,
                    retry=0,
                    warnings=[],
                )
            )
            connection.execute(insert(saved_requests).values(search_id=search.id, request=search.request))

    def get(self, search_id: str, scope: SearchScope) -> SavedSearch:
        for search in self._load(saved_searches.c.id == search_id, scope, 1):
            return search
        raise _unknown()

    def request(self, search_id: str) -> bytes:
        query = select(saved_requests.c.request).filter_by(search_id=search_id)
        with self._database.reading() as connection:
            request: bytes | None = connection.scalar(query)
        if request is None:
            raise _unknown()
        return request

    def page(self, owner: str | None, scope: SearchScope, before: int, limit: int) -> list[SavedSearch]:
        """Return an owner's searches, or everybody's, newest first. They are older than the number `before`, if any."""
        condition = saved_searches.c.number < before if before else saved_searches.c.number > 0
        if owner is not None:
            condition &= saved_searches.c.owner == owner
        return self._load(condition, scope, limit)

    def rename(self, search_id: str, name: str) -> None:
        with self._database.writing() as connection:
            owner = connection.scalar(select(saved_searches.c.owner).filter_by(id=search_id))
            if owner is None:
                raise _unknown()
            _require_free_name(connection, search_id, owner, name)
            connection.execute(update(saved_searches).filter_by(id=search_id).values(name=name, name_folded=fold(name)))

    def mark_seen(self, search_id: str, through: int | None = None) -> None:
        """Mark the matches up to a number as seen, or else all, and clear the warnings. None becomes new again."""
        latest = select(func.max(matches.c.number)).where(matches.c.search_id == search_id)
        if through is not None:
            latest = latest.where(matches.c.number <= through)
        this_search = update(saved_searches).filter_by(id=search_id)
        with self._database.writing() as connection:
            seen = connection.scalar(latest) or 0
            connection.execute(this_search.where(saved_searches.c.seen < seen).values(seen=seen))
            connection.execute(this_search.values(warnings=[]))

    def delete(self, search_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(matches).filter_by(search_id=search_id))
            connection.execute(delete(saved_searches).filter_by(id=search_id))

    def _load(self, condition: ColumnElement[bool], scope: SearchScope, limit: int) -> list[SavedSearch]:
        new_matches = select(func.count()).where(
            matches.c.search_id == saved_searches.c.id,
            matches.c.number > saved_searches.c.seen,
            is_readable(matches.c.video_id, scope),
        )
        unchecked_videos = select(func.count(additions.c.video_id.distinct())).where(
            additions.c.number > saved_searches.c.checked, is_readable(additions.c.video_id, scope)
        )
        query = select(
            *saved_searches.c["number", "id", "name", "owner", "author", "created", "summary", "seen", "error"],
            saved_searches.c.warnings,
            new_matches.scalar_subquery().label("new_matches"),
            unchecked_videos.scalar_subquery().label("unchecked_videos"),
        )
        query = query.where(condition).order_by(saved_searches.c.number.desc()).limit(limit)
        with self._database.reading() as connection:
            return [SavedSearch(**row) for row in connection.execute(query).mappings()]


def _require_free_name(connection: Connection, search_id: str, owner: str, name: str) -> None:
    namesake = select(saved_searches.c.name).filter_by(owner=owner, name_folded=fold(name))
    if taken := connection.scalar(namesake.where(saved_searches.c.id != search_id)):
        raise ConflictError(f"There is a saved search called “{taken}” already. Choose another name.")


def _unknown() -> NotFoundError:
    return NotFoundError("There is no such saved search. Its owner may have deleted it.")
