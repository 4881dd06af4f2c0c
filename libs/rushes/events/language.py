"""Chooses the few words and phrases that stand for an event or a concept. The papers call them language models."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import regex

from rushes.text import fold
from rushes.types.concepts import Concept
from rushes.types.events import Cues, Kit

Weighting = Literal["frequency", "tf-idf"]

_MAX_EVENT_TERMS = 24
_MAX_DOCUMENT_TERMS = 20
_MAX_PHRASE_WORDS = 3  # in a document
_STOP_WORDS = """
    a about above across after again against all along also although always am among an and another any are around as
    at be because been before behind being below beside between both but by can could did do does doing during each
    either etc every few for from had has have having he her here him his how however i if in include includes including
    inside into is it its just like made many may me might more most much must my near no nor not of often on one only
    onto or other others our over same several shall she should since so some someone something sometimes such than that
    the their them then there these they this those through to too towards two typically under until upon us use used
    using usually various very was we were what when where whether which while who whose will with within without would
    you your"""
_SEPARATOR = re.compile(rf"(?<![\w-])(?:{'|'.join(_STOP_WORDS.split())})(?![\w-])|[^\w\s'\u2019-]")
_WORD_JOINT = regex.compile(r"_|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_NAME_TEMPLATES = ("{}", "a person {}", "a photo of {}.")
_MAX_NAME_WORDS = 5  # A longer title is a sentence, which needs no template.


def spelt_out(title: str) -> str:
    """Return a title that was typed as one identifier as words. One that has spaces already stays as it is.

    >>> [spelt_out(title) for title in ("RidingBMXBikes", "changing_a_tyre", "eating at McDonald's")]
    ['Riding BMX Bikes', 'changing a tyre', "eating at McDonald's"]
    """
    return title if " " in title else " ".join(_WORD_JOINT.sub(" ", title).split())


def event_prompts(kit: Kit) -> list[list[str]]:
    """Return the wordings of each part of a kit that can be seen. Each part counts alike in the event's embedding."""
    title = spelt_out(kit.title)
    is_name = len(title.split()) <= _MAX_NAME_WORDS
    parts = [[template.format(title) for template in _NAME_TEMPLATES] if is_name else [title]]
    if kit.description:
        parts.append([kit.description])
    if kit.visual:
        parts.append([", ".join((title, *kit.visual))])
    return parts


def phrases(text: str) -> list[str]:
    """Return the phrases that lie between a text's punctuation and stop words."""
    return [phrase.strip() for phrase in _SEPARATOR.split(fold(text)) if any(map(str.isalpha, phrase))]


def event_terms(kit: Kit, cues: Cues = "all") -> list[str]:
    """Return an event's terms, with its title first. A description stands in for visual cues that are missing."""
    title = spelt_out(kit.title)
    terms = [title]
    if cues != "title":
        terms += kit.visual or phrases(kit.description or title)
    if cues == "all":
        terms += kit.audio
    return list(dict.fromkeys(fold(term) for term in terms if term))[:_MAX_EVENT_TERMS]


def names_of(concept: Concept) -> list[str]:
    return list(dict.fromkeys(map(fold, (concept.name, *concept.synonyms))))


def concept_terms(concept: Concept) -> list[str]:
    """Return a concept's names, and then its definition."""
    return list(dict.fromkeys(filter(None, [*names_of(concept), fold(concept.description)])))


def document_terms(documents: Mapping[str, str], weighting: Weighting = "frequency") -> dict[str, list[str]]:
    """Return the commonest phrases of what has been written about each concept, by the same keys."""
    counts = {name: Counter(_short(phrases(text))) for name, text in documents.items()}
    document_counts = Counter(term for term_counts in counts.values() for term in term_counts)

    def weight(term: str) -> float:
        return math.log((1 + len(counts)) / document_counts[term]) if weighting == "tf-idf" else 1

    return {
        name: sorted(term_counts, key=lambda term: -term_counts[term] * weight(term))[:_MAX_DOCUMENT_TERMS]
        for name, term_counts in counts.items()
    }


def _short(candidates: Sequence[str]) -> Iterable[str]:
    for phrase in candidates:
        yield from [phrase] if len(phrase.split()) <= _MAX_PHRASE_WORDS else phrase.split()
