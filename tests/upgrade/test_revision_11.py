"""A library that commit 49570a3 wrote, in today's code. make_revision_11.py says what it holds."""

import json
from contextlib import closing, contextmanager
from pathlib import PurePath

import pytest
from alembic import command, config
from sqlalchemy import MetaData, insert

from rushes import Client, mark
from rushes.store.catalog import Catalog
from rushes.store.catalog.database import Database
from rushes.store.catalog.listing import SortBy
from rushes.store.catalog.records import VideoFilter
from rushes.types.search import WHOLE_LIBRARY
from rushes.v1.video_pb2 import STATE_READY, Playback
from rushes_services.cli.output import stage_state
from rushes_services.wire import messages
from tests.pipeline.rig import Rig, srt
from tests.programs import rushes, serving
from tests.upgrade.archives import unpack

INTERVIEW, SIX, DRIVER = (f"/media/footage/{name}" for name in ("interview.mkv", "six.mkv", "driver.mp4"))


class Library:
    def __init__(self, folder):
        self.folder = unpack("revision-11", folder)
        self.expected = json.loads((folder / "expected.json").read_text())

    @contextmanager
    def served(self):
        settings = {"RUSHES_SPEECH_MODEL": "openai/whisper-tiny", "RUSHES_MEDIA_FOLDERS": str(self.folder / "footage")}
        with serving(self.folder / "data", env=settings) as server, Client(server.grpc) as self.client:
            yield self

    def run(self, *arguments, **options):
        """The JSON that a command prints, as if the library were where it was made."""
        printed = rushes("--data", self.folder / "data", *arguments, "--json", **options).out
        return [json.loads(line) for line in printed.replace(str(self.folder / "data"), "/media/data").splitlines()]

    def said(self, video):
        return sorted((line.source, line.text) for line in self.client.lines(video))

    @property
    def monday(self):
        return next(video for video in self.client.videos() if video.metadata.title == "Monday")


@pytest.fixture(scope="module")
def old(tmp_path_factory, checkpoint):
    """The tests that share this library change nothing in it."""
    with Library(tmp_path_factory.mktemp("revision-11")).served() as library:
        yield library


def as_far_as(today, then):
    """Today's JSON, without the fields that have been added since."""
    if isinstance(today, dict) and isinstance(then, dict):
        return {name: as_far_as(value, then[name]) for name, value in today.items() if name in then}
    if isinstance(today, list) and isinstance(then, list) and len(today) == len(then):
        return list(map(as_far_as, today, then))
    return today


def test_show_gives_all_that_it_gave(old):
    for then in old.expected["shown"]:
        (today,) = old.run("show", then["id"])
        assert as_far_as(today, then) == then


def test_searches_find_what_they_found(old):
    for query, then in old.expected["found"]:
        today = [hit for hit in old.run("search", *query) if hit["video_id"] != old.monday.id]
        assert then, query
        assert [(hit["video_id"], hit["timecode"]) for hit in today] == [(h["video_id"], h["timecode"]) for h in then]
    assert old.run("lookup", "Köln", "--language", "en")[0]["title"] == "Cologne"


def test_its_videos_have_their_languages_and_people_without_a_reindex(old):
    counts = old.run("search", "--from", "1900-01-01", "--facets")
    assert {("language", "en"), ("mention", "Ada Lovelace")} <= {(count["facet"], count["value"]) for count in counts}


def test_a_video_that_was_hidden_when_its_path_was_reused_is_back_whole(old):
    monday = old.monday
    assert (monday.path, monday.path_reused, monday.state) == (SIX, True, STATE_READY)
    assert [chapter.title for chapter in old.client.outline(monday.id).chapters] == ["Headlines"]
    assert [hit.video_id for hit in old.client.search('"it is monday"')] == [monday.id]
    assert b"".join(old.client.read_proxy(monday.id))[4:8] == b"ftyp"
    assert old.client.edits(SIX).replaced_video_id == monday.id


def test_its_edits_are_merged_against_and_taken_back(tmp_path, checkpoint):
    with Rig(Library(tmp_path).folder / "data") as rig:
        monday = next(video.id for video in rig.client.videos() if video.metadata.title == "Monday")
        (first,), (second,) = (rig.client.edits(monday).items for _ in range(2))
        first.chapter.title, second.chapter.description = "Lead", "Floods"
        changes = [rig.client.change_edits(monday, "Described", put=[item]) for item in (first, second)]
        (merged,) = rig.client.edits(monday).items
        assert (merged.chapter.title, merged.chapter.description) == ("Lead", "Floods")
        for number in (changes[0].number, changes[1].number, first.revision):
            rig.client.undo(monday, number)
        assert not rig.client.edits(monday).items


def test_its_detectors_can_be_renamed_and_taught(tmp_path, checkpoint):
    with Rig(Library(tmp_path).folder / "data") as rig:
        (released,) = rig.client.rename_detector("our driver", "Chauffeur")
        assert (released.has_ap, released.assessment) == (False, "")
        (van, *_) = rig.client.search(saved_object="the van")
        for kind, name in (("concept", "chauffeur"), ("object", "the van")):
            rig.client.teach(name, [mark(van, right=False)], kind=kind)
        rig.do_jobs()
        assert [label.absent for label in rig.client.labels("chauffeur")] == [False] * 3 + [True]
        assert van not in rig.client.search(saved_object="the van")


def test_its_stages_say_what_failed_and_what_may_be_missing(old):
    def unusual(name):
        return {stage.name: stage_state(stage) for stage in old.client.video(name).stages if stage.reason}

    assert unusual(DRIVER) == {"decode": "failed"}
    assert unusual("film.mp4") == {"speech": "warning"}
    assert unusual(SIX) == {"speech": "warning", "subtitles": "warning"}


def test_retry_brings_back_dropped_transcripts_and_loses_nothing_whose_master_is_away(tmp_path, checkpoint):
    with Library(tmp_path).served() as library:
        before = {name: library.said(name) for name in (INTERVIEW, SIX, library.monday.id)}
        states = {video["path"]: video["state"] for video in library.run("retry")}
        assert states == {INTERVIEW: "ready", "film.mp4": "ready", SIX: "ready", DRIVER: "ready"}
        assert library.said("film.mp4") == [("speech", "Somebody has stolen the jewels."), ("subtitle", "Guten Abend.")]
        assert {name: library.said(name) for name in before} == before
        assert library.client.playback(INTERVIEW).source == Playback.SOURCE_PROXY
        assert len(list(library.client.annotations(INTERVIEW, "speaker"))) == 1  # It was heard in that proxy.
        assert "film.mp4" not in [video.path for video in library.client.videos(unfinished=True)]

        # Monday's comes back from tape, with corrected subtitles.
        srt(tmp_path / "footage/monday-on-tape.srt", "It was Monday.")
        video = library.client.wait(library.client.index(tmp_path / "footage/monday-on-tape.mkv").video.id)
        assert (video.metadata.title, library.said(video.id)) == ("Monday", [("subtitle", "It was Monday.")])
        assert {stage_state(stage) for stage in video.stages} == {"done"}


def test_a_reindex_is_due_and_keeps_corrections_and_all_other_work_with_the_master_away_and_back(tmp_path, checkpoint):
    as_it_was_indexed = {"speech_model": "openai/whisper-tiny", "chunk_seconds": 120.0}
    with Rig(Library(tmp_path).folder / "data", **as_it_was_indexed) as rig:
        client = rig.client
        video = client.video(INTERVIEW).id
        assert "structure" in client.video(video).outdated_stages

        (heard,), (banner,) = client.annotations(video, "speech"), client.annotations(video, "screen")
        client.correct(video, heard, "The pension reform of Utrecht was delayed.")
        client.correct(video, banner, "Ada King Lovelace")
        rig.reconciler.send_refreshes()
        rig.drain()

        def editors_work():
            van = {(hit.video_id, hit.start) for hit in client.search(saved_object="the van")}
            assert van >= known_van  # Monday's programme was hidden when the van was saved, and may now have it too.
            queries = [{"concept": "our driver"}]
            queries += [{"text": f'"{words}"'} for words in ("of utrecht", "ada king", "it is monday", "headlines")]
            hits = [sorted((hit.video_id, hit.start) for hit in client.search(**query)) for query in queries]
            assert all(hits)
            words = [sorted(line.text for line in client.lines(name)) for name in (video, monday)]
            return hits, words, client.edits(monday).items, client.video(monday).metadata

        monday = next(one.id for one in client.videos() if one.metadata.title == "Monday")
        known_van = {(hit.video_id, hit.start) for hit in client.search(saved_object="the van")}
        assert known_van
        before = editors_work()
        for name in (video, monday):
            client.reindex(name)
        rig.drain()
        assert editors_work() == before
        assert not client.video(video).outdated_stages
        states = {stage.name: stage_state(stage) for stage in client.video(video).stages}
        assert (states["speech"], states["spelling"]) == ("blocked", "done")
        spelt_from_the_old = rig.app.catalog.videos.get(video).run.folders["spelling"]

        client.index(tmp_path / "footage/interview.mkv")
        rig.drain()
        assert {stage_state(stage) for stage in client.video(video).stages} == {"done"}
        assert rig.app.catalog.videos.get(video).run.folders["spelling"] != spelt_from_the_old
        assert editors_work() == before


def assert_can_be_found_and_sorted(catalog):
    def listed(sort_by=SortBy.ADDED, **wanted):
        return [video for video, _ in catalog.listing.page(VideoFilter(**wanted), WHOLE_LIBRARY, 100, sort_by=sort_by)]

    assert [video.sources[0].path for video in listed(name="MKV, Ínterview")] == [INTERVIEW]
    assert [video.metadata.title for video in listed(title="móndáy")] == ["Monday"]
    every = listed()
    assert listed(from_date=min(video.date.first for video in every)) == every
    assert listed(SortBy.DATE) == sorted(every, key=lambda video: video.date)
    assert listed(SortBy.DURATION) == sorted(every, key=lambda video: messages.video(video).duration)
    names = [(video.metadata.title or PurePath(video.sources[0].path).name).lower() for video in listed(SortBy.NAME)]
    assert names == sorted(names)


def test_postgresql_is_migrated_as_sqlite_is(tmp_path, postgres):
    path = unpack("revision-11", tmp_path) / "data/catalog.sqlite"
    with closing(Database(postgres.new_database())) as cluster, closing(Database(path)) as laptop:
        with cluster.writing() as target, laptop.reading() as source:
            alembic = config.Config(attributes={"connection": target})
            alembic.set_main_option("script_location", "rushes.store.catalog:migrations")
            command.upgrade(alembic, "11")
            tables = MetaData()
            tables.reflect(source)
            for table in tables.sorted_tables:
                rows = [dict(row) for row in source.execute(table.select()).mappings()]
                if rows and table.name not in ("alembic_version", "counters"):
                    target.execute(insert(table), rows)
        held = []
        for database in (cluster, laptop):
            database.migrate()
            catalog = Catalog(database)
            assert_can_be_found_and_sorted(catalog)
            assert sum(count for _, _, count in catalog.runs.count_by_recipe()) == 8
            listed = catalog.listing.page(VideoFilter(), WHOLE_LIBRARY, 100)
            held.append([(video, catalog.subtitles.of(video.id)) for video, _ in listed])
    assert len(held[0]) == 8
    assert held[0] == held[1]
