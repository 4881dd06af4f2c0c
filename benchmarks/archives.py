"""Makes up an archive of any size from the embeddings of real footage."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import insert, select

from benchmarks.harness import Bench
from rushes.concepts import prompts
from rushes.concepts.context import in_context
from rushes.concepts.margins import ConceptBank, unit
from rushes.concepts.vocabulary import built_in, phrases
from rushes.features.checkpoint import DEFAULT_MODEL, fetch
from rushes.features.crops import CROPS_PER_KEYFRAME
from rushes.features.registry import DEFAULT_ENCODER
from rushes.learn.arrays import blocks
from rushes.store.catalog import Catalog, schema
from rushes.store.catalog.records import VideoFilter
from rushes.store.index.keyframes import Points
from rushes.store.index.lance.tables import LanceTables
from rushes.text.names import name_terms, sort_name
from rushes.types.arrays import Vectors
from rushes.types.hits import KeyframeRecord
from rushes.types.search import WHOLE_LIBRARY, View
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.settings import load

SHOTS = 100  # in each video, of six seconds
FOLDERS = 100
FIRST_DAY = date(2000, 1, 1)
DAYS = 10_000

_SOURCES = ("msrvtt200", "msvd", "corel")
_AT_ONCE = 250  # videos


def opened(library: Path) -> closing[AppContext]:
    app = AppContext(load({"data": str(library)}))
    app.catalog.database.migrate()
    return closing(app)


def archive(bench: Bench, shots: int) -> Path:
    """A library of MSVD's clips, and of videos that exist only in its catalog and its index. It is kept."""
    library = bench.work / f"archive-{shots}"
    if not (done := library / "complete").exists():
        shutil.rmtree(library, ignore_errors=True)
        shutil.copytree(bench.indexed("msvd"), library, ignore=shutil.ignore_patterns("complete", "index"))
        with opened(library) as app:
            for video in app.catalog.videos.sample(DEFAULT_MODEL, 1000)[1:]:
                app.catalog.intake.delete(video.id)
            videos = made_up(bench, range(shots // SHOTS))
            catalogue(app.catalog, shots // SHOTS)
            write_rows(app, videos, _AT_ONCE)
        done.touch()
    return library


def write_rows(app: AppContext, videos: Iterator[Points], at_once: int) -> None:
    while batch := list(islice(videos, at_once)):
        app.index.put(batch)
        app.index.crops.put([row for video in batch for row in _crops(video)])
    app.index.tidy()


@contextmanager
def borrowed(bench: Bench, shots: int) -> Iterator[Path]:
    """A copy to change. LanceDB never rewrites a file, so its files are only linked."""
    kept = archive(bench, shots)
    with bench.library() as library:
        shutil.copytree(kept, library, ignore=shutil.ignore_patterns("index"), dirs_exist_ok=True)
        shutil.copytree(kept / "index", library / "index", copy_function=os.link)
        yield library


def made_up(bench: Bench, numbers: range) -> Iterator[Points]:
    """Each shot is a real keyframe, moved by half of the difference between two others and by a little noise."""
    real, entries = _real(bench)
    bank, chance = _bank(), np.random.default_rng(numbers.start)
    times = [6.0 * shot + 1 for shot in range(SHOTS)]
    for number in numbers:
        base, towards, away = chance.integers(len(real), size=(3, SHOTS))
        noise = 0.005 * chance.standard_normal((SHOTS, real.shape[1]), np.float32)
        alone = unit(real[base] + (real[towards] - real[away]) / 2 + noise)
        vectors, name = {View.ALONE: alone, View.IN_CONTEXT: in_context(alone, times)}, video_id(number)
        own = [
            replace(
                entries[row],
                run_id=name,
                video_id=name,
                keyframe=f"videos/{name}/decode-{name}/{round(time * 1e6):012}.jpg",
                time=time,
                start=time - 1,
                end=time + 5,
            )
            for row, time in zip(base, times, strict=True)
        ]
        yield Points(
            own,
            vectors,
            {View.ALONE: bank.background(alone), View.IN_CONTEXT: bank.background_in_context(vectors[View.IN_CONTEXT])},
        )


def _crops(video: Points) -> Iterator[tuple[str, str, Vectors]]:
    """Each crop is the whole keyframe. So crops take as long to read as real ones, and change no ranking."""
    wholes = np.column_stack([video.vectors[View.ALONE], video.background[View.ALONE]])
    for record, whole in zip(video.records, wholes, strict=True):
        yield record.run_id, record.keyframe, np.tile(whole, (CROPS_PER_KEYFRAME, 1))


def keyframes_table(app: AppContext) -> Any:
    assert isinstance(app.tables, LanceTables)
    return app.tables.database.table(app.index.table.name)


def _bank() -> ConceptBank:
    shipped, model = prompts.unpack(prompts.SHIPPED.read_bytes()), fetch(DEFAULT_MODEL).fingerprint
    names = [concept.prompt for concept in built_in()]
    concepts, everyday = (np.array([shipped[prompts.key(model, text)] for text in own]) for own in (names, phrases()))
    thresholds, is_reference = np.zeros(len(names), np.float32), np.ones(len(names), bool)
    return ConceptBank(names, concepts, thresholds, is_reference, everyday, DEFAULT_ENCODER.calibration.text)


def _real(bench: Bench) -> tuple[Vectors, list[KeyframeRecord]]:
    rows = []
    for name in _SOURCES:
        with opened(bench.indexed(name)) as app:
            runs = app.catalog.videos.serving_runs(VideoFilter(), WHOLE_LIBRARY)
            for some in blocks(len(runs), 200):
                rows += app.index.during([(run, 0, 1e6) for run in runs[some]], 10_000)
    rows.sort(key=lambda row: row[1].tobytes())  # in one order, whatever ids they were given
    return np.array([vector for _, vector in rows]), [entry for entry, _ in rows]


def catalogue(catalog: Catalog, count: int) -> None:
    """Put copies of the one video's rows in its place."""
    with catalog.database.reading() as connection:
        video, source = (connection.execute(select(one)).mappings().one() for one in (schema.videos, schema.sources))
        run = connection.execute(select(schema.runs).filter_by(id=video["run_id"])).mappings().one()
    catalog.intake.delete(video["id"])
    duration = 6.0 * SHOTS
    info = run["facts"] | {"keyframes": SHOTS, "duration": duration}
    videos, sources, runs = [], [], []
    for number, name in enumerate(map(video_id, range(count))):
        ids = dict.fromkeys(("id", "fingerprint", "run_id", "serving_run_id"), name)
        day = FIRST_DAY + timedelta(number * DAYS // count)
        title = f"programme {number}"
        path = f"/archive/{number % FOLDERS}/{name}.mxf"
        described = {"title": title, "sort_name": sort_name(title, path), "duration": duration}
        described |= dict.fromkeys(("file_date", "date", "last_date"), day) | dict.fromkeys(
            ("terms", "title_terms"), f" {title} "
        )
        folders = {stage: f"videos/{name}/{stage}-{name}" for stage in run["folders"]}
        videos.append({**video, **ids, **described, "number": number + 1000})
        named = {"path": path, "name_terms": name_terms([title, path])}
        sources.append({**source, **named, "number": number + 1000, "video_id": name})
        runs.append({**run, "id": name, "video_id": name, "facts": info, "duration": duration, "folders": folders})
    with catalog.database.writing() as connection:
        for table, rows in ((schema.videos, videos), (schema.sources, sources), (schema.runs, runs)):
            connection.execute(insert(table), rows)


def video_id(number: int) -> str:
    """As scattered as real ids are."""
    return f"{(number + 1) * 0x9E3779B97F4A7C15 % 2**64:016x}"
