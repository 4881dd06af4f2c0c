"""Hyperlinking, on programmes joined from clips. A segment of the anchor's exercise is relevant."""

import csv
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import av
import numpy as np

from benchmarks import montage
from benchmarks.harness import Bench, report, rushes, serving
from rushes.search.links.linker import Linker
from rushes.search.query import Unit
from rushes.search.shaping import Shaper
from rushes.store.catalog.records import VideoFilter
from rushes.types.hits import KeyframeRecord
from rushes.types.search import WHOLE_LIBRARY
from rushes_services.api.scopes import scope_for
from rushes_services.api.search.backend import backend_for
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.settings import Settings

_SIZE = (320, 240)
_PROGRAMMES = 24
_WINDOW, _TOLERANCE = 10.0, 3.0  # seconds
_COPIES = 30

Item = tuple[str, str, float, float]  # a programme's path, an exercise, a start and an end
Found = tuple[str, float, float]


def links(bench: Bench) -> None:
    """An anchor is the first three seconds of an item, which is up to three clips of one recording."""
    items, taught = _programmes(bench), bench.data / "ucf10/train-10ex.csv"
    rows = list(csv.DictReader(taught.read_text("utf-8").splitlines()))
    known = {Path(row["file"]).stem.rpartition("_")[0] for row in rows}
    seen = [item for item, name in zip(items, _recordings(bench), strict=True) if name in known]
    # The weights were tried on the even programmes.
    anchors = [item for item in items if int(item[0][-6:-4]) % 2 and item not in seen]
    report("anchors", str(len(anchors)))

    def measure(
        name: str, library: Path, context: bool = True, windows: bool = False, unjudged: Sequence[Item] = ()
    ) -> None:
        app, judged = AppContext(Settings(data=library)), []
        paths = {
            video.id: video.sources[0].path for video, _ in app.catalog.listing.page(VideoFilter(), WHOLE_LIBRARY, 1000)
        }
        for anchor in anchors:
            run = app.catalog.videos.get(anchor[0]).serving
            assert run is not None
            assert run.info is not None
            scope = scope_for(app, VideoFilter(f"{bench.work}/"), Unit.SCENE)
            linker = Linker(
                backend_for(app), run.id, run.info.duration, scope, Unit.SCENE, _Windows() if windows else None
            )
            targets = linker.links((anchor[2], min(anchor[2] + 3, anchor[3])), 15 if unjudged else 5, context=context)
            found = [(paths[one.hit.video_id], one.hit.start, one.hit.end) for one in targets]
            judged += _judged([one for one in found if not _during(unjudged, *one)][:5], anchor, items)
        means = np.sum(judged, axis=0) / (5 * len(anchors))
        report(f"P@5, {name}", "overlap {:.3f}, binned {:.3f}, tolerance {:.3f}".format(*means))

    with bench.copy(_library(bench)) as library:
        rushes(library, "list")  # which brings a kept library up to date
        measure("scenes, with context", library)
        measure("scenes, anchor alone", library, context=False)
        measure("windows, with context", library, windows=True)
        rushes(library, "index", "--profile", "fast", *(taught.with_name(row["file"]) for row in rows))
        rushes(library, "events", "train", taught, "--exhaustive")
        measure("scenes, with the exercises saved as events", library, unjudged=seen)


def linked_copies(bench: Bench) -> None:
    """Items that are cut again, cropped, captioned and encoded anew: how many a link still leads to."""
    items = _programmes(bench)
    chosen, passed, spans = random.Random(0).sample(items, _COPIES), 0, []

    def copied() -> Iterator[av.VideoFrame]:
        nonlocal passed
        for number, (path, _, start, end) in enumerate(chosen):
            own = list(montage.frames(Path(path), _SIZE, end))[round(start * montage.RATE) + 12 :]
            spans.append((passed / montage.RATE, (passed := passed + len(own)) / montage.RATE))
            for picture in (frame.to_ndarray(format="rgb24") for frame in own):
                picture[200:225, 20:220] = (20, 40, 120) if number % 3 == 1 else picture[200:225, 20:220]
                shown = picture[12:-12, 16:-16] if number % 3 == 2 else picture
                yield av.VideoFrame.from_ndarray(np.ascontiguousarray(shown, np.uint8), "rgb24").reformat(
                    *_SIZE, "yuv420p"
                )

    copy = montage.write(bench.scratch / "copies.mp4", copied(), _SIZE, crf=30)
    with bench.copy(_library(bench)) as library:
        rushes(library, "index", copy)
        with serving(library) as client:
            wrong = sum(
                any(
                    link.hit.path == str(copy) and start <= link.hit.keyframe.time < end
                    for link in client.links(item[0], item[2], item[3])
                )
                for item, (start, end) in zip(chosen, spans, strict=True)
            )
    report("anchors with a link to their own copy", f"{wrong} of {_COPIES}")


class _Windows(Shaper):
    """Makes links lead to fixed windows of time, in the place of scenes."""

    def reshape(self, records: Sequence[KeyframeRecord]) -> Sequence[KeyframeRecord]:
        return list(map(_window, records))


def _window(entry: KeyframeRecord) -> KeyframeRecord:
    start = (entry.time or entry.start) // _WINDOW * _WINDOW
    return replace(entry, start=start, end=start + _WINDOW, start_timecode="")


def _judged(found: Sequence[Found], anchor: Item, items: Sequence[Item]) -> list[tuple[bool, bool, bool]]:
    """By overlap, by bins and by tolerance to irrelevance (Aly and others). The last two count nothing twice."""
    relevant = [item for item in items if item[1] == anchor[1] and item[0] != anchor[0]]
    bins, seen, judged = set[tuple[str, float]](), set[Item](), []

    for path, start, end in found:
        first = start // _WINDOW * _WINDOW
        binned = (path, first) not in bins and bool(_during(relevant, path, first, first + _WINDOW))
        reached = _during(relevant, path, start, start + _TOLERANCE)
        judged.append((bool(_during(relevant, path, start, end)), binned, bool(reached - seen)))
        bins.add((path, first))
        seen |= reached
    return judged


def _during(items: Sequence[Item], path: str, start: float, end: float) -> set[Item]:
    return {item for item in items if item[0] == path and item[2] < end - 0.1 and start + 0.1 < item[3]}


def _library(bench: Bench) -> Path:
    return bench.indexed("linked", *sorted({Path(item[0]) for item in _programmes(bench)}))


def _recordings(bench: Bench) -> list[str]:
    """Of each item."""
    names = sorted({clip.stem.rpartition("_")[0] for clip in bench.data.glob("ucf10/*.mp4")})
    shuffled = random.Random(0).sample(names, len(names))
    return [name for number in range(_PROGRAMMES) for name in shuffled[number::_PROGRAMMES]]


def _programmes(bench: Bench) -> list[Item]:
    """No recording is in two programmes, so no link can be right by its background alone."""
    notes = bench.work / "linked.json"
    if not notes.exists():
        chance, recordings, items = random.Random(0), defaultdict[str, list[Path]](list), list[Item]()
        for clip in sorted(bench.data.glob("ucf10/*.mp4")):
            recordings[clip.stem.rpartition("_")[0]].append(clip)
        names, fillers = chance.sample(sorted(recordings), len(recordings)), sorted(bench.data.glob("msvd/*.mp4"))
        chance.shuffle(fillers)
        for number in range(_PROGRAMMES):
            path, pictures = bench.work / f"linked/programme-{number:02}.mp4", list[av.VideoFrame]()
            for name in names[number::_PROGRAMMES]:
                pictures += (
                    montage.frames(fillers.pop(), _SIZE, chance.uniform(3, 7))
                    if fillers and chance.random() < 0.4
                    else ()
                )
                first = len(pictures)
                for clip in recordings[name][: chance.randint(2, 3)]:
                    pictures += montage.frames(clip, _SIZE, chance.uniform(2, 4))
                items.append((str(path), name.split("_")[1], first / montage.RATE, len(pictures) / montage.RATE))
            montage.write(path, pictures, _SIZE)
        notes.write_text(json.dumps(items))
    return [(path, exercise, start, end) for path, exercise, start, end in json.loads(notes.read_text())]
