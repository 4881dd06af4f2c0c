"""Reads media in long-lived child processes. FFmpeg can crash or hang on a strange file, and takes only one down."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, BinaryIO, Generic, TypeVar

from rushes.errors import DiskFullError, RushesError
from rushes.machine import lower_priority

Request = TypeVar("Request")
Event = TypeVar("Event")

# A child's arrays are too small to share among threads, and come and go too fast to give back to the system.
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}

_POLL_SECONDS = 0.25


class WantsBytes:
    """The event by which a child that reads a stream asks for the next piece of it."""


class ChildProcesses(Generic[Request, Event]):
    """A pool with one process for each request in hand. Each runs `module`, which calls `serve`."""

    def __init__(self, module: str, hung_after: float = 300, max_idle: int = 2) -> None:
        self._max_idle = max(max_idle, 2)
        self._module = module
        self._idle: list[_Child] = []
        self._hung_after = hung_after

    def warm_up(self) -> None:
        self._idle.append(_Child(self._module))

    def run(
        self, request: Request, checkpoint: Callable[[], None] = lambda: None
    ) -> Generator[Event, bytes | None, None]:
        """Yield the child's events. Raise what it raised, or RuntimeError if it crashes or hangs.

        The event `WantsBytes` must be answered with the generator's `send`. No bytes mean that there are no more.
        """
        child, finished = self._take(), False
        try:
            child.pipe.send(request)
            while not finished:
                event = child.receive(checkpoint, self._hung_after)
                finished = event is None or isinstance(event, Exception)
                if isinstance(event, Exception):
                    raise event
                if not finished and (answer := (yield event)) is not None:
                    child.pipe.send_bytes(answer)
        finally:
            if finished and len(self._idle) < self._max_idle:
                self._idle.append(child)
            else:
                child.kill()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()

    def _take(self) -> "_Child":
        while True:
            try:
                child = self._idle.pop()
            except IndexError:
                return _Child(self._module)
            if child.process.poll() is None:
                return child


def serve(work: Callable[[Request, Callable[[Event], None]], None], *, is_live: bool = False) -> None:
    """Answer the parent's requests, in the child. `work` is given each request, and a function to send its events."""
    parent = _parent()
    if is_live:
        threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    else:
        lower_priority()
    with suppress(EOFError, OSError):  # The parent has gone.
        while True:
            request = parent.recv()
            try:
                work(request, parent.send)
            except RushesError as error:
                parent.send(error)
            except Exception as error:
                parent.send(RuntimeError(f"{type(error).__name__}: {error}"))
            else:
                parent.send(None)


def next_bytes() -> bytes:
    """Ask the parent for the next piece of a stream, in the child, and wait for it."""
    _parent().send(WantsBytes())
    return _parent().recv_bytes()


@cache
def _parent() -> "Connection[Any, Any]":
    return Connection(int(sys.argv[1]))


def _end_with(parent: int) -> None:
    """End this process, and any that it has started, once its parent is killed. It may hold a channel's port."""
    while os.getppid() == parent:
        time.sleep(_POLL_SECONDS)
    os.killpg(0, signal.SIGKILL)


def throttled(send: Callable[[Event], None]) -> Callable[[Event], None]:
    """Return a function that sends the first event, and then at most one a second."""
    due = 0.0

    def send_if_due(event: Event) -> None:
        nonlocal due
        if time.monotonic() >= due:
            send(event)
            due = time.monotonic() + 1

    return send_if_due


@contextmanager
def scratch_file() -> Iterator[BinaryIO]:
    """Open a temporary file. It has no name, so a kill leaves nothing behind."""
    try:
        with tempfile.TemporaryFile() as file:
            yield file
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise DiskFullError(
                f"{tempfile.gettempdir()} has no room for a video. Make room, or set TMPDIR."
            ) from error
        raise


class _Child:
    def __init__(self, module: str) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=os.environ | ENVIRONMENT,
                process_group=0,  # Ctrl-C is for the parent; a child that died of it would cost an attempt.
            )

    def receive(self, checkpoint: Callable[[], None], hung_after: float) -> Any:
        for _ in range(round(hung_after / _POLL_SECONDS)):
            checkpoint()
            if self.pipe.poll(_POLL_SECONDS):
                try:
                    return self.pipe.recv()
                except (EOFError, OSError):
                    status = self.process.wait()
                    how = signal.strsignal(-status) if status < 0 else f"status {status}"
                    raise RuntimeError(f"the decoder crashed: {how}") from None
        raise RuntimeError(f"the decoder gave no picture for {hung_after:.0f} s")

    def kill(self) -> None:
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.pipe.close()
