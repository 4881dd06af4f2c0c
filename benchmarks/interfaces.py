"""Times every command, call and page: on a short video in a small library, and on a long one in a large library."""

import json
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from statistics import median

import click
from playwright.sync_api import Page
from prometheus_client.parser import text_string_to_metric_families

from benchmarks import programme, television, tour
from benchmarks.harness import RUSHES, Bench, report, rushes
from benchmarks.web import browsing
from rushes_services.cli import program
from rushes_services.host.folder import DataFolder
from tests.receivers import SECRET, Receiver

Seconds = dict[str, float]

_PAGES = (
    "/ /?q=a+dog /library /videos/{video} /live /report /detectors /people /bins /saved /trash /audit /tokens /webhooks"
)
_SETTLED = "() => document.querySelector('main')?.innerText && !document.querySelector('[aria-busy=true]')"


def interfaces(bench: Bench) -> None:
    """Seconds in 20 television items, on one of a minute; and with 4,500 photos besides, on a video of three hours."""
    long_video = programme.three_hours(bench.data, bench.work)
    small = _timed(bench, television.library(bench), bench.data / "tv" / "media" / "tv04.mp4")
    large = _timed(bench, _large_library(bench, long_video), long_video)
    for name in sorted(small.keys() & large.keys(), key=large.__getitem__, reverse=True):
        report(name, f"{small[name]:7.3f} {large[name]:7.3f}")
    timed = " ".join(f"{name} " for name in large)
    every = [*(f"rushes {name}" for name in _commands(program.rushes)), *(f"call {name}" for name in _calls())]
    report("not timed", ", ".join(name for name in every if f"{name} " not in timed))


def _large_library(bench: Bench, long_video: Path) -> Path:
    library = bench.work / "large-library"
    if not (done := library / "enlarged").exists():
        shutil.copytree(television.library(bench), library, dirs_exist_ok=True)
        for path, profile in ((long_video, "full"), (bench.data / "corel" / "images", "fast")):
            run = rushes(library, "index", path, "--profile", profile)
            report(f"indexing {path.name}", f"{run.seconds:.0f} s, {run.peak_bytes / 1e9:.1f} GB")
        done.touch()
    return library


def _timed(bench: Bench, kept: Path, video: Path) -> Seconds:
    seconds: Seconds = {}
    with bench.copy(kept) as library, bench.library() as work, Receiver() as mam:
        paths = {name: shlex.quote(str(path)) for name, path in tour.inputs(bench.data, work, video).items()}

        def run(line: str, where: str = "") -> str:
            command, began = [str(RUSHES), "--data", str(library), *shlex.split(line.format(**paths))], time.time()
            output = subprocess.run(command, capture_output=True)
            if output.returncode:
                raise subprocess.SubprocessError(f"{line} failed: {output.stderr.decode()}")
            seconds[f"rushes {re.sub('[0-9a-f]{8,}', 'ID', line)}{where}"] = time.time() - began
            return output.stdout.decode(errors="replace")

        for line in tour.READING.strip().splitlines() * 2:  # The second time, the files are in memory.
            run(line, " (no server)")
        hook = ("--set", f"webhooks.mam.url={mam.url}", "--set", f"webhooks.mam.secret={SECRET}")
        with browsing(library, *hook) as (client, page):
            client.search("a picture")
            for address in _PAGES.split():
                filled = address.format(video=client.video(video).id)
                seconds[f"page {address}"] = median(_load(page, filled) for _ in range(3))
            page.goto("about:blank")
            tour.take(run)
            owner = DataFolder(library).server()
            assert owner
            metrics = page.request.get("/metrics", headers={"Authorization": f"Bearer {owner.token}"})
            seconds |= _mean_call_times(metrics.text())
    return seconds


def _load(page: Page, address: str) -> float:
    """Return the seconds from asking for a page until it shows something and waits for nothing."""
    began = time.perf_counter()
    page.goto(address)
    page.wait_for_function(_SETTLED)
    return time.perf_counter() - began


def _mean_call_times(metrics: str) -> Seconds:
    (family,) = (one for one in text_string_to_metric_families(metrics) if one.name == "rushes_grpc_call_seconds")
    values = {(sample.name.rpartition("_")[2], sample.labels["method"]): sample.value for sample in family.samples}
    counts = {method: count for (kind, method), count in values.items() if kind == "count" and count}
    return {f"call {method}": values["sum", method] / count for method, count in counts.items()}


def _commands(group: click.Group) -> Iterator[str]:
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from (f"{name} {inner}" for inner in _commands(command))
        else:
            yield name


def _calls() -> list[str]:
    """Return the names of the public calls, as the OpenAPI document lists them."""
    document = json.loads(files("rushes_services.web").joinpath("openapi.json").read_text())
    return sorted(path.rpartition("/")[2] for path in document["paths"] if path.startswith("/api/"))
