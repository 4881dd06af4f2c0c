"""Fitted models as safetensors: arrays, and JSON that says how they go together. Reading one runs no code of its."""

import json
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from rushes.errors import ModelError

FORMAT = 1

# These names and their objects' attributes are the stored format.
_KINDS = {
    "rushes.detect.features": "Feature",
    "rushes.detect.model": "Model Names Refinement Stage",
    "rushes.events.model": "EventModel Judge",
    "rushes.events.words": "Words",
    "rushes.features.aggregation": "VLAD FisherVector",
    "rushes.features.handcrafted": "HandcraftedFeatures",
    "rushes.features.motion.codebook": "Codebook",
    "rushes.features.reduction": "ChannelPCA RandomProjection",
    "rushes.learn.kernel": "Machine",
    "rushes.learn.plan": "Plan",
    "rushes.objects.codebook": "KeypointCodebook",
    "rushes.learn.stacking": "CalibratedLabelRanking LabelPowerset MLkNN TiedPowerset",
}
_HOME = {kind: module for module, kinds in _KINDS.items() for kind in kinds.split()}


def pack(model: object) -> bytes:
    arrays: dict[str, NDArray[Any]] = {}

    def described(value: Any) -> object:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = np.ascontiguousarray(value)
            return {"array": name}
        if isinstance(value, np.generic):
            return value.item()
        if type(value).__name__ not in _HOME:
            raise TypeError(f"A {type(value).__name__} cannot be stored.")
        return {"kind": type(value).__name__, "state": vars(value)}

    layout = json.dumps({"format": FORMAT, "model": model}, default=described)
    return save(arrays | {"layout": np.frombuffer(layout.encode(), np.uint8)})


def unpack(data: bytes) -> Any:
    """Every sequence comes back as a tuple."""
    arrays = load(data)
    layout = json.loads(arrays["layout"].tobytes())
    if layout["format"] > FORMAT:
        raise ModelError("This model was stored by a later release. Upgrade Rushes to use it.")

    def built(value: Any) -> object:
        match value:
            case {"array": name}:
                return arrays[name]
            case {"kind": kind, "state": state}:
                made = object.__new__(getattr(import_module(_HOME[kind]), kind))
                vars(made).update({name: built(part) for name, part in state.items()})
                return made
        return tuple(map(built, value)) if isinstance(value, list) else value

    return built(layout["model"])
