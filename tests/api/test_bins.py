"""Bins and their exports, through a real server that has tokens."""

import io
import math
import zipfile
from fractions import Fraction

import pycmx
import pytest
from PIL import Image

from rushes import Client, Clip, Metadata
from rushes.errors import InvalidArgumentError, NotFoundError, PermissionDeniedError, RushesError
from rushes.v1.bins_pb2 import BinClip
from tests.footage import scene, write
from tests.programs import rushes, serving

TOKENS = {"ann": "ann:0123456789abcdef", "bob": "bob:0123456789abcdef", "desk": "desk-0123456789abcdef"}
ADMIN = "admin-0123456789abcdef"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("masters")


@pytest.fixture(scope="module")
def server(tmp_path_factory, folder, checkpoint):
    env = {"RUSHES_TOKENS_READER": ",".join(TOKENS.values()), "RUSHES_TOKENS_ADMIN": ADMIN}
    with serving(tmp_path_factory.mktemp("bins") / "data", env=env | {"RUSHES_MEDIA_FOLDERS": str(folder)}) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def admin(server):
    with Client(server.grpc, token=ADMIN) as client:
        yield client


@pytest.fixture
def ann(server):
    with Client(server.grpc, token=TOKENS["ann"]) as client:
        yield client
        for entry in client.bins():
            client.delete_bin(entry.id)


@pytest.fixture(scope="module")
def videos(admin, folder):
    """Ids, by the stem of the file's name."""
    write(folder / "pal.mov", scene("street", 25), tags={"timecode": "10:00:00:00"})
    write(folder / "ntsc.mp4", scene("car", 25), rate=Fraction(30000, 1001))
    write(folder / "tape.mp4", scene("bunny", 25))
    write(folder / "doomed.mp4", scene("bunny", 24))
    Image.fromarray(scene("car", 1)[0]).save(folder / "photo.png")
    added = {path.stem: admin.index(path, profile="fast").video.id for path in sorted(folder.iterdir())}
    for video in added.values():
        admin.wait(video)
    return added


def filled(client, *videos):
    return client.add_to_bin(client.create_bin("Floods").id, [Clip(video=name, start=0, end=0.4) for name in videos])


def blamed(check):
    """The places of the clips that each refused format blames."""
    return {form.name: [list(one.places) for one in form.problems] for form in check.formats if form.problems}


def test_whoever_has_the_address_may_change_a_bin_and_only_its_owner_or_an_admin_may_list_or_delete_it(
    server, admin, ann, videos
):
    made = filled(ann, videos["pal"])
    with Client(server.grpc, token=TOKENS["bob"], author="ann") as bob:
        bob.add_to_bin(made.id, [Clip(video=videos["pal"], start=0.4, end=0.8)])
        seen = bob.update_bin(made.id, name="Storms", form="CSV")
        assert (list(bob.bins()), seen.can_delete) == ([], False)
        with pytest.raises(PermissionDeniedError, match="Only ann, who made “Storms”"):
            bob.delete_bin(made.id)
        with pytest.raises(PermissionDeniedError):
            list(bob.bins(all_owners=True))
    rows = [(row.video_title, row.timecode, row.author) for row in ann.bin(made.id).clips]
    assert rows == [("pal.mov", "10:00:00:00", "ann"), ("pal.mov", "10:00:00:10", "bob")]
    assert b"".join(ann.export_bin(made.id)).decode("utf-8-sig").startswith("name,title")
    assert [(one.name, one.clip_count, one.can_delete) for one in ann.bins()] == [("Storms", 2, True)]
    assert made.id in [one.id for one in admin.bins(all_owners=True)]
    for _ in range(2):
        admin.delete_bin(made.id)
    with pytest.raises(NotFoundError):
        ann.bin(made.id)


def test_a_token_with_no_name_keeps_its_bins_whatever_name_its_holder_gives(server):
    with Client(server.grpc, token=TOKENS["desk"], author="Cy") as first:
        made = first.create_bin("Desk")
    with Client(server.grpc, token=TOKENS["desk"], author="Cyril") as second:
        assert [(one.id, one.can_delete) for one in second.bins()] == [(made.id, True)]


def test_a_deleted_video_is_named_by_its_last_title_and_blocks_no_format(admin, ann, videos):
    made = filled(ann, videos["doomed"], videos["pal"])
    ann.add_to_bin(made.id, [BinClip(id="old", clip=Clip(video="0" * 16, end=1), video_title="Long gone")])
    admin.update(videos["doomed"], Metadata(title="Harbour at dawn"))
    admin.delete(videos["doomed"])
    rows = [(row.video_title, row.video_deleted) for row in ann.bin(made.id).clips]
    assert rows == [("Harbour at dawn", True), ("pal.mov", False), ("Long gone", True)]
    check = ann.check_export(bin_id=made.id)
    assert [(problem.cause, list(problem.clip_ids)) for problem in check.left_out] == [
        ("Harbour at dawn has been deleted from the library.", [made.clips[0].id]),
        ("Long gone has been deleted from the library.", ["old"]),
    ]
    assert blamed(check) == {}
    files = {form.name: b"".join(ann.export_bin(made.id, form.name)) for form in check.formats}
    edl = pycmx.parse_cmx3600(io.StringIO(files["edl"].decode()))
    assert (edl.title, [event.edits[0].source_out for event in edl.events]) == ("Floods", ["10:00:00:10"])
    assert zipfile.ZipFile(io.BytesIO(files["clips"])).namelist() == ["001 pal 10000000.mp4"]


def test_the_check_flags_the_rows_for_which_an_export_is_refused_in_the_same_words(ann, videos, folder):
    made = ann.create_bin("Mixed")
    ann.add_to_bin(made.id, [Clip(video=videos["pal"], start=50, end=60)])
    names = ("pal", "ntsc", "tape", "photo")
    made = ann.add_to_bin(made.id, [Clip(video=videos[name], start=0, end=0.4) for name in names])
    (folder / "tape.mp4").rename(folder / "away")
    check = ann.check_export(bin_id=made.id)
    assert blamed(check) == {"edl": [[2]], "ale": [[2]], "clips": [[4], [3]]}
    assert list(check.formats[0].problems[0].clip_ids) == [made.clips[2].id]
    assert [list(problem.places) for problem in check.left_out] == [[0]]
    for form in check.formats:
        if not form.problems:
            assert b"".join(ann.export_bin(made.id, form.name))
            continue
        with pytest.raises(RushesError) as refusal:
            next(ann.export_bin(made.id, form.name))
        assert str(refusal.value) == f"{form.problems[0].cause} Export otio or xml instead."

    assert blamed(ann.check_export(videos["tape"])) == {"clips": [[0]]}
    (folder / "away").rename(folder / "tape.mp4")
    assert blamed(ann.check_export(videos["tape"])) == {}
    assert {form.problems[0].cause[:27] for form in ann.check_export(videos["pal"], by="chapter").formats} == {
        "pal.mov has no chapters yet"
    }


@pytest.mark.parametrize(
    "row",
    [
        BinClip(clip=Clip(video="0" * 16, end=1), video_title="It has no id"),
        BinClip(id="a", clip=Clip(video="0" * 16, start=2, end=1), video_title="Backwards"),
        BinClip(id="a", clip=Clip(video="0" * 16, end=math.nan), video_title="Endless"),
        BinClip(id="a", clip=Clip(video="x\0", end=1), video_title="Null"),
        BinClip(id="a", clip=Clip(video="0" * 16, end=1, note="n" * 10_001), video_title="Wordy"),
        BinClip(id="a", clip=Clip(video="mistyped", end=1)),
        BinClip(id="a", clip=Clip(video="/mistyped.mp4", end=1), video_title="Not an id"),
    ],
    ids=lambda row: row.video_title,
)
def test_a_wrong_clip_is_refused_with_all_that_came_with_it(ann, videos, row):
    made = ann.create_bin("Strict")
    with pytest.raises((InvalidArgumentError, NotFoundError)):
        ann.add_to_bin(made.id, [Clip(video=videos["pal"], end=1), row])
    assert ann.bin(made.id).clip_count == 0


def test_the_commands_fill_order_and_export_a_bin(server, ann, videos, folder):
    def bins(*arguments, status=0):
        return rushes("--server", server.grpc, "--token", TOKENS["ann"], "bins", *arguments, status=status)

    (made,) = bins("create", "Six", "--json").lines
    ann.add_to_bin(made["id"], [Clip(video=videos["ntsc"], end=0.4)])
    (changed,) = bins("add", "Six", folder / "pal.mov", "--start=0.4", "--note=Wide", "--json").lines
    ntsc, pal = (row["id"] for row in changed["clips"])
    bins("move", f"https://rushes.example/bins/{made['id']}", pal, "--before", ntsc)
    shown = bins("show", "Six").out
    assert shown.index("Wide") < shown.index("ntsc.mp4") < shown.index("An EDL has one frame rate, here 25")
    bins("remove", "Six", ntsc)
    assert "10:00:00:10 10:00:01:00" in bins("export", "Six").out
    bins("restore", "Six", "--all")
    assert [row.id for row in ann.bin(made["id"]).clips] == [pal, ntsc]
    checked = rushes("--server", server.grpc, "--token", TOKENS["ann"], "export", videos["photo"], "--check").out
    assert [line.split()[0] for line in checked.splitlines() if " no " in line] == ["clips"]
    bins("delete", "Six", "--yes")
    assert "no bins" in bins("list").err
