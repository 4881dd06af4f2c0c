"""OpenSearch beside the embedded index and an exact scan, and at several sizes. Run `make servers` first."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from functools import partial
from itertools import islice
from statistics import mean
from typing import Any

import numpy as np

from benchmarks import archives
from benchmarks.captions import trecvid
from benchmarks.harness import Bench, report, serving, spread, timed
from rushes import Client, Filter
from rushes.features.checkpoint import DEFAULT_MODEL, fetch
from rushes.features.encoders import TextEncoder
from rushes.store.index.keyframes import Index, Points
from rushes.types.arrays import Vectors
from rushes.types.search import Probe, SearchScope, View
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.settings import load
from tests.servers.opensearch import OpenSearch

_HEAP = "4g"
_DEPTH = 10
_ASKED = 100  # rows, as a search asks for
_VIDEOS_AT_ONCE = 20
_SIZES_BY_SHARDS = {1: (30_000, 100_000, 300_000), 4: (30_000, 100_000), 16: (30_000, 100_000)}
_SEARCHES: dict[str, dict[str, Any]] = {
    "no filter": {},
    "by video": {"by": "video"},
    "one video in 1,000, by name": {"where": Filter(name="programme 777")},
    "1%, by folder": {"where": Filter(folder="/archive/7/")},
    "15%, by date": {"where": Filter(to_date=str(archives.FIRST_DAY + timedelta(archives.DAYS * 0.15)))},
    "50%, by date": {"where": Filter(to_date=str(archives.FIRST_DAY + timedelta(archives.DAYS * 0.5)))},
}


def opensearch_agreement(bench: Bench) -> None:
    """The first ten hits of each index, through the API, among 100,000 keyframes in two shards."""
    shots, texts = 100_000, trecvid(bench.data)[:100]
    with (
        archives.borrowed(bench, shots) as embedded,
        archives.borrowed(bench, shots) as moved,
        OpenSearch(heap=_HEAP, is_tuned=True) as opensearch,
    ):
        settings = {"data": str(moved), "opensearch.hosts": opensearch.hosts[0], "opensearch.shards": 2}
        with closing(AppContext(load(settings))) as app:
            archives.write_rows(app, archives.made_up(bench, range(shots // archives.SHOTS)), _VIDEOS_AT_ONCE)
        _wait_for_merges(opensearch)
        with serving(embedded) as first, serving(moved, "--set", f"opensearch.hosts={opensearch.hosts[0]}") as second:
            for client in (first, second):
                timed(client.search, [f"{text}." for text in texts[:30]])
            for name, options in _SEARCHES.items():
                (expected, times), (hits, own_times) = (_ask(client, texts, options) for client in (first, second))
                agreement = mean(len(set(a) & set(b)) / len(a) for a, b in zip(expected, hits, strict=True))
                report(name, f"{agreement:.1%} agree. Embedded: {spread(times)}. OpenSearch: {spread(own_times)}")


def _ask(client: Client, texts: Sequence[str], options: dict[str, Any]) -> tuple[list[list[object]], list[float]]:
    hits: list[list[object]] = []

    def search(text: str) -> None:
        hits.append([(hit.video_id, hit.start) for hit in client.search(text, rank_all=True, limit=_DEPTH, **options)])

    return hits, timed(search, texts)


def opensearch_size(bench: Bench) -> None:
    """The index's own time, its recall against an exact scan, and its bytes, on one node, as it grows."""
    queries = TextEncoder(fetch(DEFAULT_MODEL)).encode(trecvid(bench.data)[:100])
    with OpenSearch(heap=_HEAP, is_tuned=True) as opensearch:
        for shards, sizes in _SIZES_BY_SHARDS.items():
            index, exact = Index(opensearch.tables("sized", shards=shards), DEFAULT_MODEL), _ExactScan(queries)
            videos = archives.made_up(bench, range(sizes[-1] // archives.SHOTS))
            for size in sizes:
                began, added = time.perf_counter(), size - index.count()
                with ThreadPoolExecutor(2) as writers:
                    for _ in range(added // archives.SHOTS // 100):
                        batch = list(islice(videos, 100))
                        exact.add(batch)
                        parts = [batch[start : start + 25] for start in range(0, 100, 25)]
                        list(writers.map(index.put, parts))
                _wait_for_merges(opensearch)
                rate = added / (time.perf_counter() - began)
                _measure(f"{size:,} in {shards}", opensearch, queries, exact, rate)
            opensearch.call("DELETE", "/sized.*")


def _measure(name: str, opensearch: Any, queries: Vectors, exact: "_ExactScan", rate: float) -> None:
    stats = opensearch.call("GET", "/sized.*/_stats")["_all"]["primaries"]
    stored = stats["store"]["size_in_bytes"] / stats["docs"]["count"]
    report(name, f"{stats['segments']['count']} segments; {stored:.0f} bytes for each; written at {rate:.0f} a second")
    probes = [Probe(vector, View.ALONE, 1) for vector in queries]
    for width in (1000, 250, 4000):
        index = Index(opensearch.tables("sized", search_width=width), DEFAULT_MODEL)
        search = partial(index.search, scope=SearchScope(), limit=_ASKED)
        found = [{record.keyframe for _, record in search(probe)[:_DEPTH]} for probe in probes]  # It warms up, too.
        recall = mean(len(hits & set(best)) / _DEPTH for hits, best in zip(found, exact.names, strict=True))
        report(f"  search_width {width}", f"recall@{_DEPTH} {recall:.3f}; {spread(timed(search, probes))}")


def _wait_for_merges(opensearch: Any) -> None:
    while opensearch.call("GET", "/_stats/merge")["_all"]["total"]["merges"]["current"]:
        time.sleep(0.5)
    opensearch.call("POST", "/_refresh")


class _ExactScan:
    """Keeps each query's best keyframes, among all that it has been given."""

    def __init__(self, queries: Vectors) -> None:
        self._queries = queries
        self._scores = np.zeros((len(queries), 0))
        self.names = np.zeros((len(queries), 0), object)

    def add(self, videos: Sequence[Points]) -> None:
        vectors = np.vstack([video.vectors[View.ALONE] for video in videos])
        background = np.concatenate([video.background[View.ALONE] for video in videos])
        names = np.array([record.keyframe for video in videos for record in video.records], object)
        scores = np.hstack([self._scores, self._queries @ vectors.T - background])
        best = np.argpartition(-scores, _DEPTH, axis=1)[:, :_DEPTH]
        self._scores = np.take_along_axis(scores, best, axis=1)
        self.names = np.take_along_axis(np.hstack([self.names, np.tile(names, (len(scores), 1))]), best, axis=1)
