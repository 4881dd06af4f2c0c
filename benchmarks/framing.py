"""Shot sizes and camera movements, against model-made labels and against moves that are made up."""

import time
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.harness import Bench, report
from rushes.features.checkpoint import DEFAULT_MODEL, fetch
from rushes.features.encoders import ImageEncoder, TextEncoder
from rushes.features.framing.global_motion import SIDE
from rushes.features.framing.movement import movements
from rushes.features.framing.shot_size import PROMPTS, ShotSizeClassifier
from rushes.media.excerpts import at_rate, frames_covering
from rushes.media.opening import open_media
from rushes.segment.cues import Cue
from rushes.segment.shots import Shot
from rushes.segment.splitter import split
from rushes.types.annotations import Annotation
from rushes.types.framing import Movement, ShotSize
from rushes_services.pipeline.samples import RATE
from tests import camera, footage

_LABELS = Path(__file__).with_suffix(".toml")
_HALVES = {True: "chosen on", False: "held out"}
_CLIP_SECONDS, _MIN_CLIP_SECONDS, _CLIP_RATE = 4, 2.5, 4  # of the made-up moves


@dataclass
class Tally:
    """Counts, for each label, how often it was given, how often rightly, and how often it was due and found."""

    given: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    due: Counter[str] = field(default_factory=Counter)
    found: Counter[str] = field(default_factory=Counter)

    def add(self, given: Collection[str], allowed: Collection[str], due: str | None) -> None:
        """Count one shot. The label that is `due` counts as found if any that is `allowed` was given."""
        self.given.update(given)
        self.right.update(label for label in given if label in allowed)
        if due:
            self.due[due] += 1
            self.found[due] += any(label in allowed for label in given)

    def report(self, name: str) -> None:
        report(name, self._summary(self.given | self.due))
        for label in sorted(self.given | self.due):
            report(f"  {label}", self._summary([label]))

    def _summary(self, labels: Collection[str]) -> str:
        right, given, found, due = (
            sum(counts[label] for label in labels) for counts in (self.right, self.given, self.found, self.due)
        )
        return f"{right} right of {given} given; {found} found of {due}"


def shot_sizes(bench: Bench) -> None:
    """Precision and recall of the sizes of real shots, and of single frames of web video."""
    checkpoint = fetch(DEFAULT_MODEL)
    encoder = ImageEncoder(checkpoint)
    temperature = checkpoint.spec.calibration.text.temperature
    classifier = ShotSizeClassifier(TextEncoder(checkpoint).encode(PROMPTS), temperature)

    def count(tally: Tally, pictures: Sequence[Image.Image], sizes: list[str]) -> None:
        labelled = classifier.classify(np.array(list(encoder.stream(pictures))))
        allowed = [*sizes, ShotSize.WIDE] if ShotSize.AERIAL in sizes else sizes
        tally.add([labelled[0]] if labelled else [], allowed, None if sizes[0] == "none" else sizes[0])

    for is_for_tuning, half in _HALVES.items():
        tally = Tally()
        for path, rows in _items(bench, is_for_tuning):
            shots, keyframes = _split(path)
            for row in rows:
                if "size" in row:
                    count(tally, [keyframes[time] for time in _shot_of(row, shots).keyframes], row["size"])
        tally.report(f"television and films, {half}")

        tally = Tally()
        for name, sizes in _labels()["frames"]["tuning" if is_for_tuning else "reported"].items():
            with (bench.data / name).open("rb") as file, open_media(file) as media:
                picture = next(frame for frame in media.frames() if frame.time >= 1).image(640)
            count(tally, [picture], sizes)
        tally.report(f"web video, {half}")


def camera_movements(bench: Bench) -> None:
    """Precision and recall of movements in real shots, and of moves that are made up over the static ones."""
    for is_for_tuning, half in _HALVES.items():
        real, made_up = Tally(), Tally()
        seconds = duration = 0.0
        for path, rows in _items(bench, is_for_tuning):
            shots, _ = _split(path)
            annotations, spent = _movements(path, shots)
            seconds, duration = seconds + spent, duration + shots[-1].end
            for row in rows:
                shot = _shot_of(row, shots)
                if "movement" in row:
                    given = {each.text for each in annotations if each.overlaps(shot.start, shot.end)}
                    _count_real(real, given, row["movement"])
                if row.get("movement") == ["static"] and "none" not in row.get("size", ()):
                    _count_made_up(made_up, path, shot, bench.scratch / "move.mp4")
        real.report(f"real shots, {half}")
        made_up.report(f"made-up moves, {half}")
        report("processor time for an hour", f"{3600 * seconds / duration:.0f} s")


def _count_real(tally: Tally, given: set[str], labels: list[str]) -> None:
    """Count a shot. One that is labelled "moves" may have any movement but static, and its directions go unjudged."""
    if "moves" not in labels:
        tally.add(given, labels, labels[0])
    elif labels == ["moves"]:
        tally.add({label if label == Movement.STATIC else "moves" for label in given}, labels, "moves")
    else:
        tally.add(given & {*labels, Movement.STATIC}, labels, labels[0])


def _count_made_up(tally: Tally, path: Path, shot: Shot, clip: Path) -> None:
    """Count each move, made over a static shot and under a logo, a banner and a crawl, and coded as H.264."""
    spans = [(shot.start, shot.end)]
    with path.open("rb") as file, open_media(file) as media:
        frames = islice(at_rate(frames_covering(media, spans), spans, _CLIP_RATE), _CLIP_SECONDS * _CLIP_RATE)
        pictures = np.stack([np.asarray(frame.image(640).convert("RGB")) for frame in frames])
    if len(pictures) < _MIN_CLIP_SECONDS * _CLIP_RATE:
        return
    for number, move in enumerate(camera.MOVES):
        footage.write(clip, camera.filmed(pictures, move, seed=round(100 * shot.end) + number), rate=_CLIP_RATE)
        annotations, _ = _movements(clip, [Shot(0, len(pictures) / _CLIP_RATE, None, (0,))])
        tally.add({annotation.text for annotation in annotations}, [move], move)


def _movements(path: Path, shots: Sequence[Shot]) -> tuple[list[Annotation], float]:
    """Return a video's movements, and the processor time that they took once its frames had been read."""
    with path.open("rb") as file, open_media(file) as media:
        frames = [(frame.time, frame.grey(SIDE)) for frame in at_rate(media.frames(), [(0, shots[-1].end)], RATE)]
    began = time.process_time()
    return list(movements(frames, shots)), time.process_time() - began


def _split(path: Path) -> tuple[list[Shot], dict[float, Image.Image]]:
    """Return a video's shots, and its keyframes by their times."""
    shots, keyframes = [], {}
    with path.open("rb") as file, open_media(file) as media:
        for item in split(media):
            if isinstance(item, Shot):
                shots.append(item)
            elif not isinstance(item, Cue):
                keyframes[item.time] = item.image(640)
    return shots, keyframes


def _shot_of(row: dict[str, Any], shots: Sequence[Shot]) -> Shot:
    return next(shot for shot in shots if shot.end > row["at"])


def _items(bench: Bench, is_for_tuning: bool) -> Iterator[tuple[Path, list[dict[str, Any]]]]:
    for name, item in _labels()["items"].items():
        if item["tuning"] == is_for_tuning:
            yield bench.data / name, item["shots"]


def _labels() -> dict[str, Any]:
    return tomllib.loads(_LABELS.read_text())
