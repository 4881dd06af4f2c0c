"""Reads annotations with no network."""

import json

from rdflib import DCTERMS, RDF, RDFS, XSD, Graph, Namespace
from rdflib.namespace import DC, DCMITYPE

OA, AS = Namespace("http://www.w3.org/ns/oa#"), Namespace("http://www.w3.org/ns/activitystreams#")

_WORDS = "Annotation TextualBody SpecificResource FragmentSelector assessing bookmarking commenting describing tagging"
_LINKS = {"body": OA.hasBody, "target": OA.hasTarget, "source": OA.hasSource, "selector": OA.hasSelector}
# The part of the W3C's context that is used.
CONTEXT = {
    "id": "@id",
    "type": "@type",
    "dcterms": str(DCTERMS),
    **{word: OA[word] for word in _WORDS.split()},
    **{term: {"@id": iri, "@type": "@id"} for term, iri in _LINKS.items()},
    "AnnotationCollection": AS.OrderedCollection,
    "AnnotationPage": AS.OrderedCollectionPage,
    "Image": DCMITYPE.StillImage,
    "Video": DCMITYPE.MovingImage,
    "conformsTo": {"@id": DCTERMS.conformsTo, "@type": "@id"},
    "first": {"@id": AS.first, "@type": "@id"},
    "items": {"@id": AS["items"], "@type": "@id", "@container": "@list"},
    "motivation": {"@id": OA.motivatedBy, "@type": "@vocab"},
    "purpose": {"@id": OA.hasPurpose, "@type": "@vocab"},
    "total": {"@id": AS.totalItems, "@type": XSD.nonNegativeInteger},
    "format": DC["format"],
    "label": RDFS.label,
    "value": RDF.value,
}


def graph(kind, content):
    if kind == "turtle":
        return Graph().parse(data=content, format="turtle")
    document = json.loads(content)
    assert document["@context"] == "http://www.w3.org/ns/anno.jsonld"
    return Graph().parse(data=json.dumps(document | {"@context": CONTEXT}), format="json-ld")
