import numpy as np
import pytest

from rushes.features.checkpoint import download
from rushes.features.devices import Device
from rushes.media.channels import channels
from rushes.media.opening import open_reel
from rushes.words.speech import models
from rushes.words.speech.finding import RATE, utterances
from rushes.words.speech.whisper import Whisper
from rushes.words.terms import terms
from tests.footage import black, write
from tests.voices import said, tone, track

NEWS, WEATHER = "The bridge was closed this morning.", "Tomorrow there will be heavy rain."


def spoken(path, duration=100):
    with path.open("rb") as file, open_reel(file) as reel:
        return [one for some in utterances(channels(reel, RATE, duration)) for one in some]


def clip(path, *sound, **how):
    return write(path, black(sound[0].shape[1] // 9600)[:, :32, :32], rate=5, sound=list(sound), **how)


def assert_at(found, *times):
    assert [one.start for one in found] == pytest.approx([time - 0.3 for time in times], abs=0.35)


@pytest.fixture(scope="module")
def voice():
    return track(8, at_3=NEWS)


def test_speech_is_found_on_the_sixth_of_eight_mono_tracks(tmp_path, voice):
    tracks = [tone(8), tone(8, 440), 0 * voice, 0 * voice, 0 * voice, voice, 0 * voice, voice]
    assert_at(spoken(clip(tmp_path / "a.mov", *(one[None] for one in tracks), sound_codec="pcm_s24le")), 3)


@pytest.mark.parametrize("mix", [[1, -1], [0, 1], [0, 0, 1, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 1], [0.02]], ids=str)
def test_speech_is_found_where_a_mix_would_lose_it(tmp_path, voice, mix):
    # Eight channels of PCM are planes too many for the tests' writer, which takes them as two tracks.
    tracks = np.array_split(np.outer(mix, voice), 2 if len(mix) == 8 else 1)
    assert_at(spoken(clip(tmp_path / "a.mov", *tracks, sound_codec="pcm_s16le")), 3)


def test_two_microphones_are_both_heard_and_a_dub_is_not_heard_twice(tmp_path):
    left, right, dub = track(12, at_1=NEWS), track(12, at_7=WEATHER), track(12, at_1=WEATHER)
    found = spoken(clip(tmp_path / "a.mov", left[None], right[None], dub[None], sound_codec="pcm_s16le"))
    assert_at(found, 1, 7)
    assert len(found[0].samples) / RATE == pytest.approx(len(said(NEWS)) / 48000 + 0.6, abs=0.4)


def test_silence_tone_a_chord_and_noise_hold_no_speech(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 480_000)
    sound = np.concatenate([0 * noise, tone(10), tone(10, 220, 277, 330), noise])
    assert spoken(clip(tmp_path / "a.mp4", sound[None])) == []


def test_speech_keeps_its_time_across_a_splice(tmp_path, voice):
    parts = (clip(tmp_path / f"{first}.ts", voice[None], times=range(first, first + 40)) for first in (5000, 500))
    (path := tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert_at(spoken(path), 3, 11)


def transcript(tmp_path, device):
    whisper = Whisper(download("openai/whisper-tiny", models.FILES), device)
    return whisper.tracks(spoken(clip(tmp_path / "a.mp4", track(70, at_2=NEWS, at_29=WEATHER, at_64=NEWS)[None])))


@pytest.mark.parametrize("device", [Device.CPU, pytest.param(Device.CUDA, marks=pytest.mark.gpu)])
def test_words_are_written_down_with_their_language_and_their_times(tmp_path, device):
    if device is Device.CUDA and not models.can_use_gpu(Device.AUTO):
        pytest.skip("no GPU, or no cuBLAS 12")
    (heard,) = transcript(tmp_path, device)
    assert heard.language == "en"
    assert [terms(line.text) for line in heard.lines] == [terms(NEWS), terms(WEATHER), terms(NEWS)]
    assert [line.start for line in heard.lines] == pytest.approx([2, 29, 64], abs=0.5)
    offset, time = heard.lines[2].marks[-1]
    assert heard.lines[2].text[offset:] == " morning."
    assert 64.8 < time < 64 + len(said(NEWS)) / 48000
