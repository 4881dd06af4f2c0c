"""A real library gives the same answers on either index, and moves between them while it changes."""

import shutil
from contextlib import closing
from functools import partial

import pytest

from rushes import Filter, Label, Metadata
from rushes.store.catalog.activity import SETTLING_SECONDS
from rushes_services.indexer.moving import fill_index
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.settings import OpenSearch
from tests.footage import stills
from tests.pipeline.rig import Crash, Rig, srt
from tests.programs import rushes

LINES = ["Trawlers shelter from the hurricane.", "The minister opens a bridge.", "Nelson Mandela visits the harbour."]


@pytest.fixture(scope="module")
def original(tmp_path_factory, files, checkpoint):
    """A library on the embedded index, with words, framing, a trained concept and a restricted video."""
    folder = tmp_path_factory.mktemp("original")
    photos = stills(tmp_path_factory.mktemp("stills"))
    programme = shutil.copy(files[0], folder)
    srt(folder / "programme.srt", *LINES)
    with Rig(folder / "data") as rig:
        rig.client.index(programme, metadata=Metadata(title="Evening news", transmission_date="1990-02-11"))
        for number, path in enumerate(path for paths in photos.values() for path in paths):
            rig.client.index(path, profile="fast", metadata=Metadata(restrict_to=["inside"] if number == 3 else []))
        rig.drain()
        rig.client.train_concepts([Label(video=str(path), concept="Studio B") for path in photos["driver"][::2]])
        rig.do_jobs()
    return folder, programme, photos


@pytest.fixture
def data(original, tmp_path, opensearch):
    opensearch.call("DELETE", "/rushes.*")
    return shutil.copytree(original[0] / "data", tmp_path / "data")


@pytest.fixture
def setting(opensearch):
    return OpenSearch(hosts=opensearch.hosts, shards=3)


def target_of(rig, setting):
    """The same library with another index, as the command opens it."""
    app = AppContext(rig.app.settings.model_copy(update={"opensearch": setting}), rig.bus, rig.app.catalog.database.now)
    app.peers = rig.app.peers
    return closing(app)


def fill(rig, setting, on_progress=lambda runs: None):
    with target_of(rig, setting) as app:
        app.peers.close = lambda: None  # They are the rig's.
        return fill_index(app, on_progress)


def answers(rig, programme, photos):
    search = partial(rig.client.search, rank_all=True)
    first = search("a rabbit")[0]
    with rig.client_of("a reader", "reader") as reader:
        hits = {
            "text": search("a man in a car"),
            "by video": search("a rabbit", by="video"),
            "by scene": search("a street", by="scene"),
            "narrow": search("a rabbit", where=Filter(to_date="1991-01-01")),
            "length": search("a rabbit", where=Filter(min_duration=1)),
            "words": rig.client.search('"opens a bridge"'),
            "spelling": rig.client.search("Nelsen Mandella"),
            "meaning": search("fishing boats in a storm", where=Filter(title="evening")),
            "concept": search(concept="Studio B"),
            "picture": search(image=photos["driver"][1].read_bytes()),
            "framing": search("a street", shot_sizes=["close-up", "medium", "wide"]),
            "marks": search("a rabbit", marks=[Label(video=first.video_id, start=str(first.start))]),
            "restricted": reader.search("a rabbit", rank_all=True, limit=None),
            "tagged": search("an animal", tags=["rabbit"]),
        }
    assert all(hits.values()), [name for name in hits if not hits[name]]
    return {name: [(hit.path, hit.start, pytest.approx(hit.score, abs=0.01)) for hit in hits[name]] for name in hits}


def said(rig, words):
    return [hit.words[0].text for hit in rig.client.search(f'"{words}"')]


def test_the_command_moves_a_library_and_every_search_gives_what_it_gave(data, original, opensearch, setting):
    with Rig(data) as rig:
        before = answers(rig, *original[1:])
        keyframes = rig.app.index.count()
    done = rushes("--data", data, "--set", "opensearch.shards=3", "move-index", ",".join(opensearch.hosts), "--json")
    assert done.lines[0]["keyframes"] == keyframes
    shutil.rmtree(data / "index")
    with Rig(data, opensearch=setting) as rig:
        assert answers(rig, *original[1:]) == before
        assert not (data / "index").exists()
        fill(rig, OpenSearch())
    with Rig(data) as rig:
        assert answers(rig, *original[1:]) == before


def test_a_move_goes_on_after_a_kill_and_the_new_index_takes_in_what_changed_meanwhile(
    data, original, files, setting, monkeypatch
):
    _, programme, photos = original
    monkeypatch.setattr("rushes_services.indexer.audit._RUNS_AT_ONCE", 10)

    def die(runs):
        raise Crash

    with Rig(data) as rig:
        rig.skipped_seconds = 2 * SETTLING_SECONDS
        keyframes, checked = rig.app.index.count(), []
        with pytest.raises(Crash):
            fill(rig, setting, die)
        assert len(rig.client.search("a rabbit", rank_all=True, limit=None)) > 25  # Search goes on.
        with target_of(rig, setting) as half:
            assert 0 < half.index.count() < keyframes
            assert half.bookmarks.is_filling()
        assert fill(rig, setting, checked.append).keyframes == keyframes
        assert sum(checked) == rig.client.count_videos() - 10

        added = rig.client.index(files[1], profile="fast").video
        erased = rig.client.delete(photos["rabbit"][0])
        line = next(line for line in rig.client.annotations(programme, "subtitle") if "bridge" in line.text)
        rig.client.correct(programme, line, "The minister opens a tunnel.")
        rig.reconciler.send_refreshes()
        rig.drain()
        rig.reconciler.sweep()
        expected = rig.app.index.rows_by_run()

    with Rig(data, opensearch=setting) as rig:
        rig.skipped_seconds = 2 * SETTLING_SECONDS + 60
        rig.reconciler.audit()
        assert rig.app.index.rows_by_run() == expected
        assert (rig.client.video(added.id).run_id in expected, erased.run_id in expected) == (True, False)
        assert (said(rig, "opens a bridge"), len(said(rig, "opens a tunnel"))) == ([], 1)


def test_late_and_repeated_messages_bring_nothing_back(data, original, files, setting):
    with Rig(data, seed=1, opensearch=setting) as rig:
        rig.reconciler.audit()
        rows = rig.app.index.rows_by_run()
        video, sent = rig.client.index(files[1], profile="fast").video, []
        deliver = rig.deliver
        rig.deliver = lambda runner, messages: (sent.extend(messages), deliver(runner, messages))
        rig.drain()
        rig.deliver = deliver
        rig.client.delete(video.id)
        rig.reconciler.sweep()
        rig.bus.publish(sent)
        rig.drain()
        rig.reconciler.sweep()
        assert rig.app.index.rows_by_run() == rows
