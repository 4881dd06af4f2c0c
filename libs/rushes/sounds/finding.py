"""Finds the ranges of speech, music, silence and the other built-in sounds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rushes.features.spectrograms import RATE
from rushes.sounds import network
from rushes.sounds.encoder import WIDTH, WINDOW_SECONDS, SoundEncoder
from rushes.types.annotations import Annotation
from rushes.types.arrays import Floats, Indices, Samples, Vectors
from rushes.words.speech.finding import SPEECH_PROBABILITY, STEP_SECONDS, Block, runs

SPEECH, MUSIC, SILENCE = "speech", "music", "silence"
BUILT_IN = (*network.NAMES, SILENCE)

_PIECES_A_SECOND = 10  # Silence and speech are timed to so fine a step, and other sounds to the second.
_SILENT_RMS = 10 ** (-60 / 20)
_MIN_SILENT_SECONDS = 2.0  # Anything shorter is a pause.
_MAX_PAUSE_SECONDS = 1.5  # within a range of speech
_MIN_VOICE_PROBABILITY = 0.2  # The voice detector takes some barks and cries for speech, which the network does not.


@dataclass(frozen=True)
class Rule:
    """Says how the probabilities of each second become ranges. A range must be sure somewhere, and may then fade."""

    sure: float = 0.8
    faint: float = 0.5
    min_sure_seconds: int = 2
    max_gap_seconds: int = 1


_MUSIC_RULE = Rule(faint=0.35, min_sure_seconds=3, max_gap_seconds=4)  # It dips under a voice, and goes on.


@dataclass(frozen=True)
class Embeddings:
    """Holds the seconds of a video in which a taught sound can be found. Speech is left out, as it shows who speaks."""

    seconds: Indices
    vectors: Vectors


def find_sounds(blocks: Iterable[Block], encoder: SoundEncoder, duration: float) -> tuple[list[Annotation], Embeddings]:
    """Return a video's sounds in order of start, and what is kept for finding others later."""
    piece_count = max(int(np.ceil(duration * _PIECES_A_SECOND)), 1)
    speech = np.zeros(piece_count, np.float32)
    levels, probabilities, kept_vectors, kept_seconds = [], [], [], []
    first_second = 0
    for samples in _whole_windows(_noting_speech(blocks, speech)):
        level = samples.reshape(-1, RATE // _PIECES_A_SECOND).std(axis=1)
        is_audible = level.reshape(-1, _PIECES_A_SECOND).max(axis=1) > _SILENT_RMS
        vectors = encoder.embed(samples) if is_audible.any() else np.zeros((len(is_audible), WIDTH), np.float32)
        likelihoods = network.probabilities(vectors) * is_audible[:, None]
        is_kept = is_audible & (likelihoods[:, network.NAMES.index(SPEECH)] < _MIN_VOICE_PROBABILITY)
        levels.append(level)
        probabilities.append(likelihoods)
        kept_vectors.append(vectors[is_kept].astype(np.float16))
        kept_seconds.append(first_second + np.flatnonzero(is_kept))
        first_second += len(is_audible)
    if not levels:
        return [], Embeddings(np.zeros(0, np.intp), np.zeros((0, WIDTH), np.float32))

    by_name = dict(zip(network.NAMES, np.concatenate(probabilities).T, strict=True))
    spoken = list(_speech(speech, by_name.pop(SPEECH)))
    sounds = [*spoken, *_silence(np.concatenate(levels), piece_count)]
    for name, column in by_name.items():
        sounds += ranges(name, column, _MUSIC_RULE if name == MUSIC else Rule())
    kept = Embeddings(np.concatenate(kept_seconds), np.concatenate(kept_vectors))
    return within(sounds, duration), _outside(kept, spoken)


def ranges(name: str, probabilities: Floats, rule: Rule) -> Iterator[Annotation]:
    """Yield the ranges of one sound, from its probability in each second."""
    for start, end in _bridged(runs(probabilities >= rule.faint), rule.max_gap_seconds):
        sure = probabilities[start:end][probabilities[start:end] >= rule.sure]
        if len(sure) >= rule.min_sure_seconds:
            yield Annotation(float(start), float(end), name, score=round(float(sure.mean()), 3))


def within(sounds: Iterable[Annotation], duration: float) -> list[Annotation]:
    """Return sounds in order of start, with none running past the video's end."""
    inside = [sound for sound in sounds if sound.start < duration]
    cut = [Annotation(sound.start, min(sound.end, duration), sound.text, score=sound.score) for sound in inside]
    return sorted(cut, key=lambda sound: (sound.start, sound.text))


def _outside(embeddings: Embeddings, spoken: Iterable[Annotation]) -> Embeddings:
    """Leave out the seconds of speech that the network missed under music or noise, and the voice detector did not."""
    spoken_seconds = [second for each in spoken for second in range(int(each.start), int(np.ceil(each.end)))]
    is_kept = ~np.isin(embeddings.seconds, spoken_seconds)
    return Embeddings(embeddings.seconds[is_kept], embeddings.vectors[is_kept])


def _noting_speech(blocks: Iterable[Block], speech: Floats) -> Iterator[Samples]:
    """Yield each block's mix, and write the voice detector's probability for each of its pieces into `speech`."""
    for block in blocks:
        for utterance in block.utterances:
            times = utterance.start + STEP_SECONDS * np.arange(len(utterance.probabilities))
            pieces = np.minimum(times * _PIECES_A_SECOND, len(speech) - 1).astype(np.intp)
            np.maximum.at(speech, pieces, utterance.probabilities)
        yield block.mix


def _whole_windows(mixes: Iterable[Samples]) -> Iterator[Samples]:
    """Yield the same sound, cut at the edges of the encoder's windows. The last piece is filled up with its mirror."""
    window = WINDOW_SECONDS * RATE
    held = np.zeros(0, np.float32)
    for mix in mixes:
        held = np.concatenate([held, mix])
        whole, held = np.split(held, [len(held) // window * window])
        if len(whole):
            yield whole
    if len(held):
        yield np.pad(held, (0, window - len(held)), "symmetric")


def _speech(by_piece: Floats, by_second: Floats) -> Iterator[Annotation]:
    for first, end in _bridged(runs(by_piece > SPEECH_PROBABILITY), round(_MAX_PAUSE_SECONDS * _PIECES_A_SECOND)):
        start, stop = first / _PIECES_A_SECOND, end / _PIECES_A_SECOND
        if by_second[int(start) : int(stop) + 1].max(initial=0) >= _MIN_VOICE_PROBABILITY:
            score = round(float(by_piece[first:end][by_piece[first:end] > SPEECH_PROBABILITY].mean()), 3)
            yield Annotation(start, stop, SPEECH, score=score)


def _silence(levels: Floats, piece_count: int) -> Iterator[Annotation]:
    """Yield the silences. A video is silent from where its sound ends."""
    is_silent = np.pad(levels[:piece_count], (0, max(piece_count - len(levels), 0))) < _SILENT_RMS
    for first, end in runs(is_silent):
        if end - first >= _MIN_SILENT_SECONDS * _PIECES_A_SECOND:
            yield Annotation(first / _PIECES_A_SECOND, end / _PIECES_A_SECOND, SILENCE, score=1.0)


def _bridged(spans: Iterable[tuple[int, int]], max_gap: int) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        if joined and start - joined[-1][1] <= max_gap:
            joined[-1] = joined[-1][0], end
        else:
            joined.append((start, end))
    return joined
