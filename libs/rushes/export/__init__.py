"""Writes lists of clips in the formats that edit suites, players and catalogues read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name

from rushes.export.clips import Clip


@dataclass(frozen=True)
class Format:
    suffix: str
    media_type: str
    _writer: str  # by name, so that its libraries are imported only when it is used

    def write(self, title: str, clips: Sequence[Clip]) -> bytes:
        """Return the file's bytes. Raises InvalidArgumentError if the format cannot state these clips truly."""
        writer: Callable[[str, Sequence[Clip]], bytes] = resolve_name(f"{__name__}.{self._writer}")
        return writer(title, clips)


FORMATS: Mapping[str, Format] = {
    "edl": Format(".edl", "text/plain; charset=utf-8", "edl:write"),
    "otio": Format(".otio", "application/vnd.pixar.opentimelineio+json", "otio:write"),
    "xml": Format(".xml", "application/xml", "xmeml:write"),
    "aaf": Format(".aaf", "application/octet-stream", "aaf:write"),
    "vtt": Format(".vtt", "text/vtt; charset=utf-8", "cues:write_vtt"),
    "srt": Format(".srt", "application/x-subrip; charset=utf-8", "cues:write_srt"),
    "csv": Format(".csv", "text/csv; charset=utf-8", "table:write"),
    "jsonld": Format(".jsonld", "application/ld+json", "annotations:write_jsonld"),
    "turtle": Format(".ttl", "text/turtle; charset=utf-8", "annotations:write_turtle"),
}
