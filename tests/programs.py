"""Runs the installed `rushes` program."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

RUSHES = Path(sys.executable).with_name("rushes")


def environment(**extra):
    return {name: value for name, value in os.environ.items() if not name.startswith("RUSHES_")} | extra


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


def rushes(*arguments, status=0, cwd=None, env=None):
    done = subprocess.run(
        [RUSHES, *map(str, arguments)], capture_output=True, text=True, cwd=cwd, env=environment(**env or {})
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return Ran(done.returncode, done.stdout, done.stderr)


def eventually(check, seconds=120):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.1)
    return value


@dataclass
class Server:
    process: subprocess.Popen
    data: Path
    log: Path
    grpc: str = ""
    http: str = ""

    def wait_until_serving(self):
        def announced():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"gRPC on (\S+), HTTP on ([^\s\"]+)", self.log.read_text())

        self.grpc, self.http = eventually(announced).groups()
        return self

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(40)
        finally:
            self.process.kill()


def start_server(data, *options, env=None):
    """Starts `rushes serve` on free ports, unless the options name others. It may not be serving yet."""
    data.parent.mkdir(parents=True, exist_ok=True)
    log = data.with_name(f"{data.name}-{time.monotonic_ns()}.log")
    command = [RUSHES, "--data", data, "serve", "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0", *options]
    with log.open("w") as errors:
        return Server(subprocess.Popen(command, stderr=errors, env=environment(**env or {})), data, log)


@contextmanager
def serving(data, *options, env=None):
    server = start_server(data, *options, env=env)
    try:
        yield server.wait_until_serving()
    finally:
        server.stop()
