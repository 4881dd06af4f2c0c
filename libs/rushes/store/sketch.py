"""Recognises a file by a few small samples, without reading all of it."""

import hashlib
import zlib
from dataclasses import dataclass
from typing import Self

from rushes.store.files import MediaFile
from rushes.types.stored import stored

SAMPLES = 16
SAMPLE_BYTES = 4096
HEADER_BYTES = 2**20  # A recorder writes its header again when it closes the file.
MIN_DISTINCTIVE_SAMPLES = 3

_PIECE_BYTES = 8 * 2**20


@stored("digest blank distinctive")
@dataclass(frozen=True)
class Sample:
    digest: str
    blank: bool  # It is all zeros, like the part of a file that a copy has yet to fill.
    distinctive: bool  # It hardly compresses, so it is pictures or sound, and not padding that any file may have.

    @classmethod
    def of(cls, data: bytes) -> Self:
        digest = hashlib.sha256(data).hexdigest()[:16]
        return cls(digest, blank=not any(data), distinctive=len(zlib.compress(data, 1)) > len(data) / 2 > 32)


@stored("size samples")
@dataclass(frozen=True)
class Sketch:
    """Samples from the end of each sixteenth of a file. This is a stored format."""

    size: int
    samples: tuple[Sample, ...]

    @classmethod
    def of(cls, file: MediaFile, size: int) -> Self:
        """Sample the first `size` bytes of the file."""
        ranges = _ranges(size)
        if size <= HEADER_BYTES:  # In a bucket, one request for a photo is quicker than sixteen.
            whole = file.read_at(0, size)
            pieces = [whole[start:end] for start, end in ranges]
        else:
            pieces = [file.read_at(start, end - start) for start, end in ranges]
        return cls(size, tuple(Sample.of(piece) for piece in pieces))

    def has_grown_into(self, file: MediaFile, size: int) -> bool:
        """Return whether the file is plainly the same recording, with more of it.

        All that was sampled must still be in its place, but for the header and for blank stretches that have since
        been filled. Two editions of a programme share their titles at most, and so never pass.
        """
        if size < self.size:
            return False
        later = Sketch.of(file, self.size)
        evidence = set()
        has_more = size > self.size
        for (_, end), before, after in zip(_ranges(self.size), self.samples, later.samples, strict=True):
            if before == after:
                if before.distinctive:
                    evidence.add(before.digest)
            elif before.blank:
                has_more = True
            elif end > min(HEADER_BYTES, self.size / 4):
                return False
        return has_more and len(evidence) >= MIN_DISTINCTIVE_SAMPLES


def starts_with(file: MediaFile, size: int, fingerprint: str) -> bool:
    """Return whether a file's first `size` bytes have this fingerprint. This is for videos that have no sketch."""
    if not fingerprint.startswith("sha256:"):
        return False
    digest = hashlib.sha256()
    for offset in range(0, size, _PIECE_BYTES):
        digest.update(file.read_at(offset, min(_PIECE_BYTES, size - offset)))
    return fingerprint == f"sha256:{digest.hexdigest()}"


def _ranges(size: int) -> list[tuple[int, int]]:
    length = min(SAMPLE_BYTES, size // SAMPLES)
    ends = [size * number // SAMPLES for number in range(1, SAMPLES + 1)]
    return [(end - length, end) for end in ends]
