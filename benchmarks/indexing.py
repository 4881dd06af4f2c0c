"""Speed and memory: of the encoder alone, and of the whole job."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from benchmarks import plots, programme, television
from benchmarks.harness import Bench, measure, report, rushes
from rushes.features.checkpoint import DEFAULT_MODEL, fetch
from rushes.features.devices import gpus
from rushes.features.encoders import ImageEncoder
from rushes.machine import cores
from rushes.types.arrays import Vectors

_DECODE_ALONE = """
import av, sys
with av.open(sys.argv[1]) as file:
    file.streams.video[0].thread_type = "AUTO"
    print(sum(1 for _ in file.decode(video=0)))
"""
_SHOTS_ALONE = "import scenedetect, sys; scenedetect.detect(sys.argv[1], scenedetect.AdaptiveDetector())"


def encoder(bench: Bench) -> None:
    """Images a second, resizing included, on 64 frames spread over the programme."""
    from benchmarks.usual_script import PlainImages, frames_at

    frames = frames_at(programme.ten_minutes(bench.data, bench.work), range(120, 15000, 234))
    images = [frame.resize((640, 360), Image.Resampling.LANCZOS) for frame in frames]  # as keyframes are kept
    plain, ours = PlainImages(), ImageEncoder(fetch(DEFAULT_MODEL), remembered=0)
    ways: dict[str, Callable[[list[Image.Image]], Vectors]] = {
        "transformers, float32": plain.encode,
        f"Rushes, {ours.device}": lambda batch: np.array(list(ours.stream(batch))),
    }
    speeds: dict[str, list[float]] = {name: [] for name in ways}
    vectors = {name: encode(images[:8]) for name, encode in ways.items()}  # to warm up
    for _ in range(bench.rounds):
        for name, encode in ways.items():
            began = time.perf_counter()
            vectors[name] = encode(images)
            speeds[name].append(len(images) / (time.perf_counter() - began))
    for name, speed in speeds.items():
        report(name, f"{median(speed):.2f} images a second")
    slow, fast = map(median, speeds.values())
    cosines = np.einsum("nd,nd->n", *vectors.values())
    report("speed-up", f"{fast / slow:.2f}x")
    report("cosine to float32", f"{cosines.min():.4f} at worst, {cosines.mean():.4f} on average")


def job(bench: Bench) -> None:
    """Seconds from starting the program until it ends."""
    videos = {"720p H.264, ten minutes": programme.ten_minutes, "1080i XDCAM, five minutes": programme.xdcam}
    seconds = {name: _job(bench, name, make(bench.data, bench.work)) for name, make in videos.items()}
    plots.bars(bench, "indexing", "seconds", seconds)


def _job(bench: Bench, name: str, path: Path) -> dict[str, float]:
    times: defaultdict[str, list[float]] = defaultdict(list)
    for _ in range(bench.rounds):
        script = measure(sys.executable, "-m", "benchmarks.usual_script", path)
        times["the usual script"].append(script.seconds)
        with bench.library() as library:
            times["rushes index --profile fast"].append(rushes(library, "index", "--profile", "fast", path).seconds)
            shots = rushes(library, "show", path).lines[0]["shots"]
            keyframes = [Image.open(file).convert("RGB") for file in (library / "blobs").rglob("*.jpg")]
        times["decoding alone"].append(measure(sys.executable, "-c", _DECODE_ALONE, path).seconds)
        model, began = ImageEncoder(fetch(DEFAULT_MODEL)), time.perf_counter()
        list(model.stream(keyframes))
        times["Rushes' encoder alone"].append(time.perf_counter() - began)
    seconds = {way: median(own) for way, own in times.items()}
    for way, taken in seconds.items():
        report(f"{name}: {way}", f"{taken:.1f} s")
    report("the usual script", f"{script.output.split()[0]} shots and keyframes; {script.peak_bytes / 1e9:.2f} GB")
    report("Rushes", f"{len(shots)} shots, {len(keyframes)} keyframes")
    report("speed-up", f"{seconds['the usual script'] / seconds['rushes index --profile fast']:.2f}x")
    return seconds


def television_job(bench: Bench) -> None:
    """Seconds for the real television items with the default settings, beside the usual script with Whisper."""
    items = television.items(bench)
    times: defaultdict[str, list[float]] = defaultdict(list)
    for _ in range(bench.rounds):
        script = measure(sys.executable, "-m", "benchmarks.usual_script", "--speech", *items)
        times["the usual script"].append(script.seconds)
        with bench.library() as library:
            ours = rushes(library, "index", *items)
        times["rushes index"].append(ours.seconds)
    for way, own in times.items():
        report(way, f"{median(own):.1f} s")
    report(
        "the usual script",
        "{} shots and {} words; ".format(*script.output.split()) + f"{script.peak_bytes / 1e9:.1f} GB",
    )
    report("Rushes", f"{sum(video['duration'] for video in ours.lines):.0f} s of video; {ours.peak_bytes / 1e9:.1f} GB")
    report("speed-up", f"{median(times['the usual script']) / median(times['rushes index']):.2f}x")


def many_files(bench: Bench) -> None:
    """Times real time for a two-minute 1080p file on each core, in the fast profile, with each decoder that is here."""
    paths = programme.full_hd(bench.data, bench.work, cores())
    footage_seconds = 120 * len(paths)
    peers = {
        "PySceneDetect, shots only": ("-c", _SHOTS_ALONE),
        "decoding alone": ("-c", _DECODE_ALONE),
        "the usual script": ("-m", "benchmarks.usual_script"),
    }
    for name, program in peers.items():
        began = time.perf_counter()
        with ThreadPoolExecutor(len(paths)) as pool:
            list(pool.map(partial(measure, sys.executable, *program), paths))
        report(f"{name}, a process for each file", f"{footage_seconds / (time.perf_counter() - began):.1f}")
    for decoder in ("cpu", "cuda", "cuda-resident") if gpus() else ("cpu",):
        with bench.library() as library:
            run = rushes(library, "--set", f"decoder={decoder}", "index", "--profile", "fast", *paths)
            shots = sum(len(rushes(library, "show", path).lines[0]["shots"]) for path in paths)
        speed = footage_seconds / run.seconds
        report(f"Rushes, decoder={decoder}", f"{speed:.1f}; {shots} shots; {run.peak_bytes / 1e9:.1f} GB")


def memory(bench: Bench) -> None:
    """The most resident memory of the program and its decoder together."""
    for make in (programme.ten_minutes, programme.hundred_minutes):
        path = make(bench.data, bench.work)
        with bench.library() as library:
            run = rushes(library, "index", "--profile", "fast", path)
            stored = sum(file.stat().st_size for file in library.rglob("*") if file.is_file())
        report(
            f"Rushes, {path.name}", f"{run.peak_bytes / 1e9:.2f} GB; {run.seconds:.0f} s; {stored / 1e6:.0f} MB stored"
        )
