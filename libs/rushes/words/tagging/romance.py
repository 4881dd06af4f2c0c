"""Tags Spanish, Portuguese, French and Italian, by their function words and by the dictionary's forms.

A word whose dictionary form is an infinitive is a verb, unless an article marks it as a noun. One from which the
language makes an adverb, as "total" makes "totalmente", is an adjective. Any other that is not common is a noun.
"""

from dataclasses import dataclass, replace
from functools import cache

import regex

from rushes.text.terms import term
from rushes.words.lexicon import dictionary_form, frequency
from rushes.words.rarity import COMMON, rarity
from rushes.words.tagging.tokens import Pos, Token, is_name, split, token


@dataclass(frozen=True)
class _Grammar:
    infinitive: tuple[str, ...]  # endings
    nonfinite: str  # a pattern for the endings of participles and gerunds
    function_words: dict[Pos, str]


_GRAMMARS = {
    "es": _Grammar(
        ("ar", "er", "ir", "ír", "arse", "erse", "irse"),
        r"[ai]d[oa]s?|ndo",
        {
            Pos.DETERMINER: "el la los las un una unos unas todo toda todos todas varios varias mucho mucha muchos "
            "muchas cada otro otra otros otras algunos algunas su sus",
            Pos.NUMBER: "dos tres cuatro cinco seis siete ocho nueve diez veinte cien mil",
            Pos.OF: "de del",
            Pos.PREPOSITION: "a al ante bajo con contra desde durante en entre hacia hasta para por sin sobre tras",
            Pos.PARTICIPANT: "yo tú nosotros usted ustedes me te nos mi mis nuestro nuestra",
            Pos.PRONOUN: "él ella ellos ellas le les lo este esta esto estos estas ese esa eso esos esas aquel aquella",
            Pos.CONJUNCTION: "y e o u pero ni pues entonces",
            Pos.SUBORDINATOR: "que porque cuando donde como si aunque mientras quien según",
        },
    ),
    "pt": _Grammar(
        ("ar", "er", "ir", "pôr"),
        r"[aií]d[oa]s?|ndo",
        {
            Pos.DETERMINER: "o a os as um uma uns umas todo toda todos todas vários várias muitos muitas cada seu sua",
            Pos.NUMBER: "dois duas três quatro cinco seis sete oito nove dez vinte cem mil",
            Pos.OF: "de do da dos das",
            Pos.PREPOSITION: "ao à aos às com contra desde durante em no na nos nas entre até para por pelo pela "
            "sem sobre após",
            Pos.PARTICIPANT: "eu nós você vocês me meu minha nosso nossa",
            Pos.PRONOUN: "ele ela eles elas lhe este esta isto estes estas esse essa isso esses essas",
            Pos.CONJUNCTION: "e ou mas nem então",
            Pos.SUBORDINATOR: "que porque quando onde como embora enquanto quem",
        },
    ),
    "fr": _Grammar(
        ("er", "ir", "dre", "ttre", "aire", "ire", "ivre", "être", "aître"),
        r"ée?s?|ant",
        {
            Pos.DETERMINER: "le la les l' un une tout toute tous toutes plusieurs chaque son sa ses leur leurs",
            Pos.NUMBER: "deux trois quatre cinq six sept huit neuf dix vingt cent mille",
            Pos.OF: "de d' du des",
            Pos.PREPOSITION: "à au aux avec contre dans depuis en entre par pendant pour sans sous sur vers après",
            Pos.PARTICIPANT: "je j' tu nous vous on mon ma mes notre votre",
            Pos.PRONOUN: "il elle ils elles lui ce c' cet cette ces cela ça",
            Pos.CONJUNCTION: "et ou mais ni donc alors",
            Pos.SUBORDINATOR: "que qu' qui dont où parce quand lorsque comme si selon",
        },
    ),
    "it": _Grammar(
        ("are", "ere", "ire", "rre"),
        r"[aiu]t[oaie]|ndo",
        {
            Pos.DETERMINER: "il lo la i gli le l' un uno una un' tutto tutta tutti tutte molti molte ogni suo sua",
            Pos.NUMBER: "due tre quattro cinque sette otto nove dieci venti cento mille",
            Pos.OF: "di d' del dello della dei degli delle dell'",
            Pos.PREPOSITION: "a al alla ai alle all' con contro da dal dalla dall' durante in nel nella nei nelle "
            "nell' per senza su sul sulla sull' tra fra dopo",
            Pos.PARTICIPANT: "io tu noi voi mi ci mio mia nostro nostra",
            Pos.PRONOUN: "lui lei loro questo questa questi queste quello quella ciò",
            Pos.CONJUNCTION: "e ed o ma né quindi allora",
            Pos.SUBORDINATOR: "che cui perché quando dove come se mentre",
        },
    ),
}
LANGUAGES = tuple(_GRAMMARS)

_BEFORE_A_NOUN = (Pos.DETERMINER, Pos.OF, Pos.NUMBER)
_MIN_NOUN_RARITY = 3.0  # A commoner word is a function word, whatever precedes it.
_SUPERLATIVE = regex.compile(r"(?:ísim|[ií]ssim)[oaie]s?$")
# Adjectives with these endings are mostly made from nouns, and name a kind: "económico", "nuclear", "social".
_CLASSIFYING = regex.compile(r".{2,}(?:ico|ique|ale?|el|are?|[aá]rio|aire|ile?|ano|ivo|if)")


def tokens(text: str, language: str) -> list[Token]:
    tagged: list[Token] = []
    for match in split(text):
        pos = _pos(match, tagged[-1].pos if tagged else None, language)
        word = token(match, pos, language)
        # The dictionary has every form of every verb, so many a misheard word is in it. Few of those are ever used.
        is_unused = word.pos == pos and match[0].isalpha() and not frequency(match[0], language)
        tagged.append(replace(word, is_known=False) if is_unused else word)
    return tagged


def _pos(match: regex.Match[str], previous: Pos | None, language: str) -> Pos:
    word = match[0].lower().replace("\u2019", "'")
    if word in _function_words(language):
        return _function_words(language)[word]
    if is_name(match, previous in (None, Pos.PUNCTUATION), language):
        return Pos.NAME
    listed, word_rarity = dictionary_form(word, language), rarity(term(word), language)
    may_be_noun = previous in _BEFORE_A_NOUN and word_rarity > _MIN_NOUN_RARITY
    is_conjugated = listed.endswith(_GRAMMARS[language].infinitive) and word not in (listed, f"{listed}es")
    if previous in (Pos.NOUN, Pos.CLASSIFIER) and _CLASSIFYING.fullmatch(listed) and not is_conjugated:
        return Pos.CLASSIFIER
    if listed.endswith(_GRAMMARS[language].infinitive):
        return _verb_or_noun(word, listed, previous if may_be_noun else None, language)
    if word.endswith("mente") or (word_rarity <= COMMON and not may_be_noun):
        return Pos.ADVERB
    return (
        Pos.ADJECTIVE
        if previous == Pos.NOUN or _SUPERLATIVE.search(word) or _makes_adverb(listed, language)
        else Pos.NOUN
    )


def _verb_or_noun(word: str, infinitive: str, marker: Pos | None, language: str) -> Pos:
    """Tag a word that is listed under what looks like an infinitive. `marker` is what precedes it, if that may tell."""
    if word == infinitive:
        return Pos.NOUN if marker == Pos.DETERMINER else Pos.NONFINITE
    is_plural = word in (f"{infinitive}es", f"{infinitive}s")  # as in "lugares"
    is_participle = regex.search(f"(?:{_GRAMMARS[language].nonfinite})$", word)
    if is_plural or (marker and (is_participle or len(word) <= len(infinitive))):
        return Pos.NOUN
    return Pos.NONFINITE if is_participle else Pos.VERB


def _makes_adverb(listed: str, language: str) -> bool:
    stems = [listed, listed + "e", listed[:-1], listed[:-1] + "a"]
    stems += [term(stem) for stem in stems if stem]  # Portuguese drops the accent.
    if language == "fr":  # where "-ment" also makes nouns of verbs
        return any(frequency(f"{stem}ment", language) for stem in stems[:2])
    return any(frequency(f"{stem}mente", language) for stem in stems)


@cache
def _function_words(language: str) -> dict[str, Pos]:
    return {word: pos for pos, words in _GRAMMARS[language].function_words.items() for word in words.split()}
