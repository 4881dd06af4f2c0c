"""Finds the names of people, organisations and places, with a BERT model that tags each word."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rushes.text.terms import spans, term
from rushes.types.arrays import Floats
from rushes.types.words import Entity
from rushes.words.bert import Bert
from rushes.words.rarity import COMMON, rarity

FILES = ("config.json", "vocab.txt", "model.safetensors")

_KINDS = {"PER": "person", "ORG": "organisation", "LOC": "place"}
_MAX_TOKENS = 160  # that are read at once
_MIN_CONFIDENCE = 0.8
_MIN_CONFIDENCE_OF_LONG_NAME = 0.5  # Three words or more are surely a name, even if it may be of either of two kinds.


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
        """Yield each mention of a name, with the character at which it starts. The model cannot read capitals."""
        for mention in self._find_mentions(text):
            name = text[mention.start : mention.end]
            least = _MIN_CONFIDENCE_OF_LONG_NAME if name.count(" ") >= 2 else _MIN_CONFIDENCE
            if mention.confidence >= least and len(name) > 1 and _is_plausible(name, mention.kind, language):
                yield mention.start, Entity(name, _KINDS.get(mention.kind, "other"))

    def _find_mentions(self, text: str) -> list[_Mention]:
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
                    mention = mentions[-1]
                    mention.end = end
                    mention.confidence = max(mention.confidence, self._probability(mention.kind, by_label))
                    continue
                inside = bool(kind) and not continues_word
                if inside:
                    mentions.append(_Mention(kind, start, end, self._probability(kind, by_label)))
        return mentions

    def _probability(self, kind: str, by_label: Floats) -> float:
        """Return the probability that a word is in a name of this kind, whether at its start or further in."""
        return sum(float(by_label[index]) for index, label in enumerate(self._labels) if label.endswith(kind))


def _is_plausible(name: str, kind: str, language: str) -> bool:
    """Return whether a name is plausible. The model knows English, and in German takes every noun for a name."""
    words = [term(name[start:end]) for start, end in spans(name)]
    is_ordinary = sum(rarity(word, "en") - rarity(word, language) for word in words) > 1.5 * len(words)
    is_place_or_full_name = kind == "LOC" or (kind == "PER" and len(words) > 1)
    return not is_ordinary or (is_place_or_full_name and all(rarity(word, language) > COMMON for word in words[:-1]))
