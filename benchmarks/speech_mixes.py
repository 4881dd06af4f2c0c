"""Makes the hard cases of broadcast sound from real clips: a change of language, a music bed, and a voice-over."""

import csv
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from rushes.types.arrays import Samples
from rushes.words.speech.finding import RATE, STEP

_EUROPEAN = ("de", "es", "fr", "it", "nl", "pl", "pt")
_OTHER = ("ar", "hi", "cy")
_PAUSE = np.zeros(RATE // 4, np.float32)
_MAX_CLIP_SECONDS = 16
_LEAD_IN_SECONDS, _DUCKED_DECIBELS = 3, -12


@dataclass(frozen=True)
class Turn:
    start: float
    end: float
    language: str
    text: str


@dataclass(frozen=True)
class Mix:
    kind: str
    sound: Samples
    turns: list[Turn]  # those that should be transcribed


@dataclass(frozen=True)
class Clip:
    file: Path
    language: str
    text: str


def rows(table: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(table.read_text("utf-8").splitlines()))


def sound_of(path: Path) -> Samples:
    with av.open(path) as clip:
        resampler = av.AudioResampler("fltp", "mono", RATE)
        frames = [resampled for frame in clip.decode(audio=0) for resampled in resampler.resample(frame)]
    return np.asarray(np.hstack([frame.to_ndarray() for frame in frames])[0], np.float32)


def clips(data: Path) -> list[Clip]:
    table = rows(data / "speech/transcripts.csv")
    return [Clip(data / "speech" / row["file"], row["language"], row["text"]) for row in table]


def mixes(data: Path) -> Iterator[Mix]:
    """Yield the same 33 mixes each time."""
    choose = random.Random(0)
    read_aloud = [clip for clip in clips(data) if clip.file.name.startswith(("cv", "fleurs"))]
    short = [clip for clip in read_aloud if len(_trimmed(clip.file)) < _MAX_CLIP_SECONDS * RATE]
    tunes = [data / "sounds" / row["file"] for row in rows(data / "sounds/sounds.csv") if row["sound"] == "music"]

    def some(*languages: str) -> list[Clip]:
        return [choose.choice([clip for clip in short if clip.language == language]) for language in languages]

    for language in _EUROPEAN:
        yield _joined("English and another European language", some("en", language, "en", language))
    for first, second in zip(_OTHER * 2, ("en",) * 3 + ("de", "fr", "es"), strict=True):
        yield _joined("Arabic, Hindi or Welsh and a European language", some(first, second, first, second))
    for language in ("en", "en", "de", "es", "fr"):
        speech, tune = _joined("", some(language, language, language)), _trimmed(choose.choice(tunes))
        for decibels in (-10, 0):
            bed = _gain(decibels) * np.resize(tune, len(speech.sound))
            yield Mix(f"music at {decibels} dB", speech.sound + bed, speech.turns)
    for language in _EUROPEAN + _OTHER:
        yield _voice_over(_joined("", some(*[language] * 4)), _joined("", some("en", "en")))


def _joined(kind: str, chosen: Sequence[Clip]) -> Mix:
    sound, turns = _PAUSE, []
    for clip in chosen:
        start = len(sound) / RATE
        sound = np.concatenate([sound, _trimmed(clip.file), _PAUSE])
        turns.append(Turn(start, (len(sound) - len(_PAUSE)) / RATE, clip.language, clip.text))
    return Mix(kind, sound, turns)


def _voice_over(original: Mix, interpreter: Mix) -> Mix:
    """Return the original alone for a moment, and then turned down under the interpreter."""
    lead_in = _LEAD_IN_SECONDS * RATE
    sound = np.resize(original.sound, lead_in + len(interpreter.sound))
    sound[lead_in:] = _gain(_DUCKED_DECIBELS) * sound[lead_in:] + interpreter.sound
    text = " ".join(turn.text for turn in interpreter.turns)
    return Mix("an English voice-over", sound, [Turn(_LEAD_IN_SECONDS, len(sound) / RATE, "en", text)])


def _trimmed(path: Path) -> Samples:
    """Return a clip at a standard loudness, without the quiet at its ends."""
    sound = sound_of(path)
    loudness = sound[: len(sound) // STEP * STEP].reshape(-1, STEP).std(axis=1)
    loud = np.flatnonzero(loudness > 0.1 * loudness.max())
    sound = sound[max(loud[0] - 3, 0) * STEP : (loud[-1] + 4) * STEP]
    return np.asarray(0.05 * sound / sound.std(), np.float32)


def _gain(decibels: float) -> np.float32:
    return np.float32(10 ** (decibels / 20))
