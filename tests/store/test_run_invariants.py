"""Whatever is done to a library, and whichever stages stop, no run hangs and no video or result is lost."""

import random
from datetime import date

import pytest

from rushes.store.catalog import Catalog
from rushes.store.catalog.database import Database
from rushes.store.catalog.intake import Arrival
from rushes.store.catalog.records import (
    WHOLE,
    Lane,
    Profile,
    Resource,
    Source,
    StageNote,
    StageState,
    State,
    VideoFilter,
)
from rushes.store.catalog.rows import load_unretired_runs
from rushes.types.metadata import Metadata
from rushes.types.search import WHOLE_LIBRARY
from rushes_services.pipeline import stages
from rushes_services.platform.settings import Settings

pytestmark = pytest.mark.slow

STOPS = [StageNote(StageState.FAILED, "bad"), StageNote(StageState.BLOCKED, "away", lacking=Resource.MASTER)]


class Walk:
    """Random operations on a catalog, with the real stage table."""

    def __init__(self, catalog, seed):
        self.catalog, self.chance = catalog, random.Random(seed)

    def step(self):
        videos = [video for video, _ in self.catalog.listing.page(VideoFilter(), WHOLE_LIBRARY, 2)]
        luck = self.chance.random()
        if not videos or luck < 0.04:
            return self.admit()
        video = self.chance.choice(videos)
        if luck < 0.07 or video.run.state is not State.INDEXING:
            return self.catalog.runs.start(video.id, self.recipe(), Lane.FRESH, reuse=self.chance.random() < 0.7)
        return self.work(video.run)

    def recipe(self, *_):
        choose = self.chance.choice
        settings = Settings(
            model=choose("aaab"),
            chunk_seconds=choose([1, 1, 1, 2]),
            proxies=choose(["needed", "needed", "none"]),
            speech_model=choose(["base", "base", "small", "none"]),
        )
        choices = stages.Choices(
            settings, Profile.FULL, vocabulary_revision=0, detectors=(), programmes=(), subtitles=""
        )
        return stages.recipe(choices)

    def admit(self):
        path = self.chance.choice(["/a", "/b"])
        occupant = self.catalog.copies.at(path)
        grown_from = occupant.fingerprint if occupant and self.chance.random() < 0.5 else ""
        content = f"{grown_from} and more" if grown_from else self.chance.choice("12")
        arrival = Arrival(Source(path, path, content), content, 5, date(2020, 1, 1), Metadata(), grown_from=grown_from)
        self.catalog.intake.admit(arrival, self.recipe, Lane.FRESH)

    def work(self, run):
        done = self.catalog.runs.stages_done(run, WHOLE)
        left = [stage for stage in stages.STAGES if stage.name in run.folders.keys() - done]
        ready = [stage for stage in left if stage.can_start(run, done)]
        assert ready, "The run is indexing, and no stage can start."
        stage = self.chance.choice(ready)
        if self.chance.random() < 0.15:
            self.catalog.stages.stop(run.id, stage.name, self.chance.choice(STOPS), stages.dependants(stage))
            return
        if stage.scope == "chunk" or stage is stages.DECODE:
            self.catalog.stages.record(run.id, stage.name, 0)
        if stage.scope == "video":
            self.catalog.stages.record(run.id, stage.name, WHOLE)


def holdings(catalog):
    """Each video's id with each thing that it has, having checked that none of its folders is to be swept."""
    doomed, held = {item.folder for item in catalog.garbage.due(10**4)}, set()
    for video, _ in catalog.listing.page(VideoFilter(), WHOLE_LIBRARY, 100):
        with catalog.database.reading() as connection:
            runs = load_unretired_runs(connection, video.id)
        folders = {folder for run in runs for folder in run.folders.values()}
        folders |= {fallback.folder for run in runs for fallback in run.fallbacks.values()}
        assert (len(runs) <= 3, video.copies, folders & doomed) == (True, len(video.sources), set())
        things = {"itself", *catalog.stages.with_results(video.id)}
        if any("decode" in catalog.runs.stages_done(run, WHOLE) for run in runs):
            things.add("keyframes")
        if video.serving and "indexer" in catalog.runs.stages_done(video.serving, WHOLE):
            things.add("rows in the index")
        held |= {(video.id, thing) for thing in things}
    return held


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_lost_and_no_run_hangs(tmp_path, seed):
    database = Database(tmp_path / "catalog.sqlite")
    database.migrate()
    walk, before = Walk(Catalog(database), seed), set()
    for _ in range(150):
        walk.step()
        after = holdings(walk.catalog)
        assert before <= after
        before = after
    assert {"keyframes", "proxy"} <= {thing for _, thing in before}
    database.close()
