"""Spelling: how many misheard names are mended from known ones, and how many right words are spoilt."""

import random

import wordfreq

from benchmarks import television
from benchmarks.harness import Bench, report
from benchmarks.speech import default_transcriber, references_of, transcribe, word_errors
from benchmarks.speech_mixes import clips
from rushes.text.terms import spans
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.words.speech.parakeet.network import LANGUAGES
from rushes.words.spelling import KnownNames, respelt_lines, with_respellings

Heard = tuple[Track, str]  # a transcript, and its reference


def spelling(bench: Bench) -> None:
    transcriber = default_transcriber()
    sources = [(bench.data / f"tv/media/{name}.mp4", text) for name, text in references_of(bench).items()]
    sources += [(clip.file, clip.text) for clip in clips(bench.data) if clip.language in LANGUAGES]
    heard = []
    for path, reference in sources:
        transcript = transcribe(transcriber, path)
        heard.append((Track(TrackName.SPEECH, tuple(transcript.lines), transcript.language), reference))
    score(bench, heard)


def score(bench: Bench, heard: list[Heard]) -> None:
    """Respell each transcript by the rare words of its own reference, and then by names that are not in it."""
    banner_rows = [row for banner in television.banners(bench) for row in banner.rows]
    rare_words = [word.capitalize() for word in wordfreq.top_n_list("en", 300_000)[50_000:] if word.isalpha()]
    strangers = KnownNames(metadata=banner_rows, labels=random.Random(0).sample(rare_words, 100_000))
    _report("with its own names as metadata", heard, [KnownNames(metadata=[_named(*pair)]) for pair in heard])
    _report("with its own names in a vocabulary", heard, [KnownNames(labels=[_named(*pair)]) for pair in heard])
    _report("with all banners and 100,000 rare words", heard, [strangers] * len(heard))

    perfect = [
        (Track(TrackName.SPEECH, (Annotation(0, 1, reference),), track.language), reference)
        for track, reference in heard
    ]
    _report("the references themselves, with the same", perfect, [strangers] * len(perfect))


def _named(track: Track, reference: str) -> str:
    """Return a reference with capitals on its rare words alone. Many references are all in one letter case."""
    words = [reference[start:end] for start, end in spans(reference)]
    language = track.language if track.language in wordfreq.available_languages() else "en"
    frequencies = wordfreq.get_frequency_dict(language)
    is_rare = [frequencies.get(word.casefold(), 0) < 2e-5 for word in words]
    return " ".join(word.capitalize() if rare else word.lower() for word, rare in zip(words, is_rare, strict=True))


def _report(title: str, heard: list[Heard], known: list[KnownNames]) -> None:
    gains = []
    for (track, reference), names in zip(heard, known, strict=True):
        before, _ = word_errors([reference], [line.text for line in track.annotations])
        for line in respelt_lines(track, names):
            after, _ = word_errors([reference], [other.text for other in with_respellings(track, [line]).annotations])
            gains.append(before - after)
    better, worse = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    lines = sum(len(track.annotations) for track, _ in heard)
    report(title, f"of {lines} lines, {better} better, {worse} worse, {len(gains) - better - worse} wrong either way")
