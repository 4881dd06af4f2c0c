"""From a card and a spreadsheet to a search, a timeline with handles, a webhook and a restored backup."""

import shutil

import pytest

from tests.cards import p2_clip, put
from tests.footage import scene
from tests.programs import eventually, rushes, serving
from tests.receivers import Receiver
from tests.soundtracks import track

TAPES = """Tape library
Tape No;File;Title;Date;Description
N-17;0001AB.MXF;Bridge closure;;
T-2;;Trawlers;c. 1975;Herring is landed at dawn
T-3;;Fair;soon;
"""
EBUCORE = """<ebuCoreMain xmlns="urn:ebu:metadata-schema:ebucore" xmlns:dc="http://purl.org/dc/elements/1.1/">
<coreMetadata><identifier><dc:identifier>T-2</dc:identifier></identifier></coreMetadata></ebuCoreMain>"""


@pytest.fixture(scope="module")
def plant(tmp_path_factory, checkpoint):
    folder = tmp_path_factory.mktemp("plant")
    silent = 0 * track(6)
    sounds = [track(6, at_2="The bridge was closed this morning."), silent, track(6, at_2="A car waits in the rain.")]
    p2_clip(folder / "A012", "0001AB", scene("street", 75), [sound[:144_000] for sound in sounds], after="0002AB")
    p2_clip(folder / "A012", "0002AB", scene("car", 75), [sound[144_000:] for sound in sounds], before="0001AB")
    with Receiver() as mam, serving(folder / "data", env=mam.env) as server:

        def run(*arguments, **how):
            return rushes("--data", folder / "data", *arguments, cwd=folder, **how)

        (clip,) = run("index", "A012", "--json").lines
        imported = run("import", put(folder / "tapes.csv", TAPES), "--column", "Tape No=House ID", status=1)
        yield run, clip, imported, mam, server


def test_a_card_is_one_video_with_each_tracks_speech(plant):
    run, clip, *_ = plant
    assert (clip["state"], clip["duration"], clip["date"], clip["date_source"]) == ("ready", 6, "2019-06-01", "card")
    (shown,) = run("show", "A012/CONTENTS/VIDEO/0001AB.MXF", "--json").lines
    speech = {line["track"]: (line["language"], line["text"]) for line in shown["text"] if line["source"] == "speech"}
    assert speech == {
        "sound track 1-2": ("en", "The bridge was closed this morning."),
        "sound track 3": ("en", "A car waits in the rain."),
    }
    assert len(shown["playback"]["sound_tracks"]) == 2


def test_a_card_that_is_uploaded_is_the_same_video(plant):
    _, clip, _, _, server = plant
    (sent,) = rushes("--server", server.grpc, "index", server.data.parent / "A012", "--json").lines
    assert sent["id"] == clip["id"]


def test_the_catalogue_describes_the_clip_and_a_tape_is_found_by_its_words(plant):
    run, _, imported, *_ = plant
    assert "tapes.csv, row 5 (T-3): 'soon' is not a date" in imported.err
    assert "1 new record, 1 changed, 0 unchanged, 1 refused." in imported.err
    (hit,) = run("search", "herring landing", "--date", "1976", "--json").lines
    assert (hit["house_id"], hit["video_date"], hit["no_media"]) == ("T-2", "1975~", True)
    assert "Herring is landed" in run("show", "t-2").out
    rows = run("report", "--by", "decade", "--format", "csv").out.splitlines()
    assert rows[1:] == ["1970s,1,0.0,1,0,0,0,0", "2010s,1,0.0017,0,0,0,0,0", "Total,2,0.0017,1,0,0,0,0"]


def test_hits_make_a_timeline_with_handles_reels_and_the_suites_paths(plant):
    run, *_, server = plant
    folder = server.data.parent
    put(folder / "hits", run("search", '"bridge was closed"', "--in", "speech", "--json").out)
    suite = "--handles", "60", "--reel", "Reel", "--map-path", f"{folder}=/Volumes/News"
    edl = run("export", "--hits", "hits", "--format", "edl", *suite).out
    assert "001  A012     AA/V  C        10:00:00:00 10:00:06:00" in edl
    assert "* SOURCE FILE: /Volumes/News/A012/CONTENTS/VIDEO/0001AB.MXF" in edl
    assert "was closed" in edl


def test_the_mam_hears_of_the_clip_and_of_a_change_to_many(plant):
    run, clip, _, mam, server = plant
    put(server.data.parent / "listed", run("list", "--json").out)
    assert run("edit", "--listed", "listed", "--field", "Rights=ours", "--json").lines == [{"matched": 2, "changed": 2}]
    eventually(lambda: mam.types.count("video.changed") == 3)
    assert (mam.events[0]["type"], mam.events[0]["video"]["id"]) == ("video.ready", clip["id"])
    assert run("webhooks", "ping", "mam").out == "delivered: HTTP 204\n"


def test_a_running_library_is_restored_into_an_empty_place_and_a_tape_joins_its_file_there(plant, tmp_path):
    run, *_, server = plant
    run("backup", tmp_path / "backup")
    rushes("--data", tmp_path / "new", "restore", tmp_path / "backup")

    def found(data):
        hits = rushes("--data", data, "search", "bridge", "--all", "--json").lines
        return [(hit["video_id"], hit["start"], hit["text"], round(hit["score"], 3)) for hit in hits]

    assert found(tmp_path / "new") == found(server.data) != []
    assert "Restore into a new" in run("restore", tmp_path / "backup", status=1).err

    put(tmp_path / "in/scan.xml", EBUCORE)
    shutil.copy(server.data.parent / "A012/CONTENTS/VIDEO/0002AB.MXF", tmp_path / "in/scan.mxf")
    (joined,) = rushes("--data", tmp_path / "new", "index", tmp_path / "in", "--profile", "fast", "--json").lines
    assert (joined["outcome"], joined["metadata"]["title"], joined["date"]) == ("joined", "Trawlers", "1975~")
