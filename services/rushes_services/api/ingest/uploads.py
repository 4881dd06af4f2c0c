"""Receives an upload. Its blob is marked as garbage before the first byte, so no crash can leave it behind."""

import hashlib
import secrets
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from rushes.errors import BadMediaError, InvalidArgumentError, LimitError
from rushes.store.catalog.garbage import UPLOAD_LEASE_SECONDS
from rushes.store.catalog.intake import Admission, Arrival
from rushes.store.catalog.records import Source
from rushes.types.dates import DateSource
from rushes.types.formats import Layout, Part
from rushes.types.metadata import Metadata
from rushes.v1.library_pb2 import UploadHeader, UploadVideoRequest
from rushes_services.api import requests
from rushes_services.api.ingest.ingestor import EMPTY, IngestOptions, Ingestor
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.limits import QUERY, at_most
from rushes_services.wire import messages

_RENEW_EVERY_SECONDS = 60
_MAX_PARTS, _MAX_SOUND_FILES, _MAX_WARNINGS = 1000, 32, 10


class Uploads:
    def __init__(self, app: AppContext, ingestor: Ingestor) -> None:
        self._app = app
        self._ingestor = ingestor

    def receive(self, header: UploadHeader, rest: Iterator[UploadVideoRequest]) -> Admission:
        self._check(header)
        options = IngestOptions.of(self._app, "upload", header)
        known = self._app.catalog.intake.with_fingerprint(f"sha256:{header.sha256.lower()}", options.viewer)
        stored_copy = next((source for source in known.sources if source.uploaded), None) if known else None
        if known and stored_copy and not self._app.rules.for_file(header.name).restriction:
            return self._admit(header, stored_copy.uri, known.fingerprint, options, stored_with=known.id)

        folder = f"uploads/{secrets.token_hex(16)}"
        self._app.catalog.garbage.schedule_deletion(folder, UPLOAD_LEASE_SECONDS)
        try:
            fingerprint = self._store(f"{folder}/original", header, self._leased(folder, rest))
            self._app.catalog.garbage.renew_upload(folder)
            return self._admit(header, f"{folder}/original", fingerprint, options)
        finally:
            self._app.catalog.garbage.expedite_deletion(folder)

    def _leased(self, folder: str, parts: Iterator[UploadVideoRequest]) -> Iterator[UploadVideoRequest]:
        """Pass the parts on, and keep the folder from being swept for as long as they come."""
        renewed = time.monotonic()
        for part in parts:
            if time.monotonic() - renewed > _RENEW_EVERY_SECONDS:
                self._app.catalog.garbage.renew_upload(folder)
                renewed = time.monotonic()
            yield part

    def _check(self, header: UploadHeader) -> None:
        if not header.name.strip():
            raise InvalidArgumentError("An upload starts with a header that gives its name and size_bytes.")
        at_most(1024, header.name, "The name")
        _arrival(self._app, header, "", "", Metadata())
        if header.size_bytes <= 0:
            raise BadMediaError(messages.naming(header.name, EMPTY))
        limit = self._app.settings.limits.upload_size
        if header.size_bytes > limit:
            cause = f"it is past the upload limit of {limit.human_readable()}. Index it in place."
            raise LimitError(messages.naming(header.name, cause))

    def _store(self, key: str, header: UploadHeader, rest: Iterator[UploadVideoRequest]) -> str:
        digest, received = hashlib.sha256(), 0

        def pieces() -> Iterator[bytes]:
            nonlocal received
            for part in rest:
                received += len(part.data)
                if received > header.size_bytes:
                    return
                digest.update(part.data)
                yield part.data

        self._app.blobs.put_stream(key, pieces(), header.size_bytes)
        if received != header.size_bytes:
            cause = f"what came is not the {header.size_bytes:,} bytes that the header promised"
        elif header.sha256 and header.sha256.lower() != digest.hexdigest():
            cause = "the bytes that came do not match its sha256"
        else:
            return f"sha256:{digest.hexdigest()}"
        raise InvalidArgumentError(messages.naming(header.name, f"{cause}. Send it again."))

    def _admit(
        self, header: UploadHeader, key: str, fingerprint: str, options: IngestOptions, stored_with: str = ""
    ) -> Admission:
        arrival = _arrival(self._app, header, key, fingerprint, options.metadata)
        return self._ingestor.admit(replace(arrival, viewer=options.viewer, stored_with=stored_with), options)


def _arrival(app: AppContext, header: UploadHeader, key: str, fingerprint: str, metadata: Metadata) -> Arrival:
    """Return what a header says of its file, or raise InvalidArgumentError."""
    days = {
        DateSource.CARD: requests.day(header.clip.recorded_date, "recorded_date"),
        DateSource.MODIFIED: requests.day(header.modified_date, "modified_date"),
        DateSource.UPLOADED: datetime.now().astimezone().date(),
    }
    date_source, day = next((source, day) for source, day in days.items() if day)
    return Arrival(
        Source(header.name, key, "", uploaded=True),
        fingerprint,
        header.size_bytes,
        day,
        metadata,
        subtitles=requests.subtitles(header.subtitles),
        date_source=date_source,
        from_card=requests.metadata(app, header.clip.metadata),
        by_rule=app.rules.for_file(header.name),
        layout=_layout(header),
    )


def _layout(header: UploadHeader) -> Layout:
    clip = header.clip
    at_most(_MAX_PARTS, clip.parts, "The clip", "parts")
    at_most(_MAX_WARNINGS, clip.warnings, "The clip", "warnings")
    for warning in clip.warnings:
        at_most(QUERY, warning, "A warning")
    layout = Layout(tuple(Part(part.picture, tuple(part.sounds)) for part in clip.parts), tuple(clip.warnings))
    for part in layout.parts:
        at_most(_MAX_SOUND_FILES, part.sounds, "A part of the clip", "sound files")
        if part.picture <= 0 or min(part.sounds, default=0) < 0 or layout.size != header.size_bytes:
            raise InvalidArgumentError(
                "Each part of the clip needs a picture, and their sizes must add up to size_bytes."
            )
    return layout
