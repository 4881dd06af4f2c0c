"""Checks the parts of a request, and turns them into the library's values."""

import hashlib
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date

from google.protobuf.message import Message

from rushes.errors import InvalidArgumentError
from rushes.filenames.subtitles import language_tag
from rushes.store import s3
from rushes.store.catalog.listing import SortBy
from rushes.store.catalog.records import Lack, Lane, Profile, State, SubtitleFile, VideoFilter
from rushes.store.catalog.subtitles import MAX_SUBTITLE_FILES
from rushes.tables import controls
from rushes.tables.dates import read_date
from rushes.text.keys import AnyOf, Clause
from rushes.types.dates import PartialDate
from rushes.types.detectors import Kind
from rushes.types.metadata import Metadata
from rushes.types.rights import Rights, Use
from rushes.types.words import MAX_SUBTITLE_BYTES
from rushes.v1 import detectors_pb2, library_pb2, video_pb2
from rushes.words.lexicon import base_language
from rushes.words.query import WordQuery
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.callers import identity
from rushes_services.platform.limits import PATH, QUERY, at_most
from rushes_services.wire import messages

_MAX_FIELDS = 100
_MAX_LANGUAGES = 20


def profile(given: int) -> Profile | None:
    name = _enum_name(video_pb2.Profile.items(), given, "profile")
    return Profile[name] if name else None


def lane(given: int, default: Lane) -> Lane:
    name = _enum_name(video_pb2.Lane.items(), given, "lane")
    return Lane[name] if name else default


def kind(given: int) -> Kind:
    if given == detectors_pb2.DETECTOR_KIND_SEARCH:
        raise InvalidArgumentError("A saved search is not a detector. Choose a concept, an event or an object.")
    return Kind[_enum_name(detectors_pb2.DetectorKind.items(), given, "kind").removeprefix("KIND_") or "CONCEPT"]


def sort_by(given: int) -> SortBy:
    return SortBy[_enum_name(library_pb2.SortBy.items(), given, "sort order").removeprefix("BY_") or "ADDED"]


def state(given: int) -> State:
    if name := _enum_name(video_pb2.State.items(), given, "state"):
        return State[name]
    raise InvalidArgumentError("STATE_UNSPECIFIED is not a state to list.")


def metadata(app: AppContext, given: video_pb2.Metadata) -> Metadata:
    check_text(given)
    fields = {name.strip(): value.strip() for name, value in given.fields.items()}
    at_most(100, given.embargo_until, "The embargo")
    with _explained():
        return Metadata(
            given.title.strip(),
            given.house_id.strip(),
            _partial_date(given.transmission_date),
            fields,
            embargo_until=controls.read_embargo(given.embargo_until, app.settings.time_zone),
            embargo_except=groups(given.embargo_except),
            restrict_to=groups(given.restrict_to),
            rights=rights(given.rights),
        )


def groups(given: Iterable[str]) -> tuple[str, ...]:
    with _explained():
        return controls.read_groups(given)


def rights(given: video_pb2.Rights) -> Rights:
    with _explained():
        return controls.read_rights(messages.stored_rights(given))


def kept_in_sight(wanted: Metadata, saved: Metadata | None = None) -> Metadata:
    """Return metadata whose new embargo does not hide the video from the caller who sets it."""
    known = identity.get()
    viewer = known.viewer(0)
    is_new = wanted.embargo_until not in ("", saved and saved.embargo_until)
    if is_new and known.account and not (viewer.sees_all or viewer.is_in(wanted.embargo_except)):
        return replace(wanted, embargo_except=(*wanted.embargo_except, known.account))
    return wanted


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        cause = str(error)
        raise InvalidArgumentError(f"{cause[0].upper()}{cause[1:]}.") from None


def subtitles(given: Sequence[video_pb2.SubtitleFile]) -> list[SubtitleFile]:
    at_most(MAX_SUBTITLE_FILES, given, "The request", "subtitle files")
    for file in given:
        at_most(255, file.name, "A subtitle file's name")
        at_most(MAX_SUBTITLE_BYTES, file.data, f"The subtitle file {file.name!r}", "bytes")
        if not file.name.strip():
            raise InvalidArgumentError("A subtitle file has no name.")
    return [SubtitleFile(file.name.strip(), file.data) for file in given]


def video_filter(app: AppContext, given: video_pb2.Filter) -> VideoFilter:
    check_text(given)
    at_most(PATH, given.folder, "The folder")
    at_most(PATH, given.name, "The name")
    at_most(_MAX_LANGUAGES, given.languages, "The filter", "languages")
    shortest = _seconds(given.min_duration, "min_duration") if given.HasField("min_duration") else None
    longest = _seconds(given.max_duration, "max_duration") if given.HasField("max_duration") else None
    first, last = day(given.from_date, "from_date"), day(given.to_date, "to_date")
    if (first and last and first > last) or (shortest is not None and longest is not None and shortest > longest):
        raise InvalidArgumentError("The filter has a range that ends before it starts. Swap its ends.")
    folder = given.folder if given.folder.startswith(s3.SCHEME) or not given.folder else os.path.normpath(given.folder)
    return VideoFilter(
        folder=folder and f"{folder.rstrip('/')}/",
        from_date=first,
        to_date=last,
        min_duration=shortest,
        max_duration=longest,
        title=given.title,
        house_id=given.house_id,
        fields=dict(given.fields),
        name=given.name,
        languages=frozenset(map(_language, given.languages)),
        lacks=frozenset(map(_lack, given.lacks)),
        words=word_clauses(given.words),
        use=use(app, given.territory) if given.usable or given.territory else None,
    )


def use(app: AppContext, territory: str = "") -> Use:
    """Return today's use in a territory, or else in the library's."""
    with _explained():
        return Use(app.today(), controls.read_territory(territory) or app.settings.territory)


def word_clauses(text: str) -> tuple[Clause, ...]:
    """Return what metadata must have, to hold some words. Text that has no word in it is in none."""
    at_most(QUERY, text, "The filter's words")
    if not text.strip():
        return ()
    clauses = WordQuery.of(text).metadata_clauses() or [("?",)]
    return tuple(clause if isinstance(clause, AnyOf) else tuple(clause) for clause in clauses)


class Paging:
    """A page token is a position, and a digest of the request that it is good for. A bookmark may follow."""

    def __init__(self, request: Message) -> None:
        question = type(request)()
        question.CopyFrom(request)
        token, _, self.bookmark = str(getattr(request, "page_token", "")).partition("~")
        question.ClearField("page_token")
        question.ClearField("page_size")
        self._digest = hashlib.sha256(question.SerializeToString(deterministic=True)).hexdigest()[:12]
        position, _, digest = token.partition("-")
        if (token or self.bookmark) and not (position.isdecimal() and len(position) < 18 and digest == self._digest):
            raise InvalidArgumentError(
                "The page_token is not from this request. Start again without it.",
                in_app="This list has changed. Start again from its first page.",
            )
        self.position = int(position or 0)

    def token(self, position: int, bookmark: str = "") -> str:
        return f"{position}-{self._digest}~{bookmark}".removesuffix("~")


def _enum_name(values: Iterable[tuple[str, int]], given: int, what: str) -> str:
    """Return an enum value's name without its prefix, or an empty string for UNSPECIFIED."""
    for name, number in values:
        if number == given:
            return name.partition("_")[2] if given else ""
    raise InvalidArgumentError(f"{given} is not a {what} that this server knows.")


def check_text(given: Metadata | video_pb2.Metadata | video_pb2.Filter) -> None:
    at_most(1000, given.title, "The title")
    at_most(200, given.house_id, "The house id")
    at_most(_MAX_FIELDS, given.fields, "The request", "fields")
    for name, value in given.fields.items():
        at_most(200, name, "A field's name")
        at_most(10_000, value, f"The field {name}")
        if not name.strip():
            raise InvalidArgumentError("A field has no name.")


def _partial_date(text: str) -> PartialDate | None:
    try:
        return read_date(text)
    except ValueError as error:
        advice = "Write YYYY-MM-DD, or as much as is known: 1987-03, 1987 or c. 1975."
        raise InvalidArgumentError(
            f"transmission_date: {error}. {advice}", in_app=f"The date was not understood: {error}. {advice}"
        ) from None


def _lack(name: str) -> Lack:
    try:
        return Lack(name.lower())
    except ValueError:
        raise InvalidArgumentError(
            f"{name[:40]!r} is not what a video can lack. Choose among {', '.join(Lack)}."
        ) from None


def day(text: str, what: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text.strip() else None
    except ValueError:
        raise InvalidArgumentError(f"{what} is {text[:40]!r}. Write it as YYYY-MM-DD.") from None


def _language(code: str) -> str:
    at_most(100, code, "A language's code")
    tag = language_tag(code)
    if not tag:
        raise InvalidArgumentError(f"{code!r} is not a language's code. Write one such as en, de or zh.")
    return base_language(tag)


def _seconds(value: float, what: str) -> float:
    if not math.isfinite(value) or value < 0:
        raise InvalidArgumentError(f"{what} is {value}. Give a number of seconds, 0 or more.")
    return value
