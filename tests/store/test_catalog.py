"""What SQLite and PostgreSQL both promise."""

from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date
from fractions import Fraction

import pytest
from alembic import command, config
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import text

from rushes.errors import NotFoundError, UnavailableError
from rushes.store.catalog import Catalog
from rushes.store.catalog.database import Database
from rushes.store.catalog.edits import Content
from rushes.store.catalog.history import Editor
from rushes.store.catalog.intake import Arrival
from rushes.store.catalog.records import WHOLE, Lane, Outcome, Profile, Recipe, Source, State, VideoFilter
from rushes.store.catalog.schema import tables
from rushes.types.concepts import Concept
from rushes.types.dates import PartialDate
from rushes.types.media import MediaInfo
from rushes.types.metadata import Metadata
from rushes.types.search import WHOLE_LIBRARY
from rushes_services.api.editing.merge import merge_item

RECIPE = Recipe(Profile.FULL, "model", 120, (("split", "1"), ("score", "1"), ("index", "1")))
RESCORED = Recipe(Profile.FULL, "model", 120, (("split", "1"), ("score", "2"), ("index", "2")))
STEPS = [(stage, chunk) for stage, _ in RECIPE.stages for chunk in (0, 1)] + [("split", WHOLE)]


class Clock:
    time = 1000.0

    def __call__(self):
        return self.time


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def location(request, tmp_path):
    return tmp_path / "c.sqlite" if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()


@pytest.fixture
def catalog(location):
    database = Database(location, Clock())
    database.migrate()
    yield Catalog(database)
    database.close()


def arrival(path="/a.mp4", content="a", **metadata):
    return Arrival(
        Source(path, f"file://{path}", content), content, 5_000_000_000, date(2020, 1, 2), Metadata(**metadata)
    )


def admit(catalog, *args, lane=Lane.FRESH, **kwargs):
    return catalog.intake.admit(arrival(*args, **kwargs), lambda *_: RECIPE, lane)


def finish(catalog, run):
    for step in STEPS:
        catalog.stages.record(run.id, *step)


def announced(catalog):
    waiting = catalog.announcements.waiting(100)
    catalog.announcements.sent(waiting)
    return [one.kind for one in waiting.values()]


def test_the_migrations_give_the_schema_that_the_code_expects(catalog):
    with catalog.database.reading() as connection:
        # Each database has indexes of its own kinds, which only the migrations know.
        options = {"include_name": lambda name, *_: not (name or "").startswith(("video_terms", "lookup_"))}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), tables) == []


def test_many_processes_may_migrate_at_once_from_the_first_schema(location):
    databases = [Database(location) for _ in range(4)]
    with databases[0].writing() as connection:
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", "rushes.store.catalog:migrations")
        command.upgrade(alembic, "1")
        connection.execute(text("INSERT INTO counters VALUES ('vocabulary', 7)"))
    list(ThreadPoolExecutor(4).map(Database.migrate, databases))
    catalog = Catalog(databases[0])
    assert (catalog.concepts.revision(), admit(catalog).outcome) == (7, Outcome.NEW)
    for database in databases:
        database.close()


def test_an_exclusive_block_keeps_another_process_out_until_it_ends(catalog, location):
    other = Database(location)

    def enter():
        with other.exclusively("index"):
            return True

    with catalog.database.exclusively("index"):
        entered = ThreadPoolExecutor(1).submit(enter)
        assert not wait([entered], 0.3).done
    assert entered.result(10)
    other.close()


def test_a_library_from_a_later_release_is_refused(catalog):
    with catalog.database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '999'"))
    with pytest.raises(UnavailableError, match="later release"):
        catalog.database.migrate()


def test_one_file_offered_by_many_at_once_is_one_video_with_one_run(catalog, location):
    others = [Catalog(Database(location)) for _ in range(6)]
    admissions = list(ThreadPoolExecutor(6).map(admit, others))
    assert len({one.video.id for one in admissions}) == sum(one.started for one in admissions) == 1
    for other in others:
        other.database.close()


@settings(max_examples=15)
@given(order=st.permutations(STEPS[2:] + STEPS[2:4]))
def test_a_run_completes_with_its_last_step_and_is_announced_once_in_any_order(catalog, order):
    video, done = admit(catalog).video, set()
    for step in STEPS[:2] + order:
        assert (catalog.videos.get(video.id).run.state is State.READY) == (done == set(STEPS))
        catalog.stages.record(video.run.id, *step)
        done.add(step)
    assert announced(catalog) == ["searchable", "complete"]
    catalog.intake.delete(video.id)


def test_a_new_run_shares_what_still_holds_and_replaces_the_old_only_when_complete(catalog):
    old = admit(catalog).video.run
    finish(catalog, old)

    def litter():
        """But for the samples, which go as soon as their own run ends."""
        return {item.folder or item.run_id for item in catalog.garbage.due(9) if "/samples-" not in (item.folder or "")}

    new = catalog.runs.start(old.video_id, RESCORED, Lane.BACKFILL)
    assert [catalog.runs.chunks_done(new, stage) for stage in new.folders] == [{WHOLE, 0, 1}, set(), set()]
    assert (catalog.videos.still_serving([old.id, new.id]), litter()) == ({old.id}, set())
    finish(catalog, new)
    assert catalog.videos.still_serving([old.id, new.id]) == {new.id}
    assert litter() == {old.folders["score"], old.folders["index"], old.id}


def test_a_fresh_request_takes_a_video_out_of_the_back_fill_with_its_work(catalog):
    queued = admit(catalog, lane=Lane.BACKFILL).video.run
    catalog.stages.record(queued.id, "split", 0)
    hurried = admit(catalog).video.run
    assert (hurried.lane, catalog.runs.chunks_done(hurried, "split")) == (Lane.FRESH, {0})


def test_a_deleted_video_takes_no_more_steps_and_only_a_request_brings_it_back(catalog):
    video = admit(catalog).video
    catalog.intake.delete(video.id)
    assert catalog.stages.record(video.run.id, "split", 0) is None
    assert catalog.intake.admit_if_unseen(arrival(), lambda *_: RECIPE, Lane.FRESH) is None
    with pytest.raises(NotFoundError):
        catalog.videos.get("/a.mp4")
    assert admit(catalog).video.id != video.id


def test_a_waiting_run_is_chased_ever_more_rarely(catalog):
    run, chased = admit(catalog).video.run, []
    for second in range(0, 1000, 10):
        catalog.database.now.time = 1000 + second
        if catalog.runs.overdue(idle_seconds=55, limit=9):
            catalog.runs.touch([run.id])
            chased.append(second)
    assert chased == [60, 130, 270, 550]


def test_filters_mean_the_same_in_both(catalog):
    long = "/news/" + "".join(chr(0x4E00 + n * 7919 % 20000) for n in range(1300))
    first = admit(catalog, long, "a", title="İstanbul_100%", fields={"Desk": "x" * 10_000}).video
    second = admit(catalog, "/News/b.mp4", "b", title="istanbulX100", transmission_date=PartialDate("1999-01-01")).video
    catalog.runs.describe(first.run.id, MediaInfo(1, 1, 60.5, Fraction(30000, 1001), recorded=date(2010, 1, 1)), 0)
    for wanted, expected in [
        (VideoFilter(folder="/news/"), first),
        (VideoFilter(title="_100"), first),
        (VideoFilter(fields={"DESK": "X" * 10_000}), first),
        (VideoFilter(from_date=date(2010, 1, 1), to_date=date(2010, 1, 1)), first),
        (VideoFilter(min_duration=60.5), first),
        (VideoFilter(to_date=date(2000, 1, 1)), second),
    ]:
        assert [video.id for video, _ in catalog.listing.page(wanted, WHOLE_LIBRARY, 9)] == [expected.id]
    assert catalog.videos.indexed_keyframes("model") == {}
    assert catalog.videos.get(long).run.info.frame_rate == Fraction(30000, 1001)


def test_the_vocabulary_s_revision_rises_only_when_it_changes(catalog):
    for concept in (Concept("Studio"), Concept("Studio"), Concept("studio", description="blue")):
        catalog.concepts.add([concept])
    assert (catalog.concepts.revision(), catalog.concepts.all()) == (2, [concept])
    assert (catalog.concepts.remove("STUDIO"), catalog.concepts.remove("studio")) == (concept, None)
    assert catalog.concepts.revision() == 3


def test_an_ingest_replaces_its_own_metadata_but_not_what_an_editor_typed(catalog):
    video = admit(catalog, title="Ingested", house_id="N-1", fields={"desk": "home"}).video
    typed = Metadata("Typed", "N-1", PartialDate("2001-02-03"), {"desk": "sport"})
    catalog.edits.describe(video.id, Editor("Ann"), lambda _: typed)
    again = {
        "title": "Again",
        "house_id": "N-2",
        "transmission_date": PartialDate("1999-01-01"),
        "fields": {"desk": "home"},
    }
    assert admit(catalog, **again).video.metadata == Metadata(
        "Typed", "N-2", PartialDate("2001-02-03"), {"desk": "sport"}
    )
    catalog.edits.describe(video.id, Editor("Ann"), lambda _: Metadata())
    assert admit(catalog, **again).video.metadata == Metadata(**again)


def test_a_copy_of_edits_is_made_once_and_its_title_is_still_an_editors(catalog):
    old, card = admit(catalog).video, Content("card", 0, 1, b"")
    catalog.edits.describe(old.id, Editor("Ann"), lambda _: Metadata("Typed"))
    new = admit(catalog, content="b").video
    assert catalog.edits.left_for(new.id, ["/a.mp4"], WHOLE_LIBRARY) == old.id
    copied = catalog.edits.copy(new.id, Editor("Bo"), old.id, {"c": card})
    assert catalog.edits.copy(new.id, Editor("Bo"), old.id, {"c": card}) == copied
    assert (catalog.edits.history(new.id, 0, 9), copied.can_undo) == ([copied], True)
    assert catalog.edits.left_for(new.id, ["/a.mp4"], WHOLE_LIBRARY) == ""
    assert admit(catalog, content="b", title="Ingested").video.metadata.title == "Typed"
    catalog.edits.undo(new.id, Editor("Bo"), copied.number, merge_item)
    assert catalog.edits.of([new.id]) == []
