"""Writes clips end to end as one video."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av

RATE = 25


def frames(clip: Path, size: tuple[int, int], seconds: float) -> Iterator[av.VideoFrame]:
    with av.open(clip) as source:
        for frame in islice(source.decode(video=0), round(seconds * RATE)):
            yield frame.reformat(*size, "yuv420p")


def write(path: Path, pictures: Iterable[av.VideoFrame], size: tuple[int, int], crf: int = 23) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(unfinished := path.with_suffix(".part"), "w", format="mp4") as output:
        stream = output.add_stream("libx264", RATE, {"preset": "veryfast", "crf": str(crf)})
        encoder = stream.codec_context
        encoder.width, encoder.height = size
        for number, frame in enumerate(pictures):
            frame.pts, frame.time_base, frame.pict_type = number, Fraction(1, RATE), av.video.frame.PictureType.NONE
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return unfinished.rename(path)
