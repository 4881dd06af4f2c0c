"""Stores fitted models as safetensors: arrays, and JSON that says how they go together. A model file holds no code."""

import json
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from rushes.errors import ModelError
from rushes.types.stored import from_fields, to_fields

FORMAT = 1

# The tag on the left is stored and never changes. The class on the right is imported only when a model has its tag.
CLASSES = {
    "AppearanceFeedback": "rushes.events.appearance:AppearanceFeedback",
    "CalibratedLabelRanking": "rushes.learn.stacking:CalibratedLabelRanking",
    "ChannelPCA": "rushes.features.reduction:ChannelPCA",
    "Codebook": "rushes.features.motion.codebook:Codebook",
    "EventModel": "rushes.events.model:EventModel",
    "Feature": "rushes.detect.features:Feature",
    "FisherVector": "rushes.features.aggregation:FisherVector",
    "HandcraftedFeatures": "rushes.features.handcrafted:HandcraftedFeatures",
    "Judge": "rushes.events.model:EventClassifier",
    "KeypointCodebook": "rushes.objects.codebook:KeypointCodebook",
    "LabelPowerset": "rushes.learn.stacking:LabelPowerset",
    "MLkNN": "rushes.learn.stacking:MLkNN",
    "Machine": "rushes.learn.kernel:KernelMachine",
    "Model": "rushes.detect.model:Model",
    "Names": "rushes.detect.model:NameScorer",
    "Plan": "rushes.learn.plan:Plan",
    "RandomProjection": "rushes.features.reduction:RandomProjection",
    "Refinement": "rushes.detect.model:Refinement",
    "Stage": "rushes.detect.model:Stage",
    "TiedPowerset": "rushes.learn.stacking:TiedPowerset",
    "VLAD": "rushes.features.aggregation:VLAD",
    "Words": "rushes.events.zero_shot:ZeroShotScorer",
}
_TAGS = {path: tag for tag, path in CLASSES.items()}


def pack(model: object) -> bytes:
    """Return a model's file. It may hold arrays, plain values, sequences and instances of `CLASSES`."""
    arrays: dict[str, NDArray[Any]] = {}

    def describe(value: Any) -> object:
        if isinstance(value, np.ndarray):
            name = str(len(arrays))
            arrays[name] = np.ascontiguousarray(value)
            return {"array": name}
        if isinstance(value, np.generic):
            return value.item()
        path = f"{type(value).__module__}:{type(value).__name__}"
        if path not in _TAGS:
            raise TypeError(f"A {type(value).__name__} cannot be stored.")
        return {"kind": _TAGS[path], "state": to_fields(value)}

    layout = json.dumps({"format": FORMAT, "model": model}, default=describe)
    return save(arrays | {"layout": np.frombuffer(layout.encode(), np.uint8)})


def unpack(data: bytes) -> Any:
    """Return the model in a file. Every sequence comes back as a tuple."""
    arrays = load(data)
    layout = json.loads(arrays["layout"].tobytes())
    if layout["format"] > FORMAT:
        raise ModelError("This model was stored by a later release. Upgrade Rushes to use it.")

    def build(value: Any) -> object:
        match value:
            case {"array": name}:
                return arrays[name]
            case {"kind": tag, "state": state}:
                return from_fields(resolve_name(CLASSES[tag]), {name: build(part) for name, part in state.items()})
        return tuple(map(build, value)) if isinstance(value, list) else value

    return build(layout["model"])
