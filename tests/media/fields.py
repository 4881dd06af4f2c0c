"""Field-coded H.264, as broadcast encoders make it and x264 cannot: flat blocks, then fields that repeat them."""

import io
import re
from fractions import Fraction

import av

ACROSS, DOWN = 10, 3  # macroblocks in a field


def golomb(*values):
    return "".join(f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1) for value in values)


def aligned(bits):
    return bits + "0" * (-len(bits) % 8)


def unit(kind, bits):
    payload = int(bits := aligned(bits + "1"), 2).to_bytes(len(bits) // 8)
    return b"\0\0\0\1" + bytes([kind]) + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", payload)


TIMING = f"00001{1:032b}{50:032b}10000"
SEQUENCE = unit(0x67, f"{77:08b}{0:08b}{30:08b}{golomb(0, 4, 2, 2)}0{golomb(ACROSS - 1, DOWN - 1)}00101{TIMING}")
PICTURE = unit(0x68, f"{golomb(0, 0)}00{golomb(0, 0, 0)}000{golomb(0, 0, 0)}000")


def field(frame, bottom):
    first = frame == 0 and not bottom
    bits = (
        f"{golomb(0, 5 if frame else 7, 0)}{frame:08b}1{bottom}"
        + ("100" if first else "000" if frame else "0")
        + golomb(0)
    )
    for block in range(0 if frame else ACROSS * DOWN):
        bits = aligned(bits + golomb(25)) + f"{60 + 4 * block:08b}" * 256 + "10000000" * 128
    slice_ = unit(0x65 if first else 0x41, bits + (golomb(ACROSS * DOWN) if frame else ""))
    return b"\0\0\0\1\x09\xf0" + (SEQUENCE + PICTURE if first else b"") + slice_


def write_fields(path, frames, options):
    fields = [field(frame, bottom) for frame in range(frames) for bottom in (0, 1)]
    with av.open(io.BytesIO(b"".join(fields))) as raw, av.open(path, "w", options=options) as file:
        stream = file.add_stream_from_template(raw.streams.video[0])
        for number, content in enumerate(fields):
            packet = av.Packet(content)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, 50), number == 0
            packet.pts, packet.dts, packet.duration = number, number, 1
            file.mux(packet)
    return path
