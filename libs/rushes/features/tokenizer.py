"""Splits text into a model's tokens without loading its whole vocabulary.

A multilingual tokenizer takes a second to load, and holds hundreds of megabytes. But a word can only be made of the
tokens that occur within it. So the vocabulary is kept in SQLite, and the library is given just those for each word.
"""

import json
import sqlite3
import threading
from collections import defaultdict
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import tokenizers

from rushes.features.conversions import converted

_CACHED_WORDS = 20_000
_ANY_WORD = {"type": "Unigram", "unk_id": 0, "vocab": [["<any word>", 0.0]]}  # a model that leaves each word whole


class Tokenizer:
    """Gives the same ids as the `tokenizer.json` that it is made from. It is safe to share between threads.

    A special token that somebody types, such as "<eos>", is text.
    """

    def __init__(self, file: Path) -> None:
        with converted(file, "tokenizer-1", partial(_convert, file)) as folder:
            self._settings = json.loads((folder / "settings.json").read_bytes())
            self._splitter = tokenizers.Tokenizer.from_file(str(folder / "splitter.json"))
            address = f"{(folder / 'tokens.sqlite').as_uri()}?immutable=1"
            self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
        self._splitter.encode_special_tokens = True
        self._lock = threading.Lock()
        self._ids_of_word = lru_cache(_CACHED_WORDS)(self._look_up)
        self.pad_id: int = self._settings["pad_id"]

    def __del__(self) -> None:
        if database := getattr(self, "_database", None):
            database.close()

    def ids(self, text: str) -> list[int]:
        """Return the ids of the text's own tokens."""
        words = self._splitter.encode(text, add_special_tokens=False)
        ids = []
        for word, added_id in zip(words.tokens, words.ids, strict=True):
            if added_id:
                ids.append(self._settings["added"][self._splitter.id_to_token(added_id)])
            else:
                ids += self._ids_of_word(word)
        return ids

    def sequence(self, text: str, max_length: int | None = None) -> list[int]:
        """Return what the model reads: the text's ids, cut short if need be, between those that open and close it."""
        opening, closing_ids = self._settings["opening"], self._settings["closing"]
        room = max_length - len(opening) - len(closing_ids) if max_length else None
        return [*opening, *self.ids(text)[:room], *closing_ids]

    def _look_up(self, word: str) -> list[int]:
        """Return the ids of a word, as the model of all the tokens that it could hold splits it."""
        model, longest = self._settings["model"], self._settings["longest"]
        parts = {word[start : start + length] for start in range(len(word)) for length in range(1, longest + 1)}
        parts |= {(model.get("continuing_subword_prefix") or "") + part for part in parts}
        parts |= {f"<0x{byte:02X}>" for byte in word.encode()}
        query = "SELECT token, id, detail FROM tokens WHERE token IN (SELECT value FROM json_each(?)) ORDER BY id"
        with self._lock:
            rows = self._database.execute(query, [json.dumps([*parts, *self._settings["always"]])]).fetchall()
        excerpt = tokenizers.Tokenizer.from_str(json.dumps({"model": _excerpt(model, rows)}))
        return [rows[token.id][1] for token in excerpt.model.tokenize(word)]


def _excerpt(model: dict[str, Any], rows: list[tuple[str, int, str]]) -> dict[str, Any]:
    """Return a model that has only these tokens, numbered from 0."""
    if model["type"] == "Unigram":
        unknown = [token_id for _, token_id, _ in rows].index(model["unk_id"])
        return model | {"vocab": [(token, json.loads(score)) for token, _, score in rows], "unk_id": unknown}
    vocabulary = {token: number for number, (token, _, _) in enumerate(rows)}
    ranked_merges = sorted(merge for _, _, merges in rows for merge in json.loads(merges))
    possible = [pair for _, pair in ranked_merges if vocabulary.keys() >= set(pair)]
    return model | {"vocab": vocabulary, "merges": possible}


def _convert(file: Path, target: Path) -> None:
    whole = tokenizers.Tokenizer.from_file(str(file))
    pad_id = (whole.padding or {"pad_id": whole.token_to_id("</s>")})["pad_id"]
    whole.no_padding()
    whole.no_truncation()
    example = whole.encode("a")
    first, length = example.special_tokens_mask.index(0), example.special_tokens_mask.count(0)
    description = json.loads(whole.to_str())
    model = description["model"]
    rows, always = _rows(model)
    settings = {
        "model": {name: value for name, value in model.items() if name not in ("vocab", "merges")},
        "longest": max(len(token) for token, _, _ in rows),
        "always": always,
        "added": {token["content"]: token["id"] for token in description["added_tokens"]},
        "opening": example.ids[:first],
        "closing": example.ids[first + length :],
        "pad_id": pad_id,
    }
    (target / "settings.json").write_text(json.dumps(settings))
    (target / "splitter.json").write_text(json.dumps(description | {"model": _ANY_WORD}))
    with closing(sqlite3.connect(target / "tokens.sqlite")) as database, database:
        database.execute("CREATE TABLE tokens (token TEXT PRIMARY KEY, id INTEGER, detail TEXT) WITHOUT ROWID")
        database.executemany("INSERT OR REPLACE INTO tokens VALUES (?, ?, ?)", sorted(rows))


def _rows(model: dict[str, Any]) -> tuple[list[tuple[str, int, str]], list[str]]:
    """Return each token with its id and its score, or the merges that make it; and the tokens that any word needs."""
    if model["type"] == "Unigram":
        rows = [(token, number, json.dumps(score)) for number, (token, score) in enumerate(model["vocab"])]
        rarest, _ = min(model["vocab"], key=lambda entry: entry[1])  # An unknown letter's score follows from this.
        return rows, [model["vocab"][model["unk_id"]][0], rarest]
    merges = defaultdict(list)
    for rank, (left, right) in enumerate(model.get("merges", ())):
        merges[left + right].append((rank, (left, right)))
    return [(token, number, json.dumps(merges[token])) for token, number in model["vocab"].items()], [
        model["unk_token"]
    ]
