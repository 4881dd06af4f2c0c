"""Stores the proxy that a child process sends. If decode has done so, the proxy stage has only to record it."""

from collections.abc import Iterator
from itertools import takewhile

from rushes.store.blobs import Blobs
from rushes.store.catalog.lifecycle import samples_folder
from rushes_services.pipeline.products import Json, Playback, ProxySound
from rushes_services.pipeline.transcoding import Written
from rushes_services.pipeline.work import Task

_NOTE = Json(Playback)


class ProxyFiles:
    """The files of one run's proxy."""

    def __init__(self, blobs: Blobs, task: Task) -> None:
        self._blobs, self._outputs = blobs, task.outputs
        self._note_key = f"{samples_folder(task.run)}/playback.json"
        self._written: list[Written] = []

    def store(self, file: Written, events: Iterator[object]) -> None:
        """Store the file that has just been announced. Its pieces are the next events."""
        key = self._outputs.sound_key(len(self._written)) if self._written else self._outputs.proxy_key
        pieces = (piece for piece in takewhile(bool, events) if isinstance(piece, bytes))
        self._blobs.put_stream(key, pieces, file.size)
        self._written.append(file)

    def playback(self, reason: str) -> Playback:
        """Describe all that has been stored."""
        proxy = self._written[0]
        sounds = [ProxySound(each.track, 0 if each is proxy else each.size) for each in self._written if each.track]
        return Playback("video/mp4", reason, proxy.size, tuple(sounds))

    def leave_note(self, reason: str) -> None:
        self._blobs.put(self._note_key, _NOTE.encode(self.playback(reason)))

    def noted(self) -> Playback | None:
        """Return what decode has stored, if anything."""
        note = self._blobs.find(self._note_key)
        return _NOTE.decode(note) if note else None
