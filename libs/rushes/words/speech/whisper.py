"""Writes utterances down, with their language and the time of each word."""

import os
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rushes.features.devices import Device, cores
from rushes.words.lines import Line, Source, Track
from rushes.words.speech import models
from rushes.words.speech.finding import RATE, WINDOW, Utterance
from rushes.words.speech.sentences import Word, lines

_BEAM = 5
_HOP = 160  # samples in a frame of the spectrogram
_OTHER_LANGUAGE = 0.8  # how sure it must be to leave the language that has been spoken most
_LEAST_SCORE, _LEAST_SCORE_IF_QUIET = -1.1, -0.6  # mean log-probability of a token
_LOOP = 2.2  # how far text compresses when it goes round and round
_SLOWEST = 1.5  # tokens a second; fewer, and it has stopped early


@dataclass(frozen=True)
class _Hearing:
    tokens: list[int]
    believed: bool
    complete: bool


class Whisper:
    """Safe to share between threads."""

    def __init__(self, folder: Path, device: Device) -> None:
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # Its threads would spin on the decoder's cores.
        from faster_whisper import WhisperModel

        where, precision = ("cuda", "float16") if models.can_use_gpu(device) else ("cpu", "int8")
        self._whisper = WhisperModel(str(models.converted(folder)), where, compute_type=precision, cpu_threads=cores())

    def tracks(
        self,
        utterances: Iterable[Utterance],
        languages: Collection[str] = (),
        checkpoint: Callable[[], None] = lambda: None,
    ) -> list[Track]:
        """One for each language, the most spoken first. `languages` are those that it may choose from."""
        found: dict[str, list[Line]] = {}
        spoken: Counter[str] = Counter()
        for window in _windows(utterances):
            checkpoint()
            samples = np.concatenate([one.samples for one in window])
            # It was trained on sound that is padded with silence, and does far worse on a padded spectrogram.
            spectrogram = self._whisper.feature_extractor(np.pad(samples, (0, WINDOW - len(samples))))
            encoded = self._whisper.encode(spectrogram[:, : WINDOW // _HOP])
            language = self._language(encoded, len(samples) // _HOP, spoken, languages)
            if words := self._words(encoded, len(samples), language):
                found.setdefault(language, []).extend(lines(_in_place(words, window)))
        ordered = sorted(found, key=lambda language: -len(found[language]))
        return [Track(Source.SPEECH, tuple(found[language]), language) for language in ordered if found[language]]

    def _language(self, encoded: Any, length: int, spoken: Counter[str], allowed: Collection[str]) -> str:
        if not self._whisper.model.is_multilingual:
            return "en"
        every = {token[2:-2]: chance for token, chance in self._whisper.model.detect_language(encoded)[0]}
        chances = {language: every[language] for language in allowed if language in every} or every
        best, total = max(chances, key=chances.__getitem__), sum(chances.values()) or 1
        spoken.update({language: round(length * chance / total) for language, chance in chances.items()})
        return best if chances[best] / total >= _OTHER_LANGUAGE else spoken.most_common(1)[0][0]

    def _words(self, encoded: Any, length: int, language: str) -> list[Word]:
        from faster_whisper.tokenizer import Tokenizer

        tokenizer = Tokenizer(self._whisper.hf_tokenizer, self._whisper.model.is_multilingual, "transcribe", language)
        heard = self._hear(encoded, length, tokenizer, timed=False)
        if not heard.complete:  # Asked for times as well, it goes wrong in other places.
            again = self._hear(encoded, length, tokenizer, timed=True)
            heard = max(heard, again, key=lambda one: (one.believed, one.complete, len(one.tokens)))
        if not (heard.believed and heard.tokens):
            return []
        (aligned,) = self._whisper.find_alignment(tokenizer, [heard.tokens], encoded, length // _HOP)
        return [Word(one["word"], float(one["start"]), float(one["end"])) for one in aligned]

    def _hear(self, encoded: Any, length: int, tokenizer: Any, *, timed: bool) -> _Hearing:
        (result,) = self._whisper.model.generate(
            encoded,
            [tokenizer.sot_sequence + [tokenizer.no_timestamps] * (not timed)],
            beam_size=_BEAM,
            max_length=min(2 * (20 + 12 * length // RATE), 448),  # It writes half of this at most.
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=[-1, *tokenizer.non_speech_tokens],
        )
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        text = tokenizer.decode(tokens).encode()
        loops = len(text) > _LOOP * len(zlib.compress(text))
        least = _LEAST_SCORE_IF_QUIET if result.no_speech_prob > 0.6 else _LEAST_SCORE
        believed = not loops and result.scores[0] >= least
        return _Hearing(tokens, believed, believed and len(tokens) >= _SLOWEST * length / RATE)


def _windows(utterances: Iterable[Utterance]) -> Iterator[list[Utterance]]:
    """A window costs the same however little is in it, so the silences are left out."""
    window: list[Utterance] = []
    for utterance in utterances:
        if window and sum(len(one.samples) for one in (*window, utterance)) > WINDOW:
            yield window
            window = []
        window.append(utterance)
    if window:
        yield window


def _in_place(words: Sequence[Word], window: Sequence[Utterance]) -> Iterator[Word]:
    """On the video's clock. A word takes in the silence before it, so it belongs to the utterance near its end."""
    edges = np.cumsum([0, *(len(one.samples) / RATE for one in window)]).tolist()
    for word in words:
        heard_at = max(word.start, min(word.end, word.start + 1.5) - 0.15)
        at = min(int(np.searchsorted(edges, heard_at, "right")) - 1, len(window) - 1)
        start, end = (min(max(time, edges[at]), edges[at + 1]) - edges[at] for time in (word.start, word.end))
        yield Word(word.text, window[at].start + start, window[at].start + end)
