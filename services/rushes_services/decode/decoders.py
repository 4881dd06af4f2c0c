"""Long-lived decoder processes, one for each file being read."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Generator
from multiprocessing import Pipe

from rushes.store.files import MediaFile
from rushes_services.decode.events import Event, Finished

_MOST_IDLE = 2
_WAKE = 0.25  # seconds


class Decoders:
    def __init__(self, hung_after: float = 300) -> None:
        self._idle: list[_Decoder] = []
        self._hung_after = hung_after

    def warm_up(self) -> None:
        self._idle.append(_Decoder())

    def read(self, file: MediaFile, checkpoint: Callable[[], None]) -> Generator[Event, None, None]:
        """The file's events. Raises what the decoder raised, or RuntimeError if it crashes or hangs."""
        decoder, finished = self._take(), False
        try:
            decoder.pipe.send(file)
            while not finished:
                event = decoder.receive(checkpoint, self._hung_after)
                finished = isinstance(event, Finished | Exception)
                if isinstance(event, Exception):
                    raise event
                yield event
        finally:
            if finished and len(self._idle) < _MOST_IDLE:
                self._idle.append(decoder)
            else:
                decoder.kill()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()

    def _take(self) -> "_Decoder":
        while True:
            try:
                decoder = self._idle.pop()
            except IndexError:
                return _Decoder()
            if decoder.process.poll() is None:
                return decoder


class _Decoder:
    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.child", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                process_group=0,  # Ctrl-C is for the parent; a decoder that died of it would cost an attempt.
            )

    def receive(self, checkpoint: Callable[[], None], hung_after: float) -> Event | Exception:
        for _ in range(round(hung_after / _WAKE)):
            checkpoint()
            if self.pipe.poll(_WAKE):
                try:
                    event: Event | Exception = self.pipe.recv()
                except (EOFError, OSError):
                    status = self.process.wait()
                    how = signal.strsignal(-status) if status < 0 else f"status {status}"
                    raise RuntimeError(f"the decoder crashed: {how}") from None
                return event
        raise RuntimeError(f"the decoder gave no picture for {hung_after:.0f} s")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.pipe.close()
