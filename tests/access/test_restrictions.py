"""Embargoes and restrictions hold from a video's first moment, whichever way they are set."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes import Client, Metadata
from rushes.errors import InvalidArgumentError, NotFoundError, RushesError, UnauthenticatedError
from rushes.store.catalog.metadata import write_metadata
from rushes.types import metadata as stored
from rushes.types.search import SearchScope
from rushes.types.viewers import Viewer
from rushes_services.api.webhooks import Sender
from rushes_services.platform.rules import Rules
from rushes_services.platform.settings import Settings, Webhook
from tests.access.conftest import Archive, ids
from tests.receivers import SECRET, Receiver

pytestmark = pytest.mark.slow

GROUPS = st.lists(st.sampled_from(["News", "legal", "É, 'x' %"]), unique=True, max_size=2).map(tuple)


def test_the_catalog_hides_just_what_a_viewer_may_not_know_of(archive):
    video, catalog = archive.add("a.mp4"), archive.app.catalog

    @given(st.sampled_from(["", "1970-01-01T00:01:40Z"]), GROUPS, GROUPS, GROUPS, st.sampled_from([99, 100]))
    def agree(embargo, excepted, admitted, theirs, now):
        metadata = stored.Metadata(embargo_until=embargo, embargo_except=excepted, restrict_to=admitted)
        with catalog.database.writing() as connection:
            write_metadata(connection, {video: metadata})
        viewer = Viewer(frozenset(map(str.casefold, theirs)), now)
        is_held_back = embargo and now < 100 and not set(excepted) & set(theirs)
        expected = not is_held_back and (not admitted or bool(set(admitted) & set(theirs)))
        assert viewer.may_know_of(metadata) == expected
        assert bool(catalog.videos.get_many([video], scope=SearchScope(viewer=viewer))) == expected
        assert bool(catalog.searchable.serving_runs(SearchScope(viewer=viewer))) == expected

    agree()


def test_an_embargo_holds_before_indexing_begins_and_lifts_at_midnight_in_the_librarys_zone(tmp_path, checkpoint):
    with Archive(tmp_path, time_zone="Asia/Tokyo") as archive, archive.client_of("Reader", "reader") as reader:
        embargoed = Metadata(embargo_until="1 March 2099")
        video = archive.client.upload(archive.file("a.mp4"), profile="fast", metadata=embargoed).video
        assert (video.metadata.embargo_until, ids(reader)) == ("2099-02-28T15:00:00Z", [])
        archive.drain()
        archive.skipped_seconds += (
            datetime(2099, 2, 28, 14, 59, tzinfo=UTC).timestamp() - archive.app.catalog.database.now()
        )
        assert list(reader.search("a rabbit", rank_all=True)) == []
        archive.skipped_seconds += 61
        assert [hit.video_id for hit in reader.search("a rabbit", rank_all=True)] == [video.id]


def test_a_folders_rule_holds_for_new_and_earlier_files_and_yields_to_an_editor(archive):
    earlier, outside = archive.add("legal/earlier.mp4"), archive.add("legality/a.mp4")
    rule = {"folder": str(archive.media / "legal"), "restrict_to": "Legal"}
    archive.app.rules = Rules(Settings(rules={"legal": rule}))
    archive.app.rules.apply_to_earlier_videos(archive.app.catalog)
    later = archive.add("legal/2027/later.mp4")
    with archive.client_of("Reader", "reader") as reader, archive.client_of("Lawyer", "reader", "legal") as lawyer:
        assert (ids(reader), ids(lawyer)) == ([outside], [earlier, outside, later])

        archive.client.update(later, Metadata(), replace=["restrict_to"])
        archive.client.index(archive.media / "legal/2027/later.mp4", profile="fast")
        archive.app.rules.apply_to_earlier_videos(archive.app.catalog)
        assert ids(reader) == [outside, later]


def test_a_table_restricts_videos_and_records(archive):
    video, table = archive.add("a.mp4"), archive.media / "table.csv"
    rows = "a.mp4;;Legal, news;;Licenced;uk\n;T-1;;31/12/2099 18:00;;\n;T-2;;soon;;\n"
    table.write_text(f"The list\n\nFILE;House ID;Restrict To;embargo until;Rights status;Territories\n{rows}")
    answer = archive.client.import_table(table)
    assert (answer.changed, answer.created, answer.refused) == (1, 1, 1)
    metadata = archive.client.video(video).metadata
    assert (metadata.restrict_to, metadata.rights.status, metadata.rights.territories) == (
        ["Legal", "news"],
        "licensed",
        ["GB"],
    )
    with archive.client_of("Reader", "reader") as reader:
        assert list(reader.search('"T-1"', sources=["metadata"])) == ids(reader) == []
    assert archive.client.import_table(table).changed == 0


def test_the_bytes_of_a_hidden_video_make_a_video_of_their_own_and_change_nothing_of_it(archive):
    file = archive.file("a.mp4")
    hidden = archive.client.upload(file, profile="fast", metadata=Metadata(restrict_to=["legal"], title="Secret")).video
    archive.drain()
    with archive.client_of("Editor", "editor") as editor:
        first, second = (editor.upload(file, profile="fast", metadata=Metadata(title="Mine")) for _ in range(2))
        fresh = editor.upload(archive.file("b.mp4"), profile="fast")
        assert (first.outcome, first.video.state) == (fresh.outcome, fresh.video.state)
        assert second.video.id == first.video.id != hidden.id
        archive.drain()
        archive.client.delete(first.video.id, erase=True)
    archive.reconciler.sweep()
    assert archive.client.video(hidden.id).metadata.title == "Secret"
    assert b"".join(archive.client.export_clips(archive.client.search("Secret", sources=["metadata"]), "clips"))


def test_an_outsider_cannot_open_a_hidden_record_by_sending_its_file_or_by_making_its_double(archive):
    table = archive.media / "table.csv"
    rows = "T-1,One,legal,\nT-2,Two,,2099-01-01\nT-3,Three,legal,\nT-4,Four,legal,"
    table.write_text(f"House ID,Title,Restrict to,Embargo until\n{rows}")
    archive.client.import_table(table)
    with archive.client_of("Editor", "editor", "sport") as editor:
        editor.upload(archive.file("a.mp4"), metadata=Metadata(house_id="T-1", restrict_to=["sport"]))
        editor.upload(archive.file("T-2.mp4"), metadata=Metadata(embargo_until="2001-01-01"))
        with pytest.raises(NotFoundError):
            editor.create_recording("feed.ts", metadata=Metadata(house_id="T-4", restrict_to=["sport"]))
        assert ids(editor) == []
        table.write_text("House ID\nT-3")
        double = editor.import_table(table).changes[0].video_id
        archive.add("T-3.mp4")
        assert ids(editor) == [double]


def test_a_hidden_videos_file_is_missing_for_an_outsider_by_every_path(archive):
    archive.add("real/a.mp4", restrict_to=["legal"])
    archive.client.delete(archive.add("deleted.mp4", restrict_to=["legal"]))
    (archive.media / "link").symlink_to("real")
    archive.file("real/b.mp4")
    archive.client.index(archive.media / "link/b.mp4", profile="fast", metadata=Metadata(restrict_to=["legal"]))
    (archive.media / "real/a.mp4").touch()
    with archive.client_of("Editor", "editor") as editor:

        def refusal(name, start="", **options):
            with pytest.raises(RushesError) as raised:
                editor.index(f"{start}{archive.media}/{name}", **options)
            return raised.type, str(raised.value).replace(Path(name).name, "")

        for name in ("real/a.mp4", "link/a.mp4", "real/b.mp4", "deleted.mp4"):
            assert refusal(name) == refusal(name, "file:///") == refusal("none.mp4")
        assert refusal("real/a.mp4", growing=True) == refusal("none.mp4", growing=True)
        assert ids(editor) == []


def test_a_file_in_the_place_of_a_hidden_videos_is_hidden_too(archive):
    archive.add("corrected.mp4", embargo_until="2099-01-01")
    archive.add("corrected.mp4")
    archive.client.delete(archive.add("deleted.mp4", restrict_to=["legal"]))
    archive.client.index(archive.media / "deleted.mp4", profile="fast")
    archive.add("lifted.mp4", embargo_until="2001-01-01")
    successor = archive.add("lifted.mp4")
    with archive.client_of("Reader", "reader") as reader:
        assert (len(ids(archive.client)), len(ids(reader))) == (5, 2)
        assert reader.video(successor).metadata.embargo_until == ""


@pytest.mark.parametrize("way", ["a rule", "indexing it again", "copying edits"])
def test_an_embargo_that_has_ended_gives_way_to_one_that_has_not(archive, way):
    client, video = archive.client, archive.add("news/a.mp4")
    client.update(video, Metadata(embargo_until="2001-01-01"))
    if way == "a rule":
        rule = {"folder": str(archive.media / "news"), "embargo_until": "2099-01-01 00:00Z"}
        Rules(Settings(rules={"news": rule})).apply_to_earlier_videos(archive.app.catalog)
    elif way == "indexing it again":
        client.index(archive.media / "news/a.mp4", metadata=Metadata(embargo_until="2099-01-01 00:00Z"))
    else:
        source = archive.add("b.mp4", embargo_until="2099-01-01 00:00Z")
        client.update(source, Metadata(title="Secret"))
        client.copy_edits(source, video)
    assert client.video(video).metadata.embargo_until == "2099-01-01T00:00:00Z"


def test_a_progress_stream_ends_when_its_video_is_hidden(archive):
    video = archive.client.index(archive.file("a.mp4"), profile="fast").video
    with archive.client_of("Reader", "reader") as reader:
        progress = reader.watch(video.id)
        next(progress)
        archive.client.update(video.id, Metadata(restrict_to=["legal"]))
        with pytest.raises(NotFoundError, match="No video has"):
            list(progress)


def test_a_webhook_hears_of_a_hidden_video_only_once_it_may(archive):
    with Receiver() as website, Receiver() as mam:
        hooks = {
            "website": Webhook(url=website.url, secret=SECRET),
            "mam": Webhook(url=mam.url, secret=SECRET, groups=["Legal"]),
        }
        archive.app.settings.webhooks.update(hooks)
        archive.app.catalog.deliveries.subscribe(dict.fromkeys(hooks, ("video.ready", "video.deleted")), only=True)
        kept, erased = (archive.add(name, restrict_to=["legal"]) for name in ("a.mp4", "b.mp4"))

        def heard():
            for name in hooks:
                Sender(archive.app, name).send_due(lambda: False)
            return [[(event["type"], event["video"]["id"]) for event in each.events] for each in (website, mam)]

        assert heard() == [[], [("video.ready", kept), ("video.ready", erased)]]
        archive.client.delete(erased, erase=True)
        archive.client.update(kept, Metadata(), replace=["restrict_to"])
        to_website, to_mam = heard()
        assert (to_website, to_mam[-1]) == ([("video.ready", kept)], ("video.deleted", erased))


def test_a_token_is_named_limited_listed_and_revoked_while_the_server_runs(archive):
    admin = archive.client
    brief, lasting = admin.create_token("Brief", days=1), admin.create_token("Playout", "editor", groups=["sport"])
    with Client(archive.address, token=brief.secret) as first, Client(archive.address, token=lasting.secret) as second:
        assert (first.session().role, second.session().role, second.session().author) == ("reader", "editor", "Playout")
        archive.skipped_seconds += 86_401
        admin.revoke_token(lasting.id)
        for client in (first, second):
            with pytest.raises(UnauthenticatedError):
                client.session()
    assert [(token.name, token.state, token.secret) for token in admin.tokens()] == [
        ("Brief", "expired", ""),
        ("Playout", "revoked", ""),
    ]
    with pytest.raises(InvalidArgumentError, match="is not a role"):
        admin.create_token("Root", "owner")
