"""Summarises a scene or a chapter by one or two of its own sentences."""

import re
from collections.abc import Iterable, Sequence

import regex

from rushes.structure.description.passage import Passage
from rushes.structure.description.reading import MIN_QUOTED_SCORE, Sentence, Source
from rushes.types.ranges import TimeRange
from rushes.words.keywords import Keyword
from rushes.words.tagging import Pos, Token

DOUBT_PENALTY = 0.1  # for each of its words that can be expected to be wrong

_MIN_WORDS = 5
_MIN_NOUNS = 2  # A sentence with no keyword needs one more.
_MIN_DEPENDENT_WORDS = 12  # A question, or a sentence about "him" or "it", is a last resort, and must be this long.
_MAX_CHARACTERS = 330
_ENOUGH_CHARACTERS = 150  # A sentence that is this long needs no second.
_EDGE_SECONDS = 0.2  # A sentence that is nearer to an end of the video may have been cut there.
_MIN_RELEVANCE = 0.4
_LEAD_BONUS = 0.1  # News opens with its subject.
_NEIGHBOUR_BONUS = 0.15  # Two sentences that were said together read best.
_COVERAGE_WEIGHT = 0.4
_PRONOUN_PENALTY = 0.04
_WORD_BONUS, _ENOUGH_WORDS = 0.015, 20
_FULL_STOP = regex.compile(r"(?<!\.)[.!?\u3002\uff01\uff1f\u0964\u06d4\u061f][\"'\u201d\u2019\u00bb\u300d]?$")
_QUESTION = regex.compile(r"[?\uff1f\u061f]\W?$")
_FILLER = regex.compile(r"(?i)so|well|look|ok|okay|bueno")
_STUMBLE = regex.compile(r"(?i)\b(?:([\p{Latin}']{1,4}) \1|uh|erm)\b")  # "when you you look"
_BACK_REFERENCE = re.compile(r"R|W[B,]")  # The tagger may take "that" for a conjunction where no clause follows.
_SPACE_AFTER_WIDE_SIGN = regex.compile(r"(?<=[\u3001\u3002\uff0c\uff01]) ")


def summary(passage: Passage, keywords: Sequence[Keyword], duration: float) -> tuple[str, TimeRange | None]:
    """Return the most central sentence that can stand alone, with a second if it is short, and their time range."""
    prose = passage.prose
    usable = [index for index, sentence in enumerate(prose) if _is_quotable(sentence, keywords, duration)]
    relevance = passage.relevance([prose[index].tagged.text for index in usable])
    scores = {
        index: cosine + _merit(prose[index], keywords) + _LEAD_BONUS * (index == 0)
        for index, cosine in zip(usable, relevance, strict=True)
        if cosine >= _MIN_RELEVANCE
    }
    ranked = sorted(scores, key=lambda index: (_touches_edge(prose[index], duration), -scores[index]))
    openers = [index for index in ranked if _stands_alone(prose[index])]
    openers += [index for index in ranked if _length(prose[index]) >= _MIN_DEPENDENT_WORDS]
    if not openers:
        return _second_headline(passage)
    first = openers[0]
    fitting = [index for index in ranked if _may_join(prose, first, index, keywords)]
    second = max(fitting, key=lambda index: scores[index] + _NEIGHBOUR_BONUS * (abs(index - first) == 1), default=first)
    chosen = [prose[index] for index in sorted({first, second})]
    text = " ".join(sentence.quote(opening(sentence), len(sentence.tagged.tokens)) for sentence in chosen)
    return _SPACE_AFTER_WIDE_SIGN.sub("", text), (chosen[0].start, chosen[-1].end)


def _second_headline(passage: Passage) -> tuple[str, TimeRange | None]:
    """Return the first statement after the title, of a story that is told in headlines."""
    for headline in passage.headlines[1:]:
        pattern = headline.tagged.pattern
        if Pos.VERB in pattern and Pos.DOUBTFUL not in pattern and _length(headline) >= _MIN_WORDS:
            return headline.text, (headline.start, headline.end)
    return "", None


def is_whole(sentence: Sentence) -> bool:
    """Return whether a sentence has both its start and its end."""
    letter = next((character for character in sentence.text if character.isalnum()), "")
    return bool(_FULL_STOP.search(sentence.text)) and not letter.islower() and sentence.text[0] not in ".\u2026"


def is_question(sentence: Sentence) -> bool:
    return bool(_QUESTION.search(sentence.text))


def opening(sentence: Sentence) -> int:
    """Return the first token of a sentence after any such words as "And" or "Well,"."""
    tagged, first = sentence.tagged, 0
    while first + 1 < len(tagged.tokens):
        following = tagged.pattern[first + 1]
        is_filler = _FILLER.fullmatch(tagged.words(first, first + 1)) and following in ",DREP"
        if not is_filler and tagged.pattern[first] not in (Pos.CONJUNCTION, Pos.INTERJECTION):
            break
        first += 2 if following == Pos.PUNCTUATION else 1
    if first and re.match("P,[DN]", tagged.pattern[first:]) and "V" in tagged.pattern[first + 2 :].split(",")[0]:
        return first + 2  # "Yes, Sarah, the police say" is said to Sarah.
    return first


def coverage(tokens: Iterable[Token], keywords: Sequence[Keyword]) -> float:
    """Return the share of the keywords, by score, that the tokens hold."""
    lemmas = {token.lemma for token in tokens}
    held = sum(keyword.score * len(keyword.lemmas & lemmas) / len(keyword.lemmas) for keyword in keywords)
    return held / sum(keyword.score for keyword in keywords) if held else 0.0


def _is_quotable(sentence: Sentence, keywords: Sequence[Keyword], duration: float) -> bool:
    pattern = sentence.tagged.pattern[opening(sentence) :]
    if not is_whole(sentence) or sentence.score < MIN_QUOTED_SCORE or Pos.DOUBTFUL in pattern:
        return False
    if _length(sentence) < _MIN_WORDS or len(sentence.text) > _MAX_CHARACTERS:
        return False
    if _STUMBLE.search(sentence.text):
        return False
    if Pos.VERB not in pattern and Pos.UNTAGGED not in pattern:
        return False
    nouns = sum(map(pattern.count, (Pos.NOUN, Pos.NAME, Pos.UNTAGGED)))
    says_something = nouns >= (_MIN_NOUNS if coverage(sentence.tagged.tokens, keywords) else _MIN_NOUNS + 1)
    return says_something and not _is_cut_off(sentence, duration)


def _is_cut_off(sentence: Sentence, duration: float) -> bool:
    """Return whether an end of the video cuts a sentence. The recogniser gives it a capital and a stop all the same."""
    pattern = sentence.tagged.pattern.rstrip(Pos.PUNCTUATION)
    is_cut_at_start = sentence.start < _EDGE_SECONDS and pattern[0] not in "DNP"
    is_cut_at_end = sentence.end > duration - _EDGE_SECONDS and pattern[-1] not in "NP"
    return sentence.source == Source.SPEECH and (is_cut_at_start or is_cut_at_end)


def _touches_edge(sentence: Sentence, duration: float) -> bool:
    return sentence.start < _EDGE_SECONDS or sentence.end > duration - _EDGE_SECONDS


def _stands_alone(sentence: Sentence) -> bool:
    """Return whether a sentence is a statement whose subject needs no earlier sentence to explain it."""
    subject = sentence.tagged.pattern[opening(sentence) :].partition(Pos.VERB)[0]
    return bool(re.match(r"[^R]*?[NPEU]", subject)) and not is_question(sentence)


def _length(sentence: Sentence) -> int:
    """Return the number of words in a sentence."""
    return len(sentence.tagged.pattern[opening(sentence) :].replace(Pos.PUNCTUATION, ""))


def _merit(sentence: Sentence, keywords: Sequence[Keyword]) -> float:
    pronouns = sum(map(sentence.tagged.pattern.count, (Pos.PRONOUN, Pos.PARTICIPANT)))
    merit = _COVERAGE_WEIGHT * coverage(sentence.tagged.tokens, keywords) - _PRONOUN_PENALTY * pronouns
    return merit + _WORD_BONUS * min(_length(sentence), _ENOUGH_WORDS) - DOUBT_PENALTY * sentence.doubt


def _may_join(prose: Sequence[Sentence], first: int, second: int, keywords: Sequence[Keyword]) -> bool:
    """Return whether a second sentence fits beside the first, and opens the story or brings another keyword."""
    one, other = prose[first], prose[second]
    if first == second or len(one.text) >= _ENOUGH_CHARACTERS or len(one.text + other.text) > _MAX_CHARACTERS:
        return False
    follows_on = second == first + 1 and not is_question(other)
    # Across a gap, "him" or "it" would seem to mean something in the earlier sentence.
    misleads = abs(second - first) > 1 and bool(_BACK_REFERENCE.search(prose[max(first, second)].tagged.pattern))
    is_new = coverage([*one.tagged.tokens, *other.tagged.tokens], keywords) > coverage(one.tagged.tokens, keywords)
    return (is_new or second == 0) and (follows_on or _stands_alone(other)) and not misleads
