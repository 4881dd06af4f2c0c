"""Tags English and German with the Hanover Tagger (Wartena, 2019)."""

from functools import cache
from importlib.resources import files
from typing import Any

import regex

from rushes.caching import loaded_once
from rushes.text.terms import term
from rushes.words.lexicon import dictionary_form
from rushes.words.rarity import rarity
from rushes.words.tagging.tokens import Pos, Token, is_name, is_plain_word, split, token

_MODELS = {"en": "morphmodel_en.pgz", "de": "morphmodel_ger.pgz"}
LANGUAGES = tuple(_MODELS)

# The tags of each part of speech, in the C5 tag set for English and in the STTS for German.
_TAGS = {
    Pos.NOUN: r"NN.?",
    Pos.NAME: r"NP0|NE",
    Pos.ADJECTIVE: r"AJ.|ADJ\(A\)|ORD",
    Pos.NUMBER: r"CRD|CARD",
    Pos.DETERMINER: r"AT0|DT0|ART|PIAT",
    Pos.POSSESSIVE: r"POS",
    Pos.OF: r"PRF",
    Pos.PREPOSITION: r"PRP|APPR|APPRART",
    Pos.VERB: r"V.[BDZ0]|V.\(FIN\)",
    Pos.NONFINITE: r"V.*|TO0|PTKZU",
    Pos.ADVERB: r"AV[0P]|XX0|ADV|ADJ\(D\)|PTKNEG|PTKVZ",
    Pos.PRONOUN: r"PNP|DPS|PPER|PPOS.*|PDS|PDAT|PROAV",
    Pos.CONJUNCTION: r"CJC|KON",
    Pos.RELATIVE: r"PNQ|DTQ|PREL.*",
    Pos.SUBORDINATOR: r"CJ[ST]|AVQ|KOU.|PW.*",
    Pos.INTERJECTION: r"ITJ|PTKANT",
}
_PARTICIPANTS = regex.compile(r"(?i)i|me|my|we|us|ours?|you|yours?|ich|mi(?:ch|r)|wir|uns|(?:mein|unser)\w*")
_MAX_FUNCTION_RARITY = 4.5  # The tagger may take a rarer name for a word of any class.
_DEMONSTRATIVES = frozenset({"this", "that", "these", "those"})
# Adjectives with these endings are mostly made from nouns, and name a kind: "political", "atomic", "civil".
_CLASSIFYING = regex.compile(r".{2,}(?:al|ic|ar|ary|ory|ative|il|isch|lich)(?:e[mnrs]?)?|human|urban")


def tokens(text: str, language: str) -> list[Token]:
    matches = split(text)
    if not matches:
        return []
    # The tagger's time grows with the square of a word's length, so it is not shown addresses and the like.
    words = [match[0].replace("\u2019", "'") if is_plain_word(match) else match[0][:1] for match in matches]
    tags = _tagger(language).tag_sent(words, taglevel=0)
    if tags[:2] == ["AJ0", "NP0"]:  # as in "New York"
        tags[0] = "NP0"
    for index in range(1, len(tags) - 1):
        if tags[index - 1 : index + 2] == ["NN1", "VVN", "NN1"]:  # as in "computer generated imagery"
            tags[index] = "NN1"
    return [
        token(match, _pos(match, tag, index == 0, language), language)
        for index, (match, tag) in enumerate(zip(matches, tags, strict=True))
    ]


def _pos(match: regex.Match[str], tag: str, is_first: bool, language: str) -> Pos:
    word, pos = match[0], _from_tag(tag)
    if language == "de" and tag == "PRF":  # the one tag that both sets have
        return Pos.OTHER
    if pos == Pos.DETERMINER and word.lower() in _DEMONSTRATIVES:
        return Pos.PRONOUN
    if pos == Pos.PRONOUN and word == "US":
        return Pos.NAME
    if pos == Pos.PRONOUN and _PARTICIPANTS.fullmatch(word):
        return Pos.PARTICIPANT
    is_open_class = pos in (Pos.NOUN, Pos.ADJECTIVE, Pos.VERB, Pos.NONFINITE) or (
        word.istitle() and rarity(term(word), language) > _MAX_FUNCTION_RARITY
    )
    if language == "en" and is_open_class and is_name(match, is_first, language):
        return Pos.NAME
    if pos == Pos.NAME and word.islower():
        return Pos.NOUN if dictionary_form(word, language).islower() else Pos.OTHER
    if pos == Pos.ADJECTIVE and _CLASSIFYING.fullmatch(word):
        return Pos.CLASSIFIER
    return pos


@cache
def _from_tag(tag: str) -> Pos:
    return next((pos for pos, pattern in _TAGS.items() if regex.fullmatch(pattern, tag)), Pos.OTHER)


@loaded_once
def _tagger(language: str) -> Any:
    from HanTa.HanoverTagger import HanoverTagger

    # Given a bare name, it would first look for its model, which is a pickle, in the working folder.
    return HanoverTagger(str(files("HanTa") / _MODELS[language]))
