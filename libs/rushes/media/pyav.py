"""Hides the differences between PyAV 18, which Python 3.11 gets, and PyAV 19, which later Pythons get."""

import re
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

import av
import av.logging
from av.container import InputContainer

_IS_18 = av.__version__.startswith("18.")

# Options for `av.open`. PyAV 18 refuses a file whose tags are not UTF-8 unless it is told to do as 19 always does:
# to keep their bytes as surrogates. Such text cannot be stored or sent, so a tag is parsed and never passed on.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "surrogateescape"} if _IS_18 else {}

Packet: TypeAlias = "av.Packet[Any]"


class Ratio(Protocol):
    @property
    def numerator(self) -> int: ...

    @property
    def denominator(self) -> int: ...


def fraction(ratio: Ratio | None) -> Fraction:
    """Return a time base, a rate or an aspect ratio as a Fraction, which is 0 if the file does not state it.

    PyAV 19 gives an AVRational, which cannot be rounded and whose products are cut to 32 bits.
    """
    return Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(0)


def programmes(container: InputContainer) -> list[set[int]]:
    """Return the indexes of the streams in each programme of a multiplex. Other files have no programmes."""
    if hasattr(container, "programs"):
        return [{stream.index for stream in programme.streams} for programme in container.programs]
    if container.format.name != "mpegts":
        return []
    # PyAV 18 tells of programmes only in FFmpeg's printed summary, which it takes from the log.
    level = av.logging.get_level()
    av.logging.set_level(av.logging.INFO)
    try:
        summary = container.dumps_format()
    finally:
        av.logging.set_level(level)
    listed = summary.partition("\n  No Program\n")[0]
    sections = re.split(r"^  Program \d+", listed, flags=re.MULTILINE)[1:]
    return [set(map(int, re.findall(r"^ {2,4}Stream #0:(\d+)", section, re.MULTILINE))) for section in sections]
