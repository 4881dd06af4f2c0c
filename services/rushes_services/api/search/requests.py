"""Checks a search's message, and turns it into the search package's values."""

from collections.abc import Sequence
from typing import get_args

from rushes.errors import InvalidArgumentError
from rushes.search.parser import parse
from rushes.search.query import Join, Leaf, LeafKind, Named, Order, Picture, Query, SearchRequest, Unit
from rushes.types.facets import RangeKind
from rushes.v1 import search_pb2 as pb
from rushes_services.api.training import marks
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits

UNITS = {pb.UNIT_SHOT: Unit.SHOT, pb.UNIT_SCENE: Unit.SCENE, pb.UNIT_VIDEO: Unit.VIDEO}
METRIC_KINDS = (*get_args(LeafKind), "person", "sound", "image", "logic", "marks", "links", "filter")

_ORDERS = {pb.ORDER_NEWEST: Order.NEWEST, pb.ORDER_OLDEST: Order.OLDEST}
_MAX_NAMES = 20  # of people, of sounds, and of tags
_PRESENCES = {  # by whether people must be speaking, and whether they must be seen
    (False, False): RangeKind.PERSON,
    (True, False): RangeKind.SPEAKING,
    (False, True): RangeKind.SEEN,
    (True, True): RangeKind.ON_CAMERA,
}


def search_request(app: AppContext, message: pb.SearchRequest) -> tuple[SearchRequest, list[str]]:
    """Return what a message asks for, and warnings of any marks that had to be left out."""
    if message.by not in pb.Unit.values():
        raise InvalidArgumentError("A search is by shot, scene or video.")
    limits.at_most(limits.MARKS, message.marks, "The search", "marks")
    named = _named(message)
    if named and not _has_query(message):
        query: Query | Named = named.pop(0)
    else:
        query = _query(message)
    marked, warnings = marks.read_marks(app, message.marks)
    if marked and isinstance(query, Leaf):
        marked += tuple(marks.earlier_wrong_marks(app, query, marked))
    request = SearchRequest(
        query=query,
        unit=UNITS.get(message.by, Unit.SHOT),
        sources=tuple(message.sources),
        marks=marked,
        rank_all=message.rank_all,
        named=tuple(named),
        tags=_names(message.tags, "tags"),
        order=order(message),
        group_copies=message.group_copies,
    )
    return request, warnings


def has_subject(message: pb.SearchRequest) -> bool:
    """Return whether a message looks for something in videos, and does not just filter them."""
    return _has_query(message) or has_names(message) or bool(message.shot_sizes or message.movements)


def has_names(message: pb.SearchRequest) -> bool:
    """Return whether a message asks for any person or sound."""
    return bool(message.people or message.mentions or message.sounds or message.speaking or message.seen)


def order(message: pb.SearchRequest) -> Order:
    if message.order not in pb.Order.values():
        raise InvalidArgumentError("A search's order is the best, the newest or the oldest first.")
    return _ORDERS.get(message.order, Order.BEST)


def metric_kind(request: SearchRequest) -> str:
    """Return the label under which a request's time is measured."""
    if request.marks:
        return "marks"
    match request.query:
        case Picture():
            return "image"
        case Join():
            return "logic"
        case Named(kind):
            return "sound" if kind is RangeKind.SOUND else "person"
        case Leaf(kind):
            return kind


def _has_query(message: pb.SearchRequest) -> bool:
    return bool(message.WhichOneof("query") or message.image)


def _named(message: pb.SearchRequest) -> list[Named]:
    if (message.speaking or message.seen) and not message.people:
        raise InvalidArgumentError("Name the person who must be speaking or seen.")
    presence = _PRESENCES[message.speaking, message.seen]
    return [
        *(Named(presence, name) for name in _names(message.people, "people")),
        *(Named(RangeKind.SOUND, name) for name in _names(message.sounds, "sounds")),
        *(Named(RangeKind.MENTION, name) for name in _names(message.mentions, "mentions")),
    ]


def _names(given: Sequence[str], what: str) -> tuple[str, ...]:
    limits.at_most(_MAX_NAMES, given, "The search", what)
    for name in given:
        limits.at_most(limits.NAME, name, f"One of the {what}")
        if not name.strip():
            raise InvalidArgumentError(f"One of the {what} has no name.")
    return tuple(name.strip() for name in given)


def _query(message: pb.SearchRequest) -> Query:
    limits.at_most(limits.QUERY, message.text or message.concept or message.event or message.object, "The query")
    limits.at_most(limits.IMAGE, message.image, "The image", "bytes")
    kind = message.WhichOneof("query")
    if kind is None and message.image:
        return Picture(message.image)
    if kind is None and (message.shot_sizes or message.movements):
        return Leaf("framing", "")
    if kind is None:
        raise InvalidArgumentError("A search needs text, an image, a concept, an event, an object, a name or a filter.")
    tree = parse(message.text) if kind == "text" else Leaf(kind, getattr(message, kind))
    if not message.image:
        return tree
    if isinstance(tree, Join) or tree.kind != "text":
        raise InvalidArgumentError("A picture goes only with plain text, not with a concept, an event or logic.")
    return Picture(message.image, tree)
