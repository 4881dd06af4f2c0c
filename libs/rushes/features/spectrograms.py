"""Computes the mel spectrogram that the encoders of voices and of sounds both read."""

from functools import cache

import numpy as np

from rushes.types.arrays import Samples, Vectors

RATE = 16_000
FRAMES_A_SECOND = 100
HOP_SAMPLES = RATE // FRAMES_A_SECOND

_TAPER_SAMPLES = 400


def mel_power(samples: Samples, bands: int) -> Vectors:
    """Return the power in each band, in shape (frames, bands). Frame n is centred on the sample n * HOP_SAMPLES."""
    pieces = np.lib.stride_tricks.sliding_window_view(np.pad(samples, _TAPER_SAMPLES // 2), _TAPER_SAMPLES)
    taper = np.hanning(_TAPER_SAMPLES + 1)[:-1].astype(np.float32)
    power = np.abs(np.fft.rfft(pieces[:-1:HOP_SAMPLES] * taper)) ** 2
    return np.asarray(power @ _filters(bands).T, np.float32)


@cache
def _filters(bands: int) -> Vectors:
    import faster_whisper

    extractor = faster_whisper.feature_extractor.FeatureExtractor
    return np.asarray(extractor.get_mel_filters(RATE, _TAPER_SAMPLES, bands), np.float32)
