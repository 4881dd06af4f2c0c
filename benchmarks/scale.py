"""Search and upkeep in an archive, beside exact search with FAISS."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean, median

import faiss
import numpy as np
import psutil

from benchmarks import archives, plots, programme
from benchmarks.captions import trecvid
from benchmarks.harness import Bench, report, serving, spread, timed
from rushes import Client, Filter
from rushes.concepts.vocabulary import Vocabulary
from rushes.features.checkpoint import DEFAULT_MODEL, fetch
from rushes.features.encoders import TextEncoder
from rushes.store.index.lance import upkeep
from rushes.types.search import View
from rushes.v1.search_pb2 import Hit
from rushes_services.pipeline.context import AppContext

_DEPTH = 20
_FILTERS = {
    "1% of the videos, by folder": Filter(folder="/archive/7/"),
    "15%, by date": Filter(to_date=str(archives.FIRST_DAY + timedelta(archives.DAYS * 0.15))),
    "50%, by date": Filter(to_date=str(archives.FIRST_DAY + timedelta(archives.DAYS * 0.5))),
}


def archive_size(bench: Bench) -> None:
    """With 100,000 shots, and with a million."""
    plots.latencies(bench, {shots: _measured(bench, shots) for shots in (100_000, 1_000_000)})


def ten_million(bench: Bench) -> None:
    """The same with ten million, which needs 80 GB of disk."""
    _measured(bench, 10_000_000)


def _measured(bench: Bench, shots: int) -> dict[str, list[float]]:
    vocabulary = Vocabulary()
    texts = [text for text in trecvid(bench.data) if not vocabulary.called(text)][:100]
    exact, exact_times = _exact(archives.archive(bench, shots), texts)
    times = {"FAISS, exact, without encoding": exact_times}
    with archives.borrowed(bench, shots) as library:
        with _server(library, shots) as (client, memory):
            times["text"] = timed(client.search, texts)
            names = [concept.name for concept in vocabulary.concepts[::20]]
            times["concept"] = timed(lambda name: client.search(concept=name), names)
            for number, (name, where) in enumerate(_FILTERS.items()):  # Other words, or they would not be encoded.
                times[name] = timed(partial(client.search, where=where), [f"{text} {number}" for text in texts[:60]])
            times["text, by video"] = timed(partial(client.search, by="video"), [f"{text}." for text in texts[:60]])
            grouped = partial(client.search, group_copies=True)
            times["text, with copies grouped"] = timed(grouped, [f"{text}!" for text in texts[:60]])
            counted = partial(grouped, on_facets=lambda counts: None)
            times["text, with facets too"] = timed(counted, [f"{text}?" for text in texts[:60]])
            recall = mean(_recall(_best(client, text), exact[text]) for text in texts)
            report(f"{shots:,}: recall@{_DEPTH}", f"{recall:.3f}")
            report(f"{shots:,}: the server's memory, with both encoders", f"{memory() / 1e9:.2f} GB")
        with _server(library, shots) as (client, memory):
            times["text, while indexing"], recall = _while_indexing(bench, client, exact)
            report(f"{shots:,}: while indexing", f"recall@{_DEPTH} {recall:.3f}; {memory() / 1e9:.2f} GB")
            _calls(bench, client, shots)
        _upkeep(bench, library, shots)
        with _server(library, shots) as (client, memory):
            times["text, just before a rebuild"] = timed(client.search, texts)
        _rebuild(bench, library, shots)
    for name, own in times.items():
        report(f"{shots:,}: {name}", spread(own))
    return times


@contextmanager
def _server(library: Path, shots: int) -> Iterator[tuple[Client, Callable[[], int]]]:
    """It is warm, and comes with a way to ask for the most memory that it has held."""
    peak, stop = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not stop.wait(0.5):
            peak = max(peak, sum(one.memory_info().rss for one in psutil.Process().children(recursive=True)))

    with serving(library, "--set", f"index_memory={max(shots * 1500, 3 * 2**29)}") as client:
        client.search("a picture")
        client.search("a picture", by="video")
        time.sleep(5)  # for the rest of its start
        (watcher := threading.Thread(target=watch)).start()
        try:
            yield client, lambda: peak
        finally:
            stop.set()
            watcher.join()


def _exact(library: Path, texts: Sequence[str]) -> tuple[dict[str, set[str]], list[float]]:
    """Each text's best keyframes, and the times of a tenth of the searches. FAISS takes the rows a part at a time."""
    queries = np.pad(TextEncoder(fetch(DEFAULT_MODEL)).encode(texts), ((0, 0), (0, 8)))
    queries[:, -8] = -1  # which takes the background similarity off
    best, names, times = faiss.ResultHeap(len(texts), _DEPTH, keep_max=True), list[str](), np.zeros(len(texts[::10]))
    with archives.opened(library) as app:
        table = archives.keyframes_table(app)
        for batch in table.search().select(["keyframe", View.ALONE]).limit(None).to_batches(50_000):
            index = faiss.IndexFlatIP(queries.shape[1])
            index.add(np.asarray(batch[View.ALONE].flatten(), np.float32).reshape(len(batch), -1))
            scores, rows = index.search(queries, _DEPTH)
            best.add_result(scores, rows + len(names))
            times += timed(partial(index.search, k=_DEPTH), queries[::10, None])
            names += batch["keyframe"].to_pylist()
    best.finalize()
    return {text: {names[row] for row in rows} for text, rows in zip(texts, best.I, strict=True)}, times.tolist()


def _best(client: Client, text: str) -> list[Hit]:
    return client.search(text, rank_all=True, limit=_DEPTH)


def _recall(hits: Sequence[Hit], exact: set[str]) -> float:
    """A hit in a video that has come since takes a place, so it is not counted as a miss."""
    old = [hit for hit in hits if hit.path.startswith("/archive/")]
    return sum(hit.keyframe.name in exact for hit in old) / len(old)


def _while_indexing(bench: Bench, client: Client, exact: dict[str, set[str]]) -> tuple[list[float], float]:
    """A query every third of a second, for as long as the ten-minute programme takes."""
    video = client.index(programme.ten_minutes(bench.data, bench.work), profile="fast").video
    times, recalls = list[float](), list[float]()
    time.sleep(10)  # until the encoder has work too
    for text in exact:
        began, hits = time.perf_counter(), _best(client, text)
        times.append(1000 * (time.perf_counter() - began))
        recalls.append(_recall(hits, exact[text]))
        time.sleep(1 / 3)
        if client.video(video.id).progress == 1:
            break
    client.delete(video.id)
    return times, mean(recalls)


def _calls(bench: Bench, client: Client, shots: int) -> None:
    photos = sorted((bench.data / "corel").rglob("*.jpeg"))[:21]
    added: list[str] = []
    adding = timed(lambda photo: added.append(client.wait(client.index(photo, profile="fast").video.id).id), photos)
    listing = timed(lambda _: list(islice(client.videos(), 1000)), range(9))
    ways = {"adding a photo": adding, "deleting it": timed(client.delete, added), "listing 1,000 videos": listing}
    for name, times in ways.items():
        report(f"{shots:,}: {name}", f"{median(times):.0f} ms")


def _upkeep(bench: Bench, library: Path, shots: int) -> None:
    """What the indexer does with the index, in this process. It leaves as many segments as there can be."""
    new = list(archives.made_up(bench, range(10**6, 10**6 + 300)))
    with archives.opened(library) as app:
        writing, tidying = list[float](), list[float]()
        for first in range(0, len(new), 100):
            writing += timed(lambda video: app.index.put([video]), new[first : first + 100])
            tidying += timed(lambda _: app.index.tidy(), [None])
        sweeping = timed(lambda video: app.tables.delete_runs([video.records[0].run_id]), new)
        for video in new[: upkeep.DEFAULT_POLICY.max_segments(shots) - 1 - _segments(app)]:
            app.index.put([video])
            upkeep.tidy(archives.keyframes_table(app), {})
    ways = {"writing a video's rows": writing, "sweeping them": sweeping, "upkeep after 10,000 rows": tidying}
    for name, times in ways.items():
        report(f"{shots:,}: {name}", f"{median(times):.0f} ms")


def _rebuild(bench: Bench, library: Path, shots: int) -> None:
    """Adds rows until an upkeep leaves one segment."""
    new = archives.made_up(bench, range(2 * 10**6, 3 * 10**6))
    with archives.opened(library) as app:
        while _segments(app) > 1:
            app.index.put(list(islice(new, 100)))
            (milliseconds,) = timed(lambda _: app.index.tidy(), [None])
    report(f"{shots:,}: the upkeep that rebuilds the index", f"{milliseconds / 1000:.0f} s")


def _segments(app: AppContext) -> int:
    return int(max(index.num_segments for index in archives.keyframes_table(app).list_indices()))
