"""Events as a user makes and finds them. A library keeps the motion that it has extracted, for the next run."""

import statistics
import time
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.activities import Range, Shown, everyday_activities, exercises, programme
from benchmarks.captions import first_captions, library_of_all_clips
from benchmarks.harness import Bench, report, rushes, serving
from benchmarks.plain_encoder import plain_similarities
from rushes import Client, Label, mark
from rushes.learn.metrics import average_precision
from rushes.v1.detectors_pb2 import Job

Labels = Mapping[str, Mapping[str, bool]]  # for each event, whether each clip shows it

_ROUTES = {
    "concepts alone": ["--route", "concepts", "--no-feedback"],
    "the embedding alone": ["--route", "embedding", "--no-feedback"],
    "their fusion": ["--no-feedback"],
    "with feedback, as far as it is trusted: the default": [],
}


def motion(bench: Bench) -> None:
    """Training on 100 clips of 320x240 for the first time, and one event again on the motion that is then stored."""
    table = bench.data / "ucf10" / "train-10ex.csv"
    clips = exercises(table)
    with bench.library() as library:
        seconds = sum(line["duration"] for line in rushes(library, "index", *clips, "--profile", "fast").lines)
        with serving(library) as client:
            labels = [Label(video=clip, event=event) for clip, (event,) in clips.items()]
            taken = _training_time(client, labels)
            report(
                "decoding, motion and training", f"{taken:.0f} s for {seconds:.0f} s, {seconds / taken:.1f}x real time"
            )
            one = [Label(video=label.video, event="lunges", absent=label.event != "lunges") for label in labels]
            times = [_training_time(client, one) for _ in range(bench.rounds)]
            report("one event from 10 clips and 90 others, on stored features", f"{statistics.median(times):.2f} s")


def learnt(bench: Bench) -> None:
    """`events train --exhaustive`, and MAP on test.csv from `search --event --by video --all`."""
    folder, library = bench.data / "ucf10", bench.indexed("ucf10")
    test = exercises(folder / "test.csv")
    with serving(library):
        for table in ("train-10ex.csv", "train.csv"):
            for name, options in {
                "keyframes": ["--exhaustive", "--no-motion", "--no-names"],
                "and the name": ["--exhaustive", "--no-motion"],
                "and motion: the default": ["--exhaustive"],
            }.items():
                made = rushes(library, "events", "train", folder / table, *options).lines
                moving = sum("motion" in event["parts"] for event in made)
                report(f"{table}, {name}", f"{_quality(library, test)}; motion for {moving}")
        rushes(library, "events", "remove", *_names(test))


def described(bench: Bench) -> None:
    """`events describe NAME`, in a library of all 470 clips, and MAP on test.csv."""
    shown = exercises(bench.data / "ucf10" / "test.csv")
    labels = {name: {clip: name in own for clip, own in shown.items()} for name in _names(shown)}
    _ablate(bench, bench.indexed("ucf10"), labels)


def other_events(bench: Bench) -> None:
    """The same for everyday activities in the clips of MSR-VTT and MSVD. The held-out half was not tuned on."""
    clips = [caption.clip for name in ("msrvtt200", "msvd") for caption in first_captions(bench.data, name)]
    for half in ("tuning", "held-out"):
        labels = everyday_activities(half, clips)
        report(f"the {half} half", f"{len(labels)} activities")
        _ablate(bench, library_of_all_clips(bench), labels)


def ranges(bench: Bench) -> None:
    """The test clips in a 30-minute programme, trained on train.csv: mean AP at a temporal IoU of 0.5."""
    (path, truth), table = programme(bench.data, bench.work), bench.data / "ucf10" / "train.csv"
    names = sorted({event for event, _, _ in truth})
    with bench.copy(bench.indexed("ucf10")) as library:
        rushes(library, "delete", *exercises(table.with_name("test.csv")))
        rushes(library, "events", "train", table, "--exhaustive")
        seconds = rushes(library, "index", path, "--profile", "fast", "--title", "programme").seconds
        report("indexing it, with the ten events standing", f"{seconds:.0f} s")
        for name, options in (("matches", ["--limit", 1000]), ("--all", ["--all"])):
            hits = rushes(library, "search", "--event", *names, "--title", "programme", *options).lines
            found = [(hit["query"], hit["start"], hit["end"]) for hit in hits]
            right = [_right(name, found, truth) for name in names]
            wanted = [sum(event == name for event, _, _ in truth) for name in names]
            each = (
                np.sum(np.cumsum(own) / np.arange(1, len(own) + 1) * own) / all_
                for own, all_ in zip(right, wanted, strict=True)
            )
            counts = f"{sum(map(sum, right))} of {len(truth)} in {len(found)} hits"
            report(name, f"mean AP {100 * statistics.mean(each):.1f}; {counts}")


def marks(bench: Bench) -> None:
    """A text search for each exercise with its first ten hits marked: MAP on the other clips, and the time."""
    folder, library = bench.data / "ucf10", bench.indexed("ucf10")
    shown, before, after, times = exercises(folder / "train.csv") | exercises(folder / "test.csv"), [], [], []
    with serving(library) as client:
        for name in _names(shown):
            first = client.search(name, by="video", rank_all=True, limit=None)
            marked = [mark(hit, right=name in shown[hit.path]) for hit in first[:10]]
            second = client.search(name, by="video", marks=marked, rank_all=True, limit=None)
            rest = {hit.path: shown[hit.path] for hit in first[10:]}
            before.append(_precision(name, rest, {hit.path: hit.score for hit in first}))
            after.append(_precision(name, rest, {hit.path: hit.score for hit in second}))
            began = time.perf_counter()
            client.search(name, marks=marked)
            times.append(time.perf_counter() - began)
    report("before, and after", f"MAP {100 * statistics.mean(before):.1f}, {100 * statistics.mean(after):.1f}")
    report("the new ranking", f"{statistics.median(times):.2f} s; at worst {max(times):.2f} s")


def _ablate(bench: Bench, library: Path, labels: Labels) -> None:
    with serving(library):
        for route, options in _ROUTES.items():
            made = [rushes(library, "events", "describe", name, *options) for name in labels]
            parts = ("concepts", "feedback", "motion")
            used = ", ".join(f"{part} for {sum(part in one.lines[0]['parts'] for one in made)}" for part in parts)
            hits = rushes(library, "search", "--event", *labels, "--by", "video", "--all").lines
            scores = {(hit["query"], hit["path"]): hit["score"] for hit in hits}
            slowest = max(one.seconds for one in made)
            report(route, f"MAP {_mean_precision(labels, scores):.1f}; {used}; {slowest:.0f} s at most")
        rushes(library, "events", "remove", *labels)

    clips = sorted({clip for own in labels.values() for clip in own})
    cosines = plain_similarities(bench, list(labels), list(map(Path, clips)))
    scores = dict(zip(product(labels, clips), cosines.ravel(), strict=True))
    report("transformers, the mean of four frames", f"MAP {_mean_precision(labels, scores):.1f}")


def _mean_precision(labels: Labels, scores: Mapping[tuple[str, str], float]) -> float:
    each = []
    for name, clips in labels.items():
        each.append(average_precision(list(clips.values()), [scores.get((name, clip), -np.inf) for clip in clips]))
    return 100 * statistics.mean(each)


def _training_time(client: Client, labels: Sequence[Label]) -> float:
    began = time.perf_counter()
    states = client.watch_job(number := client.train_events(labels, exhaustive=True, motion=True).number)
    next(job for job in states if job.state != Job.STATE_TRAINING)
    taken = time.perf_counter() - began
    assert client.wait_for_job(number).state == Job.STATE_DONE
    return taken


def _names(shown: Shown) -> list[str]:
    return sorted(set().union(*shown.values()))


def _quality(library: Path, shown: Shown) -> str:
    hits = rushes(library, "search", "--event", *_names(shown), "--by", "video", "--all").lines
    each = (
        _precision(name, shown, {h["path"]: h["score"] for h in hits if h["query"] == name}) for name in _names(shown)
    )
    return f"MAP {100 * statistics.mean(each):.1f}"


def _precision(name: str, shown: Shown, scores: dict[str, float]) -> float:
    return average_precision([name in own for own in shown.values()], [scores.get(clip, -np.inf) for clip in shown])


def _right(name: str, found: Iterable[Range], truth: Iterable[Range]) -> list[bool]:
    """Whether each of an event's hits, best first, is the first to cover a true range."""
    left, right = [(start, end) for event, start, end in truth if event == name], []
    for start, end in ((start, end) for event, start, end in found if event == name):
        met = [
            one for one in left if min(end, one[1]) - max(start, one[0]) >= (max(end, one[1]) - min(start, one[0])) / 2
        ]
        left = [one for one in left if one not in met[:1]]
        right.append(bool(met))
    return right
