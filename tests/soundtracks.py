"""Synthetic voices, and lower-third banners."""

from functools import cache

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw
from scipy.signal import resample_poly

RATE = 48_000
WOMAN, MAN = "ljspeech", "john"


@cache
def _voice(name):
    from piper import PiperVoice

    file = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{file}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", file))


@cache
def said(text, voice=WOMAN):
    """The same each time."""
    from piper import SynthesisConfig

    pieces = _voice(voice).synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0))
    return 0.4 * resample_poly(np.concatenate([piece.audio_float_array for piece in pieces]), 320, 147)


def conversation(*turns, pause=0.4):
    """Each voice and text in turn. Returns the sound, and the start and the end of each turn."""
    pieces, spans, start = [], [], 0
    for voice, text in turns:
        sound = said(text, voice)
        pieces += [sound, np.zeros(round(pause * RATE))]
        spans.append((start, start + len(sound) / RATE))
        start = spans[-1][1] + pause
    return np.concatenate(pieces).astype(np.float32), spans


def track(seconds, **spoken):
    """Silence, with each text at its time: `at_2="Good evening."`."""
    samples = np.zeros(round(seconds * RATE), np.float32)
    for name, text in spoken.items():
        first = int(name.removeprefix("at_")) * RATE
        samples[first : first + len(said(text))] = said(text)
    return samples


def tone(seconds, *pitches):
    time = np.arange(round(seconds * RATE)) / RATE
    return sum(0.1 * np.sin(2 * np.pi * pitch * time) for pitch in pitches or [1000]).astype(np.float32)


def knocking(seconds, seed=0):
    """Knuckles on a door, about three times a second."""
    chance, time = np.random.default_rng(seed), np.arange(RATE // 8) / RATE
    sound = chance.normal(0, 0.002, round(seconds * RATE))
    for start in np.arange(0.05, seconds - 0.25, 0.33):
        first = round((start + chance.uniform(0, 0.06)) * RATE)
        pitch = chance.uniform(280, 320)
        sound[first : first + len(time)] += 0.5 * np.sin(2 * np.pi * pitch * time) * np.exp(-60 * time)
    return sound.astype(np.float32)


def with_banner(pictures, frames, name, role=""):
    """The pictures at twice the size, with a name across the bottom of some."""
    pictures = pictures.repeat(2, axis=1).repeat(2, axis=2)
    draw = ImageDraw.Draw(banner := Image.new("RGB", (420, 66), "#12305a"))
    draw.text((12, 4), name, font_size=30)
    draw.text((12, 42), role, font_size=17)
    pictures[frames.start : frames.stop, 270:336, 40:460] = banner
    return pictures
