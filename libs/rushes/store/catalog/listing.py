"""Lists, sorts and counts the videos that pass a filter, and lists the folders that they lie in."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Row, Select, func, literal, select, tuple_

from rushes.errors import InvalidArgumentError
from rushes.store.catalog.database import Database, strpos
from rushes.store.catalog.filters import is_readable, passing
from rushes.store.catalog.records import Video, VideoFilter
from rushes.store.catalog.rows import in_folder, load_videos
from rushes.store.catalog.schema import CodePointText, sources, videos
from rushes.types.search import SearchScope

Query = Select[*tuple[Any, ...]]

_MIN_WALKED = 5000  # videos


class SortBy(StrEnum):
    """What a list of videos is sorted by. Equals are in the order in which they were added."""

    ADDED = "added"
    DATE = "date"
    NAME = "name"
    DURATION = "duration"


@dataclass(frozen=True)
class ListPosition:
    """A video's place in a list. The list can go on from there even after the video has been deleted."""

    number: int
    key: str = ""  # the value that is sorted by, as text


@dataclass(frozen=True)
class Folder:
    path: str  # ends with a separator
    videos: int  # in it, and under it


# Each order's column, and the function that reads a value of it back from text.
_KEYS: dict[SortBy, tuple[Column[Any], Any]] = {
    SortBy.DATE: (videos.c.date, date.fromisoformat),
    SortBy.NAME: (videos.c.sort_name, str),
    SortBy.DURATION: (videos.c.duration, float),
}


class Listing:
    """Reads many videos at a time. Every order has an index, so a page of a large library costs little."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def page(
        self,
        wanted: VideoFilter,
        scope: SearchScope,
        limit: int,
        *,
        sort_by: SortBy = SortBy.ADDED,
        descending: bool = False,
        after: ListPosition | None = None,
        skip: int = 0,
    ) -> list[tuple[Video, ListPosition]]:
        """Return up to `limit` videos, each with its position. They follow `after`, and then `skip` others."""
        keys = [videos.c.number] if sort_by is SortBy.ADDED else [_KEYS[sort_by][0], videos.c.number]
        in_order = select(*keys).order_by(*_ordered(keys, descending))
        if after:
            last = tuple_(*map(literal, _key_values(sort_by, after)))
            in_order = in_order.where(tuple_(*keys) < last if descending else tuple_(*keys) > last)
        query = _passing(in_order, wanted, scope)

        with self._database.reading() as connection:
            if wanted == VideoFilter():
                rows = connection.execute(query.offset(skip).limit(limit)).all()
            else:
                rows = _filtered_page(connection, in_order, query, descending, skip, limit)
            positions = {number: ListPosition(number, *map(str, key)) for *key, number in rows}
            # The ids are read apart, so that the index alone serves for the videos that are skipped.
            numbered = select(videos.c.number, videos.c.id).where(videos.c.number.in_(positions))
            ids = dict(connection.execute(numbered).all())
            listed = load_videos(connection, [ids[number] for number in positions], wanted.folder)
        return [(video, positions[video.number]) for video in listed]

    def ids(self, wanted: VideoFilter, scope: SearchScope) -> list[str]:
        with self._database.reading() as connection:
            return list(connection.scalars(_passing(select(videos.c.id), wanted, scope).order_by(videos.c.number)))

    def count(self, wanted: VideoFilter, scope: SearchScope) -> int:
        with self._database.reading() as connection:
            return int(connection.execute(_passing(select(func.count()), wanted, scope)).scalar_one())

    def folders(self, parent: str, scope: SearchScope, limit: int, skip: int = 0) -> list[Folder]:
        """Return the folders in `parent`, which ends with a separator or is empty, in order of their paths.

        A folder that holds nothing but one other folder gives way to that one.
        """
        path = sources.c.path.cast(CodePointText)
        separator = strpos(func.substr(path, len(parent) + 1), "/")
        inside = select(func.substr(path, 1, len(parent) + separator).label("child"), path.label("path"))
        inside = inside.add_columns(sources.c.video_id).where(in_folder(parent), separator > 0)
        copies = inside.where(is_readable(sources.c.video_id, scope)).subquery()
        query = select(func.min(copies.c.path), func.max(copies.c.path), func.count(copies.c.video_id.distinct()))
        query = query.group_by(copies.c.child).order_by(copies.c.child).offset(skip).limit(limit)

        folders = []
        with self._database.reading() as connection:
            for first, last, count in connection.execute(query):
                # All the paths between these two share their first characters too.
                shared = os.path.commonprefix([first, last])  # noqa: RUF071
                folders.append(Folder(shared[: shared.rindex("/") + 1], count))
        return folders


def _filtered_page(
    connection: Connection, in_order: Query, passed: Query, descending: bool, skip: int, limit: int
) -> Sequence[Row[*tuple[Any, ...]]]:
    """Look for a page among the first videos of an order and, if it is not there, sort all those that pass.

    Left to itself, a database takes those that pass to be spread evenly, and may walk through the whole order.
    """
    edge = connection.execute(in_order.offset(_MIN_WALKED + 10 * (skip + limit)).limit(1)).first()
    if edge is None:
        return connection.execute(passed.offset(skip).limit(limit)).all()
    keys, last = tuple_(*in_order.selected_columns), tuple_(*map(literal, edge))
    rows = connection.execute(passed.where(keys > last if descending else keys < last).offset(skip).limit(limit)).all()
    if len(rows) == limit:
        return rows
    all_passed = passed.order_by(None).cte().prefix_with("MATERIALIZED")
    ordered = select(all_passed).order_by(*_ordered(all_passed.c, descending))
    return connection.execute(ordered.offset(skip).limit(limit)).all()


def _ordered(keys: Iterable[ColumnElement[Any]], descending: bool) -> list[ColumnElement[Any]]:
    return [key.desc() if descending else key for key in keys]


def _passing(query: Query, wanted: VideoFilter, scope: SearchScope) -> Query:
    return query.select_from(videos).where(*passing(wanted, scope))


def _key_values(sort_by: SortBy, position: ListPosition) -> list[object]:
    if sort_by is SortBy.ADDED:
        return [position.number]
    _, parse = _KEYS[sort_by]
    try:
        return [parse(position.key), position.number]
    except ValueError:
        raise InvalidArgumentError("The page token is damaged. Start again from the first page.") from None
