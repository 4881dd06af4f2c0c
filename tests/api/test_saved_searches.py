"""Saved searches, from the call to the match on the bus. Only the two readers of words are scripted."""

import io
import json
import shutil
from datetime import timedelta

import pytest
from PIL import Image

from rushes import Filter, Label, Metadata, View
from rushes.errors import ConflictError, InvalidArgumentError, LimitError, ModelError, NotFoundError
from rushes.v1.detectors_pb2 import DETECTOR_KIND_SEARCH
from rushes.v1.search_pb2 import UNIT_VIDEO, SearchRequest
from rushes_services.api.saved import checker
from rushes_services.api.saved.batch_search import BatchSearch
from rushes_services.api.saved.checker import SavedSearchChecker
from rushes_services.api.search.encoders import RemoteEncoders
from rushes_services.pipeline.stages import SPEECH
from tests.api.test_corrections import scripted
from tests.footage import poster, scene, write
from tests.pipeline.rig import Rig, sabotage, srt
from tests.programs import rushes
from tests.words.test_corrections import spoken

HEARD = (spoken(0, "Ferry news.", 0.25), spoken(1, "Rotten Dam.", 0.25))
RABBIT = "a cartoon rabbit"


def png(picture):
    encoded = io.BytesIO()
    Image.fromarray(picture).save(encoded, "PNG")
    return encoded.getvalue()


class Newsroom:
    def __init__(self, rig, folder):
        self.rig, self.client, self.folder = scripted(rig, HEARD), rig.client, folder
        self.checker = SavedSearchChecker(rig.app)

    def add(self, name, shot, frames=10, profile="fast", **options):
        video = self.client.index(write(self.folder / name, scene(shot, frames)), profile=profile, **options).video
        self.rig.drain()
        return video.id

    def raised(self, search):
        """Lets all work end, and returns the new matches, oldest first."""
        self.rig.reconciler.send_refreshes()
        self.rig.drain()
        self.checker.poll(at_once=True)
        return [match.hit for match in self.client.saved_search_matches(search.id)][::-1]

    def videos(self, search):
        return [hit.video_id for hit in self.raised(search)]


@pytest.fixture(scope="module")
def archive(tmp_path_factory, checkpoint):
    """A library with one video, of a rabbit and a street, in which a ferry is spoken of."""
    folder = tmp_path_factory.mktemp("saved")
    with Rig(folder / "data", proxies="none") as rig:
        scripted(rig, HEARD).client.index(write(folder / "old.mp4", scene("bunny", 30), scene("street", 30)))
        rig.drain()
    return folder / "data"


@pytest.fixture
def room(archive, tmp_path):
    with Rig(shutil.copytree(archive, tmp_path / "data"), proxies="none") as rig:
        room = Newsroom(rig, tmp_path)
        (old,) = rig.client.videos()
        room.old = old.id
        yield room


def test_a_new_videos_true_matches_are_raised_once_on_the_stream_and_the_bus(room):
    client = room.client
    search = client.save_search("Rabbits", SearchRequest(text=RABBIT, rank_all=True))
    rabbit = room.add("rabbit.mp4", "bunny")
    room.add("car.mp4", "car")
    assert client.saved_search(search.id).unchecked_videos == 2
    assert room.videos(search) == [rabbit]
    assert {hit.video_id for hit in client.run_saved_search(search.id) if hit.match} == {room.old, rabbit}

    client.reindex(rabbit, profile="full", from_scratch=True)
    client.reindex(room.old, from_scratch=True)
    assert room.videos(search) == [rabbit]
    room.rig.reconciler.announce()
    (match,) = client.matches(after=0, follow=False)
    assert (match.kind, match.name, match.saved_search) == (DETECTOR_KIND_SEARCH, "Rabbits", search.id)
    assert [json.loads(message.value)["id"] for message in room.rig.bus.on("rushes.matches")] == [match.id]

    assert client.mark_matches_seen(search.id).new_matches == 0
    assert list(client.saved_search_matches(search.id, include_seen=True)) == [match]
    client.delete(rabbit)
    assert list(client.saved_search_matches(search.id, include_seen=True)) == []


def test_an_old_video_raises_only_what_its_new_subtitles_or_corrections_say(room):
    client = room.client
    port = client.save_search("Rotterdam", '"Rotterdam"')
    rabbits = client.save_search("Rabbits", RABBIT)
    ferries = client.save_search("Ferries", '"ferry"')
    misheard = list(client.annotations(room.old, "speech"))[-1]
    client.correct(room.old, misheard, "Rotterdam.")
    assert [hit.sources for hit in room.raised(port)] == [["speech"]]
    assert room.raised(ferries) == []

    client.change_subtitles(room.old, add=[srt(room.folder / "old.en.srt", "", "Rotterdam ferry")])
    assert [(hit.sources, hit.start) for hit in room.raised(ferries)] == [(["subtitle"], 1)]
    assert (len(room.raised(port)), room.raised(rabbits)) == (1, [])


def test_filters_pictures_and_marks_are_kept_and_metadata_that_comes_later_counts(room):
    client, london = room.client, Metadata(fields={"Desk": "London"})
    where = Filter(fields=london.fields)
    desk = client.save_search("Desk", SearchRequest(filter=where))
    client.search(RABBIT, where=where, by="video", save_as="Desk's rabbits")
    rabbits = next(client.saved_searches())
    image = png(scene("car", 1)[0])
    like = client.save_search("Like", SearchRequest(image=image))
    marks = [Label(video=client.video(room.old).path, start="0", end="1")]
    marked = client.save_search("Marked", SearchRequest(text=RABBIT, marks=marks))
    rabbit, car = room.add("rabbit.mp4", "bunny"), room.add("car.mp4", "car", metadata=london)
    assert [room.videos(search) for search in (desk, rabbits, like, marked)] == [[car], [], [car], [rabbit]]

    for video in (room.old, rabbit, car):
        client.update(video, Metadata(title="Edited", fields=london.fields))
    assert [room.videos(search) for search in (desk, rabbits)] == [[car, rabbit], [rabbit]]
    assert [search.description for search in (rabbits, like)] == [f"“{RABBIT}” · by video · Desk: London", "a picture"]
    assert (rabbits.request.by, like.request.image) == (UNIT_VIDEO, b"")
    assert client.saved_search(like.id).request.image == image
    assert client.saved_search(marked.id).request.marks[0].video == room.old


def test_a_search_that_cannot_be_run_says_so_holds_up_no_other_and_skips_nothing(room, monkeypatch):
    def away(*_, **__):
        raise ModelError("The model is away.")

    client = room.client
    client.save_object("poster", View(image=png(poster())))
    room.rig.do_jobs()
    posters = client.save_search("Posters", SearchRequest(object="poster"))
    client.delete_detector("poster", kind="object")
    rabbits = client.save_search("Rabbits", RABBIT)
    everything = client.save_search("Everything", SearchRequest(filter=Filter(from_date="1990-01-01")))
    rabbit = room.add("rabbit.mp4", "bunny")
    with monkeypatch.context() as patch:
        patch.setattr(RemoteEncoders, "map_text", away)
        assert room.videos(everything) == [rabbit]
    stuck = [client.saved_search(search.id) for search in (posters, rabbits)]
    assert [(search.unchecked_videos, search.error[:18]) for search in stuck] == [
        (1, "There is no object"),
        (1, "The model is away."),
    ]

    room.rig.skipped_seconds += 3
    SavedSearchChecker(room.rig.app).poll()  # as after a restart
    mended = client.saved_search(rabbits.id)
    assert (mended.new_matches, mended.unchecked_videos, mended.error) == (1, 0, "")


def test_a_video_that_could_not_be_heard_is_warned_of_and_checked_again_when_it_can(room):
    search = room.client.save_search("Ferries", '"ferry"')
    sabotage(room.rig, SPEECH, ModelError("The model is away."), times=1)
    video = room.add("news.mp4", "car", 30, profile="full")
    assert room.raised(search) == []
    assert "searched only in part" in room.client.saved_search(search.id).warnings[0]
    room.client.retry(video)
    assert room.videos(search) == [video]
    assert room.client.mark_matches_seen(search.id).warnings == []


def test_a_back_fill_is_searched_in_batches_in_which_no_video_crowds_out_another(room, monkeypatch):
    search = room.client.save_search("Rabbits", RABBIT)
    videos = [room.add(f"{frames}.mp4", "bunny", frames, lane="backfill") for frames in range(5, 10)]
    batch = room.rig.app.catalog.search_checks.begin(search.id, 9).videos
    hits = BatchSearch(room.rig.app, SearchRequest(text=RABBIT), max_hits=2).hits(batch)
    assert sorted(hit.video_id for _, hit in hits) == sorted(videos)

    sizes, real = [], BatchSearch.hits
    monkeypatch.setattr(BatchSearch, "hits", lambda self, batch: sizes.append(len(batch)) or real(self, batch))
    room.rig.skipped_seconds += 60
    SavedSearchChecker(room.rig.app, batch_size=3).poll()
    assert (list(filter(None, sizes)), room.videos(search)) == ([3, 2], videos)


def test_a_search_waits_for_an_index_that_is_lost(room):
    search = room.client.save_search("Rabbits", RABBIT)
    video = room.add("open.mp4", "bunny", 6)
    room.rig.app.tables.delete_runs({room.client.video(video).run_id})
    assert room.raised(search) == []
    assert "index lacks" in room.client.saved_search(search.id).error
    room.rig.new_reconciler().audit()
    room.raised(search)
    assert [match.finding.occurrence.hit.video_id for match in room.rig.app.catalog.matches.after(0, 9)] == [video]


def test_a_match_in_an_embargoed_video_is_news_to_a_reader_when_the_embargo_lifts(room):
    with room.rig.client_of("Ana", "reader") as ana:
        search = ana.save_search("Rabbits", RABBIT)
        room.add("embargoed.mp4", "bunny", 5, metadata=Metadata(embargo_until=str(room.rig.app.today() + timedelta(2))))
        room.add("open.mp4", "bunny", 6)
        room.raised(search)
        assert ana.saved_search(search.id).new_matches == 1
        assert ana.mark_matches_seen(search.id).new_matches == 0
        room.rig.skipped_seconds += 3 * 86400
        room.rig.app.catalog.restrictions.tidy_lifted()
        assert ana.saved_search(search.id).new_matches == 1


def test_what_cannot_be_run_or_is_too_large_is_not_saved(room):
    room.client.save_search("Rabbits", RABBIT)
    for error, name, request in (
        (ConflictError, " RABBITS ", SearchRequest(text="a hare")),
        (InvalidArgumentError, " ", SearchRequest(text="a hare")),
        (InvalidArgumentError, "a\0", SearchRequest(text="a hare")),
        (InvalidArgumentError, "Empty", SearchRequest()),
        (InvalidArgumentError, "Nowhere", SearchRequest(text="a hare", sources=["nowhere"])),
        (InvalidArgumentError, "No photo", SearchRequest(image=b"text")),
        (NotFoundError, "No event", SearchRequest(event="a wedding")),
        (LimitError, "Large", SearchRequest(image=bytes(2**21 + 1))),
        (LimitError, "Long", SearchRequest(filter=Filter(fields=dict.fromkeys("ab", "x" * 9000)))),
    ):
        with pytest.raises(error):
            room.client.save_search(name, request)
    with pytest.raises(NotFoundError):
        room.client.saved_search("\0")
    assert [search.name for search in room.client.saved_searches()] == ["Rabbits"]


def test_with_no_server_a_command_that_indexes_checks_the_saved_searches(archive, tmp_path):
    def run(*arguments):
        return rushes("--data", tmp_path / "data", *arguments)

    shutil.copytree(archive, tmp_path / "data")
    run("search", RABBIT, "--save", "Rabbits")
    run("index", "--profile", "fast", write(tmp_path / "rabbit.mp4", scene("bunny", 10)))
    (match,) = run("searches", "matches", "rabbits", "--json").lines
    assert (match["kind"], match["query"], match["path"]) == ("search", "Rabbits", str(tmp_path / "rabbit.mp4"))


def test_what_a_new_video_gains_is_raised_though_its_earlier_matches_are_better(room, monkeypatch):
    monkeypatch.setattr(checker, "MAX_MATCHES_PER_VIDEO", 1)
    search = room.client.save_search("Ferries", '"ferry"')
    video = room.client.index(write(room.folder / "new.mp4", scene("bunny", 30), scene("street", 90))).video
    room.client.change_subtitles(video.id, add=[srt(room.folder / "new.en.srt", "The ferry")])
    (first,) = room.raised(search)
    room.client.correct(video.id, list(room.client.annotations(video.id, "speech"))[-1], "ferry")
    assert [hit.start > first.start for hit in room.raised(search)] == [False, True]


def test_all_of_one_videos_hits_are_found_however_many_pages_they_fill(room):
    search = room.client.save_search("Ferries", '"ferry"')
    room.client.index(write(room.folder / "new.mp4", scene("bunny", 30), scene("car", 30), scene("bunny", 30)))
    room.rig.drain()
    batch = room.rig.app.catalog.search_checks.begin(search.id, 9).videos
    hits = BatchSearch(room.rig.app, SearchRequest(text=f"{RABBIT} OR ferry"), max_hits=1).hits(batch)
    assert len(hits) == len(room.client.search(f"{RABBIT} OR ferry", where=Filter(name="new.mp4"))) > 1
