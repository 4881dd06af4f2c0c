"""Makes up the sounds of which there are too few free recordings, and the noises that must get no name."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.signal import butter, fftconvolve, resample_poly, sosfilt

from rushes.features.spectrograms import RATE
from rushes.types.arrays import Floats, Samples

SECONDS = 4
_TIMES = np.arange(SECONDS * RATE) / RATE


def applause(chance: Generator) -> Floats:
    """Return the claps of an audience in a hall. Each person has a pitch and a pace of their own."""
    sound = np.zeros(len(_TIMES))
    for _ in range(round(np.exp(chance.uniform(np.log(5), np.log(70))))):
        gaps = chance.normal(1, 0.08, 8 * SECONDS) / chance.uniform(3, 5.5)
        starts = np.round((np.cumsum(gaps) - chance.random()) * RATE).astype(int)
        starts = starts[(starts >= 0) & (starts < len(sound))]
        claps = np.zeros(len(sound))
        claps[starts] = chance.uniform(0.5, 1, len(starts))
        pitch = chance.uniform(700, 2400)
        burst = chance.standard_normal(600) * np.exp(-np.arange(600) / chance.uniform(30, 90))
        clap = sosfilt(butter(1, [pitch / 1.3, pitch * 1.3], "band", fs=RATE, output="sos"), burst)
        sound += fftconvolve(claps, clap)[: len(sound)] * chance.lognormal(0, 0.7)
    return in_a_room(sound, chance)


def sirens(chance: Generator) -> Floats:
    """Return one siren or two, in a street."""
    sound = in_a_room(np.sum([_siren(chance) for _ in range(chance.choice([1, 1, 2]))], axis=0), chance)
    street = noise(chance)
    return np.asarray(sound / sound.std() + street / street.std() * chance.uniform(0.05, 0.8))


def _siren(chance: Generator) -> Floats:
    """Return a wail, a yelp, two tones by turns, or the slow rise and fall of a rotor with its two pitches."""
    periods = {"wail": (3, 8), "yelp": (0.15, 0.5), "two tones": (0.6, 1.6), "rotor": (8, 20)}
    kind = list(periods)[chance.choice(len(periods), p=[0.4, 0.2, 0.2, 0.2])]
    phase = (_TIMES / chance.uniform(*periods[kind]) + chance.random()) % 1
    low = chance.uniform(200, 450) if kind == "rotor" else chance.uniform(380, 900)
    if kind == "two tones":
        pitch = np.where(phase < 0.5, low, low * chance.uniform(1.12, 1.35))
    else:
        height = np.interp(phase, [0, chance.uniform(0.3, 0.6), 1], [0, 1, 0]) ** chance.uniform(0.4, 1)
        pitch = low * (1 + height * chance.uniform(0.6, 1.4))
    angle = 2 * np.pi * np.cumsum(pitch) / RATE
    fall = chance.uniform(0.5, 2.5)
    multiples = [*range(1, int(RATE / 2 / pitch.max()) + 1), *([1.2, 2.4] if kind == "rotor" else [])]
    return np.asarray(sum(np.sin(each * angle) * chance.lognormal(0, 0.8) / each**fall for each in multiples))


def bells(chance: Generator) -> Floats:
    """Return a bell that tolls, or a peal."""
    partials = np.array([0.5, 1, 1.19, 1.5, 2, 2.5, 2.67, 3, 4.1, 5.4])
    sound = np.zeros(len(_TIMES))
    for pitch in chance.uniform(200, 700) * chance.uniform(1, 2, chance.integers(1, 6)):
        since_struck = (_TIMES + chance.uniform(0, 3)) % chance.uniform(0.9, 3)
        for partial in partials * chance.normal(1, 0.01, len(partials)):
            fading = np.exp(-since_struck * partial * chance.uniform(0.3, 1.2))
            sound += np.sin(2 * np.pi * pitch * partial * _TIMES) * fading * chance.lognormal(0, 0.7)
    return in_a_room(sound, chance)


def laughter(laughs: Sequence[Samples], chance: Generator) -> Floats:
    """Return a few people, or a whole audience, from recordings of single laughs at other pitches."""
    sound = np.zeros(len(_TIMES))
    for _ in range(chance.choice([1, 1, 2, 4, 10, 25])):
        laugh = resample_poly(laughs[int(chance.integers(len(laughs)))], 20, chance.integers(16, 29))
        sound += np.roll(np.resize(laugh / laugh.std(), len(sound)), chance.integers(len(sound)))
    return in_a_room(sound, chance)


def noise(chance: Generator) -> Floats:
    """Return steady noise, from hiss to rumble."""
    frequencies = np.maximum(np.fft.rfftfreq(len(_TIMES), 1 / RATE), 40)
    spectrum = np.fft.rfft(chance.standard_normal(len(_TIMES))) / frequencies ** chance.uniform(0, 1.2)
    return np.fft.irfft(spectrum)


def tone(chance: Generator) -> Floats:
    """Return a line-up tone, or the hum of the mains."""
    pitch = chance.choice([50, 60, 100, 400, 440, 997, 1000, chance.uniform(50, 3000)])
    count = chance.integers(1, 12) if pitch <= 100 else 1
    harmonics = [np.sin(2 * np.pi * number * pitch * _TIMES) / number for number in range(1, count + 1)]
    return np.asarray(np.sum(harmonics, axis=0))


def in_a_room(sound: Floats, chance: Generator) -> Floats:
    seconds = chance.uniform(0.15, 1.5)  # until the echo has fallen by 60 dB
    times = _TIMES[: round(seconds * RATE)]
    echo = chance.standard_normal(len(times)) * 10 ** (-3 * times / seconds)
    echo *= chance.uniform(0.2, 2) / np.linalg.norm(echo)
    echo[0] += 1
    return np.asarray(fftconvolve(sound, echo)[: len(sound)])
