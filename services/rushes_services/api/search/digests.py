"""Stores the part of a long walk through a search's pages that does not fit in its page token."""

import secrets
import time
from functools import lru_cache

from rushes.store.blobs import Blobs

_FOLDER = "pages"


class StoredDigests:
    """Implements `rushes.search.paging.DigestStore` with the blobs. Each has 32 KiB, and only the newest are kept."""

    def __init__(self, blobs: Blobs, max_blobs: int = 2000) -> None:
        self._blobs = blobs
        self._max_blobs = max_blobs
        self.get = lru_cache(maxsize=256)(self._get)

    def put(self, digests: bytes) -> str:
        name = f"{time.time_ns():016x}{secrets.token_hex(4)}"
        self._blobs.put(f"{_FOLDER}/{name}/digests", digests)
        for key in sorted(self._blobs.keys(_FOLDER))[: -self._max_blobs]:
            self._blobs.delete_folder(key.removesuffix("/digests"))
        return name

    def _get(self, name: str) -> bytes | None:
        return self._blobs.find(f"{_FOLDER}/{name}/digests")
