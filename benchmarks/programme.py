"""Edits the benchmark footage into a programme: 720p H.264 at 25 frames and 4 Mbit a second."""

import random
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, cycle, islice
from pathlib import Path

import av
import av.filter
import pysubs2

from benchmarks.captions import captions
from benchmarks.harness import ffmpeg

_RATE = 25
_EDITED = ("films/*.webm", "films/*.mp4", "shots/*.mp4")


def ten_minutes(data: Path, work: Path) -> Path:
    """The edited footage whole, then clips cut to between three and eight seconds. Kept for the next run."""
    path = work / "programme-10.mp4"
    if path.exists():
        return path
    chance = random.Random(0)
    clips = sorted((data / "msvd").rglob("*.mp4"))
    whole = (_frames(film) for pattern in _EDITED for film in sorted(data.glob(pattern)))
    cut = (islice(_frames(clip), chance.randint(3 * _RATE, 8 * _RATE)) for clip in chance.sample(clips, len(clips)))
    with av.open(unfinished := path.with_suffix(".part"), "w", format="mp4") as output:
        stream = output.add_stream("libx264", _RATE, {"preset": "veryfast"})
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.bit_rate, encoder.thread_type = 1280, 720, 4_000_000, "AUTO"
        for number, frame in enumerate(islice(chain.from_iterable(chain(whole, cut)), 600 * _RATE)):
            frame.pts, frame.time_base = number, Fraction(1, _RATE)
            frame.pict_type = av.video.frame.PictureType.NONE
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return unfinished.rename(path)


def hundred_minutes(data: Path, work: Path) -> Path:
    """The same, ten times over."""
    path, once = work / "programme-100.mp4", ten_minutes(data, work)
    if path.exists():
        return path
    with av.open(once) as template, av.open(unfinished := path.with_suffix(".part"), "w", format="mp4") as output:
        stream = output.add_stream_from_template(template.streams.video[0])
        for lap in range(10):
            with av.open(once) as source:
                for packet in source.demux(video=0):
                    if packet.pts is not None and packet.dts is not None and packet.time_base:
                        shift = int(600 * lap / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        output.mux(packet)
    return unfinished.rename(path)


def three_hours(data: Path, work: Path) -> Path:
    """Its first two minutes at a quarter of the size, ninety times over, with a subtitle every four seconds."""
    path, once = work / "programme-180.mp4", work / "programme-2.mp4"
    if path.exists():
        return path
    ffmpeg("-t", 120, "-i", ten_minutes(data, work), "-s", "320x180", "-preset", "veryfast", once)
    cues = pysubs2.SSAFile()
    for start, caption in zip(range(0, 3 * 3600 * 1000, 4000), cycle(captions(data, "msvd"))):
        cues.append(pysubs2.SSAEvent(start, start + 3500, caption.text))
    cues.save(path.with_suffix(".srt"))
    ffmpeg("-stream_loop", 89, "-i", once, "-c", "copy", "-f", "mp4", unfinished := path.with_suffix(".part"))
    return unfinished.rename(path)


def full_hd(data: Path, work: Path, count: int) -> list[Path]:
    """Two-minute pieces of it as 1080p at 8 Mbit a second. Each starts elsewhere and has its own grain."""
    paths = [work / f"full-hd-{number:02}.mp4" for number in range(count)]
    for number, path in enumerate(paths):
        if not path.exists():
            piece = ("-ss", number * 30 % 480, "-t", 120, "-i", ten_minutes(data, work))
            filters = f"scale=1920:1080,noise=c0s=2:c0f=t:all_seed={number}"
            unfinished = path.with_suffix(".part")
            ffmpeg(*piece, "-vf", filters, "-preset", "veryfast", "-b:v", "8M", "-f", "mp4", unfinished)
            unfinished.rename(path)
    return paths


def xdcam(data: Path, work: Path) -> Path:
    """Its first five minutes as XDCAM HD422: 1080i MPEG-2 at 50 Mbit a second, in MXF."""
    path = work / "programme-5.mxf"
    if path.exists():
        return path
    rate = dict.fromkeys(("b", "minrate", "maxrate"), "50M") | {"bufsize": "17825792", "qmin": "1", "lmin": "118"}
    coding = {"g": "12", "bf": "2", "flags": "+ildct+ilme", "sc_threshold": "1000000000", "intra_vlc": "1", "dc": "10"}
    with av.open(unfinished := path.with_suffix(".part"), "w", format="mxf") as output:
        stream = output.add_stream("mpeg2video", _RATE, rate | coding | {"field_order": "tt"})
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt, encoder.thread_type = 1920, 1080, "yuv422p", "AUTO"
        graph = av.filter.Graph()
        source = graph.add_buffer(
            width=1280, height=720, format=av.VideoFormat("yuv420p"), time_base=Fraction(1, _RATE)
        )
        # Grain, as a camera has, gives the encoder something to spend its bits on.
        steps = ("scale", "1920:1080"), ("format", "yuv422p"), ("noise", "c0s=4:c0f=t"), ("setfield", "tff")
        graph.link_nodes(source, *(graph.add(*step) for step in steps), graph.add("buffersink")).configure()
        for number, frame in enumerate(islice(_frames(ten_minutes(data, work)), 300 * _RATE)):
            frame.pts, frame.time_base, frame.pict_type = number, Fraction(1, _RATE), av.video.frame.PictureType.NONE
            graph.vpush(frame)
            output.mux(stream.encode(graph.vpull()))
        output.mux(stream.encode())
    return unfinished.rename(path)


def _frames(path: Path) -> Iterator[av.VideoFrame]:
    with av.open(path) as source:
        for frame in source.decode(video=0):
            yield frame.reformat(1280, 720, "yuv420p")
