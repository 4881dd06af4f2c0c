"""Who speaks when, who they are, and what finding that costs."""

import resource
import time
import tomllib
import tracemalloc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from benchmarks import television
from benchmarks.harness import Bench, report, rushes, serving
from benchmarks.speech_mixes import rows, sound_of
from rushes.features.checkpoint import download
from rushes.sounds import encoder as sound_encoder
from rushes.sounds.finding import find_sounds
from rushes.types.ranges import shared_seconds
from rushes.types.speakers import Turn, Voice
from rushes.voices import recognition
from rushes.voices.diarization import diarize
from rushes.voices.encoder import VoiceEncoder
from rushes.words.speech.finding import RATE, Block, Utterance, blocks

Labelled = Sequence[tuple[float, float, str]]  # each turn's start, end and speaker

_COLLAR_SECONDS = 0.25  # on each side of a true change
_FRAMES_A_SECOND = 100
_LIKE_TELEVISION = ("paa-1", "paa-2", "phone-sample")
_LABELS: dict[str, Labelled] = tomllib.loads(Path(__file__).with_name("speakers.toml").read_text())


def speakers(bench: Bench) -> None:
    """Diarization error, with overlaps scored. The baseline has the same speech, and calls it all one speaker's."""
    encoder = VoiceEncoder()
    totals: defaultdict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(3))
    for path in sorted((bench.data / "turns").glob("*.rttm")):
        lines = map(str.split, path.read_text().splitlines())
        true: Labelled = [(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in lines]
        turns = diarize(_spoken(path.with_suffix(".opus")), encoder).turns
        errors = _errors(true, turns)
        baseline = _errors(true, [replace(turn, voice=1) for turn in turns])
        counts = np.array([errors.wrong, baseline.wrong, errors.total])
        totals["like television" if path.stem in _LIKE_TELEVISION else "meetings"] += counts
        if path.stem in _LIKE_TELEVISION:
            totals[f"of those, {path.stem}"] += counts
    for name, (wrong, baseline_wrong, total) in totals.items():
        report(name, f"{wrong / total:.1%} of {total:.0f} s; one speaker {baseline_wrong / total:.1%}")

    confused = np.zeros(3)
    for item, true in _LABELS.items():
        turns = diarize(_spoken(bench.data / f"tv/media/{item}.mp4"), encoder).turns
        errors, baseline = _errors(true, turns), _errors(true, [replace(turn, voice=1) for turn in turns])
        confused += errors.confused, baseline.confused, errors.shared
    report("television: speech given to the wrong speaker", f"{confused[0] / confused[2]:.1%} of {confused[2]:.0f} s")
    report("television: the same for one speaker", f"{confused[1] / confused[2]:.1%}")


def long_programme(bench: Bench) -> None:
    """Twelve minutes and two hours of ten readers by turns. Their sixty utterances come round again and again."""
    clips = [
        (row["speaker"], _spoken(bench.data / "voices" / row["file"])) for row in rows(bench.data / "voices/voices.csv")
    ]
    encoder = VoiceEncoder()
    for seconds in (720, 7200):
        true: list[tuple[float, float, str]] = []
        tracemalloc.start()
        began = time.perf_counter()
        found = diarize(_by_turns(clips, seconds, true), encoder)
        took, (_, peak) = time.perf_counter() - began, tracemalloc.get_traced_memory()
        tracemalloc.stop()
        errors = _errors(true, found.turns)
        result = f"{len(found.voices)} voices; {errors.confused / errors.shared:.1%} to the wrong one"
        report(f"{seconds // 60} minutes", f"{result}; {took:.0f} s; {peak / 1e6:.0f} MB at most")


def _by_turns(
    clips: Sequence[tuple[str, list[Utterance]]], seconds: float, true: list[tuple[float, float, str]]
) -> Iterator[Utterance]:
    """Yield clips at random, each cut at a random step, and note each turn in `true`."""
    chance, now = np.random.default_rng(0), 0.0
    while now < seconds:
        speaker, utterances = clips[int(chance.integers(len(clips)))]
        longest = max(utterances, key=lambda utterance: len(utterance.samples))
        part = replace(longest.part(int(chance.integers(16)), len(longest.probabilities)), start=now)
        true.append((now, part.end, speaker))
        now = part.end
        yield part


def banner_names(bench: Bench) -> None:
    """The names that the television's banners give to its speakers, through the whole pipeline."""
    right = named = 0.0
    people_right, people_named = set(), set()
    with serving(television.library(bench)) as client:
        for video in client.videos():
            item = Path(video.path).stem
            for turn in (turn for turn in client.annotations(video.id, "speaker") if turn.text):
                shares = [
                    (shared_seconds((turn.start, turn.end), (start, end)), who)
                    for start, end, who in _LABELS.get(item, ())
                ]
                own = sum(seconds for seconds, who in shares if who == turn.text)
                right += own
                named += (
                    own + sum(seconds for seconds, who in shares if who != turn.text)
                    if shares
                    else turn.end - turn.start
                )
                people_named.add((item, turn.text))
                if own > (turn.end - turn.start) / 2:
                    people_right.add((item, turn.text))
    nameable = [
        (item, who, end - start) for item, true in _LABELS.items() for start, end, who in true if not who.islower()
    ]
    people = {(item, who) for item, who, _ in nameable}
    report("people", f"{len(people_right)} right of {len(people_named)} named, and of {len(people)} who have a banner")
    report("seconds", f"precision {right / named:.1%}; recall {right / sum(seconds for *_, seconds in nameable):.1%}")


def voices(bench: Bench) -> None:
    """Each of ten readers is named by one utterance in turn. The rest are theirs to find, among strangers."""
    encoder = VoiceEncoder()
    readers = [
        (row["speaker"], _main_voice(bench.data / "voices" / row["file"], encoder))
        for row in rows(bench.data / "voices/voices.csv")
    ]
    known = [(speaker, voice) for speaker, voice in readers if voice]
    clips = [_main_voice(path, encoder) for path in sorted((bench.data / "speech").glob("*.opus"))]
    strangers = [voice for voice in clips if voice]
    report(
        "utterances that are long enough to be kept", f"{len(known)} of {len(readers)}; and {len(strangers)} strangers"
    )
    by_speaker = defaultdict(list)
    for speaker, voice in known:
        by_speaker[speaker].append(voice)
    right = wrong = asked = named_strangers = asked_strangers = 0
    for turn in range(6):
        for enrolled in (list(by_speaker)[:5], list(by_speaker)[5:]):
            examples = [by_speaker[speaker][turn % len(by_speaker[speaker])] for speaker in enrolled]
            others = [(speaker, voice) for speaker, voice in known if not any(voice is each for each in examples)]
            others += [("", voice) for voice in strangers]
            places = recognition.recognised([voice for _, voice in others], examples, enrolled)
            for (speaker, _), place in zip(others, places, strict=True):
                if speaker in enrolled:
                    asked += 1
                    right += place is not None and enrolled[place] == speaker
                    wrong += place is not None and enrolled[place] != speaker
                else:
                    asked_strangers += 1
                    named_strangers += place is not None
    report("utterances of named people", f"{right} of {asked} get their name, and {wrong} another's")
    report("utterances of strangers", f"{named_strangers} of {asked_strangers} get a name")


def listening_cost(bench: Bench) -> None:
    """Processor time for speakers and sounds on the television, beside that of the whole default profile."""
    items = television.items(bench)
    heard = [_blocks(path) for path in items]
    began = time.process_time()
    encoder = VoiceEncoder()
    for of_item in heard:
        diarize((utterance for block in of_item for utterance in block.utterances), encoder)
    voices_done = time.process_time()
    listener = sound_encoder.SoundEncoder(download(sound_encoder.DEFAULT_MODEL, sound_encoder.FILES))
    for of_item in heard:
        find_sounds(of_item, listener, sum(len(block.mix) for block in of_item) / RATE)
    for_voices, for_sounds = voices_done - began, time.process_time() - voices_done

    before = _children_seconds()
    with bench.library() as library:
        measured = rushes(library, "index", *items)
    whole = _children_seconds() - before
    report("the default profile", f"{whole:.0f} s of processor time, in {measured.seconds:.0f} s")
    added = (for_voices + for_sounds) / (whole - for_voices - for_sounds)
    report("speakers; sounds", f"{for_voices:.1f} s; {for_sounds:.1f} s, which add {added:.1%}")


class _Errors:
    """Counts seconds of speech, with each speaker's apart where they overlap, as NIST's md-eval does."""

    def __init__(self, true: NDArray[np.bool_], found: NDArray[np.bool_]) -> None:
        agreements = true.astype(np.float32) @ found.T.astype(np.float32)
        matched = float(agreements[linear_sum_assignment(-agreements)].sum()) / _FRAMES_A_SECOND
        self.total = float(true.sum()) / _FRAMES_A_SECOND
        self.shared = float(np.minimum(true.sum(axis=0), found.sum(axis=0)).sum()) / _FRAMES_A_SECOND
        self.confused = self.shared - matched
        self.wrong = float(np.maximum(true.sum(axis=0), found.sum(axis=0)).sum()) / _FRAMES_A_SECOND - matched


def _errors(true: Labelled, turns: Sequence[Turn]) -> _Errors:
    found = [(turn.start, turn.end, str(turn.voice)) for turn in turns]
    times = np.arange(max(end for _, end, _ in (*true, *found)) * _FRAMES_A_SECOND) / _FRAMES_A_SECOND

    def frames(start: float, end: float) -> slice:
        return slice(*np.searchsorted(times, [start, end]))

    def speaking(labelled: Labelled) -> NDArray[np.bool_]:
        names = sorted({who for _, _, who in labelled})
        mask = np.zeros((len(names), len(times)), bool)
        for start, end, who in labelled:
            mask[names.index(who), frames(start, end)] = True
        return mask

    is_scored = np.ones(len(times), bool)
    for edge in (edge for start, end, _ in true for edge in (start, end)):
        is_scored[frames(edge - _COLLAR_SECONDS, edge + _COLLAR_SECONDS)] = False
    return _Errors(speaking(true)[:, is_scored], speaking(found)[:, is_scored])


def _main_voice(path: Path, encoder: VoiceEncoder) -> Voice | None:
    found = diarize(_spoken(path), encoder).voices
    longest = max(found, key=lambda voice: voice.seconds, default=None)
    return longest if longest and longest.seconds >= recognition.MIN_SECONDS else None


def _blocks(path: Path) -> list[Block]:
    return list(blocks([[sound_of(path)[None]]]))


def _spoken(path: Path) -> list[Utterance]:
    return [utterance for block in _blocks(path) for utterance in block.utterances]


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
