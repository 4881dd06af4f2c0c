"""Writes WebVTT and SubRip, with a cue for each clip."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from rushes.export.clips import Clip
from rushes.export.plain import line, lines
from rushes.export.refusals import Refusal
from rushes.export.timeline import PHOTO_SECONDS, Timeline
from rushes.export.timeline import refusals as timeline_refusals

_SUBRIP_MARKUP = re.compile(r"[<{]|\\(?=[Nnh])|(?<=--)>")
_FULL_WIDTH = 0xFEE0  # from an ASCII sign to its wide form
_TIME = re.compile(r"(:\d+)([.,]\d)")


def refusals(clips: Sequence[Clip]) -> list[Refusal]:
    return [] if _are_of_one_video(clips) else timeline_refusals(clips)


def write_vtt(title: str, clips: Sequence[Clip]) -> bytes:
    header = f"WEBVTT {_vtt_text(line(title))}".strip()
    timed = _timed(clips)
    voices = [f"<v {_vtt_text(line(clip.speaker))}>" if clip.speaker else "" for _, _, clip in timed]
    return "".join([f"{header}\n\n", *_cues(timed, voices, ".", _vtt_text)]).encode()


def write_srt(title: str, clips: Sequence[Clip]) -> bytes:
    """Write SubRip. It has no tag for a voice, so where there are several, a cue names each as they begin to speak."""
    timed = _timed(clips)
    speakers = [line(clip.speaker) for _, _, clip in timed]
    are_several = len(set(speakers) - {""}) > 1
    labels = [
        _srt_text(f"{speaker}: ") if are_several and speaker not in ("", before) else ""
        for before, speaker in pairwise(["", *speakers])
    ]
    return "".join(_cues(timed, labels, ",", _srt_text)).encode()


def _vtt_text(text: str) -> str:
    return _without_times(html.escape(text, quote=False))


def _srt_text(text: str) -> str:
    """Replace the signs that would open markup with their wide forms, since SubRip has no escapes."""
    return _without_times(_SUBRIP_MARKUP.sub(lambda sign: chr(ord(sign[0]) + _FULL_WIDTH), text))


def _without_times(text: str) -> str:
    """Hide any times behind an invisible word joiner, since some readers start a cue at any line that has two."""
    return _TIME.sub("\\1\u2060\\2", text)


def _cues(
    timed: Sequence[tuple[float, float, Clip]], openings: Sequence[str], point: str, escaped: Callable[[str], str]
) -> Iterator[str]:
    for number, ((start, end, clip), opening) in enumerate(zip(timed, openings, strict=True), 1):
        text = escaped(lines(f"{clip.name}\n{clip.note}") or clip.master.name)
        yield f"{number}\n{_clock(start, point)} --> {_clock(end, point)}\n{opening}{text}\n\n"


def _timed(clips: Sequence[Clip]) -> list[tuple[float, float, Clip]]:
    """Return each clip with its start and end: in the video if there is only one, and otherwise on a timeline."""
    if _are_of_one_video(clips):
        return [(clip.start, _end(clip), clip) for clip in sorted(clips, key=lambda clip: clip.start)]
    timeline = Timeline.of(clips)
    rate = float(timeline.timecode.rate)
    return [(edit.record.start / rate, edit.record.stop / rate, edit.clip) for edit in timeline.edits]


def _are_of_one_video(clips: Sequence[Clip]) -> bool:
    return len({clip.master.id for clip in clips}) <= 1


def _end(clip: Clip) -> float:
    min_length = PHOTO_SECONDS if clip.master.is_photo else 1 / float(clip.master.info.frame_rate)
    return max(clip.end, clip.start + min_length)


def _clock(time: float, point: str) -> str:
    seconds, thousandths = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}{thousandths:03}"
