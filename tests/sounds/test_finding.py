"""The real encoder and network, on made-up sounds. The benchmark `sounds` has real ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.features.checkpoint import download
from rushes.sounds import encoder as encoders
from rushes.sounds import teaching
from rushes.sounds.finding import Rule, find_sounds, ranges
from rushes.sounds.training import synthesis
from rushes.words.speech.finding import RATE, blocks
from tests.soundtracks import knocking, said, tone

SENTENCE = "Good evening, the harbour was closed today after the worst storm in thirty years."


@pytest.fixture(scope="module")
def encoder():
    return encoders.SoundEncoder(download(encoders.DEFAULT_MODEL, encoders.FILES))


def found(encoder, *parts):
    sound = np.concatenate(parts).astype(np.float32)
    return find_sounds(blocks([[sound[None]]]), encoder, len(sound) / RATE)


def made(synthesise, seed):
    sound = synthesise(np.random.default_rng(seed))
    return 0.1 * sound / sound.std()


def silence(seconds):
    return np.zeros(round(seconds * RATE))


@pytest.mark.slow
def test_the_encoder_gives_what_transformers_does(encoder):
    import torch
    from transformers import WhisperFeatureExtractor, WhisperModel

    sound = said(SENTENCE)[::3][: 2 * RATE].astype(np.float32)
    features = WhisperFeatureExtractor()(sound * 0.05 / sound.std(), sampling_rate=RATE, max_length=len(sound))
    model = WhisperModel.from_pretrained(encoders.DEFAULT_MODEL).encoder
    with torch.no_grad():
        states = torch.nn.functional.gelu(model.conv1(torch.tensor(np.array(features.input_features))))
        states = torch.nn.functional.gelu(model.conv2(states)).mT + model.embed_positions.weight[:100]
        for layer in model.layers[:2]:
            states = layer(states, None)
        expected = torch.nn.functional.layer_norm(states, [512]).reshape(2, 50, 512).mean(1).numpy()
    ours = encoder.embed(sound)[:, :512]
    assert np.linalg.norm(ours - expected) < 0.1 * np.linalg.norm(expected)


@pytest.mark.slow
def test_each_sound_is_marked_where_it_is_across_the_edges_of_blocks(encoder):
    speech = np.resize(said(SENTENCE)[::3], 4 * RATE)
    sounds, kept = found(
        encoder, silence(24), made(synthesis.applause, 1), speech, made(synthesis.sirens, 2), silence(3)
    )
    assert [sound.text for sound in sounds] == ["silence", "applause", "speech", "siren", "silence"]
    edges = [(sound.start, sound.end) for sound in sounds]
    np.testing.assert_allclose(edges, [(0, 24), (24, 28), (28, 32), (32, 36), (36, 39)], atol=0.4)
    assert kept.seconds.tolist() == [24, 25, 26, 27, 33, 34, 35]  # A voice's would show whose it is.


@pytest.mark.slow
def test_a_line_up_tone_and_hiss_get_no_name(encoder):
    hiss = np.random.default_rng(0).normal(0, 0.02, 6 * RATE)
    assert found(encoder, tone(6)[::3], hiss)[0] == []


@pytest.mark.slow
def test_a_sound_is_taught_from_one_mark_and_found_among_others(encoder):
    _, example = found(encoder, knocking(4, seed=1)[::3])
    weights = teaching.fitted(teaching.marked_vectors(example, 0, 4), example.vectors[:0])
    _, kept = found(encoder, made(synthesis.applause, 3), knocking(4, seed=2)[::3], made(synthesis.noise, 4))
    assert [(sound.start, sound.end) for sound in teaching.taught_ranges("knocking", weights, kept)] == [(4, 8)]


def test_a_range_must_be_sure_somewhere_and_then_lasts_while_it_is_faint():
    probabilities = np.array([0.6, 0.6, 0, 0, 0.5, 0.9, 0.1, 0.9, 0.6, 0, 0, 0.99])
    assert [(sound.start, sound.end, sound.score) for sound in ranges("rain", probabilities, Rule())] == [(4, 9, 0.9)]


@given(st.lists(st.floats(0, 1), max_size=40))
def test_ranges_lie_apart_and_within_the_sound(probabilities):
    edges = [edge for sound in ranges("rain", np.array(probabilities), Rule()) for edge in (sound.start, sound.end)]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(probabilities) for edge in edges)
