"""Writes a collection of W3C Web Annotations as JSON-LD, or the same graph as Turtle."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from pyoxigraph import BlankNode, RdfFormat, Triple, parse, serialize

from rushes.export.clips import Clip, Master
from rushes.export.plain import line, lines, percent_encoded

Node = dict[str, Any]

_CONTEXT_URL = "http://www.w3.org/ns/anno.jsonld"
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
# This is the part of the context at _CONTEXT_URL that is used. It is repeated here so that no export needs the network.
_CONTEXT = {
    **_PREFIXES,
    "@vocab": _PREFIXES["oa"],
    "id": "@id",
    "type": "@type",
    "AnnotationCollection": "as:OrderedCollection",
    "AnnotationPage": "as:OrderedCollectionPage",
    "Image": "dctypes:StillImage",
    "Video": "dctypes:MovingImage",
    "body": "oa:hasBody",
    "conformsTo": {"@id": "dcterms:conformsTo", "@type": "@id"},
    "first": "as:first",
    "format": "dc:format",
    "items": {"@id": "as:items", "@container": "@list"},
    "label": "rdfs:label",
    "motivation": {"@id": "oa:motivatedBy", "@type": "@vocab"},
    "purpose": {"@id": "oa:hasPurpose", "@type": "@vocab"},
    "selector": "oa:hasSelector",
    "source": "oa:hasSource",
    "target": "oa:hasTarget",
    "total": {"@id": "as:totalItems", "@type": "xsd:nonNegativeInteger"},
    "value": "rdf:value",
}
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


def write_jsonld(title: str, clips: Sequence[Clip]) -> bytes:
    return json.dumps({"@context": _CONTEXT_URL, **_collection(title, clips)}, ensure_ascii=False).encode() + b"\n"


def write_turtle(title: str, clips: Sequence[Clip]) -> bytes:
    document = json.dumps({"@context": _CONTEXT, **_collection(title, clips)})
    numbered: dict[BlankNode, BlankNode] = {}

    def stable(term: Any) -> Any:
        """Replace the parser's random name for a blank node, so that the same clips always give the same file."""
        if isinstance(term, BlankNode):
            return numbered.setdefault(term, BlankNode(f"b{len(numbered)}"))
        return term

    quads = parse(document, RdfFormat.JSON_LD, lenient=True)  # A strict parser would drop a master with an odd IRI.
    triples = [Triple(stable(quad.subject), quad.predicate, stable(quad.object)) for quad in quads]
    return serialize(triples, format=RdfFormat.TURTLE, prefixes=_PREFIXES) or b""


def _collection(title: str, clips: Sequence[Clip]) -> Node:
    items = [_with_id(_annotation(clip), number) for number, clip in enumerate(clips)]
    collection: Node = {"type": "AnnotationCollection", "label": line(title), "total": len(items)}
    if items:
        collection["first"] = _with_id({"type": "AnnotationPage", "items": items})
    return _with_id(collection)


def _with_id(node: Node, place: int = 0) -> Node:
    """Return the node with an id, which is the same in every export for the same content in the same place."""
    return {"id": uuid5(NAMESPACE_URL, json.dumps([node, place])).urn, **node}


def _annotation(clip: Clip) -> Node:
    texts = [("describing", lines(clip.name)), ("commenting", lines(clip.note))]
    texts += [("identifying", line(clip.speaker))]
    texts += [("tagging", line(tag)) for tag in clip.tags]
    if clip.score is not None:
        texts.append(("assessing", f"{clip.score:.4f}"))
    bodies = [
        {"type": "TextualBody", "purpose": purpose, "format": "text/plain", "value": text}
        for purpose, text in texts
        if text
    ]
    content = {"motivation": "describing", "body": bodies} if bodies else {"motivation": "bookmarking"}
    return {"type": "Annotation", **content, "target": _target(clip)}


def _target(clip: Clip) -> Node:
    master = clip.master
    source = {"id": _iri(master), "type": "Image" if master.is_photo else "Video", "label": master.name}
    if house_id := line(master.house_id):
        source["dcterms:identifier"] = house_id
    fragment = _fragment(clip)
    if not fragment:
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
