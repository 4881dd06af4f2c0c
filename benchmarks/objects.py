"""Finding objects and reused footage, through the command line."""

import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks import activities, oxford
from benchmarks.harness import Bench, report, rushes, serving
from benchmarks.staged import RATE, read, staged, write
from benchmarks.structure import hour
from rushes import View
from rushes.objects.shortlist import Probe
from rushes.objects.template import Template
from rushes.types.arrays import Pixels
from rushes.types.postings import Postings
from rushes_services.handcrafted.keypoint_index import KeypointIndex
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.settings import Settings

_COPIED = 3 * RATE  # frames


def pairs(bench: Bench) -> None:
    """`find` with the middle of each Oxford scene's first photo, in a library of all 48."""
    photos = sorted((bench.data / "oxford-affine").glob("*/*.jpg"))
    library, placed, false = bench.indexed("oxford", *photos), 0, 0
    with serving(library):
        for first in photos[::6]:
            for hit in rushes(library, "find", first, "--box", ",".join(map(str, oxford.middle(first)))).lines:
                if (other := Path(hit["path"])).parent != first.parent:
                    false += 1
                elif other != first:
                    placed += oxford.iou(np.array(hit["box"]), oxford.true_box(first, other)) > 0.8
    report("placed with a box IoU over 0.8", f"{placed} of 40; {false} matches between different scenes")


def frames(bench: Bench) -> None:
    """`find` for eight pictures that were set into one programme of the hour: precision and recall by frame."""
    folder, truth = staged(bench.data, bench.work)
    library, found, overlaps = hour(bench), set(), []
    boxes = {(one.name, one.first + step): box for one in truth for step, box in enumerate(one.boxes)}
    with serving(library):
        for wanted in sorted({one.name for one in truth}):
            for hit in rushes(library, "find", folder / f"{wanted}.png").lines:
                name = wanted if Path(hit["path"]).parent == folder else hit["path"]
                found |= {(name, frame) for frame in range(round(RATE * hit["start"]), round(RATE * hit["end"]))}
                true = ((one["box"], boxes.get((name, round(RATE * one["time"])))) for one in hit["track"])
                overlaps += [oxford.iou(np.array(box), np.array(other)) for box, other in true if other]
    right = found & boxes.keys()
    report(
        f"{len(truth)} appearances", f"precision {len(right) / len(found):.3f}, recall {len(right) / len(boxes):.3f}"
    )
    by_scale: defaultdict[str, list[bool]] = defaultdict(list)
    for one in sorted(truth, key=lambda one: one.scale):
        by_scale[f"{one.scale:.2f}"] += [(one.name, one.first + step) in found for step in range(len(one.boxes))]
    report("recall by scale", ", ".join(f"{scale}: {statistics.mean(own):.2f}" for scale, own in by_scale.items()))
    report("the tracks' mean box IoU", f"{statistics.mean(overlaps):.2f}")


def find_time(bench: Bench) -> None:
    """The same queries to a warm server; and the shortlist at ten times that."""
    folder, truth = staged(bench.data, bench.work)
    library, times = hour(bench), []
    pictures = [(folder / f"{name}.png").read_bytes() for name in sorted({one.name for one in truth})]
    with serving(library) as client:
        hours = sum(video.duration for video in client.videos()) / 3600
        client.find(View(image=(bench.work / "shows" / "logo.png").read_bytes()))
        for picture in pictures:
            began = time.perf_counter()
            count = len(client.find(View(image=picture)))
            times.append((time.perf_counter() - began, count))
    (median, count), worst = sorted(times)[len(times) // 2], max(times)[0]
    report(f"a query over {hours:.2f} hours, with {count} tracks", f"{median:.2f} s; at worst {worst:.2f} s")
    stored = (
        path for pattern in ("blobs/videos/*/handcrafted-*/*", "keypoints-*/*/*") for path in library.glob(pattern)
    )
    report("keypoints and their index", f"{sum(path.stat().st_size for path in stored) / hours / 1e6:.0f} MB an hour")

    segments = KeypointIndex(AppContext(Settings(data=library))).refresh()[1]
    probes = [
        Probe(Template.of(np.asarray(cv2.imdecode(np.frombuffer(one, np.uint8), 0), np.uint8))) for one in pictures
    ]
    for copies in (1, 10):
        parts, first = [], 0
        for segment in segments * copies:
            parts.append((segment.postings, first + np.arange(segment.starts[-1])))
            first += segment.starts[-1]
        postings, began = Postings.merged(parts), time.perf_counter()
        for probe in probes:
            probe.votes(postings)
        report(
            f"its shortlist, with every keypoint {copies} times", f"{(time.perf_counter() - began) / len(probes):.2f} s"
        )


def reuse(bench: Bench) -> None:
    """`reuse` on some clips, with parts of each re-encoded, cropped or captioned; and other takes of the exercises."""
    exercises = sorted(activities.exercises(bench.data / "ucf10" / "train.csv"))
    takes = [Path(clip) for clip in exercises if clip.endswith("c01.mp4") and clip.replace("c01", "c02") in exercises]
    takes = [clip for clip in takes if _length(clip) > 4 * RATE][::7][:10]
    clips = [
        *takes,
        *islice((clip for clip in sorted((bench.data / "msvd").glob("*.mp4")) if _length(clip) > 4 * RATE), 10),
    ]
    (folder := bench.work / "reuse").mkdir(exist_ok=True)
    names = ("source", "smaller", "cropped", "captioned", "other takes")
    if not (folder / f"{names[-1]}.mp4").exists():
        write(folder / "source.mp4", (picture for clip in clips for picture in islice(read(clip), 4 * RATE)))
        for name in names[1:4]:
            write(folder / f"{name}.mp4", (one for clip in clips[::-1] for one in _changed(clip, name)))
        others = (clip.with_name(clip.name.replace("c01", "c02")) for clip in takes)
        write(folder / f"{names[-1]}.mp4", (picture for clip in others for picture in islice(read(clip), 4 * RATE)))
    library = bench.indexed("reuse", *(folder / f"{name}.mp4" for name in names))
    ran, right, wrong = rushes(library, "reuse", folder / "source.mp4"), defaultdict(set), 0
    for hit in ran.lines:
        clip = int((hit["source_start"] + hit["source_end"]) / 8)
        offset = (len(clips) - 1 - clip) * _COPIED / RATE - (4 * clip + 0.6)
        if (name := Path(hit["path"]).stem) != names[-1] and abs(
            hit["start"] - hit["source_start"] - offset
        ) < 2.5 / RATE:
            right[name].add(clip)
        else:
            wrong += 1
    report(
        f"of {len(clips)}, found to within two frames", ", ".join(f"{name} {len(right[name])}" for name in names[1:4])
    )
    report("wrong, other takes among them", f"{wrong}; {ran.seconds:.0f} s for {4 * len(clips)} s of video")


def _length(clip: Path) -> int:
    return sum(1 for _ in islice(read(clip, (16, 16)), 5 * RATE))


def _changed(clip: Path, how: str) -> Iterator[Pixels]:
    for picture in islice(read(clip), 15, 15 + _COPIED):
        if how == "smaller":
            yield np.asarray(
                cv2.convertScaleAbs(cv2.resize(picture, (320, 180), interpolation=cv2.INTER_AREA), alpha=0.8, beta=20),
                np.uint8,
            )
        elif how == "cropped":
            yield np.asarray(cv2.resize(picture[30:300, 110:590], (640, 360)), np.uint8)
        else:
            picture[270:340, 30:610] = (160, 20, 20)
            cv2.putText(picture, "LIVE: pictures just in", (45, 318), cv2.FONT_HERSHEY_DUPLEX, 1.3, (255, 255, 255), 2)
            yield picture
