import io
import shutil

import grpc
import numpy as np
import pytest
from PIL import Image

from rushes import Client, Metadata
from rushes.errors import ConflictError, InvalidArgumentError, NotFoundError
from rushes.v1 import library_pb2, library_pb2_grpc
from rushes.v1.editing_pb2 import Card, Chapter, EditedShot, Item, Suggestion
from tests.footage import BIKES, frames, scene, write
from tests.pipeline.rig import Rig, srt


def chapter(key, start, end, title="", revision=0, **more):
    return Item(id=key, start=start, end=end, revision=revision, chapter=Chapter(title=title, **more))


def shot(key, start, end):
    return Item(id=key, start=start, end=end, shot=EditedShot())


def call(rig, name, **fields):
    with grpc.insecure_channel(rig.address) as channel:
        request = getattr(library_pb2, f"{name}Request")(**fields)
        return getattr(library_pb2_grpc.LibraryStub(channel), name)(
            request, metadata=[("authorization", "Bearer owner")]
        )


def programme(path):
    return write(path, scene("street", 50), scene("bunny", 50), scene("car", 50))


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, checkpoint):
    folder = tmp_path_factory.mktemp("edits")
    with Rig(folder / "data") as rig:
        video = rig.client.index(programme(folder / "a.mp4")).video
        rig.drain()
    return folder / "data", video.id


@pytest.fixture
def desk(indexed, tmp_path):
    """Two editors, and a video of three shots of two seconds."""
    with Rig(shutil.copytree(indexed[0], tmp_path / "data")) as rig:
        yield rig, *(Client(rig.address, token="owner", author=name) for name in ("Näher", "Second")), indexed[1]


def chapters(client, video):
    return [(one.start, one.end, one.title) for one in client.outline(video).chapters]


def test_chapters_take_the_place_of_the_automatic_ones_everywhere(desk):
    _, one, _, video = desk
    one.change_edits(
        video, "Made two", put=[chapter("a", 0, 2.01, "Bicycles"), chapter("b", 2.01, 99, "Zugspitze", thumbnail=0.5)]
    )
    assert chapters(one, video) == [(0, 2, "Bicycles"), (2, 6, "Zugspitze")]
    assert 2 <= one.outline(video).chapters[1].keyframe.time < 4  # never from the chapter before
    assert b"00:00:02.000 --> 00:00:06.000\nZugspitze" in b"".join(one.export(video, "vtt", by="chapter"))
    assert [(hit.start, hit.end, hit.words[0].track) for hit in one.search('"zugspitze"')] == [(2, 6, "chapter")]


def test_edited_shots_show_in_lists_and_in_hits(desk):
    _, one, _, video = desk
    one.change_edits(video, "Cut", put=[shot("a", 0, 1), shot("b", 1, 1.6), shot("c", 1.6, 4.4)])
    shots = list(one.shots(video))
    assert [(s.start, s.end, s.timecode) for s in shots[1:]] == [
        (1, 1.6, "00:00:01:00"),
        (1.6, 4.4, "00:00:01:15"),
        (4.4, 6, "00:00:04:10"),
    ]
    assert {"barricade", "cartoon"} <= {tag.name for tag in shots[2].concepts}  # of the street, and of the rabbit
    assert [(hit.start, hit.end, hit.timecode) for hit in one.search("a rabbit")] == [(1.6, 4.4, "00:00:01:15")]


def test_two_people_editing_one_chapter_get_a_conflict(desk):
    _, one, other, video = desk
    read = one.change_edits(video, "Made", put=[chapter("a", 0, 2), chapter("b", 2, 4)]).number
    saved = one.change_edits(video, "Named", put=[chapter("a", 0, 2, "Mine", read)])
    assert one.change_edits(video, "Named", put=[chapter("a", 0, 2, "Mine", read)]) == saved  # sent again
    with pytest.raises(ConflictError, match="Näher has changed this chapter"):
        other.change_edits(video, "Both", put=[chapter("b", 2, 4, "Theirs", read), chapter("a", 0, 2, "Theirs", read)])
    with pytest.raises(ConflictError, match="Näher has changed"):
        other.change_edits(video, "Removed", remove=[chapter("a", 0, 2, revision=read)])
    with pytest.raises(ConflictError, match="overlap another, which Näher made"):
        other.change_edits(video, "New", put=[chapter("c", 3, 6)])
    other.change_edits(video, "Another", put=[chapter("b", 2, 4, "Theirs", read)])
    assert [(item.chapter.title, item.author) for item in one.edits(video).items] == [
        ("Mine", "Näher"),
        ("Theirs", "Second"),
    ]


def test_a_caller_who_never_reads_again_does_not_erase_what_was_merged(desk):
    _, one, other, video = desk
    revision = one.change_edits(video, "Made", put=[chapter("a", 0, 2)]).number
    other.change_edits(video, "Described", put=[chapter("a", 0, 2, "", revision, description="Theirs")])
    for title in ("Mine", "Mine again"):
        revision = one.change_edits(video, "Named", put=[chapter("a", 0, 2, title, revision)]).number
        assert one.edits(video).items[0].chapter == Chapter(title=title, description="Theirs")
    assert one.undo(video).summary == "Undid: Named"
    assert one.edits(video).items[0].chapter == Chapter(title="Mine", description="Theirs")


def test_two_first_edits_of_the_automatic_chapters_both_stand_and_each_can_be_taken_back(desk):
    _, one, other, video = desk
    automatic = [chapter(key, start, start + 2, key) for key, start in (("a", 0), ("b", 2), ("c", 4))]
    one.change_edits(video, "Merged", put=[chapter("a", 0, 4, "a / b")], remove=automatic[1:2], automatic=automatic)
    with pytest.raises(ConflictError, match="removed"):
        other.change_edits(video, "Named", put=[chapter("b", 2, 4, "Lost")], automatic=automatic)
    other.change_edits(video, "Named", put=[chapter("c", 4, 6, "Theirs")], automatic=automatic)
    assert chapters(one, video) == [(0, 4, "a / b"), (4, 6, "Theirs")]
    undoing = one.undo(video)
    assert chapters(one, video) == [(0, 2, "a"), (2, 4, "b"), (4, 6, "Theirs")]
    one.undo(video, undoing.number)
    other.undo(video)
    assert chapters(one, video) == [(0, 4, "a / b"), (4, 6, "c")]


def test_taking_back_the_only_edit_makes_the_chapters_automatic_again(desk):
    _, one, _, video = desk
    automatic = [chapter("a", 0, 2), chapter("b", 2, 6)]
    one.change_edits(video, "Named", put=[chapter("a", 0, 2, "Mine")], automatic=automatic)
    assert one.undo(video) == one.undo(video, 1)  # sent again
    assert not one.edits(video).items


def test_undo_takes_back_the_callers_own_latest_change_of_any_kind(desk, tmp_path):
    rig, one, other, video = desk

    def words():
        rig.drain()
        return [line.text for line in one.annotations(video, "subtitle")]

    one.change_edits(video, "Made", put=[chapter("a", 0, 2)])
    one.update(video, Metadata(title="Mine", fields={"Desk": "Home"}))
    one.change_subtitles(video, add=[srt(tmp_path / "Six.srt", "First")])
    one.change_subtitles(video, add=[srt(tmp_path / "Six.srt", "Corrected")])
    assert [(file.name, file.beside) for file in one.subtitle_files(video)] == [("Six.srt", "")]
    one.change_subtitles(video, remove=["six.srt"])
    other.update(video, Metadata(house_id="N-1", fields={"Editor": "Bo"}))
    assert one.subtitle_files(video) == []

    assert one.undo(video).summary == "Undid: Removed the subtitles six.srt"
    assert (one.undo(video).summary, words()) == ("Undid: Added the subtitles Six.srt", ["First"])
    assert (one.undo(video).summary, words()) == ("Undid: Added the subtitles Six.srt", [])
    assert one.undo(video).summary == "Undid: Changed its title, and its field Desk"
    assert one.video(video).metadata == Metadata(house_id="N-1", fields={"Editor": "Bo"})
    assert one.undo(video).summary == "Undid: Made"
    with pytest.raises(NotFoundError, match="no change"):
        one.undo(video)


def test_changes_to_different_fields_of_the_metadata_both_stand(desk):
    _, one, other, video = desk
    seen = one.update(video, Metadata(fields={"Desk": "Home", "Old": "x"})).metadata
    everything = ("title", "house_id", "fields")
    other.update(video, Metadata(house_id="N-1", fields={"Desk": "Sport", "Old": "x"}), replace=everything, seen=seen)
    saved = one.update(video, Metadata(title="Six", fields={"Desk": "Home", "New": "y"}), replace=everything, seen=seen)
    assert saved.metadata == Metadata(title="Six", house_id="N-1", fields={"Desk": "Sport", "New": "y"})
    with pytest.raises(ConflictError, match="the field Desk"):
        one.update(video, Metadata(fields={"Desk": "Arts"}), seen=seen)


def test_a_request_that_is_sent_again_after_a_colleagues_change_does_nothing(desk):
    rig, one, other, video = desk
    requests = [
        lambda: rig.client.change_edits(video, "Made", put=[chapter("a", 0, 2)], request_id="1"),
        lambda: call(rig, "UpdateVideo", video=video, metadata={"title": "Six"}, request_id="2"),
        lambda: call(rig, "ChangeSubtitles", video=video, add=[{"name": "a.srt", "data": b"x"}], request_id="3"),
    ]
    for send in requests:
        send()
        undoing = other.undo(video, next(one.changes(video)).number)
        send()
        assert next(one.changes(video)) == undoing


def test_both_halves_of_a_split_shot_have_a_picture_of_their_own(rig, tmp_path):
    takes = scene("street", 50), scene("bunny", 50)
    video = rig.client.index(path := write(tmp_path / "a.mp4", *takes), profile="fast").video.id
    rig.drain()
    (keyframe,) = list(rig.client.shots(video))[1].keyframes
    cut = keyframe.time + 0.4
    rig.client.change_edits(video, "Split", put=[shot("a", 2, cut), shot("b", cut, 4)])
    first, second = (half.keyframes[0] for half in list(rig.client.shots(video))[1:])
    picture = np.asarray(Image.open(io.BytesIO(rig.client.keyframe(second))), float)
    closest = np.abs(np.concatenate(takes) - picture).mean(axis=(1, 2, 3)).argmin()
    assert (first, closest) == (keyframe, round(25 * cut))
    path.unlink()
    assert rig.client.keyframe(second) == rig.client.keyframe(first)


def test_changes_are_signed_and_can_be_taken_back_in_turn(desk):
    _, one, other, video = desk
    automatic = chapters(one, video)
    made = one.change_edits(video, "Made", put=[chapter("a", 0, 2, "First")])
    named = other.change_edits(video, "Named", put=[chapter("a", 0, 2, "Second", made.number)])
    other.update(video, Metadata(title="Six"))
    with pytest.raises(ConflictError):
        one.undo(video, made.number)
    one.undo(video, named.number)
    gone = one.undo(video, made.number)
    assert chapters(one, video) == automatic
    one.undo(video, gone.number)
    assert chapters(one, video) == [(0, 2, "First")]
    assert [(change.author, change.summary) for change in one.changes(video)][:4] == [
        ("Näher", "Made"),
        ("Näher", "Undid: Made"),
        ("Näher", "Undid: Named"),
        ("Second", "Changed its title"),
    ]


def test_edits_outlive_indexing_from_scratch_and_a_restored_backup(desk, tmp_path):
    rig, one, _, video = desk
    chosen = Suggestion(provider="found", title="Köln", rank=2)
    card = Card(title="=1+1 <b>", fields=[Card.Field(key="Place", value="Köln", chosen=chosen)])
    one.change_edits(video, "Made", put=[chapter("a", 1, 3, "Kept"), shot("s", 0, 3), Item(id="c", end=2, card=card)])
    before = one.edits(video).items, list(one.changes(video))
    one.reindex(video, from_scratch=True)
    rig.drain()
    rig.reconciler.sweep()
    with Rig(shutil.copytree(tmp_path / "data", tmp_path / "restored")) as restored:
        assert (restored.client.edits(video).items, list(restored.client.changes(video))) == before
        assert restored.client.keyframe(restored.client.outline(video).chapters[0].keyframe)
        assert [one.end for one in restored.client.shots(video)] == [3, 4, 6]


def test_edits_of_an_overwritten_file_are_kept_and_offered_to_its_successor(rig, tmp_path):
    old = rig.client.index(path := write(tmp_path / "a.mp4", scene("car", 75)), profile="fast").video.id
    rig.drain()
    rig.client.change_edits(old, "Made", put=[chapter("a", 0, 2.4, "Kept"), chapter("b", 2.4, 3)])
    new = rig.client.index(write(path, scene("car", 50)), profile="fast").video.id
    rig.drain()
    rig.client.copy_edits(rig.client.edits(new).replaced_video_id, new)
    assert chapters(rig.client, new) == [(0, 2, "Kept")]


def test_an_item_that_makes_no_sense_is_refused(desk):
    _, one, _, video = desk
    wrong = {
        "a frame or more": [
            chapter("a", 1, 1.01),
            chapter("a", 7, 8),
            chapter("a", float("nan"), 2),
            chapter("a", -1, 2),
        ],
        "id is 1 to 40": [chapter("", 0, 1), chapter("a'b", 0, 1)],
        "must be a chapter": [Item(id="a", end=1)],
        "limit is 1,000": [chapter("a", 0, 1, "x" * 1001)],
        "Give a time": [chapter("a", 0, 1, thumbnail=float("inf"))],
        "not the address of a page": [
            Item(id="a", end=1, enrichment=Suggestion(title="x", uri=" JavaScript:alert(1)"))
        ],
    }
    for message, item in ((message, item) for message, items in wrong.items() for item in items):
        with pytest.raises(InvalidArgumentError, match=message):
            one.change_edits(video, "", put=[item])
    assert not list(one.changes(video))


def test_metadata_and_sent_subtitles_are_offered_too_whatever_is_edited_first(rig, tmp_path):
    old = rig.client.index(path := write(tmp_path / "a.mp4", scene("car", 75)), profile="fast").video.id
    rig.drain()
    call(rig, "UpdateVideo", video=old, metadata={"title": "Kept", "house_id": "N-1"})
    call(rig, "ChangeSubtitles", video=old, add=[{"name": "a.srt", "data": b"Corrected"}])
    new = rig.client.index(write(path, scene("car", 50)), profile="fast", metadata=Metadata(house_id="N-2")).video.id
    rig.drain()
    rig.client.change_edits(new, "Made", put=[chapter("a", 0, 1)])
    rig.client.copy_edits(rig.client.edits(new).replaced_video_id, new)
    assert rig.client.video(new).metadata == Metadata(title="Kept", house_id="N-2")
    assert [file.data for file in rig.app.catalog.subtitles.of(new)] == [b"Corrected"]
    assert rig.client.edits(new).replaced_video_id == ""


def test_a_copy_that_conflicts_changes_nothing(rig, tmp_path):
    old = rig.client.index(path := write(tmp_path / "a.mp4", scene("car", 75)), profile="fast").video.id
    rig.drain()
    call(rig, "UpdateVideo", video=old, metadata={"title": "Theirs"})
    call(rig, "ChangeSubtitles", video=old, add=[{"name": "a.srt", "data": b"Corrected"}])
    rig.client.change_edits(old, "Made", put=[chapter("a", 0, 2)])
    new = rig.client.index(write(path, scene("car", 50)), profile="fast").video.id
    rig.drain()
    made = rig.client.change_edits(new, f"Copied the edits of video {old}", put=[chapter("b", 1, 2)])
    with pytest.raises(ConflictError, match="Nothing was changed"):
        rig.client.copy_edits(old, new)
    assert (rig.client.video(new).metadata, rig.app.catalog.subtitles.of(new)) == (Metadata(), [])
    assert (list(rig.client.changes(new)), rig.client.edits(new).replaced_video_id) == ([made], old)


def test_indexing_again_leaves_the_subtitles_and_the_title_that_an_editor_gave(rig, tmp_path):
    (tmp_path / "a.srt").write_text("Wrong")
    video = rig.client.index(path := write(tmp_path / "a.mp4", scene("car", 25)), profile="fast").video.id
    call(rig, "ChangeSubtitles", video=video, add=[{"name": "A.srt", "data": b"Corrected"}])
    call(rig, "UpdateVideo", video=video, metadata={"title": "The editor's"})
    for _ in range(2):
        rig.client.index(path, profile="fast", metadata=Metadata(title="The schedule's", house_id="N-1"))
    assert [file.data for file in rig.app.catalog.subtitles.of(video)] == [b"Corrected"]
    assert rig.client.video(video).metadata == Metadata(title="The editor's", house_id="N-1")
    assert [(change.summary, change.can_undo) for change in rig.client.changes(video)] == [
        ("Kept the editors' title, and not “The schedule's”", False),
        ("Changed its house id", False),
        ("Changed its title", True),
        ("Added the subtitles A.srt", True),
    ]


def test_a_file_beside_the_video_stays_removed_until_it_changes_or_that_is_undone(rig, tmp_path):
    srt(tmp_path / "a.srt", "Wrong")
    video = rig.client.index(path := write(tmp_path / "a.mp4", scene("car", 25)), profile="fast").video.id

    def listed():
        rig.client.index(path, profile="fast")
        return [(file.name, file.beside) for file in rig.client.subtitle_files(video)]

    rig.client.change_subtitles(video, remove=["a.srt"])
    assert listed() == []
    rig.client.undo(video)
    assert listed() == [("a.srt", str(path))]
    rig.client.change_subtitles(video, remove=["a.srt"])
    srt(tmp_path / "a.srt", "Corrected")
    assert listed() == [("a.srt", str(path))]


def test_a_title_that_was_changed_since_it_was_read_is_a_conflict(desk):
    rig, one, _, video = desk
    asked = {"video": video, "update_mask": {"paths": ["title"]}, "seen": {}}
    call(rig, "UpdateVideo", metadata={"title": "First"}, **asked)
    with pytest.raises(grpc.RpcError, match="ABORTED"):
        call(rig, "UpdateVideo", metadata={"title": "Second"}, **asked)
    assert one.video(video).metadata.title == "First"


def test_a_keyframe_can_be_had_by_its_time(desk):
    rig, one, _, video = desk
    for shot in one.shots(video):
        assert call(rig, "GetKeyframe", video=video, time=shot.start).jpeg == one.keyframe(shot.keyframes[0])


def test_links_take_their_context_from_editors_chapters_and_lead_to_editors_shots(rig, tmp_path):
    street = frames(BIKES)
    files = {"anchor": (street[138:186], street[77:137]), "alike": (scene("bunny", 50), street[188:241])}
    anchor, alike = (
        rig.client.index(write(tmp_path / f"{name}.mp4", *takes), profile="fast").video.id
        for name, takes in files.items()
    )
    rig.drain()

    def best(**options):
        return rig.client.links(anchor, 0, 1.92, by="shot", **options)[0].hit

    alone, in_context = best(context=False), best()
    assert (alone.video_id, alone.start, alone.end) == (alike, 2, 4.12)
    assert in_context.score != alone.score
    made = rig.client.change_edits(anchor, "Made", put=[chapter("a", 0, 1.92)])
    assert best().score == alone.score
    rig.client.change_edits(anchor, "Moved", put=[chapter("a", 0, 99, revision=made.number)])
    assert best().score == in_context.score

    rig.client.change_edits(alike, "Moved the cut", put=[shot("a", 0, 1.8), shot("b", 1.8, 99)])
    assert (best().start, best().end, best().timecode) == (1.8, 4.12, "00:00:01:20")
