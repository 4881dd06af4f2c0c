"""Reads dates as cataloguers write them. What is not known of a date is never made up."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from enum import StrEnum

from anyascii import anyascii

from rushes.types.dates import PartialDate


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


class AmbiguousDateError(ValueError):
    """The day and the month could be swapped."""


# In English, German, French, Spanish, Italian, Dutch and Portuguese. Any beginning of three letters or more will do.
_MONTHS = (
    "january januar janner janvier enero gennaio januari janeiro",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz maerz mrz mars marzo maart mrt marco",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_UNKNOWN = re.compile(r"[-?0./ ]*|unknown|undated|no date|none|n\.? ?d\.?|n/?a|tbc|o\. ?j\.|s\. ?[dfa]\.|unbekannt")
_ABOUT = re.compile(
    r"^(?:circa|ca?\b|ca?(?=\d)|about|around|approx(?:imately)?|um|vers|~)\.? ?|(?: ?\(?[?~]\)?| ca\.?)$"
)
_FILLER = re.compile(
    r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?,? "
    r"|^(?:early|mid|late|spring|summer|autumn|fall|winter)[ -]"
    r"|(?<=\d)(?:st|nd|rd|th|er)\b| (?:of|del?)(?= )"
    r"|(?<=\d),?[ t]\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m|z|[+-]\d\d:?\d\d)?$"
)
_DECADE = re.compile(r"(\d{3})(?:0'?s|0er|[x?-])")
_YEARS = re.compile(r"(\d{4}) ?[-/] ?(1[3-9]|[2-9]\d|\d{4})")
_SPAN = re.compile(r"(.*\d{4}.*?) (?:-+|to|bis) (.*\d{4}.*)")
_FIRST_YEAR = 1800
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def read_date(text: str, order: DateOrder | None = None) -> PartialDate | None:
    """Return a date, or None if the text says that there is none. Raise ValueError if it is not a date.

    >>> [read_date(text) for text in ("March 1987", "c. 1975", "25/12/87", "1970s", "1985-87", "n.d.")]
    ['1987-03', '1975~', '1987-12-25', '197X', '1985/1987', None]
    """
    plain = _plain(text)
    if _UNKNOWN.fullmatch(plain):
        return None
    try:
        found = _read(plain, order)
    except AmbiguousDateError:
        raise AmbiguousDateError(f"in {text[:40]!r} the day and the month could be swapped") from None
    except (ValueError, OverflowError):
        found = None
    if found is None or found.first.year < _FIRST_YEAR:
        raise ValueError(f"{text[:40]!r} is not a date")
    return found


def order_of(column: Iterable[str]) -> set[DateOrder]:
    """Return the orders that some dates plainly have, since one of their numbers is too high for a month."""
    orders: set[DateOrder] = set()
    for text in filter(_is_in_figures, column):
        readings = {}
        for order in DateOrder:
            with suppress(ValueError):
                readings[order] = read_date(text, order)
        if len(readings) == 1:
            orders.update(readings)
    return orders


def _is_in_figures(text: str) -> bool:
    return bool(re.search(r"(?<!\d)\d\d?[-./ ]+\d\d?[-./ ]+\d\d", text))


def _plain(text: str) -> str:
    return " ".join(anyascii(text[:100]).lower().split()).strip("[]")


def _read(text: str, order: DateOrder | None) -> PartialDate:
    if span := _SPAN.fullmatch(text):
        return PartialDate(f"{_read(span[1], order)}/{_read(span[2], order)}")
    if decade := _DECADE.fullmatch(_FILLER.sub("", text)):
        return PartialDate(f"{decade[1]}X")
    certain, is_approximate = _ABOUT.subn("", text)
    mark = "~" if is_approximate else ""
    certain = _FILLER.sub("", certain).strip(" .")
    if decade := _DECADE.fullmatch(certain):
        return PartialDate(f"{decade[1]}X{mark}")
    if years := _YEARS.fullmatch(certain):
        return PartialDate(f"{years[1]}{mark}/{years[1][: 4 - len(years[2])]}{years[2]}{mark}")
    with suppress(ValueError):
        return PartialDate(certain.upper() + mark)
    year, month, day = _parts(
        re.findall(r"[a-z]+|\d+|[^-./, ']", certain.replace("??", "00").replace("xx", "00")), order
    )
    if day and not month:
        raise ValueError
    return PartialDate("-".join([f"{year:04}", *(f"{part:02}" for part in (month, day) if part)]) + mark)


def _parts(words: list[str], order: DateOrder | None) -> tuple[int, int, int]:
    """Return the year, the month and the day. One that is not known is 0."""
    numbers = [word for word in words if word.isdecimal()]
    names = [word for word in words if not word.isdecimal()]
    match numbers, names:
        case [digits], [] if len(digits) == 8:
            return int(digits[:4]), int(digits[4:6]), int(digits[6:])
        case [digits], [] if (
            len(digits) == 5
        ):  # A spreadsheet counts days, and shows that once a cell has lost its format.
            day = _SPREADSHEET_EPOCH + timedelta(days=int(digits))
            return day.year, day.month, day.day
        case [year], [name]:
            return _year(year), _month(name), 0
        case ([year, day_of_month], [name]) if len(year) == 4:
            return int(year), _month(name), int(day_of_month)
        case [day_of_month, year], [name]:
            return _year(year), _month(name), int(day_of_month)
        case [year, month], [] if len(year) == 4:
            return int(year), int(month), 0
        case [month, year], [] if len(year) == 4:
            return int(year), int(month), 0
        case [year, month, day_of_month], [] if len(year) == 4:
            return int(year), int(month), int(day_of_month)
        case [first, second, year], []:
            return _year(year), *_month_and_day(int(first), int(second), order)
    raise ValueError


def _month_and_day(first: int, second: int, order: DateOrder | None) -> tuple[int, int]:
    if first == second or not (first and second):
        return max(first, second), min(first, second)
    if order is None and max(first, second) <= 12:
        raise AmbiguousDateError
    is_day_first = order is DateOrder.DAY_FIRST if order else first > 12
    return (second, first) if is_day_first else (first, second)


def _year(digits: str) -> int:
    """Read a year. One of two digits is the latest that ends so and is not in the future."""
    if len(digits) == 4:
        return int(digits)
    if len(digits) != 2:
        raise ValueError
    this_year = date.today().year  # noqa: DTZ011
    return this_year - (this_year - int(digits)) % 100


def _month(name: str) -> int:
    months = [number for number, names in enumerate(_MONTHS, 1) if any(each.startswith(name) for each in names.split())]
    if len(name) < 3 or len(months) != 1:
        raise ValueError
    return months[0]
