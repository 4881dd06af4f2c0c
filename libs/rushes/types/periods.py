"""Reads a year, a month or a day, which is how dates are counted."""

import re
from calendar import monthrange
from datetime import date


def days_of(period: str) -> tuple[date, date]:
    """Return the first and the last day of a period. Raise ValueError if it is not one.

    >>> [str(day) for day in days_of("2024-02")]
    ['2024-02-01', '2024-02-29']
    """
    parts = re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", period.strip())
    if not parts:
        raise ValueError(f"{period!r} is not a year, a month or a day. Write 2021, 2021-07 or 2021-07-15.")
    year, month, day = parts.groups()
    first = date(int(year), int(month or 1), int(day or 1))
    if day:
        return first, first
    last_month = first.month if month else 12
    return first, date(first.year, last_month, monthrange(first.year, last_month)[1])
