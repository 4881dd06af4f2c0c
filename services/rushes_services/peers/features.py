"""Fetches over gRPC the features that only some keyframes need, and caches them beside the keyframe."""

import hashlib
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from rushes.detect.features import Feature
from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.learn.arrays import blocks
from rushes.store.blobs import Blobs
from rushes.types.arrays import Floats
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.products import KEYFRAME_KEY, Array
from rushes_services.platform import metrics
from rushes_services.wire import messages

if TYPE_CHECKING:
    from rushes.features.pictures import Pictures

BATCH_SIZE = 64  # keyframes
TIMEOUT_SECONDS = 1200  # The first call may have to wait for a network's download.


@dataclass(frozen=True)
class Keyframes:
    """A sequence of keyframes' pictures, each of which is read when it is needed."""

    blobs: Blobs
    names: Sequence[str]
    on_read: Callable[[int], None] = lambda index: None

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, index: int) -> Image.Image:
        self.on_read(index)
        if jpeg := self.blobs.find(self.names[index]):
            return Image.open(io.BytesIO(jpeg))
        raise NotFoundError("A keyframe is gone: its video has been deleted or indexed from scratch. Try again.")


def ask(app: AppContext, feature: Feature, keyframes: Sequence[str], on_progress: Callable[[float], None]) -> Floats:
    """Return the keyframes' values of a feature, from whichever service makes it."""
    handcrafted, named, batches = feature.kind == "handcrafted", stages_pb2.Feature(**vars(feature)), []
    for batch in blocks(len(keyframes), BATCH_SIZE):
        on_progress(batch.start / len(keyframes))
        request = stages_pb2.DescribeKeyframesRequest(feature=named, keyframes=keyframes[batch])
        with app.peers.call("handcrafted" if handcrafted else "dcnn") as channel:
            stub = (stages_pb2_grpc.HandcraftedStub if handcrafted else stages_pb2_grpc.DcnnStub)(channel)
            batches.append(messages.rows(stub.DescribeKeyframes(request, timeout=TIMEOUT_SECONDS).features))
    return np.concatenate(batches)


def answer(
    blobs: Blobs,
    request: stages_pb2.DescribeKeyframesRequest,
    service: str,
    describe: Callable[[Feature, "Pictures"], Floats],
) -> stages_pb2.DescribeKeyframesResponse:
    """Answer a DescribeKeyframes call, computing only the features that are not cached."""
    feature = Feature(request.feature.name, request.feature.fitted)
    digest = hashlib.sha256(repr((feature.name, feature.fitted)).encode()).hexdigest()[:16]
    names = checked(request.keyframes, BATCH_SIZE)
    keys = {name: f"{name.removesuffix('.jpg')}-{digest}.safetensors" for name in names}
    blobs_read = {name: blobs.find(key) for name, key in keys.items()}
    cached = {name: data for name, data in blobs_read.items() if data}
    if new := [name for name in keys if name not in cached]:
        for name, vector in zip(new, describe(feature, Keyframes(blobs, new)), strict=True):
            cached[name] = Array().encode(vector)
            blobs.put(keys[name], cached[name])
        metrics.DESCRIBED.labels(service).inc(len(new))
        for folder, name in {name.rpartition("/")[0]: name for name in new}.items():
            if not blobs.find(name):  # Its video was swept while we worked.
                blobs.delete_folder(folder)
    vectors = np.array([Array().decode(cached[name]) for name in request.keyframes])
    return stages_pb2.DescribeKeyframesResponse(features=messages.matrix(vectors))


def checked(keyframes: Sequence[str], limit: int) -> list[str]:
    if not 1 <= len(keyframes) <= limit or not all(map(KEYFRAME_KEY.fullmatch, keyframes)):
        raise InvalidArgumentError(f"Send the names of from 1 to {limit:,} keyframes, as hits and shots give them.")
    return list(keyframes)
