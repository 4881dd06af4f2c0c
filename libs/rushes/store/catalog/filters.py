"""Turns a filter and a scope into conditions on videos. Each means the same in SQLite and in PostgreSQL."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from sqlalchemy import ColumnElement, Select, and_, false, or_, select, true

from rushes.store.catalog.database import contains, strpos
from rushes.store.catalog.records import RIGHTS, Lack, StageState, State, VideoFilter
from rushes.store.catalog.rows import field_digest, in_folder
from rushes.store.catalog.schema import (
    NO_DATE,
    fields,
    items,
    languages,
    restrictions,
    runs,
    sources,
    stage_notes,
    videos,
    viewers,
)
from rushes.store.catalog.term_index import metadata_has
from rushes.text import fold
from rushes.text.names import name_patterns
from rushes.types.dates import DateSource
from rushes.types.rights import RightsStatus, Use
from rushes.types.search import SearchScope
from rushes.types.viewers import STAGES, Viewer

_MAX_PHOTO_SECONDS = 0.05
_USABLE = (RightsStatus.OURS, RightsStatus.LICENSED)

_RUN = runs.alias("restricted_run")
_RESTRICTED_RUNS = select(_RUN.c.id).join_from(_RUN, restrictions, restrictions.c.video_id == _RUN.c.video_id)

HAS_RANGE_RIGHTS = videos.c.id.in_(select(items.c.video_id).where(items.c.kind == RIGHTS))
IS_RECORD = videos.c.run_id == ""
_IS_PHOTO = videos.c.duration.between(1e-9, _MAX_PHOTO_SECONDS)
_LAST_RESORTS = [source for source in DateSource if source.is_last_resort]
LACKS: dict[Lack, ColumnElement[bool]] = {
    Lack.MEDIA: IS_RECORD,
    Lack.TRANSCRIPT: ~IS_RECORD
    & ~_IS_PHOTO
    & ~select(languages).where(languages.c.video_id == videos.c.id).correlate(videos).exists(),
    Lack.MASTER: videos.c.away,
    Lack.DATE: (videos.c.transmitted == "") & videos.c.date_source.in_(_LAST_RESORTS),
    Lack.STAGE: videos.c.run_id.in_(select(runs.c.id).where(runs.c.state == State.FAILED).correlate(None)),
}


@dataclass(frozen=True)
class FilteredScope(SearchScope):
    """A scope with a filter that too many videos pass to list their runs. The catalog applies it with the viewer."""

    wanted: VideoFilter | None = None


def filter_of(scope: SearchScope) -> VideoFilter | None:
    return scope.wanted if isinstance(scope, FilteredScope) else None


def matching(column: ColumnElement[str], run_id: ColumnElement[str], wanted: VideoFilter) -> Select[str]:
    """Return a query for a column of the videos that pass, each joined with the run that `run_id` names."""
    query = select(column).select_from(videos.join(runs, runs.c.id == run_id))
    return query.where(*video_conditions(wanted), *run_conditions(wanted))


def is_readable(video_id: ColumnElement[str], scope: SearchScope) -> ColumnElement[bool]:
    """Return the condition that a video exists for the scope's viewer. Every read on a caller's behalf has it."""
    conditions = list(_passes_filter(videos.c.id, video_id, scope))
    if scope.viewer != STAGES:
        hiding = select(restrictions.c.video_id).where(restrictions.c.video_id == video_id, _hides(scope.viewer))
        conditions.append(~hiding.exists())
    return and_(true(), *conditions)


def is_readable_run(run_id: ColumnElement[str], scope: SearchScope) -> ColumnElement[bool]:
    """Return the same condition, for the video of a run."""
    conditions = list(_passes_filter(videos.c.serving_run_id, run_id, scope))
    if scope.viewer != STAGES:
        conditions.append(~_RESTRICTED_RUNS.where(_RUN.c.id == run_id, _hides(scope.viewer)).exists())
    return and_(true(), *conditions)


def _passes_filter(
    column: ColumnElement[str], value: ColumnElement[str], scope: SearchScope
) -> Iterator[ColumnElement[bool]]:
    """Yield the condition that the video with a value in a column passes the scope's filter, if it has one."""
    if wanted := filter_of(scope):
        # As a table of its own, it is not confused with the videos of the statement that it is put in.
        passed = served(column, wanted).subquery()
        yield select(passed).where(passed.c[0] == value).exists()


def served(column: ColumnElement[str], wanted: VideoFilter) -> Select[str]:
    """Return a query for a column of the videos that searches see, and that pass a filter."""
    query = select(column).where(videos.c.serving_run_id.is_not(None), *video_conditions(wanted))
    if of_runs := list(run_conditions(wanted)):  # Most filters are quicker without the join.
        query = query.join(runs, runs.c.id == videos.c.serving_run_id).where(*of_runs)
    return query


@lru_cache(maxsize=64)  # One call makes many statements.
def _hides(viewer: Viewer) -> ColumnElement[bool]:
    """Return the condition that a row of `restrictions` hides its video."""
    causes = [] if viewer.sees_deleted else [restrictions.c.is_deleted.is_(True)]
    if viewer.sees_all:
        return or_(false(), *causes)
    # As an expression, the name is not looked up in the index once for each of the viewer's groups.
    is_theirs = (viewers.c.name_folded + "").in_(sorted(viewer.groups))
    member = select(viewers.c.video_id).where(viewers.c.video_id == restrictions.c.video_id, is_theirs)
    member = member.correlate(restrictions)
    return or_(
        *causes,
        restrictions.c.is_restricted & ~member.where(~viewers.c.of_embargo).exists(),
        (restrictions.c.embargo_end > viewer.now) & ~member.where(viewers.c.of_embargo).exists(),
    )


def video_conditions(wanted: VideoFilter) -> Iterator[ColumnElement[bool]]:
    """Yield the conditions that need no join with a run."""
    if wanted.folder:
        yield _has_copy(in_folder(wanted.folder))
    if wanted.from_date:
        yield videos.c.last_date >= wanted.from_date
    if wanted.to_date:
        yield (videos.c.date > NO_DATE) & (videos.c.date <= wanted.to_date)
    if wanted.title.strip():
        yield _is_named(wanted.title, videos.c.title_terms, videos.c.title)
    if wanted.name.strip():
        yield _has_copy(_is_named(wanted.name, sources.c.name_terms, sources.c.path))
    if wanted.house_id:
        yield videos.c.house_id_folded == fold(wanted.house_id)
    for name, value in wanted.fields.items():
        yield videos.c.id.in_(select(fields.c.video_id).where(fields.c.digest == field_digest(name, value)))
    for language in sorted(wanted.languages):
        yield videos.c.id.in_(select(languages.c.video_id).where(languages.c.language == language))
    if wanted.searchable:
        yield videos.c.serving_run_id.is_not(None)
    if wanted.is_record is not None:
        yield IS_RECORD if wanted.is_record else videos.c.run_id > ""
    if wanted.lacks:
        yield or_(*(LACKS[lack] for lack in sorted(wanted.lacks)))
    if wanted.words:
        yield metadata_has(wanted.words)
    if wanted.use:
        yield _allows(wanted.use)
    if wanted.may_be_usable:
        yield videos.c.rights_status.in_(_USABLE) | HAS_RANGE_RIGHTS


def passing(wanted: VideoFilter, scope: SearchScope) -> list[ColumnElement[bool]]:
    """Return the conditions that a video is in the scope and, with its latest run, passes the filter."""
    conditions = [*video_conditions(wanted), is_readable(videos.c.id, scope)]
    if wanted.min_duration is not None or wanted.max_duration is not None:  # A video's own duration has an index.
        conditions += [videos.c.duration > 0, *_lasting(videos.c.duration, wanted)]
    if of_run := list(run_conditions(replace(wanted, min_duration=None, max_duration=None))):
        has_such_a_run = videos.c.run_id.in_(select(runs.c.id).where(*of_run))
        is_wanted_as_record = State.NO_MEDIA in wanted.states and len(of_run) == 1
        conditions.append(has_such_a_run | IS_RECORD if is_wanted_as_record else has_such_a_run)
    return conditions


def run_conditions(wanted: VideoFilter) -> Iterator[ColumnElement[bool]]:
    """Yield the conditions on the run with which a video is joined."""
    yield from _lasting(runs.c.duration, wanted)
    if wanted.states:
        yield runs.c.state.in_(wanted.states)
    if wanted.unfinished:
        improvable = stage_notes.c.provisional | (stage_notes.c.state == StageState.BLOCKED)
        has_such_a_stage = runs.c.id.in_(select(stage_notes.c.run_id).where(improvable))
        yield runs.c.state.in_([State.INDEXING, State.FAILED]) | has_such_a_stage


def _lasting(duration: ColumnElement[float], wanted: VideoFilter) -> Iterator[ColumnElement[bool]]:
    if wanted.min_duration is not None:
        yield duration >= wanted.min_duration
    if wanted.max_duration is not None:
        yield duration <= wanted.max_duration


def _allows(use: Use) -> ColumnElement[bool]:
    """Return the condition that a video's own rights allow a use, as `Rights.allows` does."""
    expires, territories = (videos.c.controls["rights", name].as_string() for name in ("expires", "territories"))
    is_covered = or_(territories == "", strpos(territories, use.territory) > 0) if use.territory else territories == ""
    is_current = or_(expires == "", expires >= use.day.isoformat())
    return and_(videos.c.rights_status.in_(_USABLE), is_covered, is_current)


def _has_copy(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    return videos.c.id.in_(select(sources.c.video_id).where(condition))


def _is_named(typed: str, terms: ColumnElement[str], text: ColumnElement[str]) -> ColumnElement[bool]:
    """Return the condition that a name's terms match what was typed; or, if that has no word, that its text has it."""
    patterns = name_patterns(typed)
    if not patterns:
        return strpos(text, typed.strip()) > 0
    ways = []
    for pattern in patterns:
        ways.append(and_(*(contains(terms, part) for part in pattern)))
    return or_(*ways)
