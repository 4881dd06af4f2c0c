"""Answers the calls that export videos and clips as files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.export import FORMATS, error_for
from rushes.export.clips import Clip
from rushes.export.plain import file_name
from rushes.export.refusals import Refusal, by_cause
from rushes.store.catalog.audit import Action
from rushes.v1 import exports_pb2 as pb
from rushes.v1 import exports_pb2_grpc
from rushes_services.api import clips, cutting
from rushes_services.api.export_rights import with_rights
from rushes_services.api.scopes import keep_checking
from rushes_services.api.suites import Suite, with_words
from rushes_services.peers.formats import learn_formats
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import metrics

_NAMES = (*FORMATS, cutting.NAME)
_PIECE_BYTES = 2**20


def format_name(given: str) -> str:
    """Return the name of a format in lower case. Raise InvalidArgumentError if there is no such format."""
    if given.lower() not in _NAMES:
        choices = f"{', '.join(FORMATS)} or {cutting.NAME}"
        raise InvalidArgumentError(f"{given[:40]!r} is not a format. Choose one of {choices}.")
    return given.lower()


class Exports(exports_pb2_grpc.ExportsServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        for name in _NAMES:
            metrics.EXPORTS.labels(name)

    def Export(self, request: pb.ExportRequest, _: ServicerContext) -> Iterator[pb.ExportResponse]:
        chosen = clips.select(self._app, request)
        name = format_name(request.format or chosen.format)
        suite, form = Suite(self._app, request.suite), FORMATS.get(name)
        if form and form.has_words and learn_formats(self._app, chosen.videos):
            chosen = clips.select(self._app, request)
        if refusals := self._refusals(name, chosen, suite):
            raise error_for(refusals[0], chosen.clips)
        if form and form.has_words:
            chosen = replace(chosen, clips=with_words(self._app, chosen.clips, chosen.videos))
        fitted, restricted = with_rights(self._app, _fitted(name, chosen, suite))
        if restricted and not request.include_restricted and name != "rights":
            raise InvalidArgumentError(
                f"{restricted[0].cause} To export it all the same, add --include-restricted or `include_restricted`.",
                in_app=f"{restricted[0].cause} Press Export again, and you will be asked about it.",
            )
        self._audit(name, fitted, restricted, chosen)
        keep_checking(self._app, chosen.videos)
        if name == cutting.NAME:
            suffix, media_type, pieces = ".zip", "application/zip", cutting.zipped(self._app, fitted)
        else:
            data = FORMATS[name].write(chosen.title, fitted)
            pieces = (data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES))
            suffix, media_type = FORMATS[name].suffix, FORMATS[name].media_type
        saved_as = file_name(chosen.title) + suffix
        yield pb.ExportResponse(data=next(pieces, b""), media_type=media_type, file_name=saved_as)
        yield from (pb.ExportResponse(data=piece) for piece in pieces)
        metrics.EXPORTS.labels(name).inc()

    def CheckExport(self, request: pb.CheckExportRequest, _: ServicerContext) -> pb.ExportCheck:
        answer, suite = pb.ExportCheck(), Suite(self._app, request.export.suite)
        try:
            chosen = clips.select(self._app, request.export)
        except (InvalidArgumentError, NotFoundError) as error:  # A video with no chapters yet, for example.
            for name in _NAMES:
                answer.formats.add(name=name).problems.add(cause=str(error))
            return answer
        for name in () if request.only_rights else _NAMES:
            problems = answer.formats.add(name=name).problems
            for refusal in self._refusals(name, chosen, suite):
                places = [chosen.places[place] for place in refusal.places]
                problems.append(_problem(refusal.cause, places, chosen))
        answer.left_out.extend(_problem(refusal.cause, refusal.places, chosen) for refusal in chosen.left_out)
        clips_with_rights, restricted = with_rights(self._app, suite.with_handles(chosen.clips))
        described = by_cause(
            clip.rights_line and f"{clip.master.name}: {clip.rights_line}" for clip in clips_with_rights
        )
        for problems, causes in ((answer.restricted, restricted), (answer.rights, described)):
            problems.extend(_problem(each.cause, [chosen.places[at] for at in each.places], chosen) for each in causes)
        return answer

    def _audit(self, name: str, fitted: Sequence[Clip], restricted: Sequence[Refusal], chosen: clips.Selection) -> None:
        with_consent = {fitted[place].master.id for refusal in restricted for place in refusal.places}
        ranges = defaultdict(list)
        for clip in fitted:
            ranges[clip.master.id].append(f"{clip.start:g}-{clip.end:g}")
        details = {}
        for video in (video for video in chosen.videos if video.id in ranges):
            consent = ", with restricted footage" if video.id in with_consent else ""
            details[video.id] = video, f"As {name}{consent}; seconds {', '.join(ranges[video.id])}"
        self._app.audit_trail.record(Action.EXPORTED, details.values())

    def _refusals(self, name: str, chosen: clips.Selection, suite: Suite) -> list[Refusal]:
        fitted = _fitted(name, chosen, suite)
        return (
            cutting.refusals(self._app, fitted, chosen.videos)
            if name == cutting.NAME
            else FORMATS[name].refusals(fitted)
        )


def _fitted(name: str, chosen: clips.Selection, suite: Suite) -> Sequence[Clip]:
    """Return the clips as a format states them. One that is not for a suite has our paths and no handles."""
    if name == cutting.NAME:
        return suite.with_handles(chosen.clips)
    return suite.with_handles(suite.linked(chosen.clips)) if FORMATS[name].is_for_a_suite else chosen.clips


def _problem(cause: str, places: Sequence[int], chosen: clips.Selection) -> pb.ExportCheck.Problem:
    clip_ids = [chosen.clip_ids[place] for place in places] if chosen.clip_ids else []
    return pb.ExportCheck.Problem(cause=cause, places=places, clip_ids=clip_ids)
