"""Keeps what models have said of a video's texts, in a blob beside a stage's product.

A correction, a new concept or a new profile has a stage read all of a video's words again, though few or none have
changed. With the memo it asks its models only about those, whichever process does the work.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rushes.store.blobs import Blobs
from rushes.store.catalog.records import Run
from rushes.types.stored import stored
from rushes_services.pipeline.products import Json
from rushes_services.pipeline.stages import DECODE, Stage

_FILE = "memo.json"


@stored("by_digest")
@dataclass(frozen=True)
class Answers:
    by_digest: dict[str, bytes] = field(default_factory=dict)  # of the question


class Memo:
    """Serves one task. It saves only the answers that were asked for, so none outlives the words that it is about."""

    def __init__(self, blobs: Blobs, run: Run, stage: Stage[Any]) -> None:
        self._blobs, self._run, self._stage = blobs, run, stage
        self._format = Json(Answers)
        self._earlier = self._read()
        self._used: dict[str, bytes] = {}

    def answer(self, question: tuple[str, ...], ask: Callable[[], bytes]) -> bytes:
        """Return an earlier answer, or else what `ask` gives. The question names the model and all that it is given."""
        digest = hashlib.sha256(repr((self._stage.version, question)).encode()).hexdigest()[:32]
        if digest not in self._used:
            self._used[digest] = self._earlier[digest] if digest in self._earlier else ask()
        return self._used[digest]

    def save(self) -> None:
        if self._used or self._earlier:
            folder = self._run.folders[self._stage.name]
            self._blobs.put(f"{folder}/{_FILE}", self._format.encode(Answers(self._used)))

    def _read(self) -> dict[str, bytes]:
        """Return the answers of the result that is to be replaced. A run from scratch takes none from another."""
        run, name = self._run, self._stage.name
        is_from_scratch = run.folders[DECODE.name].endswith(run.id)
        fallback = None if is_from_scratch else run.fallbacks.get(name)
        folder = fallback.folder if fallback else run.folders.get(name)
        data = self._blobs.find(f"{folder}/{_FILE}") if folder else None
        return self._format.decode(data).by_digest if data else {}
