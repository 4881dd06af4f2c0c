"""Finds the names in a chapter, and gives each one spelling and one kind."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import accumulate

import regex

from rushes.structure.description.reading import PROSE, Sentence, Source
from rushes.text.terms import is_unspaced, term, terms
from rushes.types.annotations import Annotation
from rushes.types.words import Entity, ScreenRole, role_of
from rushes.words.lexicon import dictionary_form
from rushes.words.tagging import Pos, Tagged

FindNames = Callable[[str, str], Iterable[tuple[int, Entity]]]  # given a text and its language

_BATCH_CHARACTERS = 500
_MIN_HEARD_SCORE = 0.88  # Where the recogniser is less sure of a sentence, its names are what it doubts.
_MAX_DOUBT = 0.8  # words of a sentence that can be expected to be wrong
_MAX_BANNER_WORDS = 6
_MIN_LIKENESS = 0.8  # of the letters of two spellings of one name
_MAX_RIVALS = 50  # names that a name is compared with
_PARTICLE = regex.compile(r"al|bin|d[aeiou]|del|della|de[nr]|dos|el|l[ae]|l[ao]s|v[ao]n|y")  # as in "van Gogh"


@dataclass(frozen=True)
class Mention:
    time: float
    entity: Entity
    is_on_banner: bool = False


def banner_mentions(banners: Iterable[Annotation], spellings: Mapping[str, str]) -> list[Mention]:
    """Return the person of each name banner. One in capitals is put in the usual case, with the same letters."""
    mentions = []
    for banner in banners:
        name = banner.attributes.get("person", "")
        if name.isupper():
            words = [_in_name_case(word, index, spellings) for index, word in enumerate(name.split())]
            name = " ".join(words)
        if terms(name) and not regex.search(r"[\d@#/]", name):
            mentions.append(Mention(min(banner.start + 1, banner.end), Entity(name, "person"), is_on_banner=True))
    return mentions


def _in_name_case(word: str, index: int, spellings: Mapping[str, str]) -> str:
    known = spellings.get(term(word), "")
    if known.upper() == word and not known.islower():
        return known
    if index and _PARTICLE.fullmatch(word.lower()):
        return word.lower()
    if regex.fullmatch(r"[IVX]+|[^\WAEIOUY]{2,3}", word):  # initials, or a numeral
        return word
    return regex.sub(r"^Mc(\w)", lambda match: "Mc" + match[1].upper(), word.title())


def mentions_in(sentences: Sequence[Sentence], find_names: FindNames) -> Iterator[Mention]:
    """Yield each mention of a name that is whole, and has no doubtful word."""
    sentences = [
        sentence for sentence in sentences if sentence.source != Source.SPEECH or sentence.score >= _MIN_HEARD_SCORE
    ]
    for sentence in sentences:
        for token in sentence.tagged.tokens:
            if token.kind and token.pos == Pos.NAME:
                yield Mention(sentence.middle, Entity(sentence.text[token.start : token.end], token.kind))
    for batch in _batches([sentence for sentence in sentences if sentence.tagged.language not in ("zh", "ja")]):
        texts = [sentence.tagged.text for sentence in batch]
        starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
        for offset, entity in find_names(" ".join(texts), batch[0].tagged.language):
            index = bisect_right(starts, offset) - 1
            start = offset - starts[index]
            name = _whole_name(batch[index].tagged, start, start + len(entity.name), entity.kind)
            if name and not _may_be_a_slip(Entity(name, entity.kind), batch[index]):
                yield Mention(batch[index].middle, Entity(name, entity.kind))


def mentions_without_roles(sentences: Iterable[Sentence], find_names: FindNames) -> Iterator[Mention]:
    """Yield the people on what look like name banners, among screen text that has no roles.

    Such text remains for as long as a video's master is away, and cannot be read again.
    """
    for sentence in sentences:
        if sentence.source == Source.UNKNOWN and len(sentence.text.split()) <= _MAX_BANNER_WORDS:
            for mention in mentions_in([sentence], find_names):
                name = mention.entity.name
                if mention.entity.kind == "person" and " " in name and sentence.tagged.text.startswith(name):
                    yield mention


def _batches(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    """Group prose, since the words around a name mark it. A banner stands alone."""
    batches: list[list[Sentence]] = []
    for sentence in sentences:
        is_full = batches and sum(len(earlier.text) for earlier in batches[-1]) > _BATCH_CHARACTERS
        if not batches or is_full or sentence.source not in PROSE:
            batches.append([])
        batches[-1].append(sentence)
    return batches


def _may_be_a_slip(entity: Entity, sentence: Sentence) -> bool:
    """Return whether a name may be two ordinary words, which the recogniser capitalised because it misheard one."""
    words = entity.name.split()
    are_ordinary = len(words) == 2 and all(dictionary_form(word, sentence.tagged.language).islower() for word in words)
    is_unsure = sentence.source == Source.SPEECH and sentence.doubt > _MAX_DOUBT
    return is_unsure and are_ordinary and entity.kind in ("organisation", "other")


def _whole_name(sentence: Tagged, start: int, end: int, kind: str) -> str:
    """Return the name in a range of characters, trimmed to proper nouns; or "" if it cannot be relied on."""
    inside = [index for index, token in enumerate(sentence.tokens) if token.start < end and start < token.end]
    proper = [index for index in inside if _is_proper(sentence, index, len(inside))]
    if not proper or any(sentence.pattern[index] in (Pos.DOUBTFUL, Pos.OTHER) for index in inside):
        return ""
    first, last = proper[0], proper[-1]
    for neighbour in sentence.tokens[max(first - 1, 0) : last + 2]:
        if neighbour.pos == Pos.DOUBTFUL and sentence.text[neighbour.start].isupper():
            return ""
    name = sentence.words(first, last + 1)
    if first == last and kind != "place":
        # The tagger takes nationalities and capitalised nouns for names, and breaks off pieces of longer names.
        is_piece = sentence.pattern[max(first - 1, 0) : last + 2].count(Pos.NAME) > 1
        is_ordinary = dictionary_form(name, sentence.language) and not name.isupper()
        is_addressed = kind == "person" and f",{sentence.pattern},"[first : first + 3] == ",P,"  # "Thanks, Sarah."
        if is_addressed or (is_piece and kind != "person") or (is_ordinary and kind == "other"):
            return ""
    return name if len(name) > 1 else ""


def _is_proper(sentence: Tagged, index: int, length: int) -> bool:
    pos = sentence.tokens[index].pos
    may_be_part = pos in (Pos.NOUN, Pos.ADJECTIVE, Pos.CLASSIFIER, Pos.UNTAGGED) and length > 1
    return pos == Pos.NAME or (may_be_part and sentence.text[sentence.tokens[index].start].isupper())


def in_one_spelling(mentions: Sequence[Mention]) -> list[Mention]:
    """Return the mentions with each name in its fullest form, or as its banner has it, and of its usual kind."""
    counts = Counter(mention.entity.name for mention in mentions)
    on_banners = {mention.entity.name for mention in mentions if mention.is_on_banner}
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for mention in mentions:
        kinds[mention.entity.name][mention.entity.kind] += len(mentions) if mention.is_on_banner else 1

    entities: dict[str, Entity] = {}
    by_key: defaultdict[str, list[Entity]] = defaultdict(list)
    for name in sorted(counts, key=lambda name: (name not in on_banners, -len(terms(name)), -counts[name])):
        entity = Entity(name, kinds[name].most_common(1)[0][0])
        rivals = [rival for key in _keys(name) for rival in by_key[key][:_MAX_RIVALS]]
        same = next((rival for rival in rivals if _is_form_of(entity, rival, rival.name in on_banners)), None)
        entities[name] = same or entity
        for key in () if same else _keys(name):
            by_key[key].append(entity)
    return [replace(mention, entity=entities[mention.entity.name]) for mention in mentions]


def _keys(name: str) -> list[str]:
    """Return keys of which two forms of a name share at least one: the first letters of its words."""
    return list(dict.fromkeys(word[0] for word in terms(name)))


def _is_form_of(entity: Entity, full: Entity, is_on_banner: bool) -> bool:
    """Return whether an entity is another, shortened, inflected or misspelt."""
    words, full_words = tuple(terms(entity.name)), tuple(terms(full.name))
    letters, full_letters = "".join(words), "".join(full_words)
    if letters.removesuffix("s") == full_letters.removesuffix("s") or letters in _acronyms(full.name):
        return True
    if f" {' '.join(words)} " in f" {' '.join(full_words)} ":
        is_surname = full.kind == "person" and words[-1] == full_words[-1]
        # "Africa" is not "South Africa", while "New York" is "New York City".
        lacks_one_word = 1 < len(words) == len(full_words) - 1 and not is_unspaced(letters)
        return is_surname or (entity.kind == full.kind and (entity.kind == "person" or lacks_one_word))
    if not is_on_banner and (entity.kind, full.kind, len(words) > 1) != ("person", "person", True):
        return False
    ending = "".join(full_words[-len(words) :])
    return entity.kind != "place" and SequenceMatcher(None, letters, ending).ratio() >= _MIN_LIKENESS


def _acronyms(name: str) -> set[str]:
    capitalised = [word for word in name.split() if word[0].isupper()]
    return {term("".join(word[0] for word in words)) for words in (name.split(), capitalised) if len(words) > 1}


def name_banners(lines: Iterable[Annotation]) -> list[tuple[str, Annotation]]:
    """Return each name banner among some screen text, after the name that it gives."""
    banners = (line for line in lines if role_of(line) is ScreenRole.NAME)
    return [(mention.entity.name, line) for line in banners for mention in banner_mentions([line], {})]
