"""A whole installation while its parts are killed and paused. Run `make servers` first."""

import random
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any, TypeVar

import psutil

from benchmarks import archives
from benchmarks.cluster import deployed
from benchmarks.harness import Bench, report, serving
from rushes import Client, Metadata
from rushes.errors import BusyError, NotFoundError, UnavailableError
from rushes.store.index.bookmark import TABLE as BOOKMARK
from rushes.store.index.tables import Table
from rushes_services.pipeline.context import AppContext
from tests.servers.opensearch import OpenSearch

T = TypeVar("T")

_UPLOADS = 500
_TELEVISION_ITEMS = 4  # the smallest
_UPLOAD_GAP_SECONDS = 0.45  # so that they last until every server has been both killed and paused
_CALM_SECONDS, _PAUSE_SECONDS = 8, 18  # A worker that is paused for so long loses its place in its group.


def soak(bench: Bench) -> None:
    """500 uploads, with edits and deletions, while each server and each service is killed or paused in turn."""
    clips = sorted((bench.data / "ucf10").rglob("*.mp4")) + sorted((bench.data / "msvd").rglob("*.mp4"))
    television = sorted((bench.data / "tv/media").iterdir(), key=lambda path: path.stat().st_size)[:_TELEVISION_ITEMS]
    uploads = clips[: _UPLOADS - len(television)]
    for number, item in enumerate(television):
        uploads.insert(100 * number + 50, item)  # where they get the full profile

    with OpenSearch(nodes=2) as opensearch, ExitStack() as stack:
        settings = {"opensearch.hosts": ",".join(opensearch.hosts), "opensearch.shards": "2", "overdue_seconds": "60"}
        cluster = stack.enter_context(deployed(bench, **settings))
        cluster.start("indexer", spare=True).wait_until_serving()
        began, done = time.monotonic(), Counter[str]()
        working = stack.enter_context(ThreadPoolExecutor(1)).submit(_work, cluster.client, uploads, _UPLOAD_GAP_SECONDS)
        for kind, fault in _faults(cluster, opensearch):
            time.sleep(_CALM_SECONDS)
            if working.done():
                break
            fault()
            done[kind] += 1
        working.result()
        cluster.wait_until_idle()
        report(
            "disturbed", f"{time.monotonic() - began:.0f} s; " + ", ".join(f"{n} {kind}" for kind, n in done.items())
        )
        outcome = _outcome(cluster.client, cluster.app)
        _check_leftovers(cluster)

    with bench.library() as library, serving(library) as client, archives.opened(library) as app:
        began = time.monotonic()
        _work(client, uploads)
        expected = _outcome(client, app)
        report(
            "undisturbed, in one process", f"{len(expected)} videos are left, after {time.monotonic() - began:.0f} s"
        )
    _compare(expected, outcome)


def _work(client: Client, uploads: list[Path], gap_seconds: float = 0) -> None:
    """Upload everything, and change some videos a moment later, while they are being indexed. Wait for the end."""
    ids: list[str] = []
    for number, path in enumerate(uploads):
        profile = "full" if number % 25 == 0 else "fast"
        ids.append(_insisting(partial(client.upload, path, profile=profile)).video.id)  # type: ignore[arg-type]
        time.sleep(gap_seconds)
        earlier = number - 2
        if earlier % 5 == 0:
            _insisting(partial(client.update, ids[earlier], Metadata(title=f"Item {earlier}")))
        if earlier % 7 == 3:
            with suppress(NotFoundError):  # The first attempt's answer was lost.
                _insisting(partial(client.delete, ids[earlier], erase=True))
        while _insisting(partial(client.count_videos, states=["indexing"])) > 40:
            time.sleep(0.5)
    while _insisting(partial(client.count_videos, states=["indexing"])):
        time.sleep(0.5)


def _insisting(call: Callable[[], T]) -> T:
    while True:
        with suppress(UnavailableError, BusyError):
            return call()
        time.sleep(0.5)


def _faults(cluster: Any, opensearch: Any) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield faults of the servers and of the services by turns."""
    servers = {"Kafka": cluster.kafka, "PostgreSQL": cluster.postgres, "S3": cluster.minio}
    servers |= {f"OpenSearch {number}": node for number, node in enumerate(opensearch.nodes)}
    names = [name for name in cluster.servers if not name.startswith("spare")]
    random.Random(0).shuffle(names)
    services = cycle(enumerate(sorted(names, key=lambda name: name not in ("indexer", "api", "dcnn", "decode"))))
    for is_killed in cycle((True, False)):
        for name, server in servers.items():
            yield (
                (f"kills of {name}", partial(_restart, server))
                if is_killed
                else (f"pauses of {name}", partial(_pause, server))
            )
            for number, service in (next(services), next(services)):
                if number % 4 == 3:
                    yield "pauses of services", partial(_pause, cluster.servers[service])
                else:
                    yield "kills of services", partial(cluster.kill_and_restart, service)


def _restart(server: Any) -> None:
    server.stop()
    server.start()


def _pause(server: Any) -> None:
    parent = psutil.Process(server.process.pid)
    parent.suspend()
    processes = [parent, *parent.children(recursive=True)]
    for sent in (signal.SIGSTOP, signal.SIGCONT):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(sent)
        time.sleep(_PAUSE_SECONDS if sent == signal.SIGSTOP else 0)


def _outcome(client: Client, app: AppContext) -> dict[str, dict[str, object]]:
    """Return all that is known of each video, by its name."""
    rows = {"keyframes": app.index.rows_by_run(), "crops": app.index.crops.rows_by_run()}
    rows |= {"passages": app.texts.rows_by_run(), "meanings": app.meanings.rows_by_run()}
    hits = client.search(concept="person", rank_all=True, limit=None)
    outcome = {}
    for video in client.videos():
        shots = list(client.shots(video.id))
        outcome[video.path] = {
            "state": video.state,
            "title": video.metadata.title,
            "shots": [(shot.start, shot.end, [keyframe.time for keyframe in shot.keyframes]) for shot in shots],
            "best concepts": [[concept.name for concept in shot.concepts[:1]] for shot in shots],
            "words": [(line.start, line.text) for line in client.lines(video.id)],
            "shots that a search finds": sorted(hit.start for hit in hits if hit.video_id == video.id),
            **{f"rows of {table}": by_run[video.run_id] for table, by_run in rows.items()},
        }
    return outcome


def _compare(expected: dict[str, dict[str, object]], outcome: dict[str, dict[str, object]]) -> None:
    report("videos lost; brought back", f"{len(expected.keys() - outcome)}; {len(outcome.keys() - expected)}")
    shared = sorted(expected.keys() & outcome)
    differing = [
        (name, part) for name in shared for part in expected[name] if expected[name][part] != outcome[name][part]
    ]
    report("differences from the undisturbed run", str(len(differing)))
    for name, part in differing[:10]:
        report(f"  {name}: {part}", f"{expected[name][part]} became {outcome[name][part]}"[:600])


def _check_leftovers(cluster: Any) -> None:
    videos, tables = list(cluster.client.videos()), cluster.app.tables
    held = {run for name in set(tables.names()) - {BOOKMARK.name} for run in tables.count_by_run(Table(name))}
    with_blobs = {key.split("/")[1] for key in cluster.app.blobs.keys("videos")}
    strays = len(held - {video.run_id for video in videos}), len(with_blobs - {video.id for video in videos})
    report("videos listed; deleted ones with rows; with blobs", "{}; {}; {}".format(len(videos), *strays))
    told = {
        (one["id"], one["video"]["id"])
        for one in cluster.read(cluster.topics.announcements)
        if "COMPLETE" in one["kind"]
    }
    announced = Counter(video_id for _, video_id in told)
    counts = Counter(announced[video.id] for video in videos)
    report("videos, by the ids under which they were announced complete", str(dict(counts)))
