"""Shows a search's facets, each value with the options that narrow the search to it."""

import shlex
from collections.abc import Iterator

from rushes.v1.search_pb2 import UNIT_VIDEO, Facet, FacetCounts, FacetValue
from rushes_services.cli import output

_MAX_ROWS = 8  # of one facet in the table, but for dates
_OPTIONS = {"concept": "--tag"}  # The other facets have options of their own names.


def show(query: str, counts: FacetCounts, *, as_json: bool) -> None:
    if as_json:
        for facet in counts.facets:
            for value in facet.values:
                named = {"query": query, "facet": facet.kind, "field": facet.field or None, "value": value.value}
                counted = {"count": value.count, "total": counts.total, "complete": counts.complete}
                output.emit(named | counted | {"options": _options(facet, value)})
    elif counts.facets:
        hits = output.count(counts.total, "hit")
        heading = f"Of all {hits}" if counts.complete else f"Of only the first {hits}; narrowing may give more"
        output.results.print(output.text(heading, "bold"))
        rows = [row for facet in counts.facets for row in _rows(facet)]
        output.table(["Facet", "Value", ">Hits", "Narrow with"], rows)


def _rows(facet: Facet) -> Iterator[list[object]]:
    values = facet.values if facet.kind == "date" else facet.values[:_MAX_ROWS]
    for place, value in enumerate(values):
        name = "" if place else facet.field or facet.kind
        yield [name, value.value, f"{value.count:,}", shlex.join(_options(facet, value))]
    more = len(facet.values) - len(values) + facet.more
    if more:
        yield ["", output.text(f"and {more:,} more", "dim"), "", ""]


def _options(facet: Facet, value: FacetValue) -> list[str]:
    option = _OPTIONS.get(facet.kind, f"--{facet.kind}")
    argument = f"{facet.field}={value.value}" if facet.field else value.value
    return [option, argument, *(["--by", "video"] if value.narrowing.by == UNIT_VIDEO else [])]
