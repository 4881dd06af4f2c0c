"""Runs commands as a user would, and measures them from outside."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import psutil

from rushes import Client
from rushes_services.host.folder import DataFolder

RUSHES = Path(sys.executable).with_name("rushes")

T = TypeVar("T")


@dataclass(frozen=True)
class Bench:
    data: Path  # the footage
    work: Path  # for what is made from it, and kept
    scratch: Path  # for this run alone
    rounds: int

    def indexed(self, name: str, *in_full: Path) -> Path:
        """A library of one folder of the footage; or of these files, with the full profile. It is kept."""
        library = self.work / f"{name}-library"
        if not (done := library / "complete").exists():
            rushes(library, "index", *in_full or [self.data / name, "--profile", "fast"])
            done.touch()
        return library

    @contextmanager
    def copy(self, library: Path) -> Iterator[Path]:
        with self.library() as copy:
            yield shutil.copytree(library, copy, dirs_exist_ok=True)

    @contextmanager
    def library(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            yield Path(folder)


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_bytes: int  # resident, over the process and its children
    output: str

    @property
    def lines(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output.splitlines()]


def measure(*command: object) -> Measured:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(f"{command} failed: {errors.read()}")
        return Measured(seconds, peak, output.read())


def rushes(library: Path, *arguments: object) -> Measured:
    return measure(RUSHES, "--data", library, *arguments, "--json")


def ffmpeg(*arguments: object) -> None:
    measure("ffmpeg", "-nostdin", "-y", *arguments)


@contextmanager
def serving(library: Path, *options: str, http: str = "127.0.0.1:0") -> Iterator[Client]:
    command = [str(RUSHES), "--data", str(library), *options, "serve", "--grpc", "127.0.0.1:0", "--http", http]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            while not (door := DataFolder(library).server()):
                if server.poll() is not None:
                    raise subprocess.SubprocessError("The server stopped.")
                time.sleep(0.1)
            with Client(door.address, token=door.token) as client:
                yield client
        finally:
            server.terminate()


def timed(ask: Callable[[T], object], questions: Iterable[T]) -> list[float]:
    """Milliseconds for each."""
    times = []
    for question in questions:
        began = time.perf_counter()
        ask(question)
        times.append(1000 * (time.perf_counter() - began))
    return times


def spread(times: Sequence[float]) -> str:
    return f"{np.median(times):.0f} ms median, {np.percentile(times, 95):.0f} ms at the 95th percentile"


def report(name: str, value: str) -> None:
    print(f"  {name:58} {value}", flush=True)
