"""Defines what each stage makes. These are stored formats: change one, and raise its stage's version."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, Protocol, TypeVar

import numpy as np
from pydantic import BeforeValidator, PlainSerializer
from safetensors.numpy import load, save

from rushes.objects.keypoint_frames import KeypointFrame
from rushes.segment.cues import Cue
from rushes.segment.shots import Shot
from rushes.types.annotations import Track, TrackSpec
from rushes.types.arrays import Vectors
from rushes.types.concepts import ConceptScore
from rushes.types.formats import SoundTrack
from rushes.types.speakers import Turn
from rushes.types.stored import json_adapter, stored
from rushes.types.timecode import Timecode

T = TypeVar("T")


def _as_text(arrays: dict[str, Any]) -> str:
    return b64encode(save({key: np.ascontiguousarray(array, np.float32) for key, array in arrays.items()})).decode()


# By the key of a trained model: a row for each keyframe, and a column for each of its concepts.
ByModel = Annotated[dict[str, Any], PlainSerializer(_as_text), BeforeValidator(lambda text: load(b64decode(text)))]


@stored("timecode shots cues")
@dataclass(frozen=True)
class Chunk:
    """Holds about two minutes of whole shots."""

    timecode: Timecode
    shots: tuple[Shot, ...]
    cues: tuple[Cue, ...] = ()  # those that were settled while it was made; they may lie before it

    @property
    def keyframes(self) -> list[float]:
        return [time for shot in self.shots for time in shot.keyframes]

    def rows(self) -> Iterator[tuple[Shot, slice]]:
        """Yield each shot with its rows in an array that has one row for each keyframe."""
        first = 0
        for shot in self.shots:
            end = first + len(shot.keyframes)
            yield shot, slice(first, end)
            first = end


@stored("tags by_model", par="background", par_in_context="background_in_context")
@dataclass(frozen=True)
class Scores:
    tags: tuple[tuple[ConceptScore, ...], ...]  # for each shot
    background: tuple[float, ...]  # each keyframe's background similarity
    background_in_context: tuple[float, ...]
    by_model: ByModel = field(default_factory=dict)


@stored("by_model")
@dataclass(frozen=True)
class ModelScores:
    by_model: ByModel


@stored("track size")
@dataclass(frozen=True)
class ProxySound:
    track: SoundTrack
    size: int  # of its own file; 0 for the first, which plays with the pictures


@stored("media_type reason proxy_size sounds")
@dataclass(frozen=True)
class Playback:
    media_type: str  # none for a photo, or with proxies off
    reason: str = ""  # why it has a proxy
    proxy_size: int = 0  # 0 if it has none
    sounds: tuple[ProxySound, ...] = ()


@stored(plates="keypoint_frames")
@dataclass(frozen=True)
class KeypointFrames:
    keypoint_frames: tuple[KeypointFrame, ...]  # Their keypoints are in a blob beside this.


@stored("turns")
@dataclass(frozen=True)
class Turns:
    """Holds who speaks when in a video. It has no embeddings, which are biometric data."""

    turns: tuple[Turn, ...] = ()


@stored("tracks warnings")
@dataclass(frozen=True)
class Annotations:
    """Holds the tracks that a stage has written for a video."""

    tracks: tuple[Track, ...] = ()
    warnings: tuple[str, ...] = ()

    def check(self, declared: Sequence[TrackSpec], duration: float) -> None:
        """Raise ValueError for a stage's mistake. Once stored, it would fail whichever stage read it."""
        specs = {spec.name: spec for spec in declared}
        for track in self.tracks:
            if track.name not in specs:
                raise ValueError(f"it wrote the track {track.name}, which its line in the stage table lacks")
            # Words are kept as their source gives them, and a subtitle file may go on past the picture.
            for label in () if specs[track.name].has_words else track.annotations:
                if not (0 <= label.start <= label.end and label.start <= duration):
                    raise ValueError(f"it wrote a label from {label.start} to {label.end} s, in {duration} s of video")
                if not 0 <= (label.score or 0) <= 1:
                    raise ValueError(f"it wrote a label with the score {label.score}, which is not from 0 to 1")
            for annotation in track.annotations:
                if not all(isinstance(text, str) for text in (annotation.text, *annotation.attributes.values())):
                    raise ValueError(f"it wrote a text or an attribute that is not a string, in {annotation}")


class Format(Protocol[T]):
    suffix: str

    def encode(self, product: T) -> bytes: ...

    def decode(self, data: bytes) -> T: ...


class Json(Generic[T]):
    suffix = "json"

    def __init__(self, kind: type[T]) -> None:
        self._adapter = json_adapter(kind)

    def encode(self, product: T) -> bytes:
        return self._adapter.dump_json(product)

    def decode(self, data: bytes) -> T:
        return self._adapter.validate_json(data)


class Array:
    suffix = "safetensors"

    def encode(self, product: Vectors) -> bytes:
        return save({"vectors": product.astype("float16")})

    def decode(self, data: bytes) -> Vectors:
        return load(data)["vectors"].astype("float32")


KEYFRAME_KEY = re.compile(r"videos/[0-9a-f]+/decode-[0-9a-f]+/[0-9]+\.jpg")
