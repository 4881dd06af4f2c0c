"""Finds the names of people, organisations and places, with a BERT model that tags each word."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rushes.text.terms import spans, term
from rushes.types.words import Entity
from rushes.words.bert import Bert
from rushes.words.rarity import COMMON, rarity

FILES = ("config.json", "vocab.txt", "model.safetensors")

_KINDS = {"PER": "person", "ORG": "organisation", "LOC": "place"}
_MAX_TOKENS = 160  # that are read at once
_MIN_CONFIDENCE = 0.7


@dataclass
class _Mention:
    kind: str  # as the model names it
    start: int
    end: int
    confidence: float


class EntityTagger:
    """Recognises named entities. It is safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import BertWordPieceTokenizer

        self._tag = Bert(folder, head="classifier")
        labels = self._tag.config["id2label"]
        self._labels = [labels[str(number)] for number in range(len(labels))]
        self._tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=False)
        self._tokenizer.enable_truncation(_MAX_TOKENS)

    def entities(self, text: str, language: str) -> Iterator[tuple[int, Entity]]:
        """Yield each mention of a name, with the character at which it starts."""
        text = _with_case(text, language)
        for mention in self._mentions(text):
            name = text[mention.start : mention.end]
            if mention.confidence >= _MIN_CONFIDENCE and len(name) > 1 and _is_plausible(name, mention.kind, language):
                yield mention.start, Entity(name, _KINDS.get(mention.kind, "other"))

    def _mentions(self, text: str) -> list[_Mention]:
        from scipy.special import softmax

        mentions: list[_Mention] = []
        encoded = self._tokenizer.encode(text)
        inside = False
        for part in (encoded, *encoded.overflowing):
            probabilities = softmax(self._tag(part.ids), axis=1)
            tokens = list(zip(part.tokens, part.offsets, probabilities, strict=True))
            for token, (start, end), by_label in tokens[1:-1]:
                position, _, kind = self._labels[by_label.argmax()].partition("-")
                continues_word = token.startswith("##")  # A word's first piece decides for all of it.
                if inside and (continues_word or position == "I"):
                    mentions[-1].end = end
                    continue
                inside = bool(kind) and not continues_word
                if inside:
                    mentions.append(_Mention(kind, start, end, 1 - float(by_label[self._labels.index("O")])))
        return mentions


def _is_plausible(name: str, kind: str, language: str) -> bool:
    """Return whether a name is plausible. The model knows English, and in German takes every noun for a name."""
    words = [term(name[start:end]) for start, end in spans(name)]
    is_ordinary = sum(rarity(word, "en") - rarity(word, language) for word in words) > 1.5 * len(words)
    is_place_or_full_name = kind == "LOC" or (kind == "PER" and len(words) > 1)
    return not is_ordinary or (is_place_or_full_name and all(rarity(word, language) > COMMON for word in words[:-1]))


def _with_case(text: str, language: str) -> str:
    """Restore the letter case of a text that is mostly capitals, as banners are, since the model cannot read it."""
    if sum(map(str.isupper, text)) <= sum(map(str.islower, text)):
        return text
    letters = list(text)
    for start, end in spans(text):
        word = text[start:end]
        cased = word.lower() if rarity(term(word), language) < 3.5 else word.capitalize()
        letters[start:end] = cased if len(cased) == len(word) else word
    return "".join(letters)
