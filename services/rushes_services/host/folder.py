"""Tells which process has the data folder. The locks are the system's, so a killed process leaves none behind."""

import fcntl
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rushes.errors import InvalidArgumentError


@dataclass(frozen=True)
class ServerEndpoint:
    """The address and the token by which the folder's owner reaches the server that runs on it."""

    address: str
    token: str


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._endpoint_file = path / "server.json"

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
            raise InvalidArgumentError(
                f"{self.path} cannot be the data folder: {cause}. Choose another with --data."
            ) from None

    @contextmanager
    def try_to_work(self) -> Iterator[bool]:
        """Yield whether this process may do the indexing, which only one at a time may."""
        with (self.path / "work.lock").open("ab") as lock:
            yield _try_lock(lock.fileno(), fcntl.LOCK_EX)

    @contextmanager
    def advertise(self, endpoint: ServerEndpoint) -> Iterator[None]:
        with tempfile.NamedTemporaryFile("w", dir=self.path, delete=False) as file:  # which only we can read
            json.dump({"address": endpoint.address, "token": endpoint.token}, file)
            file.flush()
            fcntl.flock(file, fcntl.LOCK_EX)
            Path(file.name).replace(self._endpoint_file)
            yield

    def server(self) -> ServerEndpoint | None:
        """Return the endpoint of the server that runs on this folder, if one does."""
        with suppress(FileNotFoundError, NotADirectoryError), self._endpoint_file.open() as file:
            if not _try_lock(file.fileno(), fcntl.LOCK_SH):
                advertised = json.load(file)
                return ServerEndpoint(advertised["address"], advertised["token"])
        return None


def _try_lock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
