"""Reads embargoes, groups and rights as people type them. Each function raises ValueError with the cause."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, time, tzinfo

from rushes.tables.dates import AmbiguousDateError, DateOrder, read_date
from rushes.types.rights import Rights, RightsStatus

MAX_GROUPS = 100

_MAX_GROUP_CHARACTERS, _MAX_TEXT_CHARACTERS = 300, 1000
_TIME = re.compile(
    r"(?:,? +(?:at +)?|T)(?P<hour>\d\d?)(?=[:.]\d\d| ?[ap]\.?m)"
    r"(?:[:.](?P<minute>\d\d))?(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_THE_WORLD = {"WORLD", "WORLDWIDE", "ALL"}


def read_embargo(text: str, zone: tzinfo | None, order: DateOrder | None = None) -> str:
    """Return the moment at which an embargo lifts, in UTC. A day alone means its start, and a `zone` of None is ours.

    >>> from zoneinfo import ZoneInfo
    >>> [read_embargo(text, ZoneInfo("Europe/Paris")) for text in ("2027-03-01", "14 July 2027, 6 pm")]
    ['2027-02-28T23:00:00Z', '2027-07-14T16:00:00Z']
    """
    text = " ".join(text.split())
    if not text:
        return ""
    clock = _TIME.search(text)
    try:
        day = read_date(text[: clock.start()] if clock else text, order)
        at = _time_of_day(clock) if clock else time()
    except AmbiguousDateError as error:
        raise ValueError(f"{error}. Write the embargo as YYYY-MM-DD HH:MM") from None
    except ValueError:
        day = None
    if day is None or day.first != day.last or (not clock and ":" in text):
        raise ValueError(f"{text[:40]!r} is not a day, or a day and a time. Write the embargo as YYYY-MM-DD HH:MM")
    local = datetime.combine(day.first, at, at.tzinfo or zone)
    latest = max(local.replace(fold=fold).astimezone(UTC) for fold in (0, 1))  # The clocks may change just then.
    return f"{latest:%Y-%m-%dT%H:%M:%SZ}"


def day_of_embargo(text: str) -> str:
    """Return the part of an embargo that is its date."""
    return _TIME.sub("", " ".join(text.split()))


def read_groups(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the names in some lists of groups. Commas part them, except in a directory's name for one.

    >>> read_groups(["News, legal", "cn=sport,dc=example; news"])
    ('News', 'legal', 'cn=sport,dc=example')
    """
    by_folded: dict[str, str] = {}
    for part in (part for text in texts for part in re.split(r"[;\n]", text)):
        for name in filter(None, map(str.strip, [part] if "=" in part else part.split(","))):
            if len(name) > _MAX_GROUP_CHARACTERS or not name.isprintable():
                raise ValueError(f"{name[:40]!r} is not the name of a group")
            by_folded.setdefault(name.casefold(), name)
    if len(by_folded) > MAX_GROUPS:
        raise ValueError(f"these are {len(by_folded):,} groups, and the limit is {MAX_GROUPS}")
    return tuple(by_folded.values())


def read_rights(typed: Rights, order: DateOrder | None = None) -> Rights:
    """Return rights in their stored form.

    >>> print(read_rights(Rights("Licenced", " AP ", "uk/ie", "June 2027")))
    licensed; holder AP; only in GB, IE; until 2027-06-30
    """
    if any(len(text) > _MAX_TEXT_CHARACTERS or "\0" in text for text in vars(typed).values()):
        raise ValueError(f"each part of the rights is text of at most {_MAX_TEXT_CHARACTERS:,} characters")
    status = typed.status.strip().lower().replace("licenced", "licensed")
    if status not in ("", *RightsStatus):
        raise ValueError(f"{typed.status[:40]!r} is not a status of rights. Choose {', '.join(RightsStatus)}")
    names = set(re.findall(r"\w+", typed.territories.upper()))
    territories = sorted({read_territory(name) for name in names}) if names.isdisjoint(_THE_WORLD) else []
    expires = read_date(typed.expires, order)
    holder, credit = (" ".join(text.split()) for text in (typed.holder, typed.credit))
    return Rights(status, holder, ", ".join(territories), expires.last.isoformat() if expires else "", credit)


def read_territory(text: str) -> str:
    code = text.strip().upper()
    if not re.fullmatch("([A-Z]{2})?", code):
        raise ValueError(f"{text[:40]!r} is not a territory. Write a country's two letters, such as GB")
    return "GB" if code == "UK" else code


def _time_of_day(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + 12 * (clock["half"].lower() == "p")
    zone = re.sub("(?i)z|utc|gmt", "Z", clock["zone"] or "")
    return time.fromisoformat(f"{hour:02}:{clock['minute'] or '00'}:{clock['second'] or '00'}{zone}")
