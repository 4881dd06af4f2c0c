"""Defines dates that are known only in part, and where a video's date can come from."""

import re
from calendar import monthrange
from datetime import date
from enum import StrEnum
from typing import Any, Self

_PERIOD = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?")
_DECADE = re.compile(r"(\d{3})X")


class DateSource(StrEnum):
    """Where a video's date came from. The most trusted is first."""

    METADATA = "metadata"  # its transmission date
    CARD = "card"  # the metadata on a camera's card
    CAMERA = "camera"  # a camera's or a phone's own clock, as it wrote that into the file
    HEADER = "header"  # when the file was made, by its header
    MODIFIED = "modified"  # the file's modification time, which may be that of a copy
    UPLOADED = "uploaded"
    NONE = "none"  # a record with no media and no date

    @property
    def is_last_resort(self) -> bool:
        return self in (DateSource.MODIFIED, DateSource.UPLOADED, DateSource.NONE)


def days_of(period: str) -> tuple[date, date]:
    """Return the first and the last day of a year, a month or a day. Raise ValueError if it is none of them.

    >>> [str(day) for day in days_of("2024-02")]
    ['2024-02-01', '2024-02-29']
    """
    parts = _PERIOD.fullmatch(period.strip())
    if not parts:
        raise ValueError(f"{period!r} is not a year, a month or a day. Write 2021, 2021-07 or 2021-07-15.")
    year, month, day = parts.groups()
    first = date(int(year), int(month or 1), int(day or 1))
    if day:
        return first, first
    last_month = first.month if month else 12
    return first, date(first.year, last_month, monthrange(first.year, last_month)[1])


class PartialDate(str):
    """A date as far as it is known, in the Extended Date/Time Format of ISO 8601-2.

    It is a day, a month, a year, a decade ("197X") or a span of two of those ("1985/1987"). With "~" after it, a
    date is approximate, and also covers the day, month or year on either side.

    >>> circa = PartialDate("1975~")
    >>> str(circa.first), str(circa.last)
    ('1974-01-01', '1976-12-31')
    """

    first: date
    last: date

    def __new__(cls, text: str) -> Self:
        """Raise ValueError unless the text is such a date."""
        self = super().__new__(cls, text)
        start, is_span, end = text.partition("/")
        self.first, self.last = _days_covered(start)
        if is_span:
            _, self.last = _days_covered(end)
        if self.first > self.last:
            raise ValueError(f"{text!r} ends before it starts")
        return self

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_after_validator_function(cls, core_schema.str_schema())


def _days_covered(text: str) -> tuple[date, date]:
    period = text.removesuffix("~")
    if decade := _DECADE.fullmatch(period):
        first, last = date(10 * int(decade[1]), 1, 1), date(10 * int(decade[1]) + 9, 12, 31)
    else:
        first, last = days_of(period)
        if not first.isoformat().startswith(period) or len(period) not in (4, 7, 10):
            raise ValueError(f"{text!r} lacks a leading zero")
    if period == text:
        return first, last
    day_before, day_after = date.fromordinal(first.toordinal() - 1), date.fromordinal(last.toordinal() + 1)
    return days_of(day_before.isoformat()[: len(period)])[0], days_of(day_after.isoformat()[: len(period)])[1]
