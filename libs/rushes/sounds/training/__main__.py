"""Run as `python -m rushes.sounds.training DATA PACKAGES`. It replaces the weights that ship."""

import sys
from pathlib import Path

from safetensors.numpy import save_file

from rushes.features.checkpoint import download
from rushes.sounds import encoder, network
from rushes.sounds.training import fit, stock

data, packages = map(Path, sys.argv[1:])
sound_encoder = encoder.SoundEncoder(download(encoder.DEFAULT_MODEL, encoder.FILES))
vectors, labels = fit.examples(stock.recordings(data, packages), sound_encoder)
save_file(fit.weights(vectors, labels), network.WEIGHTS)
