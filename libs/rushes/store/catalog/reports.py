"""Counts what the library holds and what that lacks, in groups."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Text, case, cast, func, literal, select

from rushes.errors import InvalidArgumentError
from rushes.store.catalog.database import Database, strpos
from rushes.store.catalog.filters import LACKS, is_readable, passing
from rushes.store.catalog.records import Lack, State, VideoFilter
from rushes.store.catalog.schema import NO_DATE, CodePointText, fields, languages, runs, sources, videos
from rushes.text import fold
from rushes.types.dates import DateSource
from rushes.types.search import SearchScope

GROUPINGS = ("year", "decade", "state", "folder", "language", "date_source")
MAX_GROUPS = 10_000

_MAX_NAMED_FIELDS = 20  # in a message

Query = Select[*tuple[Any, ...]]


@dataclass(frozen=True)
class Group:
    name: str
    items: int
    seconds: float
    lacking: Mapping[Lack, int]


class Reports:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count(self, wanted: VideoFilter, scope: SearchScope, by: str = "") -> tuple[Group, list[Group]]:
        """Return the total, and the groups from the largest down. There is one more than `MAX_GROUPS` at most."""
        lacking = (func.count().filter(condition) for condition in LACKS.values())
        totals = select(func.count(), func.sum(videos.c.duration), *lacking).select_from(videos)
        totals = totals.where(*passing(wanted, scope))
        with self._database.reading() as connection:
            total = _group("", *connection.execute(totals).one())
            if not by:
                return total, []
            query, name = _grouped(connection, totals, by, wanted.folder, scope)
            query = query.add_columns(name.label("grouped")).group_by("grouped")
            rows = connection.execute(query.order_by(func.count().desc()).limit(MAX_GROUPS + 1))
            return total, [_group(name or "", *counts) for *counts, name in rows]


def _group(name: str, items: int, seconds: float | None, *lacking: int) -> Group:
    return Group(name, items, seconds or 0, dict(zip(LACKS, lacking, strict=True)))


def _grouped(
    connection: Connection, totals: Query, by: str, folder: str, scope: SearchScope
) -> tuple[Query, ColumnElement[Any]]:
    """Return the query with any table joined that the grouping needs, and the name of a video's group."""
    match fold(by).replace(" ", "_"):
        case "year":
            return totals, _period(digits=4, ending="")
        case "decade":
            return totals, _period(digits=3, ending="0s")
        case "date_source":
            return totals, case((videos.c.transmitted != "", DateSource.METADATA.value), else_=videos.c.date_source)
        case "state":
            latest = runs.alias()
            return totals.outerjoin(latest, latest.c.id == videos.c.run_id), func.coalesce(
                latest.c.state, State.NO_MEDIA.value
            )
        case "language":
            spoken = languages.alias()
            return totals.outerjoin(spoken, spoken.c.video_id == videos.c.id), spoken.c.language
        case "folder":
            return totals, _folder(connection, folder, scope)
    of_field = fields.alias()
    is_the_field = (of_field.c.video_id == videos.c.id) & of_field.c.name.in_(_spellings(connection, by, scope))
    return totals.outerjoin(of_field, is_the_field), of_field.c.value


def _period(digits: int, ending: str) -> ColumnElement[Any]:
    """Return a video's year or decade. A date that is vaguer than that stands as it is."""
    first, last = (func.substr(cast(day, Text), 1, digits) for day in (videos.c.date, videos.c.last_date))
    return case((videos.c.date == NO_DATE, ""), (first == last, first.concat(ending)), else_=videos.c.transmitted)


def _folder(connection: Connection, within: str, scope: SearchScope) -> ColumnElement[Any]:
    """Return the folder of a video's first copy, one step inside the deepest that holds all the files."""
    is_file = (sources.c.uri != "") & (func.substr(sources.c.path, 1, len(within)) == within)
    is_file &= sources.c.path.contains("/") & is_readable(sources.c.video_id, scope)  # An upload may have only a name.
    ordered = sources.c.path.cast(CodePointText)
    first, last = connection.execute(select(func.min(ordered), func.max(ordered)).where(is_file)).one()
    shared = os.path.commonprefix([first or "", last or ""]).rfind("/") + 1  # noqa: RUF071
    child = func.substr(sources.c.path, 1, literal(shared) + strpos(func.substr(sources.c.path, shared + 1), "/"))
    of_video = select(child).where(sources.c.video_id == videos.c.id, is_file).correlate(videos)
    return func.coalesce(of_video.order_by(sources.c.number).limit(1).scalar_subquery(), "")


def _spellings(connection: Connection, name: str, scope: SearchScope) -> list[str]:
    """Return the ways in which videos have a field's name. Raise InvalidArgumentError if none has it."""
    names = connection.scalars(select(fields.c.name).where(is_readable(fields.c.video_id, scope)).distinct()).all()
    spellings = [own for own in names if fold(own) == fold(name)]
    if not spellings:
        choices = ", ".join([*GROUPINGS, *sorted(names)[:_MAX_NAMED_FIELDS]])
        raise InvalidArgumentError(f"No video has a field {name!r}. A report can be by {choices}.")
    return spellings
