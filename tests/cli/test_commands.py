"""The commands beside a running server, which they find through the data folder."""

import os
import shutil
from pathlib import Path

import grpc
import pytest
from PIL import Image

from rushes import Client, Filter
from rushes.errors import LimitError
from rushes.v1.editing_pb2 import Chapter, Item
from rushes.v1.search_pb2 import SearchRequest
from rushes.v1.search_pb2_grpc import SearchStub
from tests.footage import BIKES, CAR, bars, scene, write
from tests.programs import rushes


@pytest.fixture
def read(library):
    return lambda *arguments, **options: rushes("--data", library.data, *arguments, **options)


@pytest.fixture
def change(scratch_server, owner):
    return lambda *arguments, **options: rushes("--data", scratch_server.data, *arguments, **options)


def test_a_hit_has_the_fields_that_scripts_rely_on(read, media):
    (hit,) = read("search", "Cars", "in traffic", "--limit", 1, "--json").lines
    assert {name: hit[name] for name in ("query", "path", "start", "end", "timecode")} == {
        "query": "Cars in traffic",
        "path": str(media / "news/bikes.mp4"),
        "start": 1.2,
        "end": 3.04,
        "timecode": "00:00:01:05",
    }
    assert (0.5 < hit["score"] < 1, len(hit["video_id"]), Image.open(hit["thumbnail"]).format) == (True, 16, "JPEG")


def test_show_takes_a_relative_path_and_gives_every_shot(read, media):
    (video,) = read("show", "bikes.mp4", "--json", cwd=media / "news").lines
    assert [video[name] for name in ("state", "duration", "width", "height", "warnings")] == ["ready", 10, 640, 272, []]
    first, second, *_ = video["shots"]
    assert (first["start"], first["transition"]) == (0, None)
    assert second["transition"] == {"kind": "cut", "start": 1.2, "end": 1.2}
    assert Path(second["keyframes"][0]["path"]).is_file()
    assert second["concepts"][0].keys() == {"name", "score"}
    assert "00:00:01:05" in read("show", video["id"]).out


def test_no_match_says_so_and_is_not_a_failure(read):
    ran = read("search", "a giraffe", "--json")
    assert (ran.out, ran.err.split(".")[0]) == ("", "No match for 'a giraffe'")
    assert "Near misses" not in ran.err


def test_a_table_with_no_match_offers_near_misses_apart_from_the_results(read):
    ran = read("search", "a giraffe")
    assert (ran.out, ran.err.partition("Near misses, which do not match")[2].count("00:00:0")) == ("", 3)


def test_a_query_file_is_read_as_notepad_saves_it_and_numbers_a_trec_run(read, tmp_path):
    (tmp_path / "q.txt").write_text("a rabbit\r\n\r\n  a man in a car \r\n", "utf-16")
    search = ("search", "--queries", tmp_path / "q.txt", "--by", "video", "--all", "--limit", 2)
    hits = read(*search, "--json").lines
    assert [hit["query"] for hit in hits] == ["a rabbit"] * 2 + ["a man in a car"] * 2
    run = [line.split()[:4] for line in read(*search, "--format", "trec").out.splitlines()]
    assert run == [[topic, "Q0", hit["video_id"], rank] for hit, topic, rank in zip(hits, "1122", "1212", strict=True)]


def test_concepts_are_ranked_in_turn_and_an_unknown_one_fails_alone(read):
    ran = read("search", "--concept", "Rabbit", "nonesuch", "bicycle", "--limit", 1, "--json", status=1)
    assert [hit["query"] for hit in ran.lines] == ["Rabbit", "bicycle"]
    assert "no concept 'nonesuch'" in ran.err


def test_a_picture_finds_itself_and_its_film_and_a_contact_sheet_is_saved(read, media, tmp_path):
    still = media / "cartoons/still.png"
    hits = read("search", "--image", still, "--sheet", tmp_path / "s.png", "--json").lines
    # In either order: the film's keyframe is all but the same picture, and both have been through JPEG.
    assert sorted(Path(hit["path"]).name for hit in hits) == ["bigbuckbunny.mp4", "still.png"]
    assert Image.open(tmp_path / "s.png").width > 640
    assert "is not a photo" in read("search", "--image", BIKES, status=1).err


def test_filters_are_read_as_people_type_them(read, media):
    ran = read("list", "--folder", "news/", "--from", "2019/5/1", "--min-duration", "0:08", "--json", cwd=media)
    assert [Path(video["path"]).name for video in ran.lines] == ["bikes.mp4"]
    assert "year first" in read("list", "--from", "01/05/2019", status=2).err


def test_the_list_is_sorted_and_counted_and_its_folders_are_shown(read, media):
    durations = [video["duration"] for video in read("list", "--sort", "duration", "--reverse", "--json").lines]
    assert (durations, len(set(durations)) > 2) == (sorted(durations, reverse=True), True)
    assert read("list", "--count", "--name", "MP4 Bïkes").out == "1\n"
    assert {"path": f"{media}/cartoons/", "videos": 2} in read("folders", media, "--json").lines


def test_a_search_may_be_filters_alone(read, library):
    (hit,) = read("search", "--name", "bikes", "--from", "2019-05-01", "--json").lines
    assert [hit[name] for name in ("start", "end", "source", "match", "moment")] == [0, 10, "filter", True, 0]
    assert Path(hit["thumbnail"]).is_file()
    with Client(library.grpc) as client:
        latest_first = [video.id for video in client.videos(sort_by="date", descending=True)]
    request = SearchRequest(filter=Filter(from_date="1900-01-01"), page_size=1)
    paged = []
    with grpc.insecure_channel(library.grpc) as channel:
        for _ in latest_first:
            page = SearchStub(channel).Search(request)
            paged += [hit.video_id for hit in page.hits]
            request.page_token = page.next_page_token
    assert (paged, request.page_token) == (latest_first, "")


def test_near_misses_come_only_with_all_and_say_what_they_are(read):
    hits = read("search", "a rabbit", "--all", "--json").lines
    assert [hit for hit in hits if hit["match"]] == read("search", "a rabbit", "--json").lines != []
    assert all(hit["moment"] == hit["keyframe"]["time"] for hit in hits)
    assert read("search", "a giraffe", "--all", "--limit", 3).out.count("near miss") == 3


def test_a_terminal_links_each_hit_to_its_moment(read, media):
    search = ("search", "Cars in traffic", "--limit", 1)
    (hit,) = read(*search, "--json").lines
    table = read(*search, env={"FORCE_COLOR": "1", "TERM": "xterm"}).out
    assert hit["start"] < hit["moment"]
    assert f"file://{media}/news/bikes.mp4#t={hit['moment']:.3f}" in table


def test_a_saved_picture_is_searched_for_by_its_id(read, library, media):
    with Client(library.grpc) as client:
        picture = client.keyframe(client.search("a rabbit")[0].keyframe)
        saved = client.save_search_input(image=picture)
        assert client.save_search_input(image=picture) == saved
        with pytest.raises(LimitError, match="256 KiB"):
            client.save_search_input(image=bytes(256 * 1024))
    assert "/cartoons/" in read("search", "--input", saved, "--json").lines[0]["path"]
    assert "kept for 90 days" in read("search", "--input", "0" * 32, status=1).err


@pytest.mark.parametrize(
    "arguments", [["search"], ["search", "--concept", "a", "--image", CAR], ["index"], ["delete"], ["nonesuch"]]
)
def test_wrong_usage_has_status_2(read, arguments):
    assert "Usage:" in read(*arguments, status=2).err


def test_doctor_tries_everything(read):
    findings = {line["check"]: line["status"] for line in read("doctor", "--json").lines}
    assert findings.keys() >= {"catalog", "blobs", "index", "device", "model", "server"}
    assert findings["model"] == findings["server"] == "ok"


def test_each_bad_file_fails_alone_with_one_line(change, tmp_path):
    shutil.copy(CAR, tmp_path / "good.mp4")
    shutil.copy(CAR, tmp_path / "good copy.MP4")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "broken.mov").write_bytes(b"not a film" * 100)
    for name in ("good.srt", "notes.txt"):
        (tmp_path / name).write_text(f"{name}\n" * 100)
    ran = change("index", tmp_path, tmp_path / "notes.txt", tmp_path / "gone.mp4", "--json", status=1)
    lines = {Path(line["path"]).name: line for line in ran.lines}
    assert lines.pop("good.mp4")["id"] == lines.pop("good copy.MP4")["id"]
    causes = {
        "empty.mp4": "is empty",
        "broken.mov": "not a video",
        "notes.txt": "not a video",
        "gone.mp4": "no such file",
    }
    assert lines.keys() == causes.keys()
    for name, cause in causes.items():
        assert (lines[name]["state"], lines[name]["error"].startswith(name)) == ("failed", True)
        assert [cause in line for line in ran.err.splitlines() if name in line] == [True]
    assert {Path(line["path"]).name for line in change("retry", "--json", status=1).lines} == {
        "broken.mov",
        "notes.txt",
    }


def test_any_file_name_stays_text(change, tmp_path):
    names = ["[red]100%20#1?.mp4", "two\nlines\x1b[2J.mp4", os.fsdecode(b"caf\xe9.mp4"), "-新闻.mp4"]
    for count, name in enumerate(names, 2):
        write(tmp_path / "plain.mp4", scene("car", count)).rename(tmp_path / name)
    assert [line["state"] for line in change("index", tmp_path, "--json").lines] == ["ready"] * 4
    listed = change("list").out
    assert all(shown in listed for shown in (names[0], r"two\nlines\x1b[2J", r"caf\xe9.mp4", names[3]))
    for form in ("xml", "otio"):
        assert "/caf%E9.mp4" in change("export", tmp_path / names[2], "--format", form).out
    for name in names:
        change("delete", tmp_path / name)
    assert change("list", "--json").out == ""


def test_a_table_of_concepts_extends_the_vocabulary_and_tags_the_library(change, tmp_path):
    change("index", CAR)
    (tmp_path / "own.csv").write_text("Concept;Description\nBow tie man;a man in a bow tie talking in a car\n")
    change("concepts", "add", tmp_path / "own.csv")
    assert [line["name"] for line in change("concepts", "list", "--own", "--json").lines] == ["Bow tie man"]
    assert change("show", CAR, "--json").lines[0]["shots"][0]["concepts"][0]["name"] == "Bow tie man"
    change("concepts", "remove", "bow TIE man")
    assert "Bow tie man" not in change("show", CAR).out


def test_a_remote_client_uploads_and_finds_its_file_by_path(change, scratch_server):
    remote = ("--server", scratch_server.grpc)
    assert "outside the server's media folders" in rushes(*remote, "index", "--in-place", CAR, status=1).err
    rushes(*remote, "index", CAR, "--title", "On the road", "--date", "1995-01-02")
    rushes(*remote, "edit", CAR, "--clear", "title", "--field", "desk=sport")
    (video,) = rushes(*remote, "list", "--field", "desk=sport", "--json").lines
    assert (video["path"], video["date"], video["metadata"]["title"]) == (str(CAR), "1995-01-02", "")


def test_deleting_a_folder_spares_a_video_that_also_lies_elsewhere(change, tmp_path):
    write(tmp_path / "old/a.mp4", scene("car", 2))
    shutil.copy(write(tmp_path / "old/b.mp4", scene("car", 3)), tmp_path / "kept.mp4")
    change("index", tmp_path)
    deleted = change("delete", "--folder", tmp_path / "old", "--yes", "--json").lines
    assert [video["path"] for video in deleted] == [str(tmp_path / "old/a.mp4")]


def test_deleting_a_folder_spares_a_video_whose_copies_are_too_many_to_list(change, owner, tmp_path):
    ident = write(tmp_path / "old/ident.mp4", scene("car", 2))
    for copy in (*(tmp_path / f"old/{number}.mp4" for number in range(20)), tmp_path / "kept.mp4"):
        owner.index(shutil.copy(ident, copy), profile="fast")
    assert "No video lies only in" in change("delete", "--folder", tmp_path / "old", "--yes").err
    assert len(list(owner.videos())) == 1


def test_a_video_shows_its_own_edits_as_well_as_the_offer_of_those_that_it_replaced(change, owner, tmp_path):
    for title, shot in (("Before", "car"), ("After", "bunny")):
        video = owner.wait(owner.index(write(tmp_path / "a.mp4", scene(shot, 25)), profile="fast").video.id)
        owner.change_edits(video.id, "Made", put=[Item(id="a", end=1, chapter=Chapter(title=title))])
    ran = change("edits", "list", video.id)
    assert ("After" in ran.out, "rushes edits copy" in ran.err) == (True, True)


def test_indexing_says_when_it_keeps_an_editors_title(change, tmp_path):
    clip = write(tmp_path / "a.mp4", scene("car", 25))
    assert "editor" not in change("index", clip, "--profile", "fast", "--title", "First", "--date", "2024/3/1").err
    change("edit", clip, "--title", "Corrected")
    assert "keeps what an editor typed" in change("index", clip, "--profile", "fast", "--title", "First").err


def test_a_second_server_on_the_folder_or_the_port_is_refused(library, tmp_path):
    assert "A server is already running on" in rushes("--data", library.data, "serve", status=1).err
    assert "Address already in use" in rushes("--data", tmp_path, "serve", "--grpc", library.grpc, status=1).err


def test_a_master_shows_its_cues_and_its_proxy_can_be_saved_but_over_nothing(change, tmp_path):
    how = {"codec": "mpeg2video", "b": "2M", "tags": {"timecode": "09:59:58:00"}}
    master = write(tmp_path / "master.mxf", bars(50), scene("car", 30), **how)
    change("index", master)
    (video,) = change("show", master, "--json").lines
    assert video["cues"] == [{"kind": "bars", "start": 0, "end": 2, "timecode": "09:59:58:00"}]
    assert (video["shots"][1]["timecode"], video["gaps"], video["playback"]["source"]) == ("10:00:00:00", [], "proxy")
    change("proxy", master, tmp_path / "saved.mp4")
    assert (tmp_path / "saved.mp4").read_bytes() == Path(video["playback"]["path"]).read_bytes()
    assert "exists already" in change("proxy", master, master, status=1).err
    change("index", CAR)
    assert "Browsers play the file itself" in change("proxy", CAR, tmp_path / "none.mp4", status=1).err
    assert not (tmp_path / "none.mp4").exists()
