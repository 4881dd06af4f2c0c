"""Reads a saved search's request by its fields' names, so that every filter is described without being listed here."""

from collections.abc import Iterator, Mapping
from typing import Any

from google.protobuf.json_format import MessageToDict

from rushes.v1 import search_pb2 as pb
from rushes.v1.saved_searches_pb2 import SavedSearch

_PRESENTATION_FIELDS = {"rank_all", "order", "group_copies", "with_facets"}  # They decide no hit's being a match.


def plain(request: pb.SearchRequest) -> pb.SearchRequest:
    """Return the request that gives the same true matches, each by itself and the best first."""
    copy = pb.SearchRequest()
    copy.CopyFrom(request)
    for field, _ in request.ListFields():
        if field.name in _PRESENTATION_FIELDS:
            copy.ClearField(field.name)  # type: ignore[arg-type]
    return copy


def description(search: SavedSearch) -> str:
    """Return what a search looks for, in words."""
    given = MessageToDict(plain(search.request), preserving_proto_field_name=True)
    parts = [f"“{given.pop('text')}”"] if "text" in given else []
    if search.has_image:
        parts.append("a picture")
    if search.mark_count:
        parts.append(f"{search.mark_count} {'mark' if search.mark_count == 1 else 'marks'}")
    unit = given.pop("by", "UNIT_SHOT").removeprefix("UNIT_").lower()
    if unit != "shot":
        parts.append(f"by {unit}")
    return " · ".join([*parts, *_named_values(given)])


def _named_values(given: Mapping[str, Any]) -> Iterator[str]:
    for name, value in given.items():
        if name == "fields":  # These names are the user's own.
            yield from (f"{field}: {text}" for field, text in sorted(value.items()))
        elif isinstance(value, Mapping):
            yield from _named_values(value)
        elif value is True:
            yield name
        else:
            yield f"{name.replace('_', ' ')}: {', '.join(value) if isinstance(value, list) else value}"
