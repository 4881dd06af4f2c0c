"""Corrections, from the call to the index, the outline and the exports. Only the two readers of words are scripted."""

import csv
import io
import shutil

import pytest

from rushes import Client
from rushes.errors import ConflictError, InvalidArgumentError, ModelError
from rushes.types.annotations import Annotation, Track
from rushes.v1.editing_pb2 import Correction, Item
from rushes_services.pipeline.products import Annotations
from rushes_services.pipeline.refresh import refresh
from rushes_services.pipeline.stages import MEANING, OCR, SPEECH, STRUCTURE, WORDS
from rushes_services.pipeline.work import Result
from tests.footage import scene, write
from tests.pipeline.rig import Crash, Rig, sabotage, srt
from tests.programs import rushes
from tests.words.test_corrections import spoken

WRONG, RIGHT = "The ferry to Rotten Dam has sunk.", "The ferry to Rotterdam has sunk."
HEARD = (spoken(0, "Good evening.", 0.25), spoken(1, WRONG, 0.25), spoken(5, "Nobody was hurt.", 0.25))
AT_ROTTERDAM = ("speech", 1.76)  # the frame nearest the fourth word
BANNERS = (Annotation(1, 4, "Ada Lovelase"), Annotation(1, 4, "Harbour news"))


class Scripted:
    def __init__(self, *tracks):
        self.tracks, self.calls = tracks, 0

    def process(self, tasks):
        self.calls += 1
        return [Result(task, Annotations(self.tracks)) for task in tasks]


def scripted(rig, heard=HEARD, language="en"):
    rig.workers[SPEECH] = Scripted(Track("speech", heard, language))
    rig.workers[OCR] = Scripted(Track("screen", BANNERS))
    return rig


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, checkpoint):
    folder = tmp_path_factory.mktemp("corrections")
    srt(folder / "six.de.srt", "Guten Abent.")
    with Rig(folder / "data") as rig:
        video = scripted(rig).client.index(write(folder / "six.mp4", scene("street", 50), scene("car", 100))).video
        rig.drain()
    return folder / "data", video.id


@pytest.fixture
def data(indexed, tmp_path):
    return shutil.copytree(indexed[0], tmp_path / "data")


@pytest.fixture
def video(indexed):
    return indexed[1]


@pytest.fixture
def rig(data):
    with Rig(data) as rig:
        yield scripted(rig)


def settle(rig):
    rig.reconciler.send_refreshes()
    rig.drain()


def line(client, video, words):
    (found,) = [annotation for annotation in client.annotations(video) if words in annotation.text]
    return found


def said(client, video, track="speech"):
    return [annotation.text for annotation in client.annotations(video, track)]


def found(rig, phrase):
    return [(hit.sources[0], hit.moment) for hit in rig.client.search(f'"{phrase}"')]


def subjects(rig, video):
    chapters = rig.client.outline(video).chapters
    return " ".join(word for chapter in chapters for word in (*chapter.keywords, *(e.name for e in chapter.entities)))


def test_a_correction_is_searched_exported_and_outlined_with_no_new_run(rig, video):
    before = rig.client.video(video)
    assert "rotterdam" not in subjects(rig, video).lower()
    change = rig.client.correct(video, line(rig.client, video, "ferry"), RIGHT)
    assert list(rig.client.edits(video).refreshing) == ["meaning", "speakers", "structure", "words"]
    settle(rig)

    assert not rig.client.edits(video).refreshing
    assert (found(rig, "rotterdam"), found(rig, "rotten dam")) == ([AT_ROTTERDAM], [])
    assert found(rig, "sunk nobody") == [("speech", pytest.approx(2.5, abs=0.04))]
    assert "Rotterdam" in subjects(rig, video)
    assert "rotten" not in subjects(rig, video).lower()
    assert [(one.text, one.corrected) for one in rig.client.lines(video) if one.source == "speech"] == [
        ("Good evening.", False),
        (RIGHT, True),
        ("Nobody was hurt.", False),
    ]
    assert f"00:00:01,000 --> 00:00:02,750\n{RIGHT}" in b"".join(rig.client.export(video, "srt", by="speech")).decode()
    assert (rig.client.video(video), rig.workers[SPEECH].calls) == (before, 0)

    rig.client.undo(video, change.number)
    settle(rig)
    assert (found(rig, "rotterdam"), found(rig, "rotten dam")) == ([], [AT_ROTTERDAM])
    assert "rotterdam" not in subjects(rig, video).lower()


def test_lines_of_each_track_are_removed_added_and_restored(rig, video):
    client = rig.client
    client.correct(video, line(client, video, "Nobody"), "")
    client.add_line(video, 3, 4.5, " A tug\nwent \tout. ")
    client.correct(video, line(client, video, "Lovelase"), "Ada Lovelace")
    client.correct(video, line(client, video, "Abent"), "Guten Abend.")
    settle(rig)
    assert said(client, video) == ["Good evening.", WRONG, "A tug went out."]
    assert said(client, video, "screen") == ["Ada Lovelace", "Harbour news"]
    assert [found(rig, words)[0][0] for words in ("tug went", "lovelace", "abend")] == ["speech", "screen", "subtitle"]
    assert [found(rig, words) for words in ("nobody was", "ada lovelase", "guten abent")] == [[], [], []]

    client.correct(video, line(client, video, "tug"), "")
    assert len(client.corrections(video)) == 3
    for correction in client.corrections(video):
        client.restore_line(video, correction)
    settle(rig)
    assert said(client, video) == [annotation.text for annotation in HEARD]
    assert (found(rig, "tug went"), found(rig, "nobody was")) == ([], [("speech", 5)])

    for annotation in list(client.annotations(video, "speech", "screen", "subtitle")):
        client.correct(video, annotation, "")
    settle(rig)
    assert (list(client.lines(video)), rig.app.texts.count()) == ([], 0)


def test_two_editors_of_one_line_conflict_and_a_request_sent_twice_counts_once(rig, video):
    with Client(rig.address, token="owner", author="Ann") as ann:
        read = line(ann, video, "ferry")
        assert ann.correct(video, read, RIGHT) == ann.correct(video, read, RIGHT)
        with pytest.raises(ConflictError, match="Ann has changed this correction"):
            rig.client.correct(video, read, "The ferry to Amsterdam has sunk.")
        read = line(ann, video, "ferry")
        ann.correct(video, read, "A ferry to Rotterdam has sunk.")
        with pytest.raises(ConflictError, match="Ann has changed this correction's text"):
            rig.client.correct(video, read, "The ferry to Rotterdam sank.")

        assert len({ann.add_line(video, 3, 4, "A tug went out.", request_id="tug").number for _ in range(2)}) == 1
        with pytest.raises(ConflictError, match="Ann has written “A tug went out"):
            rig.client.add_line(video, 3.2, 4.2, "A tug left.")
    assert said(rig.client, video)[1:3] == ["A ferry to Rotterdam has sunk.", "A tug went out."]


def test_what_cannot_be_a_line_is_refused_with_the_reason(rig, video):
    refused = {
        "words at that time already: “The ferry": {"start": 1, "end": 2},
        "1,001 characters; the limit is 1,000": {"text": "a" * 1001},
        "needs words": {"text": " \n"},
        "start inside the video": {"start": 60, "end": 61},
        "end after it starts": {"end": float("nan")},
        "not a track of words": {"track": "cue"},
        r"It has six\.de\.srt": {"track": "subtitle"},
    }
    for reason, change in refused.items():
        with pytest.raises(InvalidArgumentError, match=reason):
            rig.client.add_line(video, **{"start": 3, "end": 4, "text": "Hello."} | change)
    many = [Item(id=f"{n}", start=3, end=4, correction=Correction(track="speech", text="a")) for n in range(1001)]
    with pytest.raises(InvalidArgumentError, match="1,001 corrections"):
        rig.client.change_edits(video, "Many", put=many)
    assert not rig.client.corrections(video)
    rig.client.add_line(video, 3, 4, "字" * 1000)


def test_typed_markup_stays_text_in_exports(rig, video):
    rig.client.correct(video, line(rig.client, video, "ferry"), "=1+1 <b>\n\n9\n00:00:09,000 --> 00:00:10,000 {\\an8}")
    exported = {name: b"".join(rig.client.export(video, name, by="speech")).decode() for name in ("srt", "vtt", "csv")}
    for name in ("srt", "vtt"):
        assert "=1+1" in exported[name]
        assert (exported[name].count("-->"), "<b>" in exported[name]) == (len(HEARD), False)
    cells = [cell for row in csv.reader(io.StringIO(exported["csv"])) for cell in row if "=1+1" in cell]
    assert cells
    assert not any(cell.startswith("=") for cell in cells)


def test_a_correction_outlasts_a_death_at_any_step_with_the_master_away(rig, video, indexed):
    master = indexed[0].with_name("six.mp4")
    away = master.rename(master.with_name("on-tape"))
    try:
        rig.client.correct(video, line(rig.client, video, "ferry"), RIGHT)
        rig.reconciler.send_refreshes()
        rig.bus.messages.clear()  # The process dies with its queue.
        rig.crash_after(rig.app.tables, "delete")
        sabotage(rig, WORDS, Crash(), times=1)
        sabotage(rig, STRUCTURE, ModelError("The model is away."), times=1)
        rig.skipped_seconds += 60
        settle(rig)
        assert (rig.crashes, list(rig.client.edits(video).refreshing)) == (3, ["structure"])
        assert (found(rig, "rotterdam"), found(rig, "rotten dam")) == ([AT_ROTTERDAM], [])
        rig.skipped_seconds += 600
        settle(rig)
        assert "Rotterdam" in subjects(rig, video)
    finally:
        away.rename(master)


def test_an_index_that_is_lost_or_restored_from_an_older_backup_gets_the_correction(data, video, indexed):
    with Rig(data) as rig:
        rig.client.correct(video, line(rig.client, video, "ferry"), RIGHT)
        rig.reconciler.send_refreshes()
        rig.drain(MEANING, WORDS)
    for backup in (None, indexed[0] / "index"):
        shutil.rmtree(data / "index")
        if backup:
            shutil.copytree(backup, data / "index")
        with Rig(data) as rig:
            rig.reconciler.audit()
            assert (found(rig, "rotterdam"), found(rig, "rotten dam")) == ([AT_ROTTERDAM], [])


def test_corrections_made_before_and_during_a_reindex_by_another_model_are_kept(data, video):
    with Rig(data, speech_languages=["en", "nl"]) as rig:
        again = (spoken(0.7, "evening the ferry to rotor", 0.25), spoken(2, "dam has sunk", 0.25), HEARD[2])
        client = scripted(rig, again, "nl").client
        client.correct(video, line(client, video, "ferry"), RIGHT)
        client.reindex(video)
        structure = rig.workers[STRUCTURE]

        class CorrectedMeanwhile:
            def process(self, tasks):
                results = list(structure.process(tasks))
                if tasks[0].run.id != client.video(video).run_id:  # It has read the words, and is not yet recorded.
                    rig.workers[STRUCTURE] = structure
                    client.correct(video, line(client, video, "Nobody"), "Emmy Noether was hurt.")
                    refresh(rig.app, STRUCTURE, structure, video, lambda: None)
                return results

        rig.drain(*(stage for stage in rig.workers if stage is not STRUCTURE))
        rig.workers[STRUCTURE] = CorrectedMeanwhile()
        rig.drain()
        rig.skipped_seconds += 60
        settle(rig)
        assert said(client, video) == ["evening", RIGHT, "Emmy Noether was hurt."]
        assert [len(found(rig, words)) for words in ("rotterdam", "rotor", "noether", "nobody was")] == [1, 0, 1, 0]
        assert "Noether" in subjects(rig, video)


def test_only_corrections_of_words_that_another_cut_still_has_are_copied_to_it(rig, video, tmp_path):
    rig.client.correct(video, line(rig.client, video, "ferry"), RIGHT)
    rig.client.correct(video, line(rig.client, video, "Nobody"), "")
    scripted(rig, (*HEARD[:2], spoken(5, "Three people died.", 0.25)))
    recut = rig.client.index(write(tmp_path / "recut.mp4", scene("car", 150))).video.id
    rig.drain()
    rig.client.copy_edits(video, recut)
    settle(rig)
    assert said(rig.client, recut) == ["Good evening.", RIGHT, "Three people died."]
    assert len(found(rig, "rotterdam")) == 2


def test_the_command_line_needs_no_server(data, video):
    def run(*arguments, **options):
        return rushes("--data", data, *arguments, **options)

    run("edits", "correct", video, "00:00:01:00", RIGHT)
    with Rig(data) as rig:  # It takes nothing from its bus, like a process that is killed.
        assert "Rotterdam" in subjects(rig, video)
        rig.client.add_line(video, 3, 4, "A tug went out.")
    assert [hit["start"] for hit in run("search", '"a tug went"', "--json").lines] == [3]
