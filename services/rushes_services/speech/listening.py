"""Gives each stage that listens a video's sound, which is decoded and searched for speech only once.

The first to ask sets it aside among the run's samples, which are swept when the run ends.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import TypeVar

import numpy as np
from safetensors.numpy import load, save

from rushes.errors import MediaAwayError
from rushes.store.catalog.lifecycle import samples_folder
from rushes.store.catalog.records import Run
from rushes.store.files import MediaFile, is_missing, media_file
from rushes.words.speech.finding import Block, Utterance
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import proxy_key
from rushes_services.pipeline.stages import PROXY
from rushes_services.pipeline.work import Result, Task
from rushes_services.platform.child_processes import ChildProcesses
from rushes_services.speech.protocol import Event, Listen, Request

T = TypeVar("T")


class Listener:
    def __init__(self, app: AppContext, children: ChildProcesses[Request, Event]) -> None:
        self._app = app
        self._children = children

    def hear(self, task: Task, analyse: Callable[[Task, Iterator[Block]], T]) -> Result[T]:
        """Analyse a run's sound. While its master is away, as on tape, the sound of its proxy stands in."""
        assert task.run.info is not None
        try:
            with closing(self.blocks(task)) as blocks:
                return Result(task, analyse(task, blocks))
        except MediaAwayError as error:
            proxy = self._proxy(task.run)
            if proxy is None:
                raise
            with closing(self.decoded(Listen(proxy, task.run.info.duration), task.checkpoint)) as blocks:
                return Result(task, analyse(task, blocks), stands_in_for=error)

    def blocks(self, task: Task) -> Generator[Block, None, None]:
        """Yield a run's sound. A video with no sound track has none."""
        assert task.run.info is not None
        blobs, folder = self._app.blobs, f"{samples_folder(task.run)}/tracks"
        if stored_count := blobs.find(f"{folder}/count"):
            for number in range(int(stored_count)):
                task.checkpoint()
                yield _unpacked(blobs.get(f"{folder}/{number:05}.safetensors"))
            return
        count = 0
        with (
            self._app.masters.for_task(task.run.video_id) as file,
            closing(self.decoded(Listen(file, task.run.info.duration), task.checkpoint)) as decoded,
        ):
            for block in decoded:
                packed = _packed(block)
                blobs.put(f"{folder}/{count:05}.safetensors", packed)
                count += 1
                yield _unpacked(packed)  # so that a result does not depend on which stage came first
        blobs.put(f"{folder}/count", str(count).encode())  # It is written last, so whoever finds it finds them all.

    def decoded(self, request: Listen, checkpoint: Callable[[], None]) -> Generator[Block, None, None]:
        with closing(self._children.run(request, checkpoint)) as events:
            yield from (event for event in events if isinstance(event, Block))

    def _proxy(self, run: Run) -> MediaFile | None:
        """Return the run's proxy, or an earlier run's that it has yet to replace."""
        earlier = run.fallbacks.get(PROXY.name)
        for folder in filter(None, (run.folders.get(PROXY.name), earlier.folder if earlier else None)):
            file = media_file(self._app.blobs.locate(proxy_key(folder)), self._app.s3)
            if not is_missing(file):
                return file
        return None


def _packed(block: Block) -> bytes:
    arrays = {"mix": block.mix.astype(np.float16), "starts": np.array([each.start for each in block.utterances])}
    for number, utterance in enumerate(block.utterances):
        arrays[f"samples.{number}"] = utterance.samples.astype(np.float32)
        arrays[f"probabilities.{number}"] = utterance.probabilities.astype(np.float32)
        arrays[f"track.{number}"] = np.frombuffer(utterance.track.encode(), np.uint8)
        arrays[f"is_parallel.{number}"] = np.array([utterance.is_parallel])
    return save(arrays)


def _unpacked(data: bytes) -> Block:
    arrays = load(data)
    utterances = []
    for number, start in enumerate(arrays["starts"].tolist()):
        samples, probabilities = arrays[f"samples.{number}"], arrays[f"probabilities.{number}"]
        track, is_parallel = arrays[f"track.{number}"].tobytes().decode(), bool(arrays[f"is_parallel.{number}"][0])
        utterances.append(Utterance(start, samples, probabilities, track, is_parallel))
    return Block(arrays["mix"].astype(np.float32), utterances)
