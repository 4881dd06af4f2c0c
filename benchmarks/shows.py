"""Synthetic magazine and news programmes, whose scenes and chapters are known.

A scene is one clip, cut into a few shots as if by other cameras: each is another part of the frame. An item is two
or three scenes of one kind of activity, where there are such clips. Nothing was filmed as a programme.
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.activities import exercises
from benchmarks.staged import RATE, read, write
from rushes.types.arrays import Pixels

STYLES = ("magazine", "antiques", "news", "plain")

_SIZE = (480, 270)
_ITEMS = 8
_DISSOLVE = 16  # frames
_SPEAKERS = ("UdcObAQ5OOM_15_30", "6q1dX6thX3E_286_295", "RZL9irxnhZ0_34_40")  # of MSVD
_VIEWS = [(1, 0, 0), (0.62, 0.2, 0.05), (0.7, 0.0, 0.25), (0.66, 0.34, 0.1)]  # size, left and top


@dataclass
class Truth:
    """The starts, in seconds."""

    scenes: list[float] = field(default_factory=list)
    chapters: list[float] = field(default_factory=list)


def show(data: Path, work: Path, style: str, seed: int) -> tuple[Path, Truth]:
    """Kept for the next run, beside `logo.png`.

    In a magazine a bumper opens each item. An antiques show has one only now and then: an item starts with a
    dissolve and has a name banner, but some have dissolves inside. News returns to the anchor. Plain has no sign.
    """
    (folder := work / "shows").mkdir(exist_ok=True)
    path, labels = folder / f"{style}-{seed}.mp4", folder / f"{style}-{seed}.json"
    if not labels.exists():
        Image.fromarray(_logo()).save(folder / "logo.png")
        write(path, (editor := _Editor(data, style, seed)).pictures())
        labels.write_text(json.dumps(vars(editor.truth)))
    return path, Truth(**json.loads(labels.read_text()))


class _Editor:
    def __init__(self, data: Path, style: str, seed: int) -> None:
        self._style, self._chance, self.truth = style, random.Random(f"{style}{seed}"), Truth()
        self._speakers = [data / "msvd" / f"{name}.mp4" for name in np.roll(_SPEAKERS, -seed)]
        kinds: defaultdict[str, list[Path]] = defaultdict(list)
        for clip, (event,) in exercises(data / "ucf10" / "train.csv").items():
            kinds[event] += [Path(clip)] * clip.endswith("c01.mp4")
        others = sorted(set((data / "msvd").glob("*.mp4")) - set(self._speakers))
        others = self._chance.sample(others, len(others))
        themed = [self._chance.sample(own, 3) for own in self._chance.sample(list(kinds.values()), _ITEMS // 2)]
        mixed = [others[3 * n : 3 * n + 3] for n in range(_ITEMS - len(themed))]
        self._items = self._chance.sample(themed + mixed, _ITEMS)

    def pictures(self) -> Iterator[Pixels]:
        held, count = list[Pixels](), 0
        for frames, opens, dissolves in self._shots():
            overlap = _DISSOLVE * bool(dissolves and held)
            for marks in (self.truth.scenes, self.truth.chapters)[:opens]:
                marks.append((count + len(held) - overlap / 2) / RATE)
            for step in range(overlap):
                mix = (step + 1) / (overlap + 1)
                frames[step] = np.asarray(
                    cv2.addWeighted(held[step - overlap], 1 - mix, frames[step], mix, 0), np.uint8
                )
            yield from held[: len(held) - overlap]
            count, held = count + len(held) - overlap, frames
        yield from held

    def _shots(self) -> Iterator[tuple[list[Pixels], int, bool]]:
        """Each with whether it opens a scene (1) or a chapter too (2), and whether a dissolve leads to it."""
        chance, style = self._chance, self._style
        for number, clips in enumerate(self._items):
            opened = style in ("magazine", "news") or (style == "antiques" and number % 3 == 0)
            if style == "news":
                yield (
                    _view(self._speakers[0], chance.choice([(1, 0, 0), (0.9, 0.05, 0)]), chance.uniform(4, 8), chance),
                    2,
                    False,
                )
            elif opened:
                yield _bumper(), 2, False
            for scene, clip in enumerate(clips[: chance.randint(2, 3)]):
                for shot, view in enumerate(chance.sample(_VIEWS, chance.randint(2, 4))):
                    frames, first = _view(clip, view, chance.uniform(2.5, 5), chance), scene == shot == 0
                    if style == "antiques" and (scene, shot) == (0, 1):
                        _banner(frames[8:-4], f"Expert {number + 1}")
                    inside = style == "antiques" and scene > 0 and shot == 0 and chance.random() < 0.3
                    yield (
                        frames,
                        (shot == 0) + (first and not opened),
                        inside or (first and not opened and style == "antiques"),
                    )
                if style == "news" and scene == 0 and number in (2, 3):  # someone who is interviewed in two items
                    yield _view(self._speakers[1], _VIEWS[0], chance.uniform(4, 6), chance), 1, False


def _view(clip: Path, view: tuple[float, float, float], seconds: float, chance: random.Random) -> list[Pixels]:
    """The clip plays to and fro if it is too short."""
    frames, (size, left, top) = list(islice(read(clip, _SIZE), 8 * RATE)), view
    warp = np.array([[1, 0, -left * _SIZE[0]], [0, 1, -top * _SIZE[1]]]) / size
    looped, first = frames + frames[-2:0:-1], chance.randrange(len(frames))
    return [
        np.asarray(cv2.warpAffine(looped[(first + n) % len(looped)], warp, _SIZE), np.uint8)
        for n in range(round(seconds * RATE))
    ]


def _logo() -> Pixels:
    logo = np.full((160, 160, 3), (240, 200, 40), np.uint8)
    cv2.circle(logo, (80, 80), 70, (120, 20, 30), 6, cv2.LINE_AA)
    cv2.fillPoly(
        logo, [np.array([[80, 18], [102, 52], [58, 52]]), np.array([[48, 118], [112, 112], [90, 140]])], (20, 40, 120)
    )
    cv2.putText(logo, "K&R", (24, 100), cv2.FONT_HERSHEY_TRIPLEX, 1.55, (20, 20, 20), 3, cv2.LINE_AA)
    return logo


def _bumper() -> list[Pixels]:
    frames = []
    for step in range(2 * RATE):
        warp = cv2.getRotationMatrix2D((80, 80), 20 - 0.4 * step, 1.1 + step / 150) + np.array(
            [[0, 0, 160], [0, 0, 55]]
        )
        frames.append(np.asarray(cv2.warpAffine(_logo(), warp, _SIZE, borderValue=(15, 25, 60 + step)), np.uint8))
    return frames


def _banner(frames: list[Pixels], name: str) -> None:
    for frame in frames:
        frame[205:245, 80:330] = 245
        frame[197:253, 28:84] = cv2.resize(_logo(), (56, 56), interpolation=cv2.INTER_AREA)
        cv2.putText(frame, name, (96, 233), cv2.FONT_HERSHEY_DUPLEX, 0.7, (20, 20, 20), 1, cv2.LINE_AA)
