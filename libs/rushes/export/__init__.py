"""Writes lists of clips in the formats that edit suites, players and catalogues read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pkgutil import resolve_name

from rushes.errors import RushesError
from rushes.export import ale, cues, edl, timeline, xmeml
from rushes.export.clips import Clip
from rushes.export.refusals import Refusal, too_many


@dataclass(frozen=True)
class Format:
    name: str
    suffix: str
    media_type: str
    _writer: str  # by name, so that its libraries are imported only when it is used
    _check: Callable[[Sequence[Clip]], list[Refusal]] = lambda clips: []
    max_clips: int = 20_000
    is_for_a_suite: bool = False  # It takes handles, and the suite's paths and reels.
    has_words: bool = False  # It holds what is said in each clip, and each master's format.

    def refusals(self, clips: Sequence[Clip]) -> list[Refusal]:
        """Return why the format cannot state these clips truly. If there is no cause, `write` takes them."""
        return too_many(clips, self.max_clips, self.name) or self._check(clips)

    def write(self, title: str, clips: Sequence[Clip]) -> bytes:
        """Return the file's bytes, or raise the first of `refusals`."""
        if refusals := self.refusals(clips):
            raise error_for(refusals[0], clips)
        writer: Callable[[str, Sequence[Clip]], bytes] = resolve_name(f"{__name__}.{self._writer}")
        return writer(title, clips)


_for_a_suite = partial(Format, is_for_a_suite=True, has_words=True)
_FORMATS = (
    _for_a_suite("edl", ".edl", "text/plain; charset=utf-8", "edl:write", edl.refusals),
    _for_a_suite("otio", ".otio", "application/vnd.pixar.opentimelineio+json", "otio:write", timeline.refusals),
    _for_a_suite("xml", ".xml", "application/xml", "xmeml:write", xmeml.refusals),
    _for_a_suite("fcpxml", ".fcpxml", "application/xml", "fcpxml:write", timeline.refusals),
    _for_a_suite("aaf", ".aaf", "application/octet-stream", "aaf:write", timeline.refusals, max_clips=2000),
    _for_a_suite("ale", ".ale", "text/plain; charset=utf-8", "ale:write", ale.refusals),
    Format("vtt", ".vtt", "text/vtt; charset=utf-8", "cues:write_vtt", cues.refusals),
    Format("srt", ".srt", "application/x-subrip; charset=utf-8", "cues:write_srt", cues.refusals),
    Format("csv", ".csv", "text/csv; charset=utf-8", "table:write"),
    Format("cuesheet", ".csv", "text/csv; charset=utf-8", "table:write_cue_sheet"),
    Format("rights", ".rights.csv", "text/csv; charset=utf-8", "table:write_rights"),
    Format("ebucore", ".ebucore.xml", "application/xml", "ebucore:write", has_words=True),
    Format("jsonld", ".jsonld", "application/ld+json", "annotations:write_jsonld"),
    Format("turtle", ".ttl", "text/turtle; charset=utf-8", "annotations:write_turtle"),
)
FORMATS: Mapping[str, Format] = {form.name: form for form in _FORMATS}


def error_for(refusal: Refusal, clips: Sequence[Clip]) -> RushesError:
    """Return a refusal as an error that suggests up to two formats which do take these clips."""
    working = (form.name for form in _FORMATS if not form.refusals(clips))
    suggested = " or ".join(islice(working, 2))
    advice = f"Export {suggested} instead." if suggested else "Export them in parts."
    return refusal.error(f"{refusal.cause} {advice}")
