"""A video that is decoded in parts gives just what it gives when it is decoded whole."""

import random
from contextlib import ExitStack, closing

import psutil
import pytest

from rushes.segment.cues import Cue
from rushes.store.files import LocalFile
from rushes_services.decode import protocol
from rushes_services.decode.hardware import VIDEOS_PER_GPU, HardwareDecoders
from rushes_services.decode.parts import Decoders, PartedDecoders
from rushes_services.platform.metrics import DECODED_PARTS
from tests.footage import bars, black, dissolve, scene, write
from tests.programs import eventually

CODINGS = {
    "open-gop.mp4": {"x264-params": "open-gop=1:keyint=40"},
    "xdcam.mxf": {"codec": "mpeg2video", "b": "2M", "bf": "2", "g": "12"},
    "off-air.ts": {},
}


def programme():
    """A minute of cuts, dissolves, black and a freeze, after bars."""
    chance, shots = random.Random(0), [bars(40), black(30)]
    for number in range(28):
        shot = scene(("bunny", "street", "car")[number % 3], chance.randint(30, 60))
        shots.append(dissolve(shots.pop(), shot, 12) if number % 5 == 4 else shot)
        shots += {9: [black(25)], 17: [shot[-1:].repeat(70, axis=0)]}.get(number, [])
    return shots


@pytest.fixture(scope="module")
def decoders():
    with closing(Decoders("rushes_services.decode.child")) as decoders:
        yield decoders


def split(decoders, path, count):
    """Returns all but the progress, each kind of event apart; and how many parts took over."""
    used = DECODED_PARTS.labels("used")._value
    before, pool = used.get(), PartedDecoders(decoders, count, part_seconds=(12, 18))
    events = list(pool.split(protocol.Split(LocalFile(path), (2, 64)), lambda: None))
    assert pool.at_work.count == pool.parts.count == 0
    samples = [event for event in events if isinstance(event, protocol.Sample)]
    others = [event for event in events if not isinstance(event, protocol.Sample | protocol.Progress)]
    return (samples, others), used.get() - before


@pytest.mark.slow
@pytest.mark.parametrize("name", CODINGS)
def test_parts_give_the_same_shots_pictures_cues_and_length(decoders, tmp_path, name):
    path = write(tmp_path / name, *programme(), **CODINGS[name])
    (whole, _), (parted, handovers) = split(decoders, path, 1), split(decoders, path, 3)
    assert parted == whole
    assert {event.kind for event in whole[1] if isinstance(event, Cue)} == {"bars", "black", "freeze"}
    assert handovers == 0 if name.endswith(".ts") else handovers >= 2  # A transport stream's clock may jump.


@pytest.mark.slow
def test_damage_in_a_later_part_and_a_video_of_one_shot_come_out_the_same(decoders, tmp_path):
    damaged = write(tmp_path / "damaged.mkv", *programme(), g="25")
    content = bytearray(damaged.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 20_000] = bytes(20_000)
    damaged.write_bytes(content)
    whole, _ = split(decoders, damaged, 1)
    assert whole[1][-1].info.gaps
    assert split(decoders, damaged, 3)[0] == whole

    lecture = write(tmp_path / "lecture.mp4", scene("car", 1).repeat(750, axis=0))
    assert split(decoders, lecture, 3) == (split(decoders, lecture, 1)[0], 0)


@pytest.mark.slow
def test_a_reader_that_stops_leaves_no_decoder_behind(tmp_path):
    path, earlier = write(tmp_path / "a.mp4", *programme()), set(psutil.Process().children())
    pool = PartedDecoders(Decoders("rushes_services.decode.child"), 3, part_seconds=(12, 18))
    with closing(pool.split(protocol.Split(LocalFile(path)), lambda: None)) as events:
        next(events)
        eventually(lambda: len(set(psutil.Process().children()) - earlier) == 3)
    pool.decoders.close()
    assert (set(psutil.Process().children()) - earlier, pool.at_work.count, pool.parts.count) == (set(), 0, 0)


@pytest.mark.slow
def test_parts_that_wait_are_bounded_over_all_videos_and_back_fill_begins_none_beside_fresh_work(tmp_path):
    request = protocol.Split(LocalFile(write(tmp_path / "a.mp4", *programme())))
    with closing(Decoders("rushes_services.decode.child")) as decoders, ExitStack() as stack:
        fresh = PartedDecoders(decoders, 3, part_seconds=(8, 8))
        backfill = PartedDecoders(decoders, 3, part_seconds=(8, 8), gives_way_to=fresh)

        def parts_once_stalled(pool, videos):
            next(stack.enter_context(closing(pool.split(request, lambda: None))))
            eventually(lambda: pool.at_work.count == videos)
            return pool.parts.count

        assert [parts_once_stalled(fresh, videos) for videos in (1, 2)] == [2, 3]
        assert parts_once_stalled(backfill, 1) == 0
        with backfill.at_work.one_more():
            stack.close()
            assert backfill.has_room_for_a_part()


def test_videos_go_to_each_gpu_in_turn_and_then_to_the_cores():
    hardware = HardwareDecoders("cuda", gpu_count=2)
    taken = [hardware.least_busy() for _ in range(2 * VIDEOS_PER_GPU + 1)]
    assert [each.__enter__() for each in taken] == ["cuda:0", "cuda:1"] * VIDEOS_PER_GPU + ["cpu"]
    taken[1].__exit__(None, None, None)
    with hardware.least_busy() as name:
        assert name == "cuda:1"
