"""Writes utterances down, with their language and the time of each word."""

import os
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rushes.features.devices import Device, cores
from rushes.words.lines import Line, Source, Track
from rushes.words.speech import models
from rushes.words.speech.finding import RATE, WINDOW, Utterance
from rushes.words.speech.sentences import Word, lines

_BATCH = 8  # windows. A step of the decoder costs little more for many than for one.
_BEAM = 5
_HOP = 160  # samples in a frame of the spectrogram
_OTHER_LANGUAGE = 0.8  # how sure it must be to leave the language that has been spoken most
_CLEAR, _LEAST_SCORE, _LEAST_SCORE_IF_QUIET = -0.25, -1.1, -0.6  # mean log-probability of a token
_LOOP = 2.2  # how far text compresses when it goes round and round
_SLOWEST = 1.5  # tokens a second; fewer, and it has stopped early


@dataclass(frozen=True)
class _Clip:
    states: NDArray[Any]  # the encoder's
    length: int  # samples
    language: str
    tokenizer: Any


@dataclass(frozen=True, order=True)
class _Hearing:
    believed: bool
    complete: bool
    score: float
    tokens: list[int]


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
        *,
        unheard: Callable[[float, float], None] = lambda start, end: None,
    ) -> list[Track]:
        """Return a track for each language, the most spoken first.

        `languages` are those that the model may choose from. `unheard` is called with the start and the end, in
        seconds, of each stretch of speech that gave no usable words.
        """
        found: dict[str, list[Line]] = {}
        spoken: Counter[str] = Counter()
        windows = _windows(utterances)
        while batch := list(islice(windows, _BATCH)):
            clips = []
            for window in batch:
                checkpoint()
                clips.append(self._encoded(window, spoken, languages))
            for window, clip, heard in zip(batch, clips, self._hear(clips, beam=1), strict=True):
                checkpoint()
                words = self._words(clip, heard)
                if not words:
                    unheard(window[0].start, window[-1].start + len(window[-1].samples) / RATE)
                found.setdefault(clip.language, []).extend(lines(_in_place(words, window)))
        ordered = sorted(found, key=lambda language: -len(found[language]))
        return [Track(Source.SPEECH, tuple(found[language]), language) for language in ordered if found[language]]

    def _encoded(self, window: Sequence[Utterance], spoken: Counter[str], allowed: Collection[str]) -> _Clip:
        from faster_whisper.tokenizer import Tokenizer

        samples, model = np.concatenate([one.samples for one in window]), self._whisper.model
        # It was trained on sound that is padded with silence, and does far worse on a padded spectrogram.
        spectrogram = self._whisper.feature_extractor(np.pad(samples, (0, WINDOW - len(samples))))
        encoded = model.encode(_stored([spectrogram[:, : WINDOW // _HOP]]), to_cpu=True)
        language = self._language(encoded, len(samples) // _HOP, spoken, allowed)
        tokenizer = Tokenizer(self._whisper.hf_tokenizer, model.is_multilingual, "transcribe", language)
        return _Clip(np.array(encoded)[0], len(samples), language, tokenizer)

    def _language(self, encoded: Any, length: int, spoken: Counter[str], allowed: Collection[str]) -> str:
        if not self._whisper.model.is_multilingual:
            return "en"
        every = {token[2:-2]: chance for token, chance in self._whisper.model.detect_language(encoded)[0]}
        chances = {language: every[language] for language in allowed if language in every} or every
        best, total = max(chances, key=chances.__getitem__), sum(chances.values()) or 1
        spoken.update({language: round(length * chance / total) for language, chance in chances.items()})
        return best if chances[best] / total >= _OTHER_LANGUAGE else spoken.most_common(1)[0][0]

    def _words(self, clip: _Clip, heard: _Hearing) -> list[Word]:
        """Most speech is clear at the first hearing. Asked for times as well, it goes wrong in other places."""
        for timed in (False, True):
            if not (heard.complete and (timed or heard.score > _CLEAR)):
                heard = max(heard, *self._hear([clip], _BEAM, timed=timed))
        if not (heard.believed and heard.tokens):
            return []
        (aligned,) = self._whisper.find_alignment(
            clip.tokenizer, [heard.tokens], _stored([clip.states]), clip.length // _HOP
        )
        return [Word(one["word"], float(one["start"]), float(one["end"])) for one in aligned]

    def _hear(self, clips: Sequence[_Clip], beam: int, *, timed: bool = False) -> list[_Hearing]:
        results = self._whisper.model.generate(
            _stored([clip.states for clip in clips]),
            [clip.tokenizer.sot_sequence + [clip.tokenizer.no_timestamps] * (not timed) for clip in clips],
            beam_size=beam,
            max_length=min(40 + 24 * max(clip.length for clip in clips) // RATE, 448),  # It writes half of this.
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=[-1, *clips[0].tokenizer.non_speech_tokens],
        )
        return list(map(_judged, clips, results))


def _judged(clip: _Clip, result: Any) -> _Hearing:
    tokens = [token for token in result.sequences_ids[0] if token < clip.tokenizer.eot]
    text, score = clip.tokenizer.decode(tokens).encode(), result.scores[0]
    loops = len(text) > _LOOP * len(zlib.compress(text))
    believed = not loops and score >= (_LEAST_SCORE_IF_QUIET if result.no_speech_prob > 0.6 else _LEAST_SCORE)
    return _Hearing(believed, believed and len(tokens) >= _SLOWEST * clip.length / RATE, score, tokens)


def _stored(arrays: Sequence[NDArray[Any]]) -> Any:
    from ctranslate2 import StorageView

    return StorageView.from_array(np.ascontiguousarray(arrays))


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
