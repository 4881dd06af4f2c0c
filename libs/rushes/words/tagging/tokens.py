"""Defines a tagged text, and splits one that is written with spaces into its tokens."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import regex

from rushes.text.terms import terms
from rushes.types.ranges import CharacterRange
from rushes.words.lexicon import dictionary_form, is_word
from rushes.words.rarity import word_rarity

_MAX_WORD_LETTERS = 40
_ADDRESS = r"(?:https?://|www\.|[@#])\S*[\w/]|[\w.+-]{1,64}(?:@[\w.-]{1,64})?\.\p{Ll}{2,6}\b(?:/\S*[\w/])?"
_TOKEN = regex.compile(
    rf"(?<address>{_ADDRESS})"
    r"|(?:\p{L}\.){2,}|\b(?:Mrs?|Ms|Dr|St|vs?)\."  # U.S., Mr.
    r"|\d+(?:[.,:]\d+)+"
    r"|(?i:\w{1,12}(?=n['\u2019]t\b)|n['\u2019]t\b|(?<=\w)['\u2019](?:s|re|ve|ll|d|m)\b)"  # English contractions
    r"|(?i:\b(?:[cdjlmnst]|qu|un|(?:d[ae]|ne|su|a)ll)['\u2019])(?=\p{Ll}|\p{Lu}(?<![OD]['\u2019].))"  # l'eau
    r"|\p{Han}+|[\p{Katakana}\u30fc]+|\p{Hiragana}+"
    r"|\w+(?:[-&]\w+|(?<=\b[OD])['\u2019]\w+)*"  # second-degree, O'Brien
    r"|\S"
)


class Pos(StrEnum):
    """A part of speech. Each is one character, so that a phrase's grammar can be a regular expression."""

    NOUN = "N"
    NAME = "P"  # a proper noun
    CLASSIFIER = "K"  # an adjective that says which kind, as in "nuclear power"
    ADJECTIVE = "A"  # any other adjective
    NUMBER = "M"
    DETERMINER = "D"
    POSSESSIVE = "S"  # the ending 's
    OF = "F"
    PREPOSITION = "I"
    VERB = "V"  # a finite verb
    NONFINITE = "G"  # an infinitive or a participle
    ADVERB = "B"
    PRONOUN = "R"  # or another word that points to an earlier sentence, such as "his" or "those"
    PARTICIPANT = "E"  # a pronoun for the speaker or the listener, such as "we" or "your"
    CONJUNCTION = "C"
    SUBORDINATOR = "W"
    RELATIVE = "Q"  # "who" or "which"
    INTERJECTION = "J"
    PUNCTUATION = ","
    OTHER = "X"
    UNTAGGED = "U"  # a rarer word of a language that has no tagger
    DOUBTFUL = "?"  # may have been misheard or misread


@dataclass(frozen=True)
class Token:
    start: int
    end: int
    pos: Pos
    lemma: str  # the term of its dictionary form, which its inflections and spellings share
    rarity: float
    is_known: bool  # whether its language has such a word
    kind: str = ""  # of the entity that it names, if the tagger can tell


@dataclass(frozen=True)
class Tagged:
    """A sentence, or a line that stands by itself, with its tokens."""

    text: str
    language: str
    tokens: tuple[Token, ...]

    @cached_property
    def pattern(self) -> str:
        """Return the parts of speech, one character for each token."""
        return "".join(token.pos for token in self.tokens)

    def characters(self, first: int, end: int) -> CharacterRange:
        """Return the range of characters that the tokens `[first, end)` cover."""
        return self.tokens[first].start, self.tokens[end - 1].end

    def words(self, first: int, end: int) -> str:
        """Return the text of the tokens `[first, end)`."""
        return self.text[slice(*self.characters(first, end))]


def split(text: str) -> list[regex.Match[str]]:
    """Return the words, numbers, addresses and signs of a text."""
    return list(_TOKEN.finditer(text))


def is_plain_word(match: regex.Match[str]) -> bool:
    """Return whether a token is a word, and not a sign, a number, a web address or a handle."""
    return not match["address"] and len(match[0]) <= _MAX_WORD_LETTERS and any(map(str.isalpha, match[0]))


def token(match: regex.Match[str], pos: Pos, language: str) -> Token:
    """Return a token with what the lexicon says of it. `pos` counts only if it is a word."""
    word = match[0]
    if not is_plain_word(match):
        other = Pos.NUMBER if word[0].isdigit() else Pos.PUNCTUATION if len(word) == 1 else Pos.OTHER
        return Token(*match.span(), other, word, 0.0, is_known=other != Pos.OTHER)
    written = "".join(terms(word))
    lemma = written if pos == Pos.NAME else "".join(terms(dictionary_form(word, language))) or written
    parts = [part for part in regex.split(r"[-&'\u2019]", word) if any(map(str.isalpha, part))]
    is_known = all(is_word(part, language) for part in parts)
    return Token(*match.span(), pos, lemma, min(word_rarity(written, language), word_rarity(lemma, language)), is_known)


def is_name(match: regex.Match[str], is_first: bool, language: str) -> bool:
    """Return whether a word's capital marks it as a name. The first word of a sentence has one in any case."""
    word = match[0]
    return word[0].isupper() and not (is_first and dictionary_form(word, language).islower())
