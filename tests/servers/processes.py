"""Starts the real servers on loopback, and stops them by their process ids."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from tests.programs import eventually

TOOLS = Path(__file__).parents[2] / ".tools"

_given = set()

# Popen's own `user` would fork this process, and gRPC's threads then sometimes crash the child.
NOT_AS_ROOT = ("setpriv", "--reuid=nobody") if os.geteuid() == 0 else ()


def tool(name):
    """A missing server is a failure, never a skip."""
    installed = [str(TOOLS / folder) for folder in ("conda/bin", "debian/usr/bin", "debian/usr/sbin")]
    path = os.pathsep.join([*installed, os.environ["PATH"]])
    if found := shutil.which(name, path=path):
        return found
    raise FileNotFoundError(f"{name} is not installed. `make servers` installs it.")


def free_port():
    """One below the range that the system hands to clients, so that it is still free after a restart."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    for port in range(20_000 + worker % 2 * 6000 + os.getpid() % 50 * 100, 32_000):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _given:
                _given.add(port)
                return port
    raise OSError("no port is free")


class Daemon:
    """A subclass gives `command` and `answers`."""

    stop_signal = signal.SIGKILL

    def __init__(self, folder, **options):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port, self.process = folder, free_port(), None
        self._options = options

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command(), stdout=log, stderr=log, cwd=self.folder, **self._options)

        def up():
            assert self.process.poll() is None, (self.folder / "log").read_text()[-3000:]
            with suppress(OSError):
                return self.answers()

        eventually(up)

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait(60)
