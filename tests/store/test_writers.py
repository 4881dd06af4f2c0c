"""In PostgreSQL, writers wait for each other only where they must, and no race shows in what they leave."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from sqlalchemy import func, select

from rushes.store.catalog import Catalog, audit, schema
from rushes.store.catalog.audit import Action, AuditEvent
from rushes.store.catalog.database import Database
from rushes.store.catalog.history import Editor
from rushes.store.catalog.records import State
from rushes.types.metadata import Metadata
from tests.store.test_catalog import STEPS, admit, finish


@pytest.fixture
def catalog(postgres):
    database = Database(postgres.new_database())
    database.migrate()
    yield Catalog(database)
    database.close()


def test_a_writer_holds_up_those_of_its_own_video_and_no_other(catalog):
    held = admit(catalog).video

    def ingest_and_edit_another():
        video = admit(catalog, "/b.mp4", "b").video
        finish(catalog, video.run)
        return catalog.edits.describe(video.id, Editor("Kim"), lambda _: Metadata(title="B")).run.state

    with ThreadPoolExecutor() as pool:
        with catalog.database.writing(held.id):
            assert pool.submit(ingest_and_edit_another).result(30) is State.READY
            own = pool.submit(catalog.stages.record, held.run.id, *STEPS[0])
            again = pool.submit(admit, catalog, "/copy.mp4", "a")  # It turns out to be about the held video.
            assert wait([own, again], 0.5).done == set()
        assert (own.result(30).run.id, again.result(30).video.id) == (held.run.id, held.id)


def test_a_row_of_a_log_never_appears_behind_a_later_one(catalog):
    event = AuditEvent("Kim", Action.EDITED)
    with ThreadPoolExecutor() as pool, catalog.database.writing("a video") as connection:
        audit.add(connection, [event], 1)
        later = pool.submit(catalog.audit.add, [event])
        assert wait([later], 0.5).done == set()
    assert len(catalog.audit.unsent(9)) == 2


def test_racing_workers_make_one_video_of_each_file_and_end_each_run_once(catalog):
    def work(number):
        video = admit(catalog, f"/{number}.mp4", f"bytes {number % 5}").video
        for step in STEPS[number % 7 :] + STEPS[: number % 7]:
            catalog.stages.record(video.run.id, *step)
        return video.id

    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(work, range(40)))
    assert [(video.run.state, video.copies) for video in catalog.videos.get_many(list(ids))] == [(State.READY, 8)] * 5
    with catalog.database.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(schema.additions)) == 5
