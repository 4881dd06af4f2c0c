"""Finds the names of people, organisations and places, with a BERT model that tags each word."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from rushes.errors import ModelError
from rushes.features.cpu.graph import Array, Linear, Node, Rounding
from rushes.text.terms import spans, term
from rushes.types.lines import Entity
from rushes.types.ranges import CharacterRange
from rushes.words.rarity import COMMON, rarity

FILES = ("config.json", "vocab.txt", "model.safetensors")

_KINDS = {"PER": "person", "ORG": "organisation", "LOC": "place"}
_TOKENS = 160  # that are read at once
_LEAST_CONFIDENCE = 0.7


class Tagger:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import BertWordPieceTokenizer

        config = json.loads((folder / "config.json").read_bytes())
        if config.get("model_type") != "bert":
            raise ModelError(f"{folder} is not a BERT model that tags names. Leave entity_model unset.")
        self._labels = [config["id2label"][str(number)] for number in range(len(config["id2label"]))]
        self._tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=False)
        self._tokenizer.enable_truncation(_TOKENS)
        self._tag = _network(folder, config)

    def entities(self, text: str, language: str) -> Iterator[tuple[int, Entity]]:
        """Each mention, with its place in the text."""
        text = _with_case(text, language)
        for kind, (start, end), confidence in self._mentions(text):
            name = text[start:end]
            words = [term(name[first:last]) for first, last in spans(name)]
            # The model knows English. In German it takes every noun for a name.
            ordinary = sum(rarity(one, "en") - rarity(one, language) for one in words) > 1.5 * len(words)
            plausible = kind == "LOC" or (kind == "PER" and len(words) > 1)
            plausible &= all(rarity(one, language) > COMMON for one in words[:-1])
            if confidence >= _LEAST_CONFIDENCE and len(name) > 1 and (plausible or not ordinary):
                yield start, Entity(name, _KINDS.get(kind, "other"))

    def _mentions(self, text: str) -> list[tuple[str, CharacterRange, float]]:
        from scipy.special import softmax

        found: list[tuple[str, CharacterRange, float]] = []
        encoded, inside = self._tokenizer.encode(text), False
        for part in (encoded, *encoded.overflowing):
            chances = softmax(self._tag(np.array(part.ids)), axis=1)
            for token, (start, end), own in list(zip(part.tokens, part.offsets, chances, strict=True))[1:-1]:
                place, _, kind = self._labels[own.argmax()].partition("-")
                # A word's first piece decides for all of it.
                if inside and (token.startswith("##") or place == "I"):
                    found[-1] = found[-1][0], (found[-1][1][0], end), found[-1][2]
                elif inside := bool(kind) and not token.startswith("##"):
                    found.append((kind, (start, end), 1 - float(own[self._labels.index("O")])))
        return found


def _with_case(text: str, language: str) -> str:
    """Banners and old captions are all in capitals, which the model cannot read."""
    letters = list(text)
    for start, end in spans(text) if sum(map(str.isupper, text)) > sum(map(str.islower, text)) else ():
        word = text[start:end]
        cased = word.lower() if rarity(term(word), language) < 3.5 else word.capitalize()
        letters[start:end] = cased if len(cased) == len(word) else word
    return "".join(letters)


def _network(folder: Path, config: dict[str, int]) -> Callable[[np.ndarray], Array]:
    """From token ids to each one's logits. It is built from the weights, as the picture encoder is."""
    from rushes.features.cpu.int8 import Int8Graph

    weights = {name.removeprefix("bert."): one for name, one in load_file(folder / "model.safetensors").items()}
    graph, width = Int8Graph(), config["hidden_size"]

    def layers(x: Node, *names: str, rounding: Rounding = Rounding.BY_TOKEN) -> list[Node]:
        return graph.linear(x, [Linear(weights[f"{one}.weight"], weights[f"{one}.bias"], rounding) for one in names])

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
