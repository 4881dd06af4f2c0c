"""Finds a file that holds a video's bytes, among the places where they have been seen.

Only reading a whole file proves that it is the video. That is done once for each change of the file's stamp, by a
stage's worker or in the background, and never while a caller waits.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from enum import Enum, auto
from pathlib import PurePath

from rushes.errors import BadMediaError, InvalidArgumentError, MediaAwayError
from rushes.store.blobs import Blobs
from rushes.store.cards import clip_of
from rushes.store.catalog import Catalog
from rushes.store.catalog.records import UNSEALED, Source, Video
from rushes.store.files import MediaFile, Stat, exact_path, media_file, written
from rushes.store.s3 import SCHEME, S3Access
from rushes.store.sketch import Sketch

_log = logging.getLogger(__name__)

NO_MEDIA = "it is a record from a catalogue, and has no media yet."

_REPLACED = "its path holds other bytes now. Index the file at its new place, or, if it has grown, where it is."
_UNVERIFIED = "it has been written to, and is yet to be checked. Try again shortly, or index the file again."
_STILL_RECORDING = "it is still being recorded. Try again when it has ended."
_CHANGED = "it changed while it was being read. Index it again when it is complete."


class _Match(Enum):
    """Says how a file compares with a video, short of reading all of it."""

    SAME = auto()  # Its stamp is the one that was verified.
    UNWRITTEN = auto()  # Only its owner, permissions or links have changed, and any samples agree.
    ALIKE = auto()  # It has been written again, as by a restore from tape, and the samples agree.
    UNKNOWN = auto()
    OTHER = auto()


class Masters:
    def __init__(self, catalog: Catalog, blobs: Blobs, s3: S3Access) -> None:
        self._catalog = catalog
        self._blobs = blobs
        self._s3 = s3
        self._verifying = threading.Lock()

    def for_task(self, video_id: str) -> AbstractContextManager[MediaFile]:
        """Give a copy that surely is the video. Raise MediaAwayError if there is none, or if it changes meanwhile."""
        return self._using(self._catalog.videos.get(video_id), may_hash=True)

    def for_request(self, video_id: str) -> AbstractContextManager[MediaFile]:
        """Do as `for_task` does, but trust a file's size and samples, so as to answer at once."""
        return self._using(self._catalog.videos.get(video_id), may_hash=False)

    def check_at_hand(self, video: Video) -> None:
        """Raise MediaAwayError if `for_request` would find no copy now."""
        if not video.is_recording:  # Its clips are cut from its segments.
            self._find(video, may_hash=False)

    def is_away(self, video: Video) -> bool:
        """Return whether no copy can be read now. One that is there, and has yet to be verified, is not away."""
        try:
            self.check_at_hand(video)
        except MediaAwayError as error:
            return str(error) != _UNVERIFIED
        return False

    def path_for_export(self, video: Video) -> str:
        """Return the path by which an edit suite should link the video.

        That is a copy that exists, or else where one was last seen. If every such place holds another file now,
        it is the bare name, so that the suite asks for the file and does not link the wrong one.
        """
        if video.is_recording:
            return exact_path(video.sources[0].uri) if video.sources[0].uri else video.sources[0].path
        last_seen = []
        for source in self._catalog.copies.of(video):
            if source.uploaded or source.replaced:
                continue
            if video.copies == 1 and source.uri.startswith(SCHEME):
                return source.path  # A bucket reports its changes, and a request for each clip would be slow.
            try:
                file = self._file(video, source)
                stat = file.stat()
                match = self._compare(video, source, file, stat)
                if match in (_Match.ALIKE, _Match.UNKNOWN):
                    self._verify_meanwhile(video, source, file, stat)
                if match is not _Match.OTHER:
                    return exact_path(source.uri)
            except BadMediaError:
                last_seen.append(exact_path(source.uri))
        uploaded_names = [source.path for source in video.sources if source.uploaded]
        return next(iter(last_seen + uploaded_names), PurePath(video.sources[0].path).name)

    @contextmanager
    def _using(self, video: Video, *, may_hash: bool) -> Iterator[MediaFile]:
        file, stat = self._find(video, may_hash=may_hash)
        try:
            yield file
        except BadMediaError:  # What looked like damage may have been a file that was being replaced.
            self._check_unchanged(video, file, stat, may_hash=may_hash)
            raise
        self._check_unchanged(video, file, stat, may_hash=may_hash)

    def _find(self, video: Video, *, may_hash: bool) -> tuple[MediaFile, Stat]:
        if video.fingerprint.startswith(UNSEALED):
            raise MediaAwayError(_STILL_RECORDING if video.is_recording else "nothing of it was recorded.")
        problem = None
        doubtful = []
        for source in self._catalog.copies.of(video):
            try:
                file = self._file(video, source)
                stat = file.stat()
                match = self._compare(video, source, file, stat)
                if match is _Match.SAME:
                    file.check_readable()
                    return file, stat
                if match is not _Match.OTHER:
                    doubtful.append((source, file, stat, match))
            except BadMediaError as error:
                problem = problem or str(error)

        for source, file, stat, match in doubtful:
            if may_hash:
                if self._verify(video, source, file, stat):
                    return file, stat
                continue
            if match is not _Match.UNWRITTEN:
                self._verify_meanwhile(video, source, file, stat)
            if match is not _Match.UNKNOWN:
                return file, stat
            problem = _UNVERIFIED
        raise MediaAwayError(problem or _REPLACED)

    def _file(self, video: Video, source: Source) -> MediaFile:
        if source.uploaded:
            return media_file(self._blobs.locate(source.uri), self._s3, video.layout)
        if not source.uri:
            raise MediaAwayError(NO_MEDIA)
        file = media_file(source.uri, self._s3)
        if not video.layout.parts:
            return file
        clip = clip_of(file)
        return clip.file if clip else media_file(source.uri, self._s3, video.layout)

    def _compare(self, video: Video, source: Source, file: MediaFile, stat: Stat) -> _Match:
        if source.uploaded:
            return _Match.SAME
        if stat.stamp == source.stamp:
            return _Match.OTHER if source.replaced else _Match.SAME
        if stat.size != video.size:
            return _Match.OTHER
        if source.uri.startswith(SCHEME):  # An object's fingerprint is its stamp, and costs nothing.
            return _Match.ALIKE if video.has_bytes(file.fingerprint()) else _Match.OTHER
        sketch = self._catalog.copies.sketch(video.id)
        if sketch and Sketch.of(file, stat.size) != sketch:
            return _Match.OTHER
        if source.replaced:
            return _Match.UNKNOWN
        if written(stat.stamp) == written(source.stamp):
            return _Match.UNWRITTEN
        return _Match.ALIKE if sketch else _Match.UNKNOWN

    def _verify(self, video: Video, source: Source, file: MediaFile, stat: Stat) -> bool:
        is_the_video = video.has_bytes(file.fingerprint())
        self._catalog.copies.note_verified(video, source, stat.stamp, is_the_video=is_the_video)
        return is_the_video

    def _verify_meanwhile(self, video: Video, source: Source, file: MediaFile, stat: Stat) -> None:
        """Verify one file at a time. Any other will be asked for again."""

        def verify() -> None:
            try:
                current = self._catalog.videos.get(video.id)  # It may have been verified since it was looked at.
                if source in self._catalog.copies.of(current):
                    self._verify(video, source, file, stat)
            except Exception as error:
                _log.warning("%s could not be verified: %s", file.path, error)
            finally:
                self._verifying.release()

        if self._verifying.acquire(blocking=False):
            threading.Thread(target=verify, name="verify", daemon=True).start()

    def _check_unchanged(self, video: Video, file: MediaFile, before: Stat, *, may_hash: bool) -> None:
        stamp = file.stat().stamp
        if stamp == before.stamp:
            return
        is_same = video.has_bytes(file.fingerprint()) if may_hash else written(stamp) == written(before.stamp)
        if not is_same:
            raise MediaAwayError(_CHANGED)


def check_has_media(video: Video) -> None:
    if not video.has_media:
        raise InvalidArgumentError(f"{video.name}: {NO_MEDIA}")
