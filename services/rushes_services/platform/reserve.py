"""Sets room aside in the data folder, so that videos can be listed and deleted when its disk is full.

SQLite needs a little room even to open the catalog or to record a deletion.
"""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from rushes.errors import DiskFullError
from rushes_services.platform.outages import as_outage

T = TypeVar("T")

MAX_BYTES = 16 * 2**20
MAX_SHARE_OF_FREE_ROOM = 1 / 8
MIN_WITHDRAWAL_BYTES = 64 * 2**10


class Reserve:
    def __init__(self, data_folder: Path) -> None:
        self._path = data_folder / "reserve"

    def fill(self) -> None:
        """Set aside as much as the disk can easily spare."""
        with suppress(OSError), self._path.open("ab") as file:
            reserved = file.tell()
            wanted = min(MAX_BYTES, int((reserved + shutil.disk_usage(self._path).free) * MAX_SHARE_OF_FREE_ROOM))
            if wanted - reserved >= MIN_WITHDRAWAL_BYTES:
                file.write(os.urandom(wanted - reserved))  # A file system that compresses would keep no room for zeros.

    def spend_on(self, action: Callable[[], T], make_room: Callable[[], object] = lambda: None) -> T:
        """Do an action. For as long as it fails for want of room, free half of the reserve and try again."""
        is_last_try = False
        while True:
            try:
                return action()
            except Exception as error:
                if is_last_try or not isinstance(as_outage(error), DiskFullError):
                    raise
            with suppress(Exception):  # It may need room itself.
                make_room()
            is_last_try = not self._withdraw()

    def _withdraw(self) -> bool:
        """Free half of the reserve, and return whether there was any."""
        reserved = self._path.stat().st_size if self._path.exists() else 0
        if reserved:
            os.truncate(self._path, max(reserved - max(reserved // 2, MIN_WITHDRAWAL_BYTES), 0))
        return reserved > 0
