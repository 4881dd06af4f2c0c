"""Story starts on real television: in the items as they are, and in bulletins that are joined from them."""

import random
import subprocess
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import av
import numpy as np

from benchmarks import television
from benchmarks.harness import Bench, report, rushes

_SLACK_SECONDS = 3.0
_BULLETIN_SECONDS = 1800
_ORDERS = 3
_ONE_REPORT = ("tv19.mp4", "tv20.mp4", "tv21.mp4", "tv18.mp4")  # in the order of the clock on screen
_COMMON_FORMAT = (
    *("-vf", "scale=1280:720:force_original_aspect_ratio=decrease:force_divisible_by=2,pad=1280:720:-1:-1,setsar=1"),
    *("-r", "25", "-c:v", "libx264", "-preset", "superfast", "-crf", "20", "-pix_fmt", "yuv420p"),
    *("-af", "apad", "-shortest", "-ar", "48000", "-ac", "1", "-c:a", "pcm_s16le"),
)


def stories(bench: Bench) -> None:
    """Story starts within three seconds in the 20 items, of which two have more than one story."""
    library, inner = television.library(bench), _inner_starts(bench)
    whole = 0
    for item in television.items(bench):
        found = _starts(rushes(library, "show", item).lines[0]["chapters"])
        if item.name in inner:
            right = _matched(found, inner[item.name])
            report(item.stem, f"{right} of {len(inner[item.name])} starts, and {len(found) - right} false")
        else:
            whole += not found
    report("items of one story that stay whole", f"{whole} of {len(television.items(bench)) - len(inner)}")


def bulletins(bench: Bench) -> None:
    """F1 of story starts within three seconds, in half-hour bulletins that are joined from the items."""
    counts: dict[str, list[tuple[int, int, int]]] = {}
    for seed in range(min(bench.rounds, _ORDERS)):
        path, true = _bulletin(bench, seed)
        shown = rushes(bench.indexed(path.stem, path), "show", path).lines[0]
        usual = shown["duration"] / (len(true) + 1)
        methods = {
            "Rushes": _starts(shown["chapters"]),
            "every change of scene": _starts(shown["scenes"]),
            "every cut": _starts(shown["shots"]),
            "windows of a story's mean length": np.arange(usual, shown["duration"] - 1, usual).tolist(),
        }
        for name, found in methods.items():
            counts.setdefault(name, []).append((_matched(found, true), len(found), len(true)))
    for name, rows in counts.items():
        right, claimed, labelled = np.sum(rows, axis=0)
        report(name, f"F1 {2 * right / (claimed + labelled):.3f} ({right} of {labelled}, in {claimed})")


def _starts(segments: Sequence[dict[str, Any]]) -> list[float]:
    """Return the segments' starts, except the video's own."""
    return [segment["start"] for segment in segments[1:]]


def _matched(found: Sequence[float], true: Sequence[float]) -> int:
    """Return how many true starts have a found one near them. Each that was found counts once."""
    unused, count = sorted(found), 0
    for start in sorted(true):
        near = [time for time in unused if abs(time - start) <= _SLACK_SECONDS]
        if near:
            unused.remove(near[0])
            count += 1
    return count


def _inner_starts(bench: Bench) -> dict[str, list[float]]:
    by_file = groupby(television.stories(bench), key=lambda story: story.file)
    return {file: [story.start for story in own][1:] for file, own in by_file}


def _bulletin(bench: Bench, seed: int) -> tuple[Path, list[float]]:
    """Return a joined bulletin, which is kept, and its stories' starts."""
    inner = _inner_starts(bench)
    parts, starts, seconds = [], [], 0.0
    for names in _running_order(bench, seed):
        if seconds >= _BULLETIN_SECONDS:
            break
        starts.append(seconds)
        for name in names:
            part, lead = _prepared(bench, name)
            parts.append(part)
            starts += [seconds + start - lead for start in inner.get(name, ())]
            with av.open(part) as container:
                seconds += (container.duration or 0) / av.time_base
    path = bench.work / f"bulletin-{seed}.mov"
    if not path.exists():
        listing = bench.scratch / "parts.txt"
        listing.write_text("".join(f"file '{part}'\n" for part in parts))
        _ffmpeg(path, "-f", "concat", "-safe", "0", "-i", listing, "-c", "copy")
    return path, starts[1:]


def _running_order(bench: Bench, seed: int) -> Iterator[tuple[str, ...]]:
    """Yield the items in one random order after another, never twice running. The parts of one report stay together."""
    units = [(item.name,) for item in television.items(bench) if item.name not in _ONE_REPORT] + [_ONE_REPORT]
    chance, last = random.Random(seed), None
    while True:
        for unit in chance.sample(units, len(units)):
            if unit != last:
                yield unit
            last = unit


def _prepared(bench: Bench, name: str) -> tuple[Path, float]:
    """Return an item in the bulletins' format, and the seconds cut from its start.

    Black at either end is cut, since it would give the join away.
    """
    source = bench.data / "tv" / "media" / name
    shown = rushes(television.library(bench), "show", source).lines[0]
    black = [(cue["start"], cue["end"]) for cue in shown["cues"] if cue["kind"] == "black"]
    first = max((end for start, end in black if start < 0.5), default=0.0)
    last = min((start for start, end in black if end > shown["duration"] - 0.5), default=shown["duration"])
    path = bench.work / f"bulletin-part-{source.stem}.mov"
    if not path.exists():
        _ffmpeg(path, "-ss", first, "-to", last, "-i", source, *_COMMON_FORMAT)
    return path, first


def _ffmpeg(path: Path, *arguments: object) -> None:
    unfinished = path.with_suffix(".part")
    subprocess.run(
        ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments), "-f", "mov", unfinished], check=True
    )
    unfinished.rename(path)
