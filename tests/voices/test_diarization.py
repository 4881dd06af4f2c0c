"""The real encoder, on synthetic voices."""

from importlib.metadata import distribution

import numpy as np
import pytest

from rushes.types.speakers import Voice
from rushes.voices.diarization import diarize
from rushes.voices.encoder import WINDOW_FRAMES, VoiceEncoder, spectrogram
from rushes.voices.recognition import recognised
from rushes.words.speech.finding import utterances
from tests.soundtracks import MAN, WOMAN, conversation

pytestmark = pytest.mark.slow

SENTENCES = (
    "Good evening, the harbour was closed today after the worst storm in thirty years.",
    "We have never seen anything like it, and nobody knows when the boats can go out again.",
    "The council will meet on Thursday morning to decide who is going to pay for the repairs.",
    "My family has been fishing here for generations, and we are not going to give up now.",
)


@pytest.fixture(scope="module")
def encoder():
    return VoiceEncoder()


def heard(voices, gains=None):
    sound, spans = conversation(*zip(voices, SENTENCES, strict=False))
    for (start, end), gain in zip(spans, gains or (), strict=False):
        sound[round(start * 48000) : round(end * 48000)] *= gain
    return [each for block in utterances([[sound[None, ::3]]]) for each in block], spans


def voice_at(found, time):
    return next(turn.voice for turn in found.turns if turn.start <= time < turn.end)


def test_the_encoder_gives_what_torch_does_with_the_same_file(encoder):
    import torch

    file = distribution("resemblyzer").locate_file("resemblyzer/pretrained.pt")
    state = torch.load(file, "cpu", weights_only=False)["model_state"]
    model = torch.nn.ModuleDict(
        {"lstm": torch.nn.LSTM(40, 256, 3, batch_first=True), "linear": torch.nn.Linear(256, 256)}
    )
    model.load_state_dict(state, strict=False)
    window = spectrogram(heard([MAN])[0][0].samples)[None, :WINDOW_FRAMES]
    with torch.no_grad():
        _, (hidden, _) = model["lstm"](torch.from_numpy(window * (0.03 / window.mean())))
        expected = torch.nn.functional.normalize(model["linear"](hidden[-1]).relu()).numpy()
    np.testing.assert_allclose(encoder.embed(window), expected, atol=1e-4)


@pytest.mark.parametrize("part_steps", [1000, 20])
def test_two_people_take_turns_however_the_speech_is_cut_into_parts(encoder, part_steps):
    spoken, spans = heard([WOMAN, MAN, WOMAN, MAN])
    pieces = [each.part(first, first + 200) for each in spoken for first in range(0, len(each.probabilities), 200)]
    found = diarize(pieces if part_steps == 20 else spoken, encoder, part_steps)
    assert [voice_at(found, start + offset) for start, _ in spans for offset in (1, 3)] == [1, 1, 2, 2, 1, 1, 2, 2]
    assert [voice.number for voice in found.voices] == [1, 2]


def test_one_person_stays_one_whatever_their_loudness(encoder):
    found = diarize(heard([MAN] * 4, gains=[1, 0.1, 2, 0.3])[0], encoder)
    assert {turn.voice for turn in found.turns} == {1}


def test_no_speech_gives_no_turns(encoder):
    assert diarize([], encoder).turns == []


def test_a_voice_is_recognised_in_other_words_but_not_if_two_people_claim_it(encoder):
    spoken, spans = heard([WOMAN, MAN, WOMAN, MAN])
    middle = round(spans[2][0] / 0.032) - round(spoken[0].start / 0.032)
    woman, man = diarize([spoken[0].part(0, middle)], encoder).voices
    later = diarize([spoken[0].part(middle, 10**6)], encoder).voices
    assert recognised(later, [man], ["Charles"]) == [None, 0]
    twin = Voice(9, man.seconds, man.sample, man.embedding)
    assert recognised(later, [woman, man, twin], ["Ada", "Charles", "Charles"]) == [0, 1]
    assert recognised(later, [woman, man, twin], ["Ada", "Charles", "Alan"]) == [0, None]
