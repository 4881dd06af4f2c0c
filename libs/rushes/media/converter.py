"""Makes a decoded frame into the picture that a viewer should see."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from rushes.media import hdr
from rushes.media.colour import UNSPECIFIED, is_high_definition
from rushes.media.geometry import Geometry
from rushes.media.pyav import fraction

# A proxy's encoder loses far more than exact rounding would keep.
_SCALING = {"gray": "area:out_range=pc", "yuv420p": "bicubic"}
_CAREFUL_SCALING = "bicubic+accurate_rnd+full_chroma_int"


class FrameConverter:
    """Gives pictures that are progressive, upright and SDR, with square pixels. YUV is BT.709, of limited range."""

    def __init__(self) -> None:
        self._setting: tuple[object, ...] = ()
        self._graph = Graph()

    def convert(
        self,
        frame: av.VideoFrame,
        geometry: Geometry,
        size: tuple[int, int],
        layout: Literal["rgb24", "yuv420p", "gray"],
    ) -> av.VideoFrame:
        """Return the frame as it should be seen. A picture of another shape than `size` gets black bars."""
        is_hdr = frame.color_trc in hdr.TRANSFERS
        colours = frame.format.name, frame.colorspace, frame.color_range, is_hdr
        setting = (frame.width, frame.height, frame.interlaced_frame, colours, geometry, size, layout)
        if setting != self._setting:
            self._setting, self._graph = setting, _graph(frame, geometry, size, "rgb48le" if is_hdr else layout)
        self._graph.vpush(frame)
        shown = self._graph.vpull()
        if not is_hdr:
            return shown
        mapped = av.VideoFrame.from_ndarray(hdr.tone_map(np.asarray(shown.to_ndarray(), np.uint16), frame.color_trc))
        if layout != "yuv420p":
            return mapped.reformat(format=layout)
        return mapped.reformat(format=layout, dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG)


class FrameSampler:
    """Picks a few of a frame's pixels, as they are stored."""

    def __init__(self) -> None:
        self._scaler = VideoReformatter()
        self._setting: tuple[object, ...] = ()
        self._unmarker = Graph()

    def sample(self, frame: av.VideoFrame, width: int, height: int) -> av.VideoFrame:
        # FFmpeg scales each field by itself, and refuses to if their lines of colour differ in number, as at 720x486.
        if frame.interlaced_frame and frame.height % 4:
            frame = self._as_progressive(frame)
        return self._scaler.reformat(frame, width, height, "yuv444p", interpolation="POINT", threads=1)

    def _as_progressive(self, frame: av.VideoFrame) -> av.VideoFrame:
        setting = (frame.width, frame.height, frame.format.name, frame.colorspace, frame.color_range)
        if setting != self._setting:
            self._setting, self._unmarker = setting, filter_graph(frame, ["setfield=prog"], Fraction(1, 25), threads=1)
        self._unmarker.vpush(frame)
        return self._unmarker.vpull()


def _graph(frame: av.VideoFrame, geometry: Geometry, size: tuple[int, int], layout: str) -> Graph:
    inner = _within(geometry.shown, size)
    width, height = inner[::-1] if geometry.transposed else inner
    scale = f"scale={width}:{height}:flags={_SCALING.get(layout, _CAREFUL_SCALING)}"
    if frame.colorspace == UNSPECIFIED and not frame.format.is_rgb:  # as players guess
        usual = "bt709" if is_high_definition(geometry.width, geometry.height) else "bt601"
        scale += f":in_color_matrix={'bt2020' if frame.color_trc in hdr.TRANSFERS else usual}"
    steps = {
        f"crop=iw:ih-{geometry.hidden_lines}:0:{geometry.hidden_lines}": geometry.hidden_lines > 0,
        # One field is one instant. It needs no other frame, and has lines enough for a keyframe or a proxy.
        "field": frame.interlaced_frame and frame.height > 2 and not geometry.is_field,
        scale + (":out_color_matrix=bt709:out_range=tv" if layout == "yuv420p" else ""): True,
        f"format={layout}": True,
        "transpose=cclock_flip": geometry.transposed,
        "hflip": geometry.mirrored,
        "vflip": geometry.flipped,
        f"pad={size[0]}:{size[1]}:-1:-1": inner != size,
        "copy": geometry.flipped,  # which vflip only pretends to make
    }
    needed = [step for step, is_needed in steps.items() if is_needed]
    return filter_graph(frame, needed, fraction(frame.time_base) or Fraction(1, 25), threads=1)


def filter_graph(frame: av.VideoFrame, steps: Iterable[str], time_base: Fraction, threads: int = 0) -> Graph:
    """Return a chain of FFmpeg's filters for frames like this one. With no number of `threads`, FFmpeg chooses."""
    graph = Graph()
    graph.threads = threads
    source = graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        time_base=str(time_base),
        colorspace=str(frame.colorspace),
        range=str(frame.color_range),
    )
    filters = [graph.add(*step.split("=", 1)) for step in steps]
    graph.link_nodes(source, *filters, graph.add("buffersink")).configure()
    return graph


def _within(shape: tuple[int, int], size: tuple[int, int]) -> tuple[int, int]:
    """Return the largest size of this shape that fits in `size`, or `size` itself if that is nearly the same."""
    scale = min(size[0] / shape[0], size[1] / shape[1])
    width, height = (max(round(side * scale / 2) * 2, 2) for side in shape)
    return size if size[0] - width < 6 and size[1] - height < 6 else (min(width, size[0]), min(height, size[1]))
