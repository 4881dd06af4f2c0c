"""The handcrafted service."""

import re
import secrets
from functools import lru_cache
from typing import TYPE_CHECKING

import grpc

from rushes import storage
from rushes.detect.features import Feature, features_of
from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.learn.arrays import Floats
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes_services.runtime import features, limits, metrics
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.service import Service

if TYPE_CHECKING:
    from rushes.features.handcrafted import HandcraftedFeatures
    from rushes.features.pictures import Pictures

_FITTED = re.compile(r"\d{4}-[0-9a-f]+")  # how many pictures it was learnt from, and then anything


class Handcrafted(stages_pb2_grpc.HandcraftedServicer):
    """Trainings share a library's codebooks, so that the features kept for one concept serve the next."""

    def __init__(self, parts: Parts) -> None:
        self._blobs = parts.blobs
        self._extractor = lru_cache(maxsize=64)(self._load)

    def PrepareFeature(self, request: stages_pb2.PrepareFeatureRequest, _: grpc.ServicerContext) -> stages_pb2.Feature:
        from rushes.features.handcrafted import CODEBOOK_PICTURES

        pictures = features.Keyframes(self._blobs, features.checked(request.keyframes, limits.PAGE))
        folder, size = _folder(request.name), f"{min(len(pictures), CODEBOOK_PICTURES):04}"
        fitted = max((key.rpartition("/")[2].partition(".")[0] for key in self._blobs.keys(folder)), default="")
        if fitted < size:
            fitted, extractor = f"{size}-{secrets.token_hex(8)}", Feature(request.name).handcrafted().fit(pictures)
            self._blobs.put(f"{folder}/{fitted}.safetensors", storage.pack(extractor))
        return stages_pb2.Feature(name=request.name, fitted=fitted)

    def DescribeKeyframes(
        self, request: stages_pb2.DescribeKeyframesRequest, _: grpc.ServicerContext
    ) -> stages_pb2.DescribeKeyframesResponse:
        return features.answer(self._blobs, request, "handcrafted", self._describe)

    def _describe(self, feature: Feature, pictures: "Pictures") -> Floats:
        return self._extractor(feature).transform(pictures)

    def _load(self, feature: Feature) -> "HandcraftedFeatures":
        key = f"{_folder(feature.name)}/{feature.fitted}.safetensors"
        if not (data := _FITTED.fullmatch(feature.fitted) and self._blobs.find(key)):
            raise NotFoundError(f"{feature.name} has no codebook {feature.fitted[:40]!r}. PrepareFeature gives one.")
        extractor: HandcraftedFeatures = storage.unpack(data)
        return extractor


def _folder(name: str) -> str:
    if Feature(name).kind != "handcrafted" or features_of(name) != (Feature(name),):
        raise InvalidArgumentError(f"{name[:60]!r} is not the full name of a feature, such as orb-rgb-vlad.")
    return f"codebooks/{name}"


def build(parts: Parts) -> Service:
    metrics.DESCRIBED.labels("handcrafted")
    return Service(servicers={"Handcrafted": (stages_pb2_grpc.add_HandcraftedServicer_to_server, Handcrafted(parts))})
