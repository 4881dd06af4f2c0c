"""Finds where in a file's times the video's first frame lies."""

from fractions import Fraction

from rushes.types.media import MediaInfo
from rushes.types.timecode import Timecode
from rushes.words.subtitles.script import Cue, Script

_WALL_CLOCK = Timecode(Fraction(100))
_MAX_LINE_UP_SECONDS = 600  # that come before a programme's hour
_NEARLY_AN_HOUR = 3600 - _MAX_LINE_UP_SECONDS


def on_video_clock(script: Script, info: MediaInfo) -> list[Cue]:
    """Return the cues in seconds from the first frame. There must be one at least, and some may miss the video."""
    return _counted_from(_origin(script, info), script)


def _origin(script: Script, info: MediaInfo) -> float:
    """Return the file's time of the first frame: the likely start that puts the most cues within the video."""

    def cues_within(origin: float) -> int:
        return sum(cue.end > 0 and cue.start < info.duration for cue in _counted_from(origin, script))

    first = min(cue.start for cue in script.cues)
    timecode = script.timecode or _WALL_CLOCK
    if not script.timecode and first < _NEARLY_AN_HOUR:
        return 0.0
    hour = timecode.time_of("01:00:00:00")
    # The first cue may be an ident, at any time.
    hours = {(cue.start + early) // hour * hour for cue in script.cues[:2] for early in (0, _MAX_LINE_UP_SECONDS)}
    stated = [] if script.programme_start is None else [script.programme_start]
    origin = max([*stated, *sorted(hours)], key=cues_within)
    video_start = _video_start(info, timecode)
    if video_start and cues_within(video_start):
        # Subtitles that count from zero reach the 01:00:00:00 of a long video, and do not match it for that.
        by_chance = video_start - origin >= _NEARLY_AN_HOUR and cues_within(origin) == len(script.cues)
        origin = origin if by_chance else video_start
    return origin if script.timecode or cues_within(origin) > cues_within(0.0) else 0.0


def _video_start(info: MediaInfo, timecode: Timecode) -> float:
    """Return the video's first timecode as the file counts, which may be at another rate or drop no frames."""
    label = info.timecode.label(0)
    return timecode.time_of(f"{label[:8]}:00") + float(int(label[9:]) / info.frame_rate)


def _counted_from(origin: float, script: Script) -> list[Cue]:
    noon = script.timecode.time_of("12:00:00:00") if script.timecode else 0

    def counted(time: float) -> float:
        return time - origin + (2 * noon if time < origin - noon else 0)  # Timecode wraps at midnight.

    return [Cue(counted(cue.start), counted(cue.end), cue.text) for cue in script.cues]


def seconds(clock: str) -> float:
    """Read a time such as `1:02:03,5`, `02:03.500` or `1:02:03:50`. Raises ValueError if it is not a time."""
    whole, _, fraction = clock.strip().removeprefix("-").replace(",", ".").partition(".")
    parts = whole.split(":")
    if len(parts) == 4 and not fraction:
        fraction = parts.pop()
    if len(parts) not in (2, 3) or not all(part.isdecimal() and len(part) < 10 for part in (*parts, fraction or "0")):
        raise ValueError(f"{clock!r} is not a time")
    time = sum(int(part) * 60.0**place for place, part in enumerate(reversed(parts))) + float(f"0.{fraction}")
    return -time if "-" in clock else time
