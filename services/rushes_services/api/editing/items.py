"""Editors' items, between the API's messages and the catalog."""

import math
import re
from collections.abc import Iterator

from google.protobuf.message import Message

from rushes.errors import InvalidArgumentError
from rushes.store.catalog.edits import Content, Item
from rushes.text.terms import joined_terms
from rushes.types.media import MediaInfo
from rushes.v1 import editing_pb2 as pb
from rushes_services.platform import limits
from rushes_services.wire import messages

_LONGEST = {"title": 1000, "key": 200, "template": 200, "description": 10_000, "value": 10_000}
_LONGEST_OTHERWISE = 2000
_MOST_REPEATED = 100
_NO_PAGE = re.compile(r"\s*(javascript|data|vbscript|file|blob):", re.IGNORECASE)


def checked_id(item: pb.Item) -> str:
    if not re.fullmatch(r"[A-Za-z0-9-]{1,40}", item.id):
        raise InvalidArgumentError("An item's id is 1 to 40 letters, digits and hyphens.")
    return item.id


def content(item: pb.Item, info: MediaInfo) -> Content:
    if not (kind := item.WhichOneof("kind")):
        raise InvalidArgumentError("An item must be a chapter, a shot, a card or an enrichment.")
    start, end = (_on_a_frame(time, info) for time in (item.start, item.end))
    if not 0 <= start < end:
        raise InvalidArgumentError(f"A {kind} must start inside the video, and last for a frame or more.")
    if kind in ("card", "enrichment") and not getattr(item, kind).title.strip():
        raise InvalidArgumentError(f"The {kind} needs a title.")
    body = pb.Item(**{kind: getattr(item, kind)})
    _check(body)
    return Content(
        kind, start, end, body.SerializeToString(deterministic=True), joined_terms(text for _, text in texts(body))
    )


def message(item: Item) -> pb.Item:
    found = pb.Item(id=item.id, revision=item.revision, author=item.author, time=messages.timestamp(item.time))
    found.start, found.end = item.content.start, item.content.end
    found.MergeFromString(item.content.body)
    return found


def texts(item: pb.Item) -> Iterator[tuple[str, str]]:
    """All that a search looks in, each with its name."""
    yield from (("chapter", item.chapter.title), ("chapter", item.chapter.description), ("card", item.card.title))
    yield from (("card", field.value) for field in item.card.fields)


def _on_a_frame(time: float, info: MediaInfo) -> float:
    if math.isnan(time) or time < 0:
        return -1
    is_last = time > info.duration - 0.5 / info.frame_rate
    return info.duration if is_last else float(round(time * info.frame_rate) / info.frame_rate)


def _check(part: Message) -> None:
    for field, value in part.ListFields():
        if field.is_repeated:
            limits.at_most(_MOST_REPEATED, value, "The item", field.name)
        for one in value if field.is_repeated else [value]:
            if isinstance(one, Message):
                _check(one)
            elif isinstance(one, str):
                limits.at_most(_LONGEST.get(field.name, _LONGEST_OTHERWISE), one, f"The {field.name}")
                if field.name == "uri" and _NO_PAGE.match(one):
                    raise InvalidArgumentError(f"{one[:40]!r} is not the address of a page.")
            elif not math.isfinite(one):
                raise InvalidArgumentError(f"The {field.name} is {one}. Give a time.")
