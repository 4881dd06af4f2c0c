"""Speech: what is heard, and what it costs."""

import random
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from benchmarks import programme
from benchmarks.harness import Bench, report, rushes
from benchmarks.speech_mixes import clips, mixes, rows, sound_of
from rushes.features.checkpoint import download
from rushes.features.devices import Device
from rushes.media.channels import channels
from rushes.media.opening import open_media
from rushes.media.video import Video
from rushes.text.terms import terms
from rushes.types.annotations import Annotation, in_order
from rushes.types.arrays import Samples
from rushes.words.speech import models
from rushes.words.speech.finding import RATE, SPEECH_PROBABILITY, STEP_SECONDS, Utterance, utterances
from rushes.words.speech.parakeet.network import LANGUAGES
from rushes.words.speech.sentences import words_of
from rushes.words.speech.transcriber import Transcriber
from tests import footage, soundtracks

_SCORE_BANDS = (0, 0.5, 0.7, 0.9)
_SINTEL_CUES = (7, 8, 11, 12)  # those of the film that are in its trailer


def speech(bench: Bench) -> None:
    """The films with their subtitles removed, against those subtitles; and sound with no speech in it."""
    films, bare = bench.data / "films", bench.scratch / "bare"
    bare.mkdir()
    with bench.library() as subtitled, bench.library() as library:
        rushes(subtitled, "index", *films.glob("*.mp4"))
        cues = {
            _without_subtitles(film, bare): _lines(subtitled, film, "subtitle") for film in sorted(films.glob("*.mp4"))
        }
        chord, noise = (
            soundtracks.tone(20, 220, 277, 330),
            np.random.default_rng(0).normal(0, 0.05, 20 * soundtracks.RATE),
        )
        wordless = [films / "tears-of-steel.webm"] + [
            footage.write(bare / f"{name}.mp4", footage.scene("street", 500), sound=[sound[None]])
            for name, sound in {
                "silence": 0 * chord,
                "tone": soundtracks.tone(20),
                "chord": chord,
                "noise": noise,
            }.items()
        ]
        rushes(library, "index", *cues, *wordless, trailer := films / "sintel-trailer.webm")
        blocks = (bench.data / "subtitles/vtt/sintel-en.vtt").read_text("utf-8").split("\n\n")
        texts = {film: [text for _, text in own] for film, own in cues.items()}
        texts[trailer] = [block.split("\n", 2)[2] for block in blocks if block.split("\n")[0] in map(str, _SINTEL_CUES)]
        errors = {
            film: word_errors(own, [text for _, text in _lines(library, film, "speech")]) for film, own in texts.items()
        }
        errors[Path("all")] = sum(wrong for wrong, _ in errors.values()), sum(total for _, total in errors.values())
        for film, (wrong, total) in errors.items():
            report(f"word error rate, {film.name}", f"{100 * wrong / total:.1f}% of {total} words")
        for film, own in cues.items():
            firsts = [(start, rushes(library, "search", text, "--limit", 1).lines) for start, text in own]
            misses = [
                abs(hit["start"] - start)
                for start, hits in firsts
                for hit in hits
                if hit["path"] == str(film) and hit["words"]
            ]
            found = f"{sum(miss <= 2 for miss in misses)} of {len(own)}, at most {max(misses, default=0):.1f} s out"
            report(f"lines found first and within 2 s, {film.name}", found)
        for file in wordless:
            report(f"words in {file.name}", str(sum(len(terms(text)) for _, text in _lines(library, file, "speech"))))


@dataclass(frozen=True)
class Transcript:
    language: str  # that which is spoken most, or "" if there are no words
    lines: list[Annotation]
    speech_times: list[float]  # of each step that the voice detector took for speech
    unheard_seconds: float

    @property
    def texts(self) -> list[str]:
        return [line.text for line in self.lines]

    @property
    def covered_steps(self) -> int:
        return sum(any(line.start <= at < line.end for line in self.lines) for at in self.speech_times)


def television(bench: Bench) -> None:
    """Whether real television gets a transcript, and whether music and noise get none."""
    transcriber = default_transcriber()
    items = rows(bench.data / "tv/items.csv")
    began = time.process_time()
    transcripts = {item["file"]: transcribe(transcriber, bench.data / "tv/media" / item["file"]) for item in items}
    cpu_seconds = time.process_time() - began

    spoken = [item for item in items if item["has_speech"] == "yes"]
    worded = sum(bool(transcripts[item["file"]].lines) for item in spoken)
    right = sum(transcripts[item["file"]].language == item["language"] for item in spoken)
    report("items with speech that get words", f"{worded} of {len(spoken)}, {right} in the right language")
    covered = sum(transcript.covered_steps for transcript in transcripts.values())
    detected = sum(len(transcript.speech_times) for transcript in transcripts.values())
    report("detected speech that lies within a line", f"{covered / detected:.1%} of {detected * STEP_SECONDS:.0f} s")
    report("speech reported as unheard", f"{sum(heard.unheard_seconds for heard in transcripts.values()):.0f} s")
    report("processor time", f"{cpu_seconds:.0f} s for {sum(float(item['seconds']) for item in items):.0f} s")

    for name, reference in references_of(bench).items():
        wrong, total = word_errors([reference], transcripts[f"{name}.mp4"].texts)
        report(f"word error rate, {name}", f"{wrong} of {total} words, {wrong / total:.1%}")

    noises = [row["file"] for row in rows(bench.data / "sounds/sounds.csv") if row["sound"] != "speech"]
    heard = [transcribe(transcriber, bench.data / "sounds" / clip) for clip in noises]
    with_words = [clip for clip, transcript in zip(noises, heard, strict=True) if transcript.lines]
    report("clips of music and noise that give words", f"{len(with_words)} of {len(noises)} {' '.join(with_words)}")
    report("those reported as unheard speech", str(sum(transcript.unheard_seconds > 0 for transcript in heard)))


def speech_models(bench: Bench) -> None:
    """Each model's error and cost, on the television items that have captions."""
    references = references_of(bench)
    sounds = {name: _utterances(bench.data / f"tv/media/{name}.mp4") for name in references}
    for size in ("tiny", "base", "small", "large-v3-turbo", ""):
        whisper = f"openai/whisper-{size}"
        transcriber = Transcriber(download(whisper, models.FILES), Device.CPU) if size else default_transcriber()
        for name, found in sounds.items():
            began = time.process_time()
            tracks, _ = transcriber.transcribe(found)
            wrong, total = word_errors([references[name]], [line.text for _, line in in_order(tracks)])
            report(f"{size or 'default'}, {name}", f"{wrong} of {total} words, {time.process_time() - began:.1f} s")


def read_speech(bench: Bench) -> None:
    """Error by language, and whether a line's score tells how much of it is right."""
    transcriber = default_transcriber()
    by_group, by_score = defaultdict(list), defaultdict(list)
    for clip in clips(bench.data):
        transcript = transcribe(transcriber, clip.file)
        wrong, total = word_errors([clip.text], transcript.texts)
        group = "saa" if clip.file.name.startswith("saa") else clip.language
        by_group[group].append((wrong, total, transcript.language == clip.language))
        if transcript.lines:
            score = np.mean([line.score or 0 for line in transcript.lines])
            by_score[int(np.digitize(score, _SCORE_BANDS)) - 1].append((wrong, total))
    for group, results in by_group.items():
        wrong, total, right = np.sum(results, axis=0)
        report(group, f"{wrong / total:.1%} of {total} words; {right} of {len(results)} in the right language")
    for band, counts in sorted(by_score.items()):
        wrong, total = np.sum(counts, axis=0)
        report(f"score from {_SCORE_BANDS[band]}", f"{wrong / total:.1%} of {total} words in {len(counts)} clips")


def mixed_speech(bench: Bench) -> None:
    """Error in the turns in European languages, and the turns of any language that are given the right one."""
    transcriber = default_transcriber()
    by_kind = defaultdict(list)
    for mix in mixes(bench.data):
        tracks, _ = transcriber.transcribe(_utterances_in(mix.sound))
        words = [(word, track.language) for track, line in in_order(tracks) for word in words_of(line)]
        for turn in mix.turns:
            inside = [(word, language) for word, language in words if turn.start - 0.25 <= word.start < turn.end]
            wrong, total = word_errors([turn.text], [word.text for word, _ in inside])
            is_right = sum(language == turn.language for _, language in inside) > len(inside) / 2
            by_kind[mix.kind].append((wrong, total, is_right) if turn.language in LANGUAGES else (0, 0, is_right))
    for kind, results in by_kind.items():
        wrong, total, right = np.sum(results, axis=0)
        report(kind, f"{wrong / total:.1%} of {total} words; {right} of {len(results)} turns in the right language")


def word_times(bench: Bench) -> None:
    """How far each word's start lies from where wav2vec 2.0 hears its first letter, in four English items."""
    from transformers import pipeline

    aligner = pipeline("automatic-speech-recognition", "facebook/wav2vec2-base-960h", device="cpu")
    transcribers = {"default": default_transcriber()}
    transcribers["whisper-base"] = Transcriber(download(models.ON_CPU, models.FILES), Device.CPU)
    offsets: defaultdict[str, list[float]] = defaultdict(list)
    for item in ("tv21", "tv24", "tv25", "tv26"):
        sound = sound_of(bench.data / f"tv/media/{item}.mp4")
        aligned: Any = aligner(sound, return_timestamps="word")
        expected = [(tuple(terms(word["text"])), word["timestamp"][0]) for word in aligned["chunks"]]
        for name, transcriber in transcribers.items():
            tracks, _ = transcriber.transcribe(_utterances_in(sound))
            heard = [(tuple(terms(word.text)), word.start) for _, line in in_order(tracks) for word in words_of(line)]
            matcher = SequenceMatcher(None, [word for word, _ in expected], [word for word, _ in heard], False)
            for first, other, count in matcher.get_matching_blocks():
                offsets[name] += [heard[other + step][1] - expected[first + step][1] for step in range(count)]
    for name, seconds in offsets.items():
        early, median, late = np.percentile(seconds, [5, 50, 95])
        report(name, f"{len(seconds)} words: median {median:+.2f} s, nine in ten from {early:+.2f} to {late:+.2f} s")


def default_transcriber() -> Transcriber:
    parakeet = download(models.PARAKEET, models.PARAKEET_FILES)
    return Transcriber(download(models.ON_CPU, models.FILES), Device.CPU, parakeet)


def references_of(bench: Bench) -> dict[str, str]:
    references = {}
    for path in sorted((bench.data / "tv/references").glob("*.srt")):
        blocks = path.read_text("utf-8").strip().split("\n\n")
        references[path.stem] = " ".join(block.split("\n", 2)[2] for block in blocks)
    return references


def transcribe(transcriber: Transcriber, path: Path) -> Transcript:
    found = _utterances(path)
    tracks, unheard_ranges = transcriber.transcribe(found)
    unheard = [end - start for start, end in unheard_ranges]
    speech_times = []
    for utterance in found:
        steps = np.flatnonzero(utterance.probabilities > SPEECH_PROBABILITY)
        speech_times += (utterance.start + steps * STEP_SECONDS).tolist()
    lines = sorted((line for track in tracks for line in track.annotations), key=lambda line: line.start)
    return Transcript(tracks[0].language if tracks else "", lines, speech_times, sum(unheard))


def _utterances(path: Path) -> list[Utterance]:
    if path.suffix == ".opus":  # Rushes opens no file that is only sound.
        return _utterances_in(sound_of(path))
    with path.open("rb") as file, open_media(file) as video:
        assert isinstance(video, Video)
        return [utterance for block in utterances(channels(video, RATE, 3600)) for utterance in block]


def _utterances_in(sound: Samples) -> list[Utterance]:
    return [utterance for block in utterances([[sound[None]]]) for utterance in block]


def full_job(bench: Bench) -> None:
    """The full profile on ten minutes of 720p, with a voice that never stops."""
    path, script = narrated(bench)
    for _ in range(bench.rounds):
        with bench.library() as library:
            run = rushes(library, "index", path)
            report(
                "rushes index",
                f"{run.seconds:.0f} s, {600 / run.seconds:.2f}x real time, {run.peak_bytes / 1e9:.2f} GB",
            )
            wrong, total = word_errors(script, [text for _, text in _lines(library, path, "speech")])
    report("word error rate, synthetic voice", f"{100 * wrong / total:.1f}% of {total} words")


def _lines(library: Path, video: Path, source: str) -> list[tuple[float, str]]:
    """Without speakers' labels, or a line that the end of the video cuts off."""
    (shown,) = rushes(library, "show", video).lines
    own = (line for line in shown["text"] if line["source"] == source)
    whole = (line for line in own if source == "speech" or line["start"] < shown["duration"] - 1)
    return [(line["start"], re.sub(r"^[A-Z]+: ", "", line["text"])) for line in whole]


def word_errors(reference: Sequence[str], heard: Sequence[str]) -> tuple[int, int]:
    """Words put in, left out or changed; and the words that there should be."""
    wanted, got = terms(" ".join(reference)), terms(" ".join(heard))
    costs = list(range(len(got) + 1))
    for row, word in enumerate(wanted, 1):
        above, costs = costs, [row]
        for place, other in enumerate(got):
            costs.append(min(above[place] + (word != other), above[place + 1] + 1, costs[-1] + 1))
    return costs[-1], len(wanted)


def _without_subtitles(film: Path, folder: Path) -> Path:
    with av.open(film) as source, av.open(folder / film.name, "w") as output:
        kept = {s.index: output.add_stream_from_template(s) for s in (*source.streams.video, *source.streams.audio)}
        for packet in source.demux():
            if packet.stream_index in kept and packet.dts is not None:
                packet.stream = kept[packet.stream_index]
                output.mux(packet)
    return folder / film.name


def narrated(bench: Bench) -> tuple[Path, list[str]]:
    path, notes = bench.work / "narrated-10.mp4", bench.work / "narrated-10.txt"
    if not notes.exists():
        captions = rows(bench.data / "msvd/captions.csv")
        script, pieces = list[str](), [np.zeros(0)]
        for row in random.Random(0).sample(captions, len(captions)):
            if sum(map(len, pieces)) > 590 * soundtracks.RATE:
                break
            script.append(row["caption"].rstrip(". ") + ".")
            pieces += [soundtracks.said(script[-1]), np.zeros(soundtracks.RATE // 5)]
        _dub(programme.ten_minutes(bench.data, bench.work), np.concatenate(pieces).astype(np.float32), path)
        notes.write_text("\n".join(script), "utf-8")
    return path, notes.read_text("utf-8").splitlines()


def _dub(silent: Path, sound: np.ndarray, path: Path) -> None:
    with av.open(silent) as source, av.open(path, "w") as output:
        pictures = output.add_stream_from_template(source.streams.video[0])
        track = output.add_stream("aac", soundtracks.RATE, layout="stereo")
        for number, packet in enumerate(one for one in source.demux(video=0) if one.dts is not None):
            packet.stream, first = pictures, number * soundtracks.RATE // 25
            output.mux(packet)
            if len(piece := sound[first : first + soundtracks.RATE // 25]):
                frame = av.AudioFrame.from_ndarray(np.stack([piece, piece]), "fltp", "stereo")
                frame.rate, frame.pts, frame.time_base = soundtracks.RATE, first, Fraction(1, soundtracks.RATE)
                output.mux(track.encode(frame))
        output.mux(track.encode())
