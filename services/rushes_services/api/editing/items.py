"""Converts editors' items between the API's messages and the catalog."""

import math
import re
from collections.abc import Iterator

from google.protobuf.message import Message

from rushes.errors import InvalidArgumentError
from rushes.store.catalog.edits import SPEAKER, Content, Item
from rushes.store.catalog.records import RIGHTS
from rushes.text.terms import joined_terms
from rushes.types.media import MediaInfo
from rushes.v1 import editing_pb2 as pb
from rushes_services.api import requests
from rushes_services.api.training.specs import checked_name
from rushes_services.platform import limits
from rushes_services.wire import messages

_MAX_LENGTHS = {"title": 1000, "key": 200, "template": 200, "description": 10_000, "value": 10_000, "heard": 10_000}
_DEFAULT_MAX_LENGTH = 2000
_MAX_REPEATED = {"word_offsets": 1000, "word_times": 1000}
_DEFAULT_MAX_REPEATED = 100
_UNSAFE_SCHEME = re.compile(r"\s*(javascript|data|vbscript|file|blob):", re.IGNORECASE)


def checked_id(item: pb.Item) -> str:
    if not re.fullmatch(r"[A-Za-z0-9-]{1,40}", item.id):
        raise InvalidArgumentError("An item's id is 1 to 40 letters, digits and hyphens.")
    return item.id


def content(item: pb.Item, info: MediaInfo) -> Content:
    if not (kind := item.WhichOneof("kind")):
        raise InvalidArgumentError(
            "An item must be a chapter, a shot, a card, an enrichment, a correction, a speaker or rights."
        )
    start, end = (_snap_to_frame(time, info) for time in (item.start, item.end))
    if not 0 <= start < end:
        raise InvalidArgumentError(f"A {kind} must start inside the video, and last for a frame or more.")
    if kind in ("card", "enrichment") and not getattr(item, kind).title.strip():
        raise InvalidArgumentError(f"The {kind} needs a title.")
    if kind == SPEAKER and item.speaker.name:
        item.speaker.name = checked_name(item.speaker.name, "speaker") if item.speaker.name.strip() else ""
    if kind == RIGHTS:
        item.rights.CopyFrom(messages.rights(requests.rights(item.rights)))
        if not item.rights.status:
            raise InvalidArgumentError("A range's rights need a status: ours, licensed, restricted or unknown.")
    return packed(kind, start, end, pb.Item(**{kind: getattr(item, kind)}))


def packed(kind: str, start: float, end: float, body: pb.Item) -> Content:
    """Return what the catalog stores of an item, whose `body` has only its chapter, card or the like."""
    _check(body)
    return Content(
        kind, start, end, body.SerializeToString(deterministic=True), joined_terms(text for _, text in texts(body))
    )


def message(item: Item) -> pb.Item:
    result = pb.Item(id=item.id, revision=item.revision, author=item.author, time=messages.timestamp(item.time))
    result.start, result.end = item.content.start, item.content.end
    result.MergeFromString(item.content.body)
    return result


def texts(item: pb.Item) -> Iterator[tuple[str, str]]:
    """Yield each text of an item that a search looks in, with the name of its source."""
    yield from (("chapter", item.chapter.title), ("chapter", item.chapter.description), ("card", item.card.title))
    yield from (("card", field.value) for field in item.card.fields)


def _snap_to_frame(time: float, info: MediaInfo) -> float:
    if math.isnan(time) or time < 0:
        return -1
    is_last = time > info.duration - 0.5 / info.frame_rate
    return info.duration if is_last else float(round(time * info.frame_rate) / info.frame_rate)


def _check(part: Message) -> None:
    for field, value in part.ListFields():
        if field.is_repeated:
            limits.at_most(_MAX_REPEATED.get(field.name, _DEFAULT_MAX_REPEATED), value, "The item", field.name)
        for element in value if field.is_repeated else [value]:
            if isinstance(element, Message):
                _check(element)
            elif isinstance(element, str):
                limits.at_most(_MAX_LENGTHS.get(field.name, _DEFAULT_MAX_LENGTH), element, f"The {field.name}")
                if field.name == "uri" and _UNSAFE_SCHEME.match(element):
                    raise InvalidArgumentError(f"{element[:40]!r} is not the address of a page.")
            elif not math.isfinite(element):
                raise InvalidArgumentError(f"The {field.name} is {element}. Give a time.")
