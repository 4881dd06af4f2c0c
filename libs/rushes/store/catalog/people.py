"""Lists the people who speak or are seen, and stores the names that editors have said are one person's.

A person is known by a name. Each video keeps the names that it has from banners and editors, and this table is laid
over them, so any merge can be taken apart again.
"""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, case, delete, func, insert, select, update

from rushes.store.catalog import lifecycle
from rushes.store.catalog.database import Database, strpos
from rushes.store.catalog.facets import SERVED_RANGES
from rushes.store.catalog.filters import is_readable
from rushes.store.catalog.schema import named_ranges, person_names, videos
from rushes.store.catalog.searchable import rows_in_scope
from rushes.text import fold
from rushes.types.facets import RangeKind
from rushes.types.search import SearchScope

_RANGES = named_ranges.c
_PEOPLE_KINDS = [kind for kind in RangeKind if kind is not RangeKind.SOUND]


@dataclass
class Person:
    name: str
    videos: int = 0  # in which they speak or are seen
    speaking_seconds: float = 0.0


class People:
    def __init__(self, database: Database) -> None:
        self._database = database

    def page(self, scope: SearchScope, having: str, skipped: int, limit: int) -> list[Person]:
        """Return people in order of name. Their names must have the text `having`."""
        names = select(_RANGES.name_folded).where(_RANGES.kind == RangeKind.PERSON).distinct()
        names = names.where(strpos(_RANGES.name_folded, fold(having)) > 0).order_by(_RANGES.name_folded)
        if scope.runs is None:
            names = names.where(is_readable(_RANGES.video_id, scope))
            with self._database.reading() as connection:
                return self.named(list(connection.scalars(names.offset(skipped).limit(limit))), scope)
        of_runs = names.with_only_columns(videos.c.serving_run_id, _RANGES.name_folded).select_from(SERVED_RANGES)
        with rows_in_scope(self._database, of_runs, scope) as rows:
            in_scope = list(dict.fromkeys(name for _, name in rows))
        return self.named(in_scope[skipped : skipped + limit], scope)

    def named(self, names: Collection[str], scope: SearchScope) -> list[Person]:
        """Return those of some people who speak or are seen in the scope, in order of name."""
        speaking = func.sum(case((_RANGES.kind == RangeKind.SPEAKING, _RANGES.end - _RANGES.start), else_=0))
        query = select(videos.c.serving_run_id, _RANGES.name_folded, func.max(_RANGES.name), speaking)
        query = query.select_from(SERVED_RANGES).group_by(videos.c.serving_run_id, _RANGES.name_folded)
        query = query.where(_RANGES.kind.in_([RangeKind.PERSON, RangeKind.SPEAKING]))
        people: dict[str, Person] = {}
        with rows_in_scope(self._database, query.where(_RANGES.name_folded.in_(map(fold, names))), scope) as rows:
            for _, folded, name, seconds in rows:
                person = people.setdefault(folded, Person(name))
                person.videos += 1
                person.speaking_seconds += seconds
        return [people[folded] for folded in sorted(people)]

    def usual_names(self, names: Collection[str] | None = None) -> dict[str, str]:
        """Return the name that a person goes by, for each of some names, or of all, that an editor has changed.

        The keys are folded.
        """
        query = select(person_names.c.name_folded, person_names.c.person)
        if names is not None:
            query = query.where(person_names.c.name_folded.in_(map(fold, names)))
        with self._database.reading() as connection:
            return dict(connection.execute(query).all())

    def other_names(self, person: str) -> list[str]:
        query = select(person_names.c.name).filter_by(person_folded=fold(person))
        with self._database.reading() as connection:
            return sorted(connection.scalars(query.where(person_names.c.name_folded != fold(person))))

    def rename(self, person: str, new_name: str) -> str:
        """Give a person a new name, and keep the old one as another. Return the name that they then go by.

        If somebody else has the new name, the two become one.
        """
        with self._database.writing() as connection:
            owner = connection.scalar(select(person_names.c.person).filter_by(name_folded=fold(new_name)))
            usual = str(owner) if owner and fold(owner) != fold(person) else new_name
            goes_by = {"person": usual, "person_folded": fold(usual)}
            connection.execute(update(person_names).filter_by(person_folded=fold(person)).values(goes_by))
            for folded, name in {fold(person): person, fold(usual): usual}.items():
                connection.execute(delete(person_names).filter_by(name_folded=folded))
                connection.execute(insert(person_names).values(name_folded=folded, name=name, **goes_by))
            _queue_videos_of(connection, [person, usual])
        return usual

    def split(self, name: str) -> None:
        """Make one of a person's other names a person of its own again."""
        removed = delete(person_names).filter_by(name_folded=fold(name)).returning(person_names.c.person)
        with self._database.writing() as connection:
            _queue_videos_of(connection, list(connection.scalars(removed)))


def _queue_videos_of(connection: Connection, names: Collection[str]) -> None:
    named = _RANGES.kind.in_(_PEOPLE_KINDS), _RANGES.name_folded.in_([fold(name) for name in names])
    lifecycle.queue_facets(connection, select(_RANGES.video_id).where(*named))
