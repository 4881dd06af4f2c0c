"""Channels: their schedule, their gaps, their retention, and a full disk. The network is in test_protocols.py."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest

from rushes import Metadata
from rushes.errors import NotFoundError, UnavailableError
from rushes.store.catalog import leases
from rushes.store.catalog.channels import Channel
from rushes.store.catalog.leases import Lease
from rushes.store.catalog.records import Profile
from rushes.v1.video_pb2 import STATE_PARTIAL
from rushes_services.api.retention import apply_rules
from rushes_services.platform.access_settings import Retention
from rushes_services.platform.outages import Stopping
from rushes_services.recorder.channel import ChannelRecorder
from tests.feeds import cut
from tests.footage import scene, write
from tests.live.studio import cuts, seal
from tests.pipeline.rig import Rig

LEASE = Lease(leases.of_channel("news"), "a recorder", 10**10)


def station(folder, limits=None, **channel):
    channel = {"url": "udp://127.0.0.1:9", "profile": "fast"} | channel
    rig = Rig(folder / "data", channels={"news": channel}, limits=limits or {})
    rig.app.catalog.channels.declare([Channel("news", channel.get("always_on", False), Profile.FAST)])
    rig.app.catalog.leases.take(LEASE)
    return rig


def set_clock(rig, *time_of_day):
    wanted = datetime(2031, 5, 6, *time_of_day).astimezone(UTC).timestamp()
    rig.skipped_seconds += wanted - rig.app.catalog.database.now()


def on_air(rig, file, each_segment=lambda: None):
    """Runs the channel's recorder for one connection, which gives a file's segments as the rig's clock passes them."""

    class Connection:
        def run(self, request, _):
            began = now()
            stream, pieces = cut(file.read_bytes(), is_on_air=True, resumption=request.resumption, clock=lambda: began)
            yield stream
            for piece in pieces:
                rig.skipped_seconds += began + piece.end - stream.origin - now()
                yield piece
                each_segment()

    def once():
        if next(tries):
            raise Stopping

    now, tries = rig.app.catalog.database.now, iter(range(2))
    with suppress(Stopping):
        ChannelRecorder(rig.app, Connection(), "news", rig.app.settings.channels["news"], LEASE).run(once)


def test_an_editors_recording_has_the_time_of_day_and_shows_a_dropout_as_a_gap(tmp_path, checkpoint, silent):
    with station(tmp_path) as rig:
        with pytest.raises(NotFoundError, match="Choose from news"):
            rig.client.start_channel("sport")
        set_clock(rig, 18, 0, 0)
        video = rig.client.start_channel("News", Metadata(title="Six"))
        assert rig.client.start_channel("news").id == video.id
        on_air(rig, silent)
        (channel,) = rig.client.channels()
        assert (channel.state, channel.problem) == ("waiting", "Its feed has dropped out.")
        set_clock(rig, 18, 0, 40)
        on_air(rig, silent)
        rig.client.stop_recording(video.id)
        rig.drain()
        live = rig.client.video(video.id)

        rig.skipped_seconds += 10
        seal(rig)
        finished = rig.client.video(video.id)
        for each in (live, finished):
            (gap,) = each.gaps
            assert (each.start_timecode[:8], each.date) == ("18:00:00", "2031-05-06")
            assert (gap.start, gap.end) == (pytest.approx(12), pytest.approx(40, abs=1))
        assert (finished.state, finished.metadata.fields["Channel"]) == (STATE_PARTIAL, "news")
        assert cuts(rig, video.id) == pytest.approx([0, 3, 7, gap.end, gap.end + 3, gap.end + 7])
        assert list(rig.client.cues(video.id)) == []
        assert rig.client.channels()[0].state == "idle"


def test_a_recording_that_is_stopped_has_all_that_was_on_air_until_then(tmp_path, checkpoint, silent):
    def stop_at_five():
        if rig.client.video(video.id).duration == 4:
            rig.skipped_seconds += 1
            rig.client.stop_recording(video.id)

    with station(tmp_path) as rig:
        video = rig.client.start_channel("news")
        on_air(rig, silent, stop_at_five)
        assert [(each.duration, each.recording.state) for each in rig.client.videos()] == [(6, "ended")]


def test_a_channel_that_is_always_on_is_cut_on_the_hour_and_no_frame_falls_between(tmp_path, checkpoint, silent):
    with station(tmp_path, always_on=True) as rig:
        set_clock(rig, 17, 59, 56)
        on_air(rig, silent)
        rig.skipped_seconds += 601
        seal(rig)
        first, second = rig.client.videos()
        assert (first.metadata.title, second.metadata.title) == ("news 2031-05-06 17:59", "news 2031-05-06 18:00")
        begins = (second.recording.start_time.ToMilliseconds() - first.recording.start_time.ToMilliseconds()) / 1000
        assert begins == pytest.approx(4.8, abs=0.002)  # the first keyframe after the hour
        assert first.duration >= 4.8
        assert (second.duration, cuts(rig, second.id)) == (pytest.approx(7.2), [0, 2.2])

        rig.app.settings.retention["news"] = Retention(channel="News", days=7, enabled=True)
        rig.client.update(first.id, Metadata(title="Worth keeping"))
        for days, expected in ((6, [first.id, second.id]), (2, [first.id])):
            rig.skipped_seconds += days * 86400
            apply_rules(rig.app)
            assert [video.id for video in rig.client.videos()] == expected


def test_nothing_is_deleted_without_a_rule(tmp_path, checkpoint, silent):
    with station(tmp_path, always_on=True) as rig:
        set_clock(rig, 17, 30, 0)
        on_air(rig, silent)
        rig.skipped_seconds += 10 * 365 * 86400
        seal(rig)
        apply_rules(rig.app)
        assert [video.recording.state for video in rig.client.videos()] == ["complete"]


def test_a_feed_that_comes_back_in_another_codec_goes_on_in_a_new_video(tmp_path, checkpoint, silent):
    with station(tmp_path) as rig:
        rig.client.start_channel("news", Metadata(title="Six"))
        on_air(rig, silent)
        on_air(rig, write(tmp_path / "other.ts", scene("car", 75), codec="mpeg2video"))
        listed = [(each.metadata.title, round(each.duration), each.recording.state) for each in rig.client.videos()]
        assert listed == [("Six", 12, "ended"), ("Six", 3, "recording")]


def test_a_channel_that_is_always_on_stays_restricted_after_a_break(tmp_path, checkpoint, silent):
    with station(tmp_path, always_on=True) as rig:
        set_clock(rig, 17, 30, 0)
        on_air(rig, silent)
        (first,) = rig.client.videos()
        rig.client.update(first.id, Metadata(restrict_to=["legal"]))
        on_air(rig, write(tmp_path / "other.ts", scene("car", 75), codec="mpeg2video"))
        assert [video.metadata.restrict_to for video in rig.client.videos()] == [["legal"], ["legal"]]


def test_a_full_disk_stops_a_recording_with_the_cause_and_what_it_had_is_kept(
    tmp_path, checkpoint, silent, monkeypatch
):
    def fill_the_disk():
        if rig.client.video(video.id).duration == 8:
            monkeypatch.setattr(rig.app.blobs, "put", no_room)
            monkeypatch.setattr(rig.app.blobs, "writing", no_room)

    def no_room(*_):
        with open("/dev/full", "wb", buffering=0) as full:  # noqa: PTH123
            full.write(b"x")

    with station(tmp_path) as rig:
        video = rig.client.start_channel("news")
        on_air(rig, silent, fill_the_disk)
        assert "The disk is full" in rig.client.video(video.id).recording.problem
        rig.bus.messages.clear()
        seal(rig)
        assert rig.client.video(video.id).recording.state == "ended"

        monkeypatch.undo()
        seal(rig)
        assert cuts(rig, video.id) == [0, 3, 7]
        assert "The disk is full" in rig.client.video(video.id).warnings[-1]


def test_recording_leaves_room_on_the_disk(tmp_path, checkpoint):
    with (
        station(tmp_path, limits={"free_space": "1000 TiB"}) as rig,
        pytest.raises(UnavailableError, match="disk is full"),
    ):
        rig.client.start_channel("news")


def test_a_channel_cannot_be_started_with_no_recorder(tmp_path, checkpoint):
    with station(tmp_path) as rig:
        rig.app.catalog.leases.release(LEASE)
        assert rig.client.channels()[0].state == "no_recorder"
        with pytest.raises(UnavailableError, match="No recorder is running"):
            rig.client.start_channel("news")
