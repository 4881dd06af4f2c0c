"""Finds the names of people, organisations and places, with a BERT model that tags each word."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from rushes.errors import ModelError
from rushes.features.cpu.graph import Array, Linear, Node, Rounding
from rushes.text.terms import spans, term
from rushes.types.words import Entity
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

        config = json.loads((folder / "config.json").read_bytes())
        if config.get("model_type") != "bert":
            raise ModelError(f"{folder} is not a BERT model that tags names. Leave entity_model unset.")
        self._labels = [config["id2label"][str(number)] for number in range(len(config["id2label"]))]
        self._tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=False)
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tag = _network(folder, config)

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
            probabilities = softmax(self._tag(np.array(part.ids)), axis=1)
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


def _network(folder: Path, config: dict[str, int]) -> Callable[[np.ndarray], Array]:
    """Build the function from token ids to their logits. It is made from the weights, as the picture encoder is."""
    from rushes.features.cpu.int8 import Int8Graph

    weights = {name.removeprefix("bert."): array for name, array in load_file(folder / "model.safetensors").items()}
    graph, width = Int8Graph(), config["hidden_size"]

    def layers(x: Node, *names: str, rounding: Rounding = Rounding.BY_TOKEN) -> list[Node]:
        linears = [Linear(weights[f"{name}.weight"], weights[f"{name}.bias"], rounding) for name in names]
        return graph.linear(x, linears)

    def normed(x: Node, name: str) -> Node:
        return graph.normalise(x, weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"], 1e-12)

    x = normed(graph.input(None, width), "embeddings")
    for name in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
        query, key, value = layers(x, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        attended = graph.attend(query, key, value, config["num_attention_heads"], width)
        x = normed(graph.add(x, *layers(attended, f"{name}.attention.output.dense")), f"{name}.attention.output")
        hidden = graph.gelu(*layers(x, f"{name}.intermediate.dense"))
        x = normed(graph.add(x, *layers(hidden, f"{name}.output.dense")), f"{name}.output")
    run = graph.compile(*layers(x, "classifier", rounding=Rounding.NEVER))
    words, places, kinds = (weights[f"embeddings.{of}_embeddings.weight"] for of in ("word", "position", "token_type"))
    weights.clear()
    return lambda ids: run((words[ids] + places[: len(ids)] + kinds[0])[None])[0]
