"""Speed and memory: of the encoder alone, and of the whole job."""

import sys
import time
from collections.abc import Callable
from statistics import median

import numpy as np
from PIL import Image

from benchmarks import programme
from benchmarks.harness import Bench, measure, report, rushes
from rushes.features.checkpoint import DEFAULT_MODEL, fetch
from rushes.features.encoders import ImageEncoder, Vectors

_DECODE_ALONE = """
import av, sys
with av.open(sys.argv[1]) as file:
    file.streams.video[0].thread_type = "AUTO"
    print(sum(1 for _ in file.decode(video=0)))
"""


def encoder(bench: Bench) -> None:
    """Images a second, resizing included, on 64 frames spread over the programme."""
    from benchmarks.usual_script import PlainImages, frames_at

    frames = frames_at(programme.ten_minutes(bench.data, bench.work), range(120, 15000, 234))
    images = [frame.resize((640, 360), Image.Resampling.LANCZOS) for frame in frames]  # as keyframes are kept
    plain, ours = PlainImages(), ImageEncoder(fetch(DEFAULT_MODEL))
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
    """Seconds from starting the program until it ends, on ten minutes of 720p."""
    path = programme.ten_minutes(bench.data, bench.work)
    alone, usual, ours = [], [], []
    for _ in range(bench.rounds):
        alone.append(measure(sys.executable, "-c", _DECODE_ALONE, path).seconds)
        script = measure(sys.executable, "-m", "benchmarks.usual_script", path)
        usual.append(script.seconds)
        with bench.library() as library:
            ours.append(rushes(library, "index", "--profile", "fast", path).seconds)
            shots = rushes(library, "show", path).lines[0]["shots"]
    keyframes = sum(len(shot["keyframes"]) for shot in shots)
    report("decoding alone", f"{median(alone):.1f} s")
    report("the usual script", f"{median(usual):.1f} s; {script.output.strip()} shots and keyframes")
    report("the usual script's memory", f"{script.peak_bytes / 1e9:.2f} GB")
    report("rushes index --profile fast", f"{median(ours):.1f} s; {len(shots)} shots, {keyframes} keyframes")
    report("speed-up", f"{median(usual) / median(ours):.2f}x")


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
