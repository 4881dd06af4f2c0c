"""A test edit whose transitions are known, made by FFmpeg's own filter from clips that training never saw."""

import csv
import json
import random
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import av.filter

from rushes.segment.training.stock import is_seen

FrameRange = tuple[int, int]  # first and last frame; a cut is the new shot's first frame twice

_SIZE = (640, 360)
_TICK = Fraction(1, 25)
_TRANSITIONS = 330
_GRADUAL = {
    "dissolve": "fade fade fade fade fade fade fadeslow fadefast hblur",
    "fade": "fadeblack fadeblack fadewhite",
    "wipe": "wipeleft wiperight wipeup wipedown slideleft slideup circleopen circleclose radial smoothleft diagtl "
    "horzopen vertclose hlslice coverleft revealup squeezeh wipetl",
}


def seeded_edit(data: Path, work: Path, seed: int = 0) -> tuple[Path, list[FrameRange], list[str]]:
    """The video, its transitions and their kinds. Every third is gradual, of 6 to 50 frames. Kept for the next run."""
    path, notes = work / f"edit-{seed}.mp4", work / f"edit-{seed}.json"
    if not notes.exists():
        truth: list[tuple[FrameRange, str]] = []
        with av.open(path, "w") as output:
            stream = output.add_stream("libx264", 25, {"preset": "veryfast", "crf": "23"})
            encoder = stream.codec_context
            encoder.width, encoder.height = _SIZE
            for number, frame in enumerate(_edited(_takes(data), random.Random(seed), truth)):
                frame.pts, frame.time_base, frame.pict_type = number, _TICK, av.video.frame.PictureType.NONE
                output.mux(stream.encode(frame.reformat(format="yuv420p")))
            output.mux(stream.encode())
        notes.write_text(json.dumps(truth))
    kept = json.loads(notes.read_text())
    return path, [tuple(span) for span, _ in kept], [kind for _, kind in kept]


def _takes(data: Path) -> list[list[tuple[Path, range]]]:
    """For each collection, the stretches in which PySceneDetect sees no cut, which if anything favours it."""
    from scenedetect import AdaptiveDetector, detect

    rows = csv.DictReader((data / "ucf10/test.csv").read_text("utf-8").splitlines())
    collections = [data / "ucf10" / row["file"] for row in rows], [c for c in data.glob("msvd/*.mp4") if not is_seen(c)]
    return [
        [
            (clip, range(start.frame_num + 2, end.frame_num - 2))
            for clip in sorted(clips)
            for start, end in detect(str(clip), AdaptiveDetector(min_scene_len=1), start_in_scene=True)
        ]
        for clips in collections
    ]


def _edited(
    takes: list[list[tuple[Path, range]]], chance: random.Random, truth: list[tuple[FrameRange, str]]
) -> Iterator[av.VideoFrame]:
    kinds = ["cut", "cut", "gradual"] * (_TRANSITIONS // 3)
    overlaps = [0 if kind == "cut" else chance.randint(6, 50) for kind in chance.sample(kinds, len(kinds))]
    tail: list[av.VideoFrame] = []
    position, last = 0, None
    for lead_out in (*overlaps, 0):
        length = len(tail) + chance.randint(12, 70) + lead_out
        clip, take = chance.choice([t for t in chance.choice(takes) if len(t[1]) >= length and t[0] != last])
        first = chance.randint(take.start, take.stop - length)
        with av.open(clip) as source:
            shot = [f.reformat(*_SIZE, "yuv444p") for f in list(source.decode(video=0))[first : first + length]]
        if tail:
            kind = chance.choices(list(_GRADUAL), (3, 1, 2))[0]
            shot[: len(tail)] = _crossed(tail, shot[: len(tail)], chance.choice(_GRADUAL[kind].split()))
            truth.append(((position, position + len(tail) - 1), kind))
        elif last:
            truth.append(((position, position), "cut"))
        yield from shot[: length - lead_out]
        tail, position, last = shot[length - lead_out :], position + length - lead_out, clip


def _crossed(old: list[av.VideoFrame], new: list[av.VideoFrame], effect: str) -> list[av.VideoFrame]:
    graph = av.filter.Graph()
    mixer = graph.add("xfade", transition=effect, duration=str((len(old) + 1) / 25), offset="0")
    graph.link_nodes(mixer, graph.add("buffersink"))
    inputs = [
        graph.add("buffer", video_size="640x360", pix_fmt="yuv444p", time_base="1/25", frame_rate="25") for _ in "ab"
    ]
    for number, source in enumerate(inputs):
        source.link_to(mixer, 0, number)
    graph.configure()
    for source, frames in zip(inputs, (old, new), strict=True):
        for number, frame in enumerate(
            [frames[0], *frames, frames[-1]]
        ):  # The two ends are not yet, or no longer, mixed.
            copy = av.VideoFrame.from_ndarray(frame.to_ndarray(), "yuv444p")
            copy.pts, copy.time_base = number, _TICK
            source.push(copy)
        source.push(None)
    return [graph.vpull() for _ in range(len(old) + 1)][1:]
