"""Puts Wikidata's dates in words, no more exactly than they are stated. https://www.wikidata.org/wiki/Help:Dates"""

import re
from collections.abc import Mapping
from typing import Any

_MILLENNIUM, _CENTURY, _DECADE, _YEAR, _MONTH, _DAY = range(6, 12)  # Wikibase's precisions
_JULIAN = "/Q1985786"


def date_text(value: Mapping[str, Any], *, circa: bool = False) -> str:
    """Return a time value as "1853-03-30", "1850s" or "19th century", by its precision."""
    text = _exact_text(value)
    return f"c. {text}" if text and (circa or value["precision"] < _MILLENNIUM) else text


def _exact_text(value: Mapping[str, Any]) -> str:
    parts = re.match(r"([+-])(\d+)-(\d\d)-(\d\d)", value["time"])
    if parts is None:
        return ""
    sign, year, month, day = parts[1], int(parts[2]), parts[3], parts[4]
    precision = value["precision"]
    if sign == "-":
        return f"{_period(year, precision)} BCE"
    if precision <= _YEAR:
        return _period(year, precision)
    text = f"{year:04}-{month}-{day}" if precision >= _DAY else f"{year:04}-{month}"
    return f"{text} (Julian)" if value.get("calendarmodel", "").endswith(_JULIAN) else text


def _period(year: int, precision: int) -> str:
    """Name the year, or the longer period that holds it. A century runs from its year 1 to its year 100."""
    if precision >= _YEAR:
        return str(year)
    if precision == _DECADE:
        return f"{year // 10 * 10}s"
    if precision == _CENTURY:
        return f"{_ordinal((year + 99) // 100)} century"
    if precision == _MILLENNIUM:
        return f"{_ordinal((year + 999) // 1000)} millennium"
    return f"{year:,}"


def _ordinal(number: int) -> str:
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
