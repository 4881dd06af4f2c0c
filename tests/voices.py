"""A synthetic voice, and lower-third banners."""

from functools import cache

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw
from scipy.signal import resample_poly

RATE = 48_000
_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


@cache
def _voice():
    from piper import PiperVoice

    hf_hub_download("rhasspy/piper-voices", f"{_VOICE}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", _VOICE))


@cache
def said(text):
    """The same each time."""
    from piper import SynthesisConfig

    pieces = _voice().synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0))
    return 0.4 * resample_poly(np.concatenate([piece.audio_float_array for piece in pieces]), 320, 147)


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


def with_banner(pictures, frames, name, role=""):
    """The pictures at twice the size, with a name across the bottom of some."""
    pictures = pictures.repeat(2, axis=1).repeat(2, axis=2)
    draw = ImageDraw.Draw(banner := Image.new("RGB", (420, 66), "#12305a"))
    draw.text((12, 4), name, font_size=30)
    draw.text((12, 42), role, font_size=17)
    pictures[frames.start : frames.stop, 270:336, 40:460] = banner
    return pictures
