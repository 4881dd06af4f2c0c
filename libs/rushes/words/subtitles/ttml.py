"""Reads TTML, with its forerunner DFXP and its profiles: EBU-TT, IMSC, SMPTE-TT and iTT.

ttconv reads the times. Its reader of documents knows only IMSC, and drops what strays from that.
"""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ttconv.imsc.attributes import DropMode, TemporalAttributeParsingContext, TimeBase, parse_time_expression

from rushes.errors import InvalidArgumentError
from rushes.types.timecode import Timecode
from rushes.words.subtitles.script import Cue, Script

_ELEMENT = re.compile(rb"<!--.*?(?:-->|\Z)|<(?:[\w.-]++:)?([\w.-]++)", re.DOTALL)
_HEAD_BYTES = 2**16
_CONTENT_TAGS = ("body", "div", "p", "span")
_RUBY_READINGS = ("text", "textContainer", "delimiter")


def is_ttml(data: bytes) -> bool:
    """Return whether the data is XML whose root is `tt`, in any encoding."""
    head = data[:_HEAD_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    return head.startswith(b"<") and next(filter(None, _ELEMENT.findall(head)), b"") == b"tt"


def parse(text: str) -> Script:
    try:
        return _Document(_tree(text)).script()
    except expat.ExpatError as error:
        raise InvalidArgumentError(f"its XML is broken ({error}). Mend that, or export it again.") from error
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InvalidArgumentError("its frame rate or its nesting is not that of TTML. Export it again.") from error


def _tree(text: str) -> Element:
    """Parse XML and drop its namespaces, since each draft and profile has its own, and files get them wrong."""

    def local(name: str) -> str:
        return name.rpartition(":")[2]

    def start(tag: str, attributes: dict[str, str]) -> None:
        builder.start(local(tag), {local(name): value.strip() for name, value in attributes.items()})

    def refuse(*_: object) -> None:
        raise InvalidArgumentError("it defines XML entities, which are not read. Export it again without them.")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, lambda tag: builder.end(local(tag))
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse
    parser.specified_attributes = True  # Defaults from a DTD would multiply as entities do.
    parser.Parse(text.strip(), True)
    return builder.close()


class _Document:
    def __init__(self, root: Element) -> None:
        self._root = root
        numerator, denominator = root.get("frameRateMultiplier", "1 1").replace(":", " ").split()
        rate = Fraction(float(root.get("frameRate", "30"))) * int(numerator) / int(denominator)
        if not 1 <= rate <= 1000:
            raise ValueError(f"{rate} is not a frame rate")
        smpte = root.get("timeBase") == "smpte"
        drops = smpte and root.get("dropMode") == "dropNTSC" and rate.denominator == 1001 and round(rate) % 30 == 0
        self._timecode = Timecode(rate, drop_frame=drops) if smpte else None
        self._time_context = TemporalAttributeParsingContext(
            frame_rate=rate,
            tick_rate=int(root.get("tickRate", "0")) or (rate if "frameRate" in root.attrib else 1),
            time_base=TimeBase.smpte if smpte else TimeBase.media,
            drop_mode=DropMode.dropNTSC if drops else DropMode.nonDrop,
        )
        self._reading_styles = {style.get("id") for style in root.iter("style") if style.get("ruby") in _RUBY_READINGS}

    def script(self) -> Script:
        cues: list[Cue] = []
        self._read(self._root, 0.0, math.inf, cues)
        start = None
        with suppress(InvalidArgumentError):
            start = self._time(self._root.findtext(".//documentStartOfProgramme", "").strip())
        language = next(filter(None, (element.get("lang") for element in self._root.iter())), "")
        return Script(cues, language, self._timecode, start)

    def _read(self, element: Element, base: float, limit: float, cues: list[Cue]) -> float:
        """Add a cue for each paragraph, or inside one for each piece of text, and return when the element ends."""
        start, end = self._extent(element, base, limit)
        inline = element.tag in ("p", "span")
        pieces: list[Cue] = [] if element.tag == "p" else cues
        latest = start
        for part in self._parts(element):
            if isinstance(part, Element):
                after = latest if element.get("timeContainer") == "seq" else start
                latest = max(latest, self._read(part, after, end, pieces))
            elif inline:
                pieces.append(Cue(start, end, part))
        worded = [piece for piece in pieces if piece.text.strip()] if element.tag == "p" else []
        if worded:
            text = "".join(piece.text for piece in pieces)
            cues.append(Cue(min(piece.start for piece in worded), max(piece.end for piece in worded), text))
        return latest if end == limit and "end" not in element.attrib and "dur" not in element.attrib else end

    def _parts(self, element: Element) -> Iterator[Element | str]:
        yield element.text or ""
        for child in element:
            if child.tag == "br":
                yield "\n"
            elif child.tag in _CONTENT_TAGS and not self._is_reading(child):
                yield child
            yield child.tail or ""

    def _is_reading(self, element: Element) -> bool:
        styles = element.get("style", "").split()
        return element.get("ruby") in _RUBY_READINGS or not self._reading_styles.isdisjoint(styles)

    def _extent(self, element: Element, base: float, limit: float) -> tuple[float, float]:
        # Timecodes are labels, which do not count from their parent's start.
        zero = 0.0 if self._timecode and self._root.get("markerMode") != "continuous" else base
        begin, end, length = element.get("begin"), element.get("end"), element.get("dur")
        start = zero + self._time(begin) if begin else base
        if end:
            limit = min(limit, zero + self._time(end))
        if length:
            limit = min(limit, start + self._time(length))
        return start, limit

    def _time(self, stated: str) -> float:
        try:
            # Some programs write a bare number of seconds, one digit for the hour, or a comma.
            usual = re.sub(r"^\d:", r"0\g<0>", stated).replace(",", ".").replace(";", ":")
            usual += "s" if usual.replace(".", "").isdecimal() else ""
            return float(parse_time_expression(self._time_context, usual))
        except (ValueError, ArithmeticError):
            raise InvalidArgumentError(
                f"{stated[:40]!r} is not a time at its frame rate. Write it like 00:01:02.500."
            ) from None
