"""Finds the day on which a video was shot, as a calendar on the wall there would have shown it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone

from rushes.media.raw_header import RawHeader
from rushes.types.dates import DateSource

_LOCAL_TAGS = ("com.apple.quicktime.creationdate", "date_recorded")  # These outlast a trim or an export.
_OFFSET_TAGS = ("com.android.utc_offset", "com.samsung.android.utc_offset")
_PLACE_TAGS = ("com.apple.quicktime.location.iso6709", "location")
_LONGITUDE = re.compile(r"[+-][\d.]+([+-]\d{1,3}(?:\.\d+)?)(?!\d)")  # of ISO 6709, in degrees
_OFFSET = re.compile(r"([+-]\d\d):?(\d\d)")
_MAX_HOURS_FROM_THE_SUN = 3  # A place whose sun is further than this from the library's clocks is in another zone.

# AVCHD's "modified digital video pack metadata", in an SEI message: a count, and then entries of five bytes.
_MDPM = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM"
_MDPM_YEAR_AND_MONTH, _MDPM_DAY = 0x18, 0x19
_DV_BLOCK, _DV_RECORDING_DATE = 80, 0x62
_DV_VAUX_BLOCKS = (3, 4, 5)  # Each has an id of three bytes, and then packs of five (IEC 61834).


def recording_date(
    tags: Mapping[str, str], header: RawHeader, codec: str, packets: Iterable[memoryview]
) -> tuple[date | None, DateSource]:
    """Return the most trusted date that a file has, and its source. `packets` are the first of the pictures."""
    candidates = _candidates({name.lower(): value for name, value in tags.items()}, header, codec, packets)
    for day, source in candidates:
        if day and day.year > 1970:  # A clock that was never set writes its epoch.
            return day, source
    return None, DateSource.HEADER


def _candidates(
    tags: Mapping[str, str], header: RawHeader, codec: str, packets: Iterable[memoryview]
) -> Iterator[tuple[date | None, DateSource]]:
    # A tape's date lies in its pictures. The header of its file has only the day on which it was captured.
    if read_packet := {"dvvideo": _in_dv_frame, "h264": _in_avchd_picture}.get(codec):
        for packet in packets:
            with suppress(ValueError, KeyError, IndexError):
                yield read_packet(packet), DateSource.CAMERA
    for text in (header.camera_time, *(tags.get(name, "") for name in _LOCAL_TAGS)):
        yield _day_as_written(text), DateSource.CAMERA
    yield _day_as_written(tags.get("date", "")), DateSource.HEADER
    for text in (header.package_time, tags.get("creation_time", ""), tags.get("modification_date", "")):
        with suppress(ValueError, OverflowError):
            yield _local_day(datetime.fromisoformat(text), tags), DateSource.HEADER


def _day_as_written(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text[:10])
    return None


def _local_day(time: datetime, tags: Mapping[str, str]) -> date:
    """Return the day at a time in UTC: by the phone's offset, or the place's longitude, or else this machine's zone."""
    if time.tzinfo is None:
        return time.date()
    for name in _OFFSET_TAGS:
        if offset := _OFFSET.fullmatch(tags.get(name, "")):
            return time.astimezone(datetime.strptime("".join(offset.groups()), "%z").tzinfo).date()
    here = time.astimezone()
    for name in _PLACE_TAGS:
        if place := _LONGITUDE.match(tags.get(name, "")):
            by_the_sun = timedelta(hours=round(float(place[1]) / 15))
            if abs(by_the_sun - (here.utcoffset() or timedelta())) > timedelta(hours=_MAX_HOURS_FROM_THE_SUN):
                return time.astimezone(timezone(by_the_sun)).date()
    return here.date()


def _in_dv_frame(frame: memoryview) -> date | None:
    for block in _DV_VAUX_BLOCKS:
        for start in range(block * _DV_BLOCK + 3, (block + 1) * _DV_BLOCK - 4, 5):
            if frame[start] == _DV_RECORDING_DATE:
                day, month, year = frame[start + 2] & 0x3F, frame[start + 3] & 0x1F, _decimal(frame[start + 4])
                return date(year + (1900 if year >= 70 else 2000), _decimal(month), _decimal(day))
    return None


def _in_avchd_picture(picture: memoryview) -> date | None:
    _, _, message = bytes(picture[:4096]).partition(_MDPM)
    message = message.replace(b"\0\0\3", b"\0\0")  # H.264 keeps its data from looking like a start code.
    entries = {message[start]: message[start + 1 : start + 5] for start in range(1, 5 * message[0], 5)}
    _, century, year, month = entries[_MDPM_YEAR_AND_MONTH]
    return date(100 * _decimal(century) + _decimal(year), _decimal(month), _decimal(entries[_MDPM_DAY][0]))


def _decimal(byte: int) -> int:
    """Read a binary-coded decimal. Raise ValueError for the filler that stands for "unknown"."""
    return int(f"{byte:x}")
