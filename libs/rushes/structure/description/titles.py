"""Titles a chapter that has no headline by a short clause or a noun phrase of its own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rushes.structure.description.passage import Passage
from rushes.structure.description.reading import MIN_QUOTED_SCORE, Sentence, Source
from rushes.structure.description.summaries import DOUBT_PENALTY, coverage, is_question, is_whole, opening
from rushes.words.keywords import Keyword
from rushes.words.tagging import Pos, romance

_MAX_WORDS, _MAX_CHARACTERS = 13, 80
_MIN_CHINESE_CHARACTERS, _MAX_CHINESE_CHARACTERS = 6, 24
_MIN_CONTENT_WORDS = 3  # of a noun phrase, not counting articles and such adjectives as "good"
_MAX_CANDIDATES = 40  # that are embedded
_MIN_RELEVANCE = 0.35
_CLAUSE_BONUS = 0.12  # A statement says more than a noun phrase.
_LEAD_BONUS = 0.1  # News opens with its subject.
_COVERAGE_WEIGHT = 0.3
_WORD_BONUS, _ENOUGH_WORDS = 0.03, 7

# The grammar of a title, over `Tagged.pattern`.
_NOUN_PHRASE = r"D?(?:[MAK]*+[NP]++(?:S(?=[MAKNP]))?)++"
_ROMANCE_NOUN_PHRASE = r"D{0,2}M?[NP][NPK]*+"
_QUANTIFIER = re.compile(r"(?i)all|any|some|such|each|every|tod[oa]s?|cada")  # It belongs to its sentence.
_LONG_NAME = re.compile(r"(?<=[IV])D?P{3,}+(?=[,VIC])")
_CLAUSE = re.compile(
    r"(?:[IM][^,VWQ]*,)?"  # "On Monday,"
    r"(?P<clause>[DMAKNP][^,VREWQ?J]*?(?<=[NPKB])V[^,REWQ?J]*?)"
    r"(?:(?<=[NPKA])(?=,)|(?<=[VGB])(?=,$)"  # It ends at a comma, or with its sentence,
    r"|(?<=[NP])(?=Q|C[VRE]))"  # or where another clause starts that sets it no condition.
)
# What follows a comma may make a clause a claim or a forecast: ", police say", ", according to", ", if it rains".
# A relative clause, a conjunction or a participle with an object only adds to it.
_QUALIFICATION = re.compile(r",(?![,QC]|G[^I]|$)")


@dataclass(frozen=True)
class _Candidate:
    text: str
    merit: float  # apart from its relevance


def spoken_title(passage: Passage, keywords: Sequence[Keyword]) -> str:
    """Return the clause or noun phrase that best tells what a passage is about, or "" if none does."""
    candidates: dict[str, _Candidate] = {}
    for number, sentence in enumerate(passage.prose):
        for first, end, is_clause in _ranges(sentence) if sentence.score >= MIN_QUOTED_SCORE else ():
            covered = coverage(sentence.tagged.tokens[first:end], keywords)
            merit = _COVERAGE_WEIGHT * covered + _CLAUSE_BONUS * is_clause + _LEAD_BONUS * (number == 0)
            merit += _WORD_BONUS * min(end - first, _ENOUGH_WORDS) - DOUBT_PENALTY * sentence.doubt
            text = sentence.quote(first, end)
            if covered and _has_title_length(text, sentence.tagged.language):
                candidates.setdefault(text, _Candidate(text, merit))
    best = sorted(candidates.values(), key=lambda candidate: -candidate.merit)[:_MAX_CANDIDATES]
    relevance = passage.relevance([candidate.text for candidate in best])
    scores = {
        candidate.text: cosine + candidate.merit
        for candidate, cosine in zip(best, relevance, strict=True)
        if cosine >= _MIN_RELEVANCE
    }
    return max(scores, key=scores.__getitem__, default=_main_topic(keywords))


def _main_topic(keywords: Sequence[Keyword]) -> str:
    """Return the best keyword, if it is a name or a phrase that the passage comes back to, or a long one."""
    for keyword in keywords[:1]:
        is_dwelt_on = keyword.count > 1 and (keyword.is_name or len(keyword.lemmas) > 1)
        if is_dwelt_on or len(keyword.lemmas) >= _MIN_CONTENT_WORDS:
            return keyword.text if keyword.is_name else keyword.text[0].upper() + keyword.text[1:]
    return ""


def _has_title_length(text: str, language: str) -> bool:
    if language == "zh":
        return _MIN_CHINESE_CHARACTERS <= len(text) <= _MAX_CHINESE_CHARACTERS
    return 2 <= len(text.split()) <= _MAX_WORDS and len(text) <= _MAX_CHARACTERS


def _ranges(sentence: Sentence) -> Iterator[tuple[int, int, bool]]:
    """Yield each range of tokens that can stand as a title, and whether it is a clause."""
    pattern, language = sentence.tagged.pattern, sentence.tagged.language
    if language == "zh":
        yield from ((*match.span(), True) for match in _chinese_clauses(sentence))
    elif Pos.UNTAGGED in pattern:
        if is_whole(sentence) and not is_question(sentence) and Pos.DOUBTFUL not in pattern:
            yield 0, len(pattern) - 1, True
    else:
        yield from ((first, end, True) for first, end in _main_clause(sentence))
        if language != "de":  # There a noun phrase has the endings of its place in the sentence.
            yield from ((first, end, False) for first, end in _noun_phrases(sentence))


def _main_clause(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Yield the clause that opens a statement. A later one may be only what somebody claims, supposes or denies."""
    if not is_whole(sentence) or is_question(sentence):
        return
    match = _CLAUSE.match(sentence.tagged.pattern, opening(sentence))
    if match and not _QUALIFICATION.search(sentence.tagged.pattern, match.end()):
        yield match.span("clause")


def _noun_phrases(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Yield each noun phrase with all that hangs on it, as in "a rise in the price of oil", and each long name."""
    pattern = sentence.tagged.pattern
    phrase = _ROMANCE_NOUN_PHRASE if sentence.tagged.language in romance.LANGUAGES else _NOUN_PHRASE
    for match in re.finditer(rf"{phrase}(?:[FI]{phrase})*", pattern):
        first, end = match.span()
        before, after = pattern[first - 1 : first], pattern[end : end + 1]
        is_cut = before in ("?", "F", "S", "A", "K") or after in ("", "?", "F", "S", "A", "M", "X")
        is_cut |= bool(re.match("C[NPAK]", pattern[end:]))  # "of radio and television"
        is_bound = (before + match[0]).startswith(("INF", "BA", "BK"))  # as in "in front of" and "very large"
        is_bound |= bool(_QUANTIFIER.fullmatch(sentence.tagged.words(first, first + 1)))
        if not is_cut and not is_bound and sum(map(match[0].count, "NPKFI")) >= _MIN_CONTENT_WORDS:
            yield first, end
    yield from (match.span() for match in _LONG_NAME.finditer(pattern))


def _chinese_clauses(sentence: Sentence) -> Iterator[re.Match[str]]:
    """Yield each stretch between punctuation, or each caption, that has a subject and nothing doubtful."""
    if is_question(sentence):
        return
    pattern = sentence.tagged.pattern
    for match in re.finditer(r"[^,]+", pattern):
        is_ended = match.end() < len(pattern) or sentence.source != Source.SPEECH
        if is_ended and re.fullmatch(r"[NPXAK][^?RJ]*[^?RJICFB]", match[0]):
            yield match
