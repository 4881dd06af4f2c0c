"""The default for a processor: Parakeet, with Whisper for the languages that it does not know."""

import weakref

import numpy as np
import pytest

from benchmarks.speech_mixes import clips, sound_of
from rushes.features.checkpoint import download
from rushes.features.cpu.graph import Linear, Rounding
from rushes.features.cpu.int8 import Int8Graph
from rushes.features.devices import Device
from rushes.text.terms import terms
from rushes.types.annotations import in_order
from rushes.words.speech import models
from rushes.words.speech.finding import RATE, STEP, Utterance, utterances
from rushes.words.speech.parakeet.reader import ParakeetReader
from rushes.words.speech.sentences import words_of
from rushes.words.speech.transcriber import Transcriber
from rushes.words.speech.windows import Window
from tests.footage import DATA
from tests.soundtracks import said

pytestmark = pytest.mark.slow

needs_clips = pytest.mark.skipif(not (DATA / "speech").is_dir(), reason="the benchmarks' speech is not at hand")


@pytest.fixture(scope="module")
def transcribe():
    parakeet = download(models.PARAKEET, models.PARAKEET_FILES)
    transcriber = Transcriber(download(models.ON_CPU, models.FILES), Device.CPU, parakeet)

    def transcribe(*sounds, languages=()):
        blocks = utterances([[np.concatenate(sounds).astype(np.float32)[None]]])
        tracks, _ = transcriber.transcribe([utterance for block in blocks for utterance in block], languages)
        return in_order(tracks)

    return transcribe


def voice(text):
    return said(text)[::3]


def silence(seconds):
    return np.zeros(round(seconds * RATE))


def first_clip(language):
    clip = next(clip for clip in clips(DATA) if clip.language == language)
    sound = sound_of(clip.file)
    return 0.05 * sound / sound.std()


def test_a_sentence_that_crosses_two_windows_is_one_line_with_each_word_once(transcribe):
    text = (
        "The bridge was closed this morning because the river had risen so far that the police were afraid "
        "it would carry away the road and all the houses beside it."
    )
    ((track, line),) = transcribe(silence(24), voice(text), silence(1))
    assert (track.language, terms(line.text)) == ("en", terms(text))
    assert line.score > 0.9
    assert (line.start, line.end) == pytest.approx((24, 24 + len(voice(text)) / RATE), abs=0.5)


def test_each_word_starts_when_it_is_said(transcribe):
    first, second = voice("The bridge was closed."), voice("Heavy rain will follow.")
    heard = transcribe(silence(1), first, silence(0.5), second)
    starts = {terms(word.text)[0]: word.start for _, line in heard for word in words_of(line)}
    assert (starts["the"], starts["heavy"]) == pytest.approx((1, 1.5 + len(first) / RATE), abs=0.3)


@needs_clips
def test_each_turn_of_a_window_is_written_in_its_own_language(transcribe):
    heard = transcribe(first_clip("it"), first_clip("ar"), voice("The bridge was closed this morning."))
    assert list(dict.fromkeys(track.language for track, _ in heard)) == ["it", "ar", "en"]
    assert not any(line.text.isascii() for track, line in heard if track.language == "ar")


def test_a_language_that_is_not_allowed_is_not_given(transcribe):
    heard = transcribe(voice("The bridge was closed this morning."), languages=["de", "nl"])
    assert {track.language for track, _ in heard} <= {"de", "nl"}


def test_nothing_keeps_a_network_in_memory_once_its_readers_have_gone():
    class Deaf:
        def encode(self, samples):
            return samples

        def decode(self, frames, discouraged):
            return []

        def word_tokens(self):
            return {}

    network = Deaf()
    reference = weakref.ref(network)
    assert ParakeetReader(network, ()).read(Window((Utterance(0, np.zeros(STEP), np.ones(1)),))) == []
    del network
    assert reference() is None


def test_weights_with_headroom_are_not_clipped_on_any_processor(tmp_path):
    graph, ones = Int8Graph(headroom=True), np.ones((16, 64), np.float32)
    (result,) = graph.linear(graph.input(16, 64), [Linear(ones, np.zeros(16, np.float32), Rounding.WHOLE)])
    graph.save(result, tmp_path / "graph.onnx")
    assert graph.load(tmp_path / "graph.onnx")(ones[None]) == pytest.approx(64, rel=0.02)
