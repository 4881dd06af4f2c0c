"""A deleted video can be restored for a time, and nothing deletes one that is on legal hold."""

import pytest

from rushes import Metadata
from rushes.errors import InvalidArgumentError, NotFoundError
from rushes_services.api.retention import apply_rules, empty_trash
from rushes_services.platform.access_settings import Retention
from tests.access.conftest import ids
from tests.programs import rushes

pytestmark = pytest.mark.slow

DAY = 86_400


def after(archive, days):
    archive.skipped_seconds += days * DAY
    apply_rules(archive.app)
    empty_trash(archive.app)
    archive.reconciler.sweep()


def test_a_deleted_upload_is_restored_whole_and_in_the_end_is_gone_from_every_store(archive):
    client = archive.client
    empty = archive.snapshot()
    video = client.upload(archive.file("a.mp4"), profile="fast", metadata=Metadata(title="Kept")).video.id
    archive.drain()
    whole = archive.snapshot()

    client.delete(video)
    after(archive, 29)
    assert ids(client) == list(client.search("a rabbit", rank_all=True)) == []
    assert [each.id for each in client.deleted_videos()] == [video]
    assert client.restore(video).metadata.title == "Kept"
    assert archive.snapshot() == whole

    client.delete(video)
    after(archive, 29)
    assert [each.id for each in client.deleted_videos()] == [video]
    after(archive, 2)
    after(archive, 1)
    assert archive.snapshot() == empty
    with pytest.raises(NotFoundError):
        client.restore(video)


def test_a_deleted_file_can_be_indexed_again_and_the_first_video_still_restored(archive):
    client, first = archive.client, archive.add("a.mp4", title="First")
    client.delete(first)
    second = client.index(archive.media / "a.mp4", profile="fast").video.id
    archive.drain()
    client.restore(first)
    assert ids(client) == [first, second]
    assert client.video(archive.media / "a.mp4").id == second


def test_a_rule_shows_what_it_would_take_and_takes_it_only_once_enabled(archive):
    client = archive.client
    due, held, edited = (archive.add(f"feeds/{name}.mp4") for name in ("due", "held", "edited"))
    elsewhere = archive.add("feeds 2/a.mp4")
    client.set_legal_hold(held)
    client.update(edited, Metadata(title="Worth keeping"))
    rule = archive.app.settings.retention["feeds"] = Retention(folder=str(archive.media / "feeds"), days=7)
    after(archive, 8)
    recent = archive.add("feeds/recent.mp4")

    (shown,) = client.preview_retention()
    assert (shown.enabled, shown.count, [video.id for video in shown.videos]) == (False, 1, [due])
    assert len(ids(client)) == 5
    archive.app.settings.retention["feeds"] = rule.model_copy(update={"enabled": True})
    after(archive, 0)
    assert ids(client) == [held, edited, elsewhere, recent]
    assert [video.id for video in client.deleted_videos()] == [due]


def test_a_hold_keeps_a_video_from_people_and_from_the_emptying_of_the_trash(archive):
    client = archive.client
    kept, deleted = archive.add("a.mp4"), archive.add("b.mp4")
    client.delete(deleted)
    for video in (kept, deleted):
        client.set_legal_hold(video)
        with pytest.raises(InvalidArgumentError, match="is on legal hold"):
            client.delete(video, erase=True)
    after(archive, 365)
    assert (ids(client), [video.id for video in client.deleted_videos()]) == ([kept], [deleted])
    client.set_legal_hold(deleted, hold=False)
    after(archive, 0)
    assert list(client.deleted_videos()) == []


def test_the_commands_restrict_hold_delete_restore_and_erase(archive):
    video = archive.add("a.mp4")

    def run(*arguments, **options):
        return rushes("--server", archive.address, "--token", "owner", *arguments, **options)

    run("edit", video, "--embargo-until", "2099-03-01 18:00Z", "--restrict-to", "legal", "--rights", "Licensed")
    run("rights", "set", video, "--start", "0", "--end", "0.04", "--rights", "restricted", "--rights-holder", "AP")
    assert "restricted; holder AP" in run("rights", "show", video).out
    assert "--include-restricted" in run("export", video, "--format", "edl", "-o", "-", status=1).err
    run("hold", video)
    assert "legal hold" in run("delete", video, status=1).err
    run("hold", "--release", video)
    run("delete", video)
    assert [each["id"] for each in run("trash", "list", "--json").lines] == [video]
    run("trash", "restore", video)
    assert archive.client.video(video).metadata.restrict_to == ["legal"]
    run("delete", video, "--erase")
    actions = [event["action"] for event in run("audit", "--video", video, "--json").lines]
    assert actions[:3] == ["erased", "restored", "deleted"]
