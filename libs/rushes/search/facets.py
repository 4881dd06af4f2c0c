"""Counts a search's matches by date, folder, field, language, person, sound and concept."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from rushes.text import fold
from rushes.types.facets import NamedRange, VideoFacets

MAX_VALUES = 20  # of one facet, but for dates
MAX_FIELDS = 10  # facets of fields

_MAX_VALUE_CHARACTERS = 100  # A longer field is a description, which no two videos share.
_ROOT = re.compile(r"/|\w+://[^/]+/")  # An upload has only a name, and lies in no folder.


class FacetKind(StrEnum):
    DATE = "date"
    FOLDER = "folder"
    FIELD = "field"
    LANGUAGE = "language"
    PERSON = "person"  # This and the next two have the values of the kinds of range that they count.
    MENTION = "mention"
    SOUND = "sound"
    CONCEPT = "concept"


@dataclass(frozen=True)
class Facet:
    """Holds the values of one facet, each with the number of hits that a search narrowed to it gives."""

    kind: FacetKind
    name: str  # of a field; otherwise empty
    counts: list[tuple[str, int]]  # the commonest first, but dates with the latest first
    more: int  # the number of rarer values that are left out


@dataclass(frozen=True)
class FacetCounts:
    """Holds all the facets of a search that have any values."""

    facets: list[Facet]
    total: int  # the hits that were counted
    is_complete: bool  # If not, those are only the best, and a narrowed search may give more than its count.


@dataclass(frozen=True)
class FacetedMatch:
    """Holds what is known of one match."""

    video: VideoFacets
    ranges: Collection[NamedRange]  # of the people and sounds that are in it
    concepts: Collection[str] = ()


class _Tally:
    """Notes which matches have each value of a facet. Unless it is `exact`, spellings that fold alike are one value."""

    def __init__(self, kind: FacetKind, name: str = "", *, exact: bool = False) -> None:
        self.kind, self.name = kind, name
        self._key = str if exact else fold
        self._places: defaultdict[str, list[int]] = defaultdict(list)  # by spelling

    def add(self, place: int, values: Iterable[str]) -> None:
        for value in values:
            self._places[value].append(place)

    def __len__(self) -> int:
        return sum(map(len, self._places.values()))

    def facet(self, count_hits: Callable[[Sequence[int]], int], limit: int | None = MAX_VALUES) -> Facet:
        """Return the values that most matches have, each in its commonest spelling."""
        spellings: dict[str, str] = {}
        places: defaultdict[str, set[int]] = defaultdict(set)
        for value in sorted(self._places, key=lambda value: (-len(self._places[value]), value)):
            places[spellings.setdefault(self._key(value), value)].update(self._places[value])
        commonest = sorted(places, key=lambda value: -len(places[value]))[:limit]
        counts = [(value, count_hits(sorted(places[value]))) for value in commonest]
        if self.kind is FacetKind.DATE:
            counts.sort(reverse=True)
        else:
            counts.sort(key=lambda pair: (-pair[1], pair[0]))
        return Facet(self.kind, self.name, counts, more=len(places) - len(commonest))


def count_facets(
    matches: Sequence[FacetedMatch], count_hits: Callable[[Sequence[int]], int] = len, folder: str = ""
) -> list[Facet]:
    """Return the facets that have any values.

    `count_hits` returns how many hits the matches at some places make. `folder` is that of the search's filter.
    """
    dates, folders = _Tally(FacetKind.DATE), _Tally(FacetKind.FOLDER, exact=True)
    languages, concepts = _Tally(FacetKind.LANGUAGE), _Tally(FacetKind.CONCEPT)
    named = {kind.value: _Tally(kind) for kind in (FacetKind.PERSON, FacetKind.MENTION, FacetKind.SOUND)}
    fields: dict[str, _Tally] = {}
    period_length = _period_length({match.video.date for match in matches})
    subfolders = _subfolders({path for match in matches for path in match.video.paths if path.startswith(folder)})
    for place, match in enumerate(matches):
        first, last = (
            str(day or match.video.date)[:period_length] for day in (match.video.date, match.video.last_date)
        )
        dates.add(place, [first] if first == last else [])  # A vaguer date would be counted where it may not be.
        folders.add(place, [subfolders[path] for path in match.video.paths if path in subfolders])
        languages.add(place, match.video.languages)
        for span in match.ranges:
            named[span.kind].add(place, [span.name])
        concepts.add(place, match.concepts)
        for name, value in match.video.fields.items():
            if 0 < len(value) <= _MAX_VALUE_CHARACTERS and "=" not in name:  # NAME=VALUE could not name it.
                fields.setdefault(fold(name), _Tally(FacetKind.FIELD, name)).add(place, [value])

    commonest_fields = sorted(fields.values(), key=lambda tally: (-len(tally), tally.name))[:MAX_FIELDS]
    facets = [dates.facet(count_hits, limit=None)]
    facets += [tally.facet(count_hits) for tally in (folders, *commonest_fields, languages, *named.values(), concepts)]
    return [facet for facet in facets if facet.counts]


def _period_length(days: Collection[date]) -> int:
    """Return how many characters of an ISO date tell some days apart: the year's, the month's, or all."""
    if len({day.year for day in days}) > 1:
        return len("YYYY")
    return len("YYYY-MM") if len({day.month for day in days}) > 1 else len("YYYY-MM-DD")


def _subfolders(paths: Collection[str]) -> dict[str, str]:
    """Return, for each path, the folder that it counts under: one just inside the folder that holds them all."""
    by_root = defaultdict(list)
    for path in paths:
        if root := _ROOT.match(path):
            by_root[root[0]].append(path)
    return {path: folder for of_root in by_root.values() for path, folder in _below_shared_folder(of_root)}


def _below_shared_folder(paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    shared = os.path.commonprefix(paths)  # noqa: RUF071
    shared = shared[: shared.rindex("/") + 1]
    ends = {path: path.find("/", len(shared)) + 1 for path in paths}
    if not any(ends.values()):
        yield from ((path, shared) for path in paths)
    # A file that lies beside the subfolders counts under none, since no filter would give it without them.
    yield from ((path, path[:end]) for path, end in ends.items() if end)
