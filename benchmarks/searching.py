"""Search, through the command line and the API: how often the first hit is right, and how soon it comes."""

import csv
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from benchmarks.harness import Bench, report, rushes, serving


def quality(bench: Bench) -> None:
    """R@1 on 200 clips of MSR-VTT: the share of captions whose own clip comes first."""
    files, captions = _captions(bench)
    for name, options in (("Rushes, default settings", ()), ("Rushes, --all", ("--all",))):
        report(name, f"R@1 {_recall(bench, bench.indexed('msrvtt200'), *options):.1f}")
    report("transformers, the mean of four frames", f"R@1 {_plain_recall(files, captions):.1f}")


def fusion(bench: Bench) -> None:
    """The same with the full profile, in which the clips' own captions and logos are read."""
    library = bench.indexed("msrvtt200-full", bench.data / "msrvtt200")
    report("the full profile, pictures alone", f"R@1 {_recall(bench, library, '--in', 'picture'):.1f}")
    report("the full profile", f"R@1 {_recall(bench, library):.1f}")


def latency(bench: Bench) -> None:
    """A text query to a running server, from the client's side. No query is asked twice."""
    from benchmarks.usual_script import PlainTexts

    _, captions = _captions(bench)
    with serving(bench.indexed("msrvtt200")) as client:
        report("Rushes, encoding and search", _timed(lambda text: client.search(text, limit=10), captions))
    plain = PlainTexts()
    report("transformers, encoding alone", _timed(lambda text: plain.encode([text]), captions))


def _timed(ask: Callable[[str], object], queries: Sequence[str]) -> str:
    for warming in ("one", "two", "three"):
        ask(warming)
    times = []
    for query in dict.fromkeys(queries):
        began = time.perf_counter()
        ask(query)
        times.append(1000 * (time.perf_counter() - began))
    return f"{np.median(times):.0f} ms median, {np.percentile(times, 95):.0f} ms at the 95th percentile"


def _captions(bench: Bench) -> tuple[list[Path], list[str]]:
    folder = bench.data / "msrvtt200"
    rows = list(csv.DictReader((folder / "captions.csv").read_text("utf-8").splitlines()))
    return [folder / row["file"] for row in rows], [row["caption"].strip() for row in rows]


def _recall(bench: Bench, library: Path, *options: str) -> float:
    (files, captions), queries = _captions(bench), bench.scratch / "captions.txt"
    queries.write_text("\n".join(captions), "utf-8")
    hits = rushes(library, "search", "--queries", queries, "--by", "video", "--limit", 1, *options).lines
    first = {hit["query"]: Path(hit["path"]) for hit in hits}
    return float(100 * np.mean([first.get(caption) == file for file, caption in zip(files, captions, strict=True)]))


def _plain_recall(files: Sequence[Path], captions: Sequence[str]) -> float:
    from benchmarks.usual_script import PlainImages, PlainTexts, frames_at

    images, clips = PlainImages(), []
    for file in files:
        length = cv2.VideoCapture(str(file)).get(cv2.CAP_PROP_FRAME_COUNT)
        mean = images.encode(frames_at(file, [int(length * eighth / 8) for eighth in (1, 3, 5, 7)])).mean(axis=0)
        clips.append(mean / np.linalg.norm(mean))
    first = (PlainTexts().encode(captions) @ np.array(clips).T).argmax(axis=1)
    return float(100 * np.mean(first == np.arange(len(files))))
