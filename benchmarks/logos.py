"""Finding the logos of real television, through the command line."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from benchmarks import television
from benchmarks.harness import Bench, report, rushes, serving
from rushes.media.excerpts import frames_covering
from rushes.media.opening import open_media
from rushes.types.ranges import Box

_LABELS = Path(__file__).with_suffix(".toml")
_WIDTH = 640  # pixels, of the frames that the labels' boxes are in
_TICK_SECONDS = 0.1
_SLACK_SECONDS = 0.5  # The labels' ends are no better than this.


@dataclass(frozen=True)
class Showing:
    """A range of an item, and a box in it: a label, or a hit."""

    item: str
    start: float
    end: float
    box: Box

    def ticks(self, slack: float = 0) -> set[tuple[str, int]]:
        first, last = round((self.start - slack) / _TICK_SECONDS), round((self.end + slack) / _TICK_SECONDS)
        return {(self.item, tick) for tick in range(first, max(last, first + 1))}

    def holds_middle_of(self, other: Self) -> bool:
        left, top, width, height = self.box
        x, y = other.box[0] + other.box[2] / 2, other.box[1] + other.box[3] / 2
        return left <= x <= left + width and top <= y <= top + height


@dataclass(frozen=True)
class Query:
    logo: str
    is_for_tuning: bool
    item: str
    time: float
    box: Box
    seen: list[Showing]
    twins: list[Showing]


@dataclass(frozen=True)
class Tally:
    """The counts behind precision and recall. Times are in ticks."""

    right_hits: int = 0
    false_hits: int = 0
    twin_hits: int = 0
    found_shots: int = 0
    shots: int = 0
    right_time: int = 0
    false_time: int = 0
    found_time: int = 0
    time: int = 0

    def __add__(self, other: Self) -> Self:
        return type(self)(*np.add(astuple(self), astuple(other)).tolist())

    def __str__(self) -> str:
        hits, hit_time = self.right_hits + self.false_hits, self.right_time + self.false_time
        return (
            f"by hit {self.right_hits / max(hits, 1):.3f} ({self.false_hits} false of {hits})"
            f" at {self.found_shots / self.shots:.3f} ({self.found_shots} of {self.shots} shots);"
            f" by time {self.right_time / max(hit_time, 1):.3f} at {self.found_time / self.time:.3f};"
            f" {self.twin_hits} on twins"
        )


def logos(bench: Bench) -> None:
    """`find` with a box round each logo of the television: precision at recall, by hit and by time."""
    media = {path.stem: path for path in television.items(bench)}
    library, totals = television.library(bench), {True: Tally(), False: Tally()}
    with serving(library) as client:
        videos = {Path(video.path).stem: video for video in client.videos()}
        shots = [
            Showing(item, shot.start, shot.end, (0, 0, 0, 0))
            for item, video in videos.items()
            for shot in client.shots(video.id)
        ]
        for query in queries():
            still = bench.scratch / "still.png"
            scale = save_frame(media[query.item], query.time, still) / _WIDTH
            hits = []
            for hit in rushes(library, "find", still, "--box", ",".join(f"{scale * n:g}" for n in query.box)).lines:
                item = Path(hit["path"]).stem
                left, top, width, height = (n * _WIDTH / videos[item].width for n in hit["box"])
                hits.append(Showing(item, hit["start"], hit["end"], (left, top, width, height)))
            counts = tally(query, hits, shots)
            totals[query.is_for_tuning] += counts
            report(f"{query.logo}, from {query.item} at {query.time:g} s", str(counts))
    report("the logos that the method was chosen on", str(totals[True]))
    report("the other logos", str(totals[False]))


def queries() -> Iterator[Query]:
    for logo, labels in tomllib.loads(_LABELS.read_text()).items():
        seen, twins = ([Showing(*row) for row in labels.get(key, [])] for key in ("seen", "twins"))
        for item, time, box in labels["queries"]:
            yield Query(logo, labels["tuning"], item, time, box, seen, twins)


def save_frame(video: Path, time: float, path: Path) -> int:
    """Write the frame at a time as a picture of its full size, and return its width."""
    with video.open("rb") as file, open_media(file) as media:
        frames = frames_covering(media, [(time, time)])
        picture = next(frame for frame in frames if frame.time >= time - 1e-4).grey(1280)
    cv2.imwrite(str(path), picture)
    return int(picture.shape[1])


def tally(query: Query, hits: Sequence[Showing], shots: Sequence[Showing]) -> Tally:
    """Count a query's hits. One is right if its box is on the logo, and the logo is there for most of its time.

    A hit lies within one shot, so recall by hit is of the shots that show the logo for longer than the labels' slack.
    """
    total, found = Tally(), set()
    for hit in hits:
        ticks = hit.ticks()
        right = ticks & _ticks((label for label in query.seen if label.holds_middle_of(hit)), _SLACK_SECONDS)
        on_twin = ticks & _ticks((label for label in query.twins if label.holds_middle_of(hit)), _SLACK_SECONDS)
        if 2 * len(right) > len(ticks):
            total += Tally(right_hits=1, right_time=len(right), false_time=len(ticks - right))
            found |= right
        elif 2 * len(on_twin) > len(ticks):
            total += Tally(twin_hits=1)
        else:
            total += Tally(false_hits=1, false_time=len(ticks))
    seen = _ticks(query.seen)
    for shot in shots:
        in_shot = shot.ticks() & seen
        if len(in_shot) * _TICK_SECONDS > _SLACK_SECONDS:
            total += Tally(shots=1, found_shots=int(bool(in_shot & found)))
    return total + Tally(found_time=len(found & seen), time=len(seen))


def _ticks(showings: Iterable[Showing], slack: float = 0) -> set[tuple[str, int]]:
    return {tick for showing in showings for tick in showing.ticks(slack)}
