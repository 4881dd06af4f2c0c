"""Clips of events with their labels, and a long programme that is joined from them."""

import csv
import json
import random
import tomllib
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

Shown = dict[str, set[str]]  # each clip's events, by its path
Range = tuple[str, float, float]  # an event, its start and its end

_RATE, _SIZE = 25, (320, 240)


def exercises(table: Path) -> Shown:
    with table.open() as file:
        return {str(table.parent / row["file"]): {row["event"]} for row in csv.DictReader(file)}


def everyday_activities(half: str, clips: Sequence[Path]) -> dict[str, dict[str, bool]]:
    """Return whether each clip shows each activity of the "tuning" or "held-out" half. A doubtful one is left out."""
    activities = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[half]
    return {
        name: {str(clip): clip.stem in labels["right"] for clip in clips if clip.stem not in labels.get("doubtful", ())}
        for name, labels in activities.items()
    }


def programme(data: Path, work: Path) -> tuple[Path, list[Range]]:
    """Thirty minutes: every test clip, among MSVD's, in a seeded order with cuts. Kept for the next run."""
    path, labels = work / "events-30.mp4", work / "events-30.json"
    if not labels.exists():
        shown, chance = exercises(data / "ucf10" / "test.csv"), random.Random(0)
        others = [str(clip) for clip in sorted((data / "msvd").glob("*.mp4"))]
        clips, ranges, count = chance.sample([*shown, *others], len(shown) + len(others)), [], 0
        with av.open(path, "w") as output:
            stream = output.add_stream("libx264", _RATE, {"preset": "veryfast", "crf": "20"})
            encoder = stream.codec_context
            encoder.width, encoder.height = _SIZE
            while clips or count < 1800 * _RATE:
                clip, first = clips.pop() if clips else chance.choice(others), count
                for count, frame in enumerate(_frames(clip), first + 1):
                    frame.pts, frame.time_base, frame.pict_type = (
                        count - 1,
                        Fraction(1, _RATE),
                        av.video.frame.PictureType.NONE,
                    )
                    output.mux(stream.encode(frame))
                ranges += [(event, first / _RATE, count / _RATE) for event in shown.get(clip, ())]
            output.mux(stream.encode())
        labels.write_text(json.dumps(ranges))
    return path, [(event, start, end) for event, start, end in json.loads(labels.read_text())]


def _frames(clip: str) -> Iterator[av.VideoFrame]:
    """At its own speed: frames are dropped or repeated."""
    with av.open(clip) as source:
        count, scaler = 0, VideoReformatter()
        for frame in source.decode(video=0):
            time = frame.time  # which the caller changes
            assert time is not None
            while count / _RATE <= time + 1e-3:
                yield scaler.reformat(frame, *_SIZE, "yuv420p", threads=1)
                count += 1
