"""A catalog of a million videos in PostgreSQL, beside one of a thousand. Run `make servers` first."""

import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean, median
from typing import Any

import grpc
import psutil
import psycopg

from benchmarks import archives, large_catalog
from benchmarks.harness import Bench, report, serving, timed
from rushes import Client, Filter, Metadata
from rushes.store.catalog import Catalog
from rushes.store.catalog import database as connections
from rushes.store.catalog.database import Database
from rushes.store.catalog.intake import Arrival
from rushes.store.catalog.records import WHOLE, Lane, Profile, Recipe, Source
from rushes.types import metadata
from rushes.v1 import library_pb2, library_pb2_grpc, video_pb2
from rushes_services.host.folder import DataFolder
from tests.servers.stores import Postgres

SIZES = (1000, 1_000_000)
TUNING = (
    "shared_buffers=3GB",
    "maintenance_work_mem=1GB",
    "work_mem=32MB",
    "random_page_cost=1.1",
    "max_wal_size=4GB",
    "shared_preload_libraries=pg_stat_statements",
)

_PAGE = 50  # as in the web app
_IDLE_SECONDS = 60
_WRITERS, _WRITTEN_VIDEOS = 8, 25  # each
_SORTS = [value for name, value in library_pb2.SortBy.items() if "UNSPECIFIED" not in name]
_FILTERS: dict[str, dict[str, Any]] = {
    "no filter": {},
    "half, by date": {"to_date": "2013-09-08"},
    "a week": {"from_date": "2010-03-01", "to_date": "2010-03-07"},
    "1%, by folder": {"folder": "/archive/7/"},
    "all, by folder": {"folder": "/archive/"},
    "one, by name": {"name": "episode 777"},
    "a common word in the title": {"title": "news"},
    "a rare word in the title": {"title": "lighthouse"},
    "no title has the word": {"title": "zeppelin"},
    "5%, by a field": {"fields": {"Desk": "desk 3"}},
    "10%, by language": {"languages": ["cy"]},
    "1%, by length": {"min_duration": 3560},
    "one, by house id": {"house_id": "N-777"},
}


@dataclass(frozen=True)
class Library:
    size: int
    folder: Path
    url: str  # of its catalog


def national_catalog(bench: Bench) -> None:
    """Pages, searches, ingest, idle cost and eight writers, with a thousand videos and with a million."""
    with Postgres(*TUNING) as postgres:
        libraries = [made(bench, postgres.new_database(), size) for size in SIZES]
        with served(libraries) as clients:
            idle(libraries)
            pages(libraries)
            calls(bench, clients)
        for has_one_lock in (False, True):
            writers(libraries[-1].url, has_one_lock=has_one_lock)


def made(bench: Bench, url: str, size: int) -> Library:
    folder = bench.scratch / f"national-{size}"
    shutil.copytree(bench.indexed("msvd"), folder, ignore=shutil.ignore_patterns("complete", "index"))
    large_catalog.fill(bench, folder, url, size)
    return Library(size, folder, url)


@contextmanager
def served(libraries: list[Library]) -> Iterator[list[Client]]:
    with ExitStack() as stack:
        clients = [stack.enter_context(serving(each.folder, "--set", f"catalog={each.url}")) for each in libraries]
        for client in clients:
            client.search("a picture")
        yield clients


def idle(libraries: list[Library]) -> None:
    time.sleep(15)  # for the work that a server does as it starts
    servers = [_server_of(library) for library in libraries]
    with psycopg.connect(libraries[0].url, autocommit=True) as connection:
        connection.execute("CREATE EXTENSION IF NOT EXISTS pg_stat_statements; SELECT pg_stat_statements_reset()")
        before = [sum(server.cpu_times()[:2]) for server in servers]
        time.sleep(_IDLE_SECONDS)
        for library, server, began in zip(libraries, servers, before, strict=True):
            own = "dbid = (SELECT oid FROM pg_database WHERE datname = %s) AND query LIKE 'SELECT%%'"
            totals = f"SELECT count(*), sum(calls), sum(total_exec_time) FROM pg_stat_statements WHERE {own}"
            ((kinds, count, milliseconds),) = connection.execute(totals, [library.url.rpartition("/")[2]])
            share = (sum(server.cpu_times()[:2]) - began) / _IDLE_SECONDS
            queries = f"{count} queries of {kinds} kinds, taking {milliseconds:.0f} ms"
            report(f"{library.size:,}: an idle minute", f"{share:.2%} of a core; {queries}")


def pages(libraries: list[Library]) -> None:
    """Each figure is the slowest of the four orders, each way. A time is the median of five."""
    with ExitStack() as stack:
        listers = [stack.enter_context(_lister(library)) for library in libraries]
        for name, wanted in _FILTERS.items():
            request = partial(library_pb2.ListVideosRequest, filter=video_pb2.Filter(**wanted), page_size=_PAGE)
            orders = [
                request(sort_by=by, descending=down, without_total=True) for by in _SORTS for down in (True, False)
            ]
            _compare(f"a page: {name}", listers, partial(_slowest, requests=orders))
            _compare("    its total", listers, partial(_time, request=request(page_size=1)))
        failed = library_pb2.ListVideosRequest(states=[video_pb2.STATE_FAILED], page_size=_PAGE, without_total=True)
        _compare("a page: failed videos", listers, partial(_time, request=failed))
        last = [
            library_pb2.ListVideosRequest(
                skip=each.size - _PAGE, page_size=_PAGE, sort_by=_SORTS[2], without_total=True
            )
            for each in libraries
        ]
        _compare("the last page, by its number", list(zip(listers, last, strict=True)), lambda pair: _time(*pair))


def calls(bench: Bench, clients: list[Client]) -> None:
    photos = iter(sorted((bench.data / "corel").rglob("*.jpeg"))[200:])
    texts = (f"a crowd in the street, {number}" for number in range(1000))
    video = archives.video_id(7)

    def search(**options: Any) -> Callable[[Client], object]:
        return lambda client: client.search(next(texts), rank_all=True, **options)

    actions: dict[str, Callable[[Client], object]] = {
        "opening a video": lambda client: (client.video(video), client.edits(video)),
        "editing its title": lambda client: client.update(video, Metadata(title=next(texts))),
        "ingesting a photo": lambda client: client.wait(client.index(next(photos), profile="fast").video.id),
        "a search": search(),
        "a search, with facets": search(on_facets=lambda counts: None),
        "a search, by scene": search(by="scene"),
        "a search in half of the videos": search(where=Filter(to_date="2013-09-08")),
        "a search in 1%, by folder": search(where=Filter(folder="/archive/7/")),
        "a search in 4%, by date": search(where=Filter(to_date="2001-02-01")),
        "a search for a word that no title has": lambda client: client.search("zeppelin"),
        "a search for a common word of titles": lambda client: client.search("news"),
        "the folders in one": lambda client: list(islice(client.folders("/archive/7/"), 100)),
        "the folders of all": lambda client: list(islice(client.folders("/archive/"), 100)),
    }
    for name, action in actions.items():
        _compare(name, clients, partial(_time, action))


def writers(url: str, *, has_one_lock: bool) -> None:
    """Eight processes each admit videos and record their steps. PostgreSQL is asked meanwhile who is waiting."""
    with ProcessPoolExecutor(_WRITERS) as pool, psycopg.connect(url, autocommit=True) as connection:
        waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
        working = [pool.submit(_write, url, f"{time.time()}-{number}", has_one_lock) for number in range(_WRITERS)]
        samples: list[int] = []
        while not any(writer.done() for writer in working):
            samples += [count for (count,) in connection.execute(waiting)]
            time.sleep(0.01)
        rate = sum(writer.result() for writer in working)
    waited = f"waiting for a lock {mean(samples) / _WRITERS:.1%} of the time"
    report(f"{_WRITERS} writers{', with one lock for all' * has_one_lock}", f"{rate:.0f} writes a second; {waited}")


def _write(url: str, name: str, has_one_lock: bool) -> float:
    """Return the writes that were made each second."""
    if has_one_lock:
        connections._MAX_SUBJECTS = 0
    recipe = Recipe(Profile.FAST, "a model", 120, tuple((f"stage {number}", "1") for number in range(6)))
    steps = [(stage, chunk) for stage, _ in recipe.stages for chunk in range(3)] + [("stage 0", WHOLE)]
    with closing(Database(url)) as database:
        catalog, began = Catalog(database), time.perf_counter()
        for path in (f"/written/{name}/{number}.mxf" for number in range(_WRITTEN_VIDEOS)):
            arrival = Arrival(Source(path, f"file://{path}", "1"), path, 1, date(2020, 1, 2), metadata.Metadata())
            run = catalog.intake.admit(arrival, lambda *_: recipe, Lane.FRESH).video.run
            for step in steps:
                catalog.stages.record(run.id, *step)
    return _WRITTEN_VIDEOS * (1 + len(steps)) / (time.perf_counter() - began)


def _server_of(library: Library) -> psutil.Process:
    (server,) = [child for child in psutil.Process().children() if str(library.folder) in child.cmdline()]
    return server


@contextmanager
def _lister(library: Library) -> Iterator[Callable[[object], object]]:
    endpoint = DataFolder(library.folder).server()
    assert endpoint is not None
    with grpc.insecure_channel(endpoint.address) as channel:
        authorization = (("authorization", f"Bearer {endpoint.token}"),)
        yield partial(library_pb2_grpc.LibraryStub(channel).ListVideos, metadata=authorization)


def _time(call: Callable[[Any], object], request: object) -> float:
    return median(timed(call, [request] * 5))


def _slowest(lister: Callable[[object], object], requests: list[Any]) -> float:
    return max(_time(lister, request) for request in requests)


def _compare(name: str, of_each_size: list[Any], measure: Callable[[Any], float]) -> None:
    report(name, "; ".join(f"{measure(each):.0f} ms" for each in of_each_size))
