"""Keeps the embeddings of a video's sound, and finds the taught sounds among them whenever its track is read."""

from dataclasses import replace

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from rushes.sounds.finding import Embeddings, within
from rushes.sounds.teaching import taught_ranges
from rushes.store.catalog.records import Run
from rushes.types.annotations import Track
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs


def write_embeddings(app: AppContext, run: Run, embeddings: Embeddings) -> None:
    data = save({"seconds": embeddings.seconds.astype(np.int32), "vectors": embeddings.vectors.astype(np.float16)})
    app.blobs.put(Outputs(app.blobs, run).sound_embeddings_key, data)


def read_embeddings(app: AppContext, run: Run) -> Embeddings | None:
    """Return what the run's stage `sounds` has kept, or None if it has heard no sound."""
    data = app.blobs.find(Outputs(app.blobs, run).sound_embeddings_key)
    if data is None:
        return None
    try:
        arrays = load(data)
    except SafetensorError as error:
        raise ValueError("The embeddings of this video's sound are damaged.") from error
    return Embeddings(arrays["seconds"], arrays["vectors"].astype(np.float32))


def with_taught_sounds(app: AppContext, run: Run, track: Track) -> Track:
    taught = app.catalog.sounds.all()
    if not (taught and track.annotations and run.info):
        return track
    embeddings = read_embeddings(app, run)
    if embeddings is None:
        raise FileNotFoundError("The embeddings of this video's sound are lost.")
    found = [each for sound in taught for each in taught_ranges(sound.name, sound.weights, embeddings)]
    return replace(track, annotations=tuple(within([*track.annotations, *found], run.info.duration)))
