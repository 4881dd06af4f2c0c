"""Reads the labels of the real television items, and keeps one library of them for all benchmarks."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Bench


@dataclass(frozen=True)
class Banner:
    file: str
    start: float
    end: float
    kind: str  # name, headline or furniture
    rows: tuple[str, ...]


@dataclass(frozen=True)
class Story:
    file: str
    start: float
    end: float
    subject: str


@dataclass(frozen=True)
class Question:
    query: str
    kind: str
    ranges: tuple[tuple[str, float, float], ...]  # those that answer it, each with its file


def items(bench: Bench) -> list[Path]:
    return [bench.data / "tv" / "media" / row["file"] for row in _rows(bench, "items.csv")]


def library(bench: Bench) -> Path:
    """Return a library of all the items, indexed with the default settings. It is kept."""
    return bench.indexed("television", *items(bench))


def banners(bench: Bench) -> list[Banner]:
    return [
        Banner(row["file"], float(row["start"]), float(row["end"]), row["kind"], tuple(row["text"].split(" | ")))
        for row in _rows(bench, "banners.csv")
    ]


def stories(bench: Bench) -> list[Story]:
    """Return the stories of the items that have more than one."""
    return [
        Story(row["file"], float(row["start"]), float(row["end"]), row["subject"])
        for row in _rows(bench, "stories.csv")
    ]


def questions(bench: Bench) -> list[Question]:
    ranges: defaultdict[tuple[str, str], list[tuple[str, float, float]]] = defaultdict(list)
    for row in _rows(bench, "questions.csv"):
        answer = [(row["file"], float(row["start"]), float(row["end"]))] if row["file"] else []
        ranges[row["query"], row["kind"]] += answer
    return [Question(query, kind, tuple(own)) for (query, kind), own in ranges.items()]


def _rows(bench: Bench, name: str) -> list[dict[str, str]]:
    with (bench.data / "tv" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
