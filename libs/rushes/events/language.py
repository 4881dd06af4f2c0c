"""Language models in the papers' sense: the few words and phrases that stand for an event, or for a concept."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from rushes.text import fold
from rushes.types.concepts import Concept
from rushes.types.events import Cues, Kit

Weighting = Literal["frequency", "tf-idf"]

_EVENT_TERMS = 24
_DOCUMENT_TERMS = 20
_LONGEST_PHRASE = 3  # words, in a document
_JOINTS = """
    a about above across after again against all along also although always am among an and another any are around as
    at be because been before behind being below beside between both but by can could did do does doing during each
    either etc every few for from had has have having he her here him his how however i if in include includes including
    inside into is it its just like made many may me might more most much must my near no nor not of often on one only
    onto or other others our over same several shall she should since so some someone something sometimes such than that
    the their them then there these they this those through to too towards two typically under until upon us use used
    using usually various very was we were what when where whether which while who whose will with within without would
    you your"""
_JOINT = re.compile(rf"(?<![\w-])(?:{'|'.join(_JOINTS.split())})(?![\w-])|[^\w\s'\u2019-]")


def phrases(text: str) -> list[str]:
    """What lies between the punctuation and the little words."""
    return [phrase.strip() for phrase in _JOINT.split(fold(text)) if any(map(str.isalpha, phrase))]


def event_terms(kit: Kit, cues: Cues = "all") -> list[str]:
    """The title first. A description stands in for visual cues that are missing."""
    terms = [kit.title]
    if cues != "title":
        terms += kit.visual or phrases(kit.description or kit.title)
    if cues == "all":
        terms += kit.audio
    return list(dict.fromkeys(fold(term) for term in terms if term))[:_EVENT_TERMS]


def names_of(concept: Concept) -> list[str]:
    return list(dict.fromkeys(map(fold, (concept.name, *concept.synonyms))))


def concept_terms(concept: Concept) -> list[str]:
    """Its names first, and then its definition."""
    return list(dict.fromkeys(filter(None, [*names_of(concept), fold(concept.description)])))


def document_terms(documents: Mapping[str, str], weighting: Weighting = "frequency") -> dict[str, list[str]]:
    """The commonest phrases of what has been written about each concept, by the same keys."""
    counts = {name: Counter(_short(phrases(text))) for name, text in documents.items()}
    holding = Counter(term for own in counts.values() for term in own)

    def weight(term: str) -> float:
        return math.log((1 + len(counts)) / holding[term]) if weighting == "tf-idf" else 1

    return {
        name: sorted(own, key=lambda term: -own[term] * weight(term))[:_DOCUMENT_TERMS] for name, own in counts.items()
    }


def _short(found: Sequence[str]) -> Iterable[str]:
    for phrase in found:
        yield from [phrase] if len(phrase.split()) <= _LONGEST_PHRASE else phrase.split()
