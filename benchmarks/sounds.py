"""The built-in sounds and taught ones, on real clips and on television."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import television
from benchmarks.harness import Bench, report
from benchmarks.speech_mixes import rows, sound_of
from rushes.features.checkpoint import download
from rushes.learn.linear import Design, logistic_regression
from rushes.sounds import encoder, network, teaching
from rushes.sounds.finding import SILENCE, SPEECH, Embeddings, find_sounds
from rushes.sounds.training.stock import ESC_NAMES, HELD_OUT_FOLD
from rushes.types.annotations import Annotation
from rushes.types.arrays import Vectors
from rushes.words.speech.finding import RATE, blocks

_TAUGHT_CLIPS = 3


@dataclass(frozen=True)
class Heard:
    seconds: float
    vector: Vectors  # the mean of all its seconds
    sounds: list[Annotation]
    kept: Embeddings


@dataclass(frozen=True)
class Clip:
    sound: str
    fold: str
    was_trained_on: bool
    heard: Heard


def sounds(bench: Bench) -> None:
    """Accuracy on the folds; what the network that ships marks in clips that it never heard; and taught sounds."""
    model = encoder.SoundEncoder(download(encoder.DEFAULT_MODEL, encoder.FILES))
    clips = []
    for row in rows(bench.data / "sounds/sounds.csv"):
        was_trained_on = row["file"].startswith("esc10-") and row["fold"] != HELD_OUT_FOLD
        heard = _listen(bench.data / "sounds" / row["file"], model)
        clips.append(Clip(ESC_NAMES.get(row["sound"], row["sound"]), row["fold"], was_trained_on, heard))
    items = {path.stem: _listen(path, model) for path in television.items(bench)}
    _folds(clips)
    _built_in([clip for clip in clips if not clip.was_trained_on])
    for name, heard in items.items():
        for sound in (sound for sound in heard.sounds if sound.text not in (SPEECH, SILENCE)):
            report(f"television: {name}", f"{sound.text} from {sound.start:.0f} to {sound.end:.0f} s")
    _taught(clips, list(items.values()))


def _listen(path: Path, model: encoder.SoundEncoder) -> Heard:
    sound = sound_of(path)
    seconds = len(sound) / RATE
    return Heard(seconds, model.embed(sound).mean(axis=0), *find_sounds(blocks([[sound[None]]]), model, seconds))


def _folds(clips: Sequence[Clip]) -> None:
    """Fit a logistic regression to the embeddings of four folds, and name the fifth, for the sounds that have five."""
    folds = defaultdict(set)
    for clip in clips:
        folds[clip.sound].add(clip.fold)
    names = [sound for sound, own in folds.items() if len(own) == 5]
    chosen = [clip for clip in clips if clip.sound in names]
    vectors = np.array([clip.heard.vector for clip in chosen])
    labels = np.array([names.index(clip.sound) for clip in chosen])
    right = 0
    for fold in "12345":
        is_test = np.array([clip.fold == fold for clip in chosen])
        scaled = vectors / vectors[~is_test].std(axis=0)
        design = Design.of(scaled[~is_test])
        weights, _ = logistic_regression(design, np.eye(len(names), dtype=np.float32)[labels[~is_test]], 100)
        right += int((design.machine(weights)(scaled[is_test]).argmax(axis=1) == labels[is_test]).sum())
    report(f"five folds, {len(names)} sounds", f"{right} of {len(chosen)}, {right / len(chosen):.1%}")


def _built_in(clips: Sequence[Clip]) -> None:
    for sound in dict.fromkeys(clip.sound for clip in clips):
        own = [{each.text for each in clip.heard.sounds} - {SILENCE} for clip in clips if clip.sound == sound]
        others = Counter(name for names in own for name in names - {sound})
        marked = f"{sum(sound in names for names in own)} of {len(own)} marked" if sound in network.NAMES else len(own)
        report(f"built in: {sound}", f"{marked}; other marks: {dict(others) or 'none'}")


def _taught(clips: Sequence[Clip], items: Sequence[Heard]) -> None:
    """Teach each sound that is not built in from its first three clips, and again from its last three."""
    found = asked = false = others = on_television = lessons = 0
    for sound in sorted({clip.sound for clip in clips} - set(network.NAMES)):
        own = [clip for clip in clips if clip.sound == sound]
        for taught in (own[:_TAUGHT_CLIPS], own[-_TAUGHT_CLIPS:]):
            right = np.vstack([clip.heard.kept.vectors for clip in taught])
            weights = teaching.fitted(right, right[:0])
            for clip in (clip for clip in clips if not any(clip is each for each in taught)):
                is_marked = any(teaching.taught_ranges(sound, weights, clip.heard.kept))
                if clip.sound == sound:
                    found, asked = found + is_marked, asked + 1
                else:
                    false, others = false + is_marked, others + 1
            on_television += sum(len(list(teaching.taught_ranges(sound, weights, item.kept))) for item in items)
            lessons += 1
    hours = lessons * sum(item.seconds for item in items) / 3600
    report("taught from three clips", f"{found} of {asked} found; {false / others:.1%} of other clips marked")
    report("false alarms of a taught sound on television", f"{on_television / hours:.1f} an hour")
