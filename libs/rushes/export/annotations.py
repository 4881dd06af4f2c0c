"""A collection of W3C Web Annotations, as JSON-LD or as Turtle. Both are the same graph."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from rushes.export.clips import Clip, Master
from rushes.export.plain import line, lines, percent_encoded

Node = dict[str, Any]

_CONTEXT = "http://www.w3.org/ns/anno.jsonld"
_PREFIXES = {
    "as": "http://www.w3.org/ns/activitystreams#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "dctypes": "http://purl.org/dc/dcmitype/",
    "oa": "http://www.w3.org/ns/oa#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
_TERMS = {  # What the context makes of each. The others are in `oa:` under their own names.
    "AnnotationCollection": "as:OrderedCollection",
    "AnnotationPage": "as:OrderedCollectionPage",
    "Image": "dctypes:StillImage",
    "Video": "dctypes:MovingImage",
    "body": "oa:hasBody",
    "conformsTo": "dcterms:conformsTo",
    "dcterms:identifier": "dcterms:identifier",
    "first": "as:first",
    "format": "dc:format",
    "items": "as:items",
    "label": "rdfs:label",
    "motivation": "oa:motivatedBy",
    "purpose": "oa:hasPurpose",
    "selector": "oa:hasSelector",
    "source": "oa:hasSource",
    "target": "oa:hasTarget",
    "total": "as:totalItems",
    "type": "a",
    "value": "rdf:value",
}
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


def write_jsonld(title: str, clips: Sequence[Clip]) -> bytes:
    return json.dumps({"@context": _CONTEXT, **_collection(title, clips)}, ensure_ascii=False).encode() + b"\n"


def write_turtle(title: str, clips: Sequence[Clip]) -> bytes:
    statements = [f"@prefix {prefix}: <{iri}> ." for prefix, iri in _PREFIXES.items()]
    _turtle(_collection(title, clips), statements)
    return "\n".join([*statements, ""]).encode()


def _collection(title: str, clips: Sequence[Clip]) -> Node:
    items = [_named(_annotation(clip), number) for number, clip in enumerate(clips)]
    collection: Node = {"type": "AnnotationCollection", "label": line(title), "total": len(items)}
    if items:
        collection["first"] = _named({"type": "AnnotationPage", "items": items})
    return _named(collection)


def _named(node: Node, place: int = 0) -> Node:
    """The same content in the same place has the same id in every export."""
    return {"id": uuid5(NAMESPACE_URL, json.dumps([node, place])).urn, **node}


def _annotation(clip: Clip) -> Node:
    texts = [("describing", lines(clip.name)), ("commenting", lines(clip.note))]
    texts += [("tagging", line(tag)) for tag in clip.tags]
    texts += [] if clip.score is None else [("assessing", f"{clip.score:.4f}")]
    bodies = [{"type": "TextualBody", "purpose": why, "format": "text/plain", "value": it} for why, it in texts if it]
    said = {"motivation": "describing", "body": bodies} if bodies else {"motivation": "bookmarking"}
    return {"type": "Annotation", **said, "target": _target(clip)}


def _target(clip: Clip) -> Node:
    master = clip.master
    source = {"id": _iri(master), "type": "Image" if master.is_photo else "Video", "label": master.name}
    if house_id := line(master.house_id):
        source["dcterms:identifier"] = house_id
    if not (fragment := _fragment(clip)):
        return source
    selector = {"type": "FragmentSelector", "conformsTo": "http://www.w3.org/TR/media-frags/", "value": fragment}
    return {"id": f"{source['id']}#{fragment}", "type": "SpecificResource", "source": source, "selector": selector}


def _iri(master: Master) -> str:
    return master.url if _ABSOLUTE.match(master.url) else f"urn:rushes:video:{percent_encoded(master.id)}"


def _fragment(clip: Clip) -> str:
    parts = []
    if not clip.master.is_photo:
        # Rounded inwards, or a player would show the frame before the first.
        start, end = math.ceil(round(clip.start * 1000, 3)), math.floor(round(clip.end * 1000, 3))
        parts.append(f"t={start / 1000:.3f},{max(end, start + 1) / 1000:.3f}")
    if clip.box:
        x, y, width, height = clip.box
        left, top = max(round(x), 0), max(round(y), 0)
        parts.append(f"xywh={left},{top},{max(round(x + width) - left, 1)},{max(round(y + height) - top, 1)}")
    return "&".join(parts)


def _turtle(node: Node, statements: list[str]) -> str:
    """How to refer to the node. One with an id gets a statement of its own."""
    pairs = [f"{_term(key)} {_object(key, value, statements)}" for key, value in node.items() if key != "id"]
    if "id" not in node:
        return f"[ {' ; '.join(pairs)} ]"
    statements.append(f"\n<{node['id']}> " + " ;\n    ".join(pairs) + " .")
    return f"<{node['id']}>"


def _object(key: str, value: Any, statements: list[str]) -> str:
    match key, value:
        case "items", _:
            return "(\n        " + "\n        ".join(_turtle(item, statements) for item in value) + "\n    )"
        case _, list():
            return ",\n        ".join(_turtle(item, statements) for item in value)
        case _, dict():
            return _turtle(value, statements)
        case "type" | "motivation" | "purpose", _:
            return _term(value)
        case "conformsTo", _:
            return f"<{value}>"
        case "total", _:
            return f'"{value}"^^xsd:nonNegativeInteger'
    return json.dumps(value, ensure_ascii=False)  # Turtle has JSON's escapes.


def _term(word: str) -> str:
    return _TERMS.get(word, f"oa:{word}")
