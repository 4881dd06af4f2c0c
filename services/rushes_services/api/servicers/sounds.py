"""Answers the calls that list, teach and remove sounds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from grpc import ServicerContext
from safetensors.numpy import load, save

from rushes.detect.labels import LabelledRange
from rushes.errors import InvalidArgumentError, LimitError, NotFoundError
from rushes.sounds import teaching
from rushes.sounds.encoder import WIDTH
from rushes.sounds.finding import BUILT_IN
from rushes.store.catalog.sounds import TaughtSound
from rushes.text import fold
from rushes.types.arrays import Vectors
from rushes.v1 import sounds_pb2 as pb
from rushes.v1 import sounds_pb2_grpc
from rushes_services.api.scopes import visible_videos
from rushes_services.api.training.marks import read_marks
from rushes_services.api.training.specs import checked_name
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.sounds import read_embeddings
from rushes_services.pipeline.stages import SOUNDS
from rushes_services.platform import limits, metrics
from rushes_services.platform.callers import signature


@dataclass(frozen=True)
class _Mark:
    """Names one of a sound's examples, which are stored as a safetensors file with an array for each mark."""

    video_id: str
    start: float
    end: float
    is_right: bool

    @classmethod
    def parse(cls, key: str) -> "_Mark":
        verdict, video_id, start, end = key.split()
        return cls(video_id, float(start), float(end), verdict == "right")

    @property
    def key(self) -> str:
        return f"{'right' if self.is_right else 'wrong'} {self.video_id} {self.start} {self.end}"

    def overlaps(self, other: "_Mark") -> bool:
        is_shared = self.start == other.start or (self.start < other.end and other.start < self.end)
        return self.video_id == other.video_id and is_shared


Examples = dict[_Mark, Vectors]


class Sounds(sounds_pb2_grpc.SoundsServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._sounds = app.catalog.sounds

    def ListSounds(self, request: pb.ListSoundsRequest, _: ServicerContext) -> pb.ListSoundsResponse:
        built_in = [pb.Sound(name=name, built_in=True) for name in BUILT_IN]
        return pb.ListSoundsResponse(sounds=[*built_in, *map(_message, self._sounds.all())])

    def TeachSound(self, request: pb.TeachSoundRequest, _: ServicerContext) -> pb.TeachSoundResponse:
        name = checked_name(request.name, "sound")
        if fold(name) in BUILT_IN:
            raise InvalidArgumentError(f"{name} is a built-in sound. Give yours another name.")
        limits.at_most(limits.MARKS, request.marks, "The request", "marks")
        marks, warnings = read_marks(self._app, request.marks)
        new = self._examples(marks, warnings)
        if not new:
            raise InvalidArgumentError(" ".join([*warnings, "Mark a few ranges in which the sound is heard."]))
        with self._app.catalog.database.exclusively("sound-teaching"):  # Two people may add marks at once.
            stored = self._sounds.examples(name)
            earlier = {_Mark.parse(key): vectors for key, vectors in load(stored).items()} if stored else {}
            examples = {mark: vectors for mark, vectors in earlier.items() if not any(map(mark.overlaps, new))} | new
            sound = _learnt(name, examples)
            packed = save({mark.key: vectors.astype(np.float16) for mark, vectors in examples.items()})
            self._sounds.save(sound, packed, SOUNDS.name)
        metrics.SOUND_LESSONS.inc()
        return pb.TeachSoundResponse(sound=_message(sound), warnings=warnings)

    def DeleteSound(self, request: pb.DeleteSoundRequest, _: ServicerContext) -> pb.Sound:
        limits.at_most(limits.NAME, request.name, "The name")
        for sound in self._sounds.all():
            if fold(sound.name) == fold(request.name) and self._sounds.remove(sound.name):
                return _message(sound)
        raise NotFoundError(f"There is no taught sound {request.name!r}. A built-in one cannot be removed.")

    def _examples(self, marks: Sequence[LabelledRange], warnings: list[str]) -> Examples:
        """Return the embeddings of each mark that has any, and add a warning for each of the others."""
        examples = {}
        for video in visible_videos(self._app, list({mark.video_id for mark in marks})):
            run = video.serving
            embeddings = read_embeddings(self._app, run) if run and SOUNDS.name in run.folders else None
            for mark in (mark for mark in marks if mark.video_id == video.id):
                vectors = teaching.marked_vectors(embeddings, mark.start, mark.end) if embeddings else None
                if vectors is None:
                    warnings.append(f"{mark.origin} was left out: {video.name} has no sound that has been listened to.")
                elif not len(vectors):
                    warnings.append(f"{mark.origin} was left out: it is silent there, or somebody is speaking.")
                else:
                    examples[_Mark(video.id, mark.start, mark.end, not mark.absent)] = vectors
        return examples


def _learnt(name: str, examples: Examples) -> TaughtSound:
    if len(examples) > limits.MARKS:
        raise LimitError(f"A sound may have {limits.MARKS} marks. Remove it, and teach it afresh from the best.")
    right = [vectors for mark, vectors in examples.items() if mark.is_right]
    wrong = [vectors for mark, vectors in examples.items() if not mark.is_right]
    if not right:
        raise InvalidArgumentError("A sound needs a right mark. Mark a range in which it is heard.")
    weights = teaching.fitted(np.vstack(right), np.vstack([np.zeros((0, WIDTH), np.float32), *wrong]))
    return TaughtSound(name, signature.get().author, len(right), len(wrong), weights)


def _message(sound: TaughtSound) -> pb.Sound:
    return pb.Sound(name=sound.name, right_marks=sound.right_marks, wrong_marks=sound.wrong_marks, author=sound.author)
