"""Reads DVB subtitles (ETSI EN 300 743), which are pictures, with the recogniser of screen text."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise

import av
import numpy as np
from av.subtitles.codeccontext import SubtitleCodecContext
from av.subtitles.subtitle import BitmapSubtitle

from rushes.caching import loaded_once
from rushes.types.arrays import Pixels
from rushes.words.screen.reader import TextReader
from rushes.words.screen.scripts import with_lookalikes_respelt
from rushes.words.speech.finding import runs
from rushes.words.subtitles.script import Cue

_SYNC, _PAGE, _REGION, _COLOURS = 0x0F, 0x10, 0x11, 0x12  # a segment's first byte, and three kinds of segment
_MAX_SHOWN_SECONDS = 15.0
_MIN_ROW_HEIGHT = 6  # pixels
_MAX_ACCENT_SHARE = 0.4  # of the tallest row's height. Ink that is lower than this belongs to the row beside it.
_MIN_SCORE = 0.5


def dvb_cues(codec: SubtitleCodecContext, packets: Iterable[tuple[float, bytes]]) -> tuple[list[Cue], int]:
    """Return the cues in a stream's packets, which come with their times; and how many pictures were unreadable."""
    cues, unread = [], 0
    shown = [*_shown(codec, packets), (math.inf, 0.0, [])]
    for (start, seconds, rows), (following, _, _) in pairwise(shown):
        end = min(following, start + min(seconds or math.inf, _MAX_SHOWN_SECONDS))
        cues.append(Cue(start, end, "\n".join(with_lookalikes_respelt(rows))))
        unread += "" in rows
    return [cue for cue in cues if cue.text.strip() and cue.end > cue.start], unread


def _shown(
    codec: SubtitleCodecContext, packets: Iterable[tuple[float, bytes]]
) -> Iterator[tuple[float, float, list[str]]]:
    """Yield the start, the longest duration and the rows of each picture. One that clears the screen has no rows."""
    palettes = _Palettes()
    on_screen: dict[bytes, list[str]] = {}  # by picture, since each is sent again and again
    for time, data in packets:
        palettes.read(data)
        try:
            subtitle = codec.decode2(av.Packet(data))
        except av.FFmpegError:
            yield time, 0, [""]
            continue
        if subtitle is None:
            continue
        regions = [rect for rect in subtitle if isinstance(rect, BitmapSubtitle) and rect.width and rect.height]
        earlier, on_screen = on_screen, {}
        for region in sorted(regions, key=lambda region: (region.y, region.x)):
            pixels = bytes(region.planes[0])
            indexes = np.frombuffer(pixels, np.uint8).reshape(region.height, region.width)
            on_screen[pixels] = earlier.get(pixels) or _read(_ink(palettes.at(region)[indexes]))
        yield time, subtitle.end_display_time / 1000, [row for rows in on_screen.values() for row in rows]


class _Palettes:
    """Follows which colours each region of the screen has. FFmpeg decodes the pixels, but PyAV keeps these back."""

    def __init__(self) -> None:
        self._regions: dict[tuple[int, int], int] = {}  # by place
        self._palette_ids: dict[int, int] = {}  # by region
        self._palettes: dict[int, Pixels] = {}

    def at(self, region: BitmapSubtitle) -> Pixels:
        """Return the brightness and the opacity of each of a region's colours."""
        nearest = min(self._regions, key=lambda place: math.dist(place, (region.x, region.y)), default=(0, 0))
        return self._palettes.get(self._palette_ids.get(self._regions.get(nearest, 0), 0), _default_palette())

    def read(self, packet: bytes) -> None:
        position = 0
        while position + 6 <= len(packet) and packet[position] == _SYNC:
            kind, length = packet[position + 1], int.from_bytes(packet[position + 4 : position + 6])
            body = packet[position + 6 : position + 6 + length]
            position += 6 + length
            if kind == _PAGE:
                placed = (body[start : start + 6] for start in range(2, len(body) - 5, 6))
                self._regions = {(int.from_bytes(entry[2:4]), int.from_bytes(entry[4:])): entry[0] for entry in placed}
            elif kind == _REGION and len(body) > 7:
                self._palette_ids[body[0]] = body[7]
            elif kind == _COLOURS and body:
                _set_colours(self._palettes.setdefault(body[0], _default_palette()), body[2:])


def _default_palette() -> Pixels:
    """Return the standard's 16 colours: transparent, seven bright ones, black, and seven dim ones."""
    palette = np.full((256, 2), 255, np.uint8)
    palette[0], palette[8, 0], palette[9:16, 0] = 0, 0, 127
    return palette


def _set_colours(palette: Pixels, entries: bytes) -> None:
    while len(entries) >= 4:
        index, is_full = entries[0], entries[1] & 1
        packed = int.from_bytes(entries[2:4])
        coarse = (packed >> 8 & 0xFC, packed >> 2 & 0xF0, packed << 2 & 0xF0, (packed & 3) * 85)
        luma, red, blue, transparency = entries[2:6].ljust(4, b"\0") if is_full else coarse
        # That of the strongest primary, so that blue letters show as well as white ones.
        brightness = luma + max(1.4 * (red - 128), 1.8 * (blue - 128), -0.7 * (red - 128) - 0.3 * (blue - 128))
        palette[index] = min(round(brightness), 255), 255 - transparency if luma else 0
        entries = entries[6 if is_full else 4 :]


def _ink(colours: Pixels) -> Pixels:
    """Return a region's letters in white on black, given the brightness and the opacity of each pixel."""
    brightness, opacity = colours[..., 0].astype(int), colours[..., 1]
    is_solid = opacity > 127
    has_light_box = is_solid.any() and 0.7 < (brightness[is_solid] > 127).mean() < 1
    return np.asarray((255 - brightness if has_light_box else brightness) * opacity // 255, np.uint8)


def _read(ink: Pixels) -> list[str]:
    """Return the text of each row. It is empty for one that cannot be made out."""
    is_letter = ink > max(int(ink.max()) * 0.6, 64)
    texts = []
    for top, bottom in _rows(runs(np.asarray(is_letter.any(axis=1)))):
        columns = np.flatnonzero(is_letter[top:bottom].any(axis=0))
        row = np.pad(ink[max(top - 1, 0) : bottom + 1, max(columns[0] - 1, 0) : columns[-1] + 2], (bottom - top) // 4)
        reading = _reader().read(row)
        texts.append(reading.text if reading.score >= _MIN_SCORE else "")
    return texts


def _rows(bands: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the top and the bottom of each row of text, given the bands of lines that have ink."""
    tallest = max((bottom - top for top, bottom in bands), default=0)
    rows = {band: band for band in bands if band[1] - band[0] >= max(_MAX_ACCENT_SHARE * tallest, _MIN_ROW_HEIGHT)}
    for top, bottom in bands if rows else ():
        nearest = min(rows, key=lambda row: max(row[0] - bottom, top - row[1]))
        rows[nearest] = min(rows[nearest][0], top), max(rows[nearest][1], bottom)
    return list(rows.values())


@loaded_once
def _reader() -> TextReader:
    return TextReader()
