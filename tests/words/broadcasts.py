"""Teletext and DVB subtitles as a broadcaster sends them, made from the standards' own definitions."""

import struct

import numpy as np
from PIL import Image, ImageDraw, ImageFont

ENGLISH, GERMAN, FRENCH, CZECH = 0, 1, 4, 6  # the bits C12, C13 and C14 of a page's header


def hamming(nibble):
    d1, d2, d3, d4 = (nibble >> place & 1 for place in range(4))
    p1, p2, p3 = 1 ^ d1 ^ d3 ^ d4, 1 ^ d1 ^ d2 ^ d4, 1 ^ d1 ^ d2 ^ d3
    bits = [p1, d1, p2, d2, p3, d3, 1 ^ p1 ^ d1 ^ p2 ^ d2 ^ p3 ^ d3 ^ d4, d4]
    return sum(bit << place for place, bit in enumerate(bits))


def triplet(value):
    places = [place for place in range(1, 24) if place.bit_count() > 1]
    bits = {place: value >> number & 1 for number, place in enumerate(places)}
    for parity in (1, 2, 4, 8, 16):
        bits[parity] = 1 ^ sum(bit for place, bit in bits.items() if place & parity) % 2
    bits[24] = 1 ^ sum(bits.values()) % 2
    return sum(bit << place - 1 for place, bit in bits.items()).to_bytes(3, "little")


def line(page, number, data):
    magazine = page // 100 % 8
    content = bytes([hamming(magazine | number % 2 << 3), hamming(number >> 1)]) + data
    return b"\x03\x2c\xe7\xe4" + bytes(int(f"{byte:08b}"[::-1], 2) for byte in content)


def with_parity(text, width):
    return bytes(code | (code.bit_count() + 1) % 2 << 7 for code in text.ljust(width).encode("ascii"))


def header(page, option=ENGLISH, subtitle=True, erase=True, digits=None):
    option_bits = int(f"{option:03b}"[::-1], 2) << 1
    nibbles = [*(digits or (page % 10, page // 10 % 10)), 0, 8 * erase, 0, 8 * subtitle, 1, option_bits]
    return line(page, 0, bytes(map(hamming, nibbles)) + with_parity("", 32))


def teletext(page, *rows, option=ENGLISH, subtitle=True, accents=(), region=None):
    """A packet with one page, whose rows start at the 20th. An accent is a row, a column, a mode and a letter."""
    lines = [header(page, option, subtitle)]
    if region is not None:
        lines.append(line(page, 28, bytes([hamming(0)]) + triplet((8 * region + option) << 7) + triplet(0) * 12))
    if accents:
        values = []
        for row, column, mode, letter in accents:
            values += [40 + row | 0x04 << 6, column | mode << 6 | ord(letter) << 11]
        values += [0x3FFFF] * (13 - len(values))
        lines.append(line(page, 26, bytes([hamming(0)]) + b"".join(map(triplet, values))))
    for number, row in enumerate(rows):
        lines.append(line(page, 20 + 2 * number, with_parity(f"\r\x0b\x0b{row}\n\n", 40)))
    lines.append(header(page, subtitle=False, erase=False, digits=(15, 15)))
    lines += [b"\xff\x2c" + b"\xff" * 44] * (-(len(lines) + 1) % 4)
    return b"\x10" + b"".join(lines)


def dvb(version, text="", colour=(235, 128, 128), box=(16, 128, 128), font=None, size=30):
    """A packet that shows smoothed letters on a box, or with no text clears the screen. Colours are Y, Cr and Cb."""

    def segment(kind, body):
        return struct.pack(">BBHH", 0x0F, kind, 1, len(body)) + body

    if not text:
        return segment(0x10, bytes([10, version << 4 | 4])) + segment(0x80, b"")
    picture = Image.new("L", (640, 44 * len(text.splitlines())))
    typeface = ImageFont.truetype(font, size) if font else ImageFont.load_default(size)
    ImageDraw.Draw(picture).multiline_text((20, 4), text, 255, typeface, spacing=12)
    shades = np.asarray(picture) // 43
    order = [9, 3, 14, 1, 7, 12]  # No colour's number says how bright it is.
    entries = b""
    for shade, index in enumerate(order):
        mixed = np.add(box, np.subtract(colour, box) * shade / 5).round().astype(int).tolist()
        entries += bytes([index, 0x41, *mixed, 0])

    def field(rows):
        lines = (b"\x11" + bytes.fromhex("".join(f"{order[shade]:x}" for shade in row)) + b"\0\xf0" for row in rows)
        return b"".join(lines)

    top, bottom = field(shades[::2]), field(shades[1::2])
    region = struct.pack(">BBHHBBBBHHH", 0, version << 4, *picture.size, 0x48, 2, 0, 0, 0, 0, 0)
    return (
        segment(0x10, struct.pack(">BBBBHH", 10, version << 4 | 4, 0, 0, 40, 460))
        + segment(0x11, region)
        + segment(0x12, bytes([2, version << 4]) + entries)
        + segment(0x13, struct.pack(">HBHH", 0, version << 4, len(top), len(bottom)) + top + bottom)
        + segment(0x80, b"")
    )
