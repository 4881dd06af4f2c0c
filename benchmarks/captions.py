"""The queries that come with the footage."""

import csv
import shutil
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Bench, rushes


class Caption(NamedTuple):
    clip: Path
    text: str


def captions(data: Path, name: str) -> list[Caption]:
    rows = csv.DictReader((data / name / "captions.csv").read_text("utf-8").splitlines())
    return [Caption(data / name / row["file"], row["caption"].strip()) for row in rows]


def first_captions(data: Path, name: str, each: int = 1) -> list[Caption]:
    """The first few of each clip."""
    by_clip: dict[Path, list[Caption]] = {}
    for caption in dict.fromkeys(captions(data, name)):
        by_clip.setdefault(caption.clip, []).append(caption)
    return [caption for own in by_clip.values() for caption in own[:each]]


def library_of_all_clips(bench: Bench) -> Path:
    """Return a library of the 303 clips of MSR-VTT and MSVD. It is kept."""
    library = bench.work / "clips-library"
    if not (done := library / "joined").exists():
        shutil.copytree(bench.indexed("msrvtt200"), library, dirs_exist_ok=True)
        rushes(library, "index", "--profile", "fast", bench.data / "msvd")
        done.touch()
    return library


def trecvid(data: Path) -> list[str]:
    return [line.strip() for line in (data / "avs-queries.txt").read_text("utf-8").splitlines()]
