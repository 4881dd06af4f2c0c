"""Reads EBU STL (Tech 3264), which is a header and then blocks of one size.

ttconv reads the header and the characters. Its reader of blocks drops subtitles that overlap, and keeps comments.
"""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress

from ttconv.stl import iso6937
from ttconv.stl.datafile import DataFile

from rushes.types.timecode import Timecode
from rushes.words.subtitles.script import Cue, Script

_HEADER_BYTES = 1024
_BLOCK = struct.Struct("3xBx4s4s2x?112s")  # extension number, time in, time out, whether a comment, text
_LAST_BLOCK, _USER_DATA = 0xFF, range(0xF0, 0xFF)  # extension numbers
_ALPHABETS = {b"01": "iso8859_5", b"02": "iso8859_6", b"03": "iso8859_7", b"04": "iso8859_8"}
_SPACING = re.compile(rb"[\x00-\x1f]")  # Teletext's codes each take up a cell.
_STYLING = re.compile(rb"[\x7f-\x89\x8b-\x9f]")
_NEW_ROW = b"\x8a"
_MAX_IDENT_SECONDS = 0.4  # By custom it lasts eight frames.


def is_stl(data: bytes) -> bool:
    return len(data) >= _HEADER_BYTES and re.match(rb"...STL\d\d\.01", data, re.DOTALL) is not None


def parse(data: bytes) -> Script:
    header = DataFile(data[:_HEADER_BYTES])
    rate = header.get_fps()
    timecode = Timecode(rate, drop_frame=round(rate) == 30)
    cues = list(_cues(data, timecode, header.get_cct()))
    start = None
    with suppress(ValueError):
        start = timecode.time_of(b":".join(re.findall(rb"\d\d", header.gsi.TCP)).decode())
    if len(cues) > 1 and (cues[0].start < (start or 0) <= cues[1].start or cues[0].end < _MAX_IDENT_SECONDS):
        del cues[0]  # subtitle zero, which names the programme
    return Script(cues, header.get_language(), timecode, start)


def _cues(data: bytes, timecode: Timecode, alphabet: bytes) -> Iterator[Cue]:
    def time(label: bytes) -> float:
        hours, minutes, seconds, frames = label
        return timecode.time_of(f"{hours:02}:{minutes:02}:{seconds:02}:00") + frames / float(timecode.rate)

    fields = []
    for place in range(_HEADER_BYTES, len(data) - _BLOCK.size + 1, _BLOCK.size):
        extension, time_in, time_out, is_comment, field = _BLOCK.unpack_from(data, place)
        if extension in _USER_DATA or is_comment:
            continue
        fields.append(field)
        if extension == _LAST_BLOCK:
            with suppress(ValueError):  # A subtitle that was never timed is never shown.
                yield Cue(time(time_in), time(time_out), _text(b"".join(fields), alphabet))
            fields.clear()


def _text(field: bytes, alphabet: bytes) -> str:
    rows = _STYLING.sub(b"", _SPACING.sub(b" ", field)).split(_NEW_ROW)
    if codec := _ALPHABETS.get(alphabet):
        return b"\n".join(rows).decode(codec, "ignore")
    return "\n".join(iso6937.decode(row.strip(), "ignore")[0] for row in rows).replace("\ufffd", "")
