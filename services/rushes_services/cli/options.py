"""Defines the options that several commands share, and reads their values."""

import os
import re
from collections.abc import Callable, Mapping
from datetime import date
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from rushes.types.dates import days_of

if TYPE_CHECKING:
    from rushes.v1.exports_pb2 import SuiteOptions
    from rushes.v1.video_pb2 import Filter, Metadata, Rights

F = TypeVar("F", bound=Callable[..., Any])

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, and nothing else.")
sheet = click.option(
    "--sheet", type=click.Path(dir_okay=False, path_type=Path), help="Also save the thumbnails as one picture."
)
no_wait = click.option("--no-wait", is_flag=True, help="With a server running: queue the work, and return.")
no_retag = click.option("--no-retag", is_flag=True, help="Leave the library as it is until the next `rushes reindex`.")


def profile(default: str | None) -> Callable[[F], F]:
    return click.option(
        "--profile",
        type=click.Choice(["fast", "full"], case_sensitive=False),
        default=default,
        show_default=True,
        help="fast is pictures only; full is everything.",
    )


def pairs(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in given):
        raise click.BadParameter("write NAME=VALUE.")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in given)}


def day(text: str) -> str:
    match = re.fullmatch(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)", text.strip())
    if match and (match[2] or len(match[0]) == 8):
        return str(date(int(match[1]), int(match[3]), int(match[4])))
    raise ValueError(f"{text!r} does not put the year first, so it may be misread. Write YYYY-MM-DD.")


def partial_date(text: str) -> str:
    """Read a date as far as it is known, such as 1987-03-14, March 1987 or c. 1975."""
    from rushes.tables.dates import AmbiguousDateError, read_date

    try:
        return str(read_date(text) or "")
    except AmbiguousDateError as error:
        raise ValueError(f"{error}. Write YYYY-MM-DD.") from None
    except ValueError as error:
        raise ValueError(f"{error}. Write YYYY-MM-DD, or as much as is known: 1987-03, 1987 or c. 1975.") from None


def seconds(text: str) -> float:
    if match := re.fullmatch(r"(\d+(?:\.\d+)?) ?(s|m|h)?", text.strip().lower()):
        return float(match[1]) * {"m": 60, "h": 3600}.get(match[2], 1)
    if re.fullmatch(r"\d+(:\d\d){1,2}(\.\d+)?", text.strip()):
        return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))
    raise ValueError(f"{text!r} is not a length. Write 90, 90s, 1.5m or 1:30.")


FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def absolute(path: str) -> Path:
    """Return an absolute path with its links left as they are, so that a video keeps the path that named it."""
    return Path(os.path.normpath(Path(path).absolute()))


def _gathered(name: str, make: Callable[[Mapping[str, Any]], object], /, **options: Any) -> Callable[[F], F]:
    """Add options to a command, which receives them as one argument."""

    def decorate(command: F) -> F:
        @wraps(command)
        def gathering(*args: object, **given: object) -> object:
            values = {field: given.pop(f"{name}_{field}") for field in options}
            ours = {
                field: value for field, value in values.items() if value is not False and value not in (None, {}, ())
            }
            return command(*args, **given, **{name: make(ours)})

        for field, (flag, settings) in reversed(options.items()):
            gathering = click.option(flag, f"{name}_{field}", **settings)(gathering)
        return cast(F, gathering)

    return decorate


def as_filter(given: Mapping[str, Any]) -> "Filter":
    from rushes.client import as_text
    from rushes.v1.video_pb2 import Filter

    values = dict(given)
    folder = values.get("folder", "")
    values["folder"] = as_text(absolute(folder) if folder and "://" not in folder else folder)
    values["languages"] = map(as_text, values.get("languages", ()))
    if "period" in values:
        first, last = map(str, values.pop("period"))
        values["from_date"] = max(first, values.get("from_date", first))
        values["to_date"] = min(last, values.get("to_date", last))
    return Filter(**values)


def _metadata(given: Mapping[str, Any]) -> "Metadata":
    from rushes.v1.video_pb2 import Metadata

    own = {name: value for name, value in given.items() if name not in _RIGHTS}
    return Metadata(**own, rights=_rights(given) if len(own) < len(given) else None)


def _rights(given: Mapping[str, Any]) -> "Rights":
    from rushes.v1.video_pb2 import Rights

    return Rights(**{name: value for name, value in given.items() if name in _RIGHTS})


def _filled(text: str) -> str:
    """An unset variable in a script must not leave a video open."""
    if not text.strip(" ,;"):
        raise ValueError("it is empty. To take one away, use `rushes edit --clear`.")
    return text


_FIELD = {"metavar": "NAME=VALUE", "multiple": True, "callback": pairs}
_GROUPS = {"metavar": "GROUP", "multiple": True, "type": _filled}
_RIGHTS = {
    "status": ("--rights", {"metavar": "ours|licensed|restricted|unknown", "help": "The status of its rights."}),
    "holder": ("--rights-holder", {"metavar": "NAME", "help": "Who holds them."}),
    "territories": ("--territories", {"metavar": "GB,IE", "multiple": True, "help": "Where it may be shown."}),
    "expires": ("--rights-expire", {"metavar": "DATE", "help": "The last day on which it may be shown."}),
    "credit": ("--credit", {"metavar": "TEXT", "help": "The line that must be shown with it."}),
}

rights: Callable[[Any], Any] = _gathered("rights", _rights, **_RIGHTS)

filters: Callable[[Any], Any] = _gathered(
    "where",
    as_filter,
    folder=("--folder", {"metavar": "DIR", "help": "Only videos in this folder, or under it."}),
    from_date=("--from", {"type": day, "metavar": "DATE", "help": "Only videos of this day or later."}),
    to_date=("--to", {"type": day, "metavar": "DATE", "help": "Only videos of this day or earlier."}),
    period=(
        "--date",
        {"type": days_of, "metavar": "PERIOD", "help": "Only videos of this year, month or day, such as 2021-07."},
    ),
    min_duration=(
        "--min-duration",
        {"type": seconds, "metavar": "TIME", "help": "Only results this long or longer."},
    ),
    max_duration=(
        "--max-duration",
        {"type": seconds, "metavar": "TIME", "help": "Only results this long or shorter."},
    ),
    title=("--title", {"help": "Only videos whose title has these words."}),
    name=("--name", {"metavar": "WORDS", "help": "Only videos whose title, house id and path have these words."}),
    house_id=("--house-id", {"help": "Only videos with this house id."}),
    fields=("--field", {**_FIELD, "help": "Only videos with this field of your own."}),
    languages=(
        "--language",
        {"metavar": "CODE", "multiple": True, "help": "Only videos that are spoken or subtitled in it, such as de."},
    ),
    words=("--words", {"help": "Only videos whose metadata has these words."}),
    lacks=(
        "--lacks",
        {
            "type": click.Choice(["media", "transcript", "master", "date", "stage"], case_sensitive=False),
            "multiple": True,
            "help": "Only videos that lack this, as `rushes report` counts them.",
        },
    ),
    usable=("--usable", {"is_flag": True, "help": "Only what is ours or licensed, and has not expired."}),
    territory=("--usable-in", {"metavar": "COUNTRY", "help": "The same, for showing in a country such as GB."}),
)

metadata: Callable[[Any], Any] = _gathered(
    "metadata",
    _metadata,
    title=("--title", {"help": "The title."}),
    house_id=("--house-id", {"help": "Its id in your own systems."}),
    transmission_date=(
        "--date",
        {"type": partial_date, "metavar": "DATE", "help": "The transmission date, as far as it is known."},
    ),
    fields=("--field", {**_FIELD, "help": "A field of your own."}),
    embargo_until=(
        "--embargo-until",
        {"type": _filled, "metavar": "DATE", "help": "Hide it until then, such as 2027-03-01 or '2027-03-01 18:00'."},
    ),
    embargo_except=("--embargo-except", {**_GROUPS, "help": "A group that may know of it meanwhile."}),
    restrict_to=("--restrict-to", {**_GROUPS, "help": "Hide it from all but this group, and any others given."}),
    **_RIGHTS,
)


def _suite(given: Mapping[str, Any]) -> "SuiteOptions":
    from rushes.v1.exports_pb2 import SuiteOptions

    return SuiteOptions(**given)


suite: Callable[[Any], Any] = _gathered(
    "suite",
    _suite,
    handles=("--handles", {"type": seconds, "metavar": "TIME", "help": "Add this much at both ends of each clip."}),
    reel_field=("--reel", {"metavar": "house_id|title|file|FIELD", "help": "What names each clip's reel."}),
    paths=(
        "--map-path",
        {**_FIELD, "metavar": "OURS=THEIRS", "help": "Where the edit suite has one of the library's folders."},
    ),
)
