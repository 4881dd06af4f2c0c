"""Stores the master of a recording that has no file of its own, and makes the recording an ordinary video."""

import hashlib
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from rushes.errors import LimitError
from rushes.store.catalog.garbage import UPLOAD_LEASE_SECONDS
from rushes.store.catalog.records import Source, Video
from rushes.types.metadata import Metadata
from rushes_services.api.ingest.ingestor import IngestOptions, Ingestor
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import capture

_RENEW_EVERY_SECONDS = 60
_MAX_BYTES = 300 * 2**30


@contextmanager
def storing_master(
    app: AppContext, ingestor: Ingestor, video: Video, name: str, before_admitting: Callable[[], object] = lambda: None
) -> Iterator[Callable[[bytes], None]]:
    """Give a function that takes the master's bytes. If the block raises, the recording is left as it was."""
    garbage, folder = app.catalog.garbage, f"uploads/{secrets.token_hex(16)}"
    digest, size, renewed = hashlib.sha256(), 0, time.monotonic()

    def write(data: bytes) -> None:
        nonlocal size, renewed
        if time.monotonic() - renewed > _RENEW_EVERY_SECONDS:
            garbage.renew_upload(folder)
            renewed = time.monotonic()
        size += len(data)
        if size > _MAX_BYTES:
            raise LimitError("A recording may have 300 GiB at most. Send the rest as another.")
        capture.check_room(app)
        digest.update(data)
        store(data)

    garbage.schedule_deletion(folder, UPLOAD_LEASE_SECONDS)
    try:
        with app.blobs.writing(f"{folder}/original") as store:
            yield write
        garbage.renew_upload(folder)
        before_admitting()
        source = Source(name, f"{folder}/original", "", uploaded=True)
        arrival = replace(capture.arrival_of(app, name, Metadata()), source=source, completes=video.id)
        ingestor.admit(
            replace(arrival, fingerprint=f"sha256:{digest.hexdigest()}", size=size), IngestOptions("recording")
        )
    finally:
        garbage.expedite_deletion(folder)
