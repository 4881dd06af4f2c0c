"""Answers the calls that read, change and undo editors' work."""

from collections.abc import Callable

from grpc import ServicerContext

from rushes.errors import ConflictError, InvalidArgumentError, NotFoundError
from rushes.store.catalog.edits import CHAPTER, CORRECTION, SPEAKER, Content, Edit
from rushes.store.catalog.history import Change
from rushes.store.catalog.records import Run, Video
from rushes.types.media import MediaInfo
from rushes.v1 import editing_pb2 as pb
from rushes.v1 import editing_pb2_grpc
from rushes_services.api import requests
from rushes_services.api.editing import items
from rushes_services.api.editing.corrections import MAX_IN_ONE_CHANGE, Corrector
from rushes_services.api.editing.editors import calling_editor
from rushes_services.api.editing.merge import merge_item
from rushes_services.api.ingest.ingestor import Ingestor
from rushes_services.api.scopes import visible_video
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.refresh import REFRESHED
from rushes_services.pipeline.speakers import in_order_made
from rushes_services.pipeline.stages import WORD_TRACKS
from rushes_services.platform import limits, metrics
from rushes_services.platform.callers import caller, identity, signature
from rushes_services.wire import messages

_TEMPLATES = {
    "Person": ("Name", "Role", "Organisation", "About"),
    "Place": ("Place", "Country", "About"),
    "Organisation": ("Organisation", "Place", "About"),
    "Art object": ("Object", "Creator", "Made", "Place", "Material", "Style", "About"),
}


class Editing(editing_pb2_grpc.EditingServicer):
    def __init__(self, app: AppContext, ingestor: Ingestor) -> None:
        self._ingestor = ingestor
        self._app = app
        self._edits = app.catalog.edits
        self._templates = app.settings.card_templates or _TEMPLATES
        for outcome in ("saved", "conflict"):
            metrics.EDITS.labels(outcome)
        for track in WORD_TRACKS:
            metrics.CORRECTIONS.labels(track)

    def GetSession(self, request: pb.GetSessionRequest, _: ServicerContext) -> pb.Session:
        templates = [pb.Session.Template(name=name, keys=keys) for name, keys in self._templates.items()]
        signed, known = signature.get(), identity.get()
        return pb.Session(
            role=caller.get().name.lower(),
            templates=templates,
            author=signed.author,
            named=signed.named,
            groups=sorted(group.casefold() for group in known.groups),
            account=known.account,
            signed_on=bool(known.session_id),
            trash_days=self._app.settings.trash_days,
        )

    def GetEdits(self, request: pb.GetEditsRequest, _: ServicerContext) -> pb.Edits:
        video = visible_video(self._app, request.video)
        edited = self._edits.of([video.id])
        replaced = self._edits.left_for(
            video.id, [source.path for source in video.sources[:100]], self._app.caller_scope()
        )
        latest = self._edits.next_to_undo(video.id, calling_editor())
        next_to_undo = _message(latest) if latest else None
        return pb.Edits(
            items=map(items.message, edited),
            replaced_video_id=replaced,
            next_to_undo=next_to_undo,
            refreshing=sorted(stage for _, stage in self._app.catalog.refreshes.pending(video.id)),
        )

    def ChangeEdits(self, request: pb.ChangeEditsRequest, _: ServicerContext) -> pb.Change:
        limits.at_most(limits.NAME, request.summary, "The summary")
        video, run, info = self._editable(request.video)
        revisions = {items.checked_id(item): item.revision for item in (*request.put, *request.remove)}
        if not 0 < len(revisions) == len(request.put) + len(request.remove):
            raise InvalidArgumentError("A change names one item or more, and each once.")
        corrections = [item for item in request.put if item.HasField(CORRECTION)]
        limits.at_most(MAX_IN_ONE_CHANGE, corrections, "The change", "corrections")
        automatic = {items.checked_id(item): items.content(item, info) for item in request.automatic}
        if any(content.kind != CHAPTER for content in automatic.values()):
            raise InvalidArgumentError("Only chapters can be automatic.")
        editor = calling_editor(request.request_id)
        if repeated := self._edits.made_by_request(video.id, editor):  # Its own words would now be in its way.
            return _message(repeated)

        def save() -> Change:
            corrector = Corrector(self._app, run, frozenset(item.id for item in request.remove))
            wanted: dict[str, Content | None] = dict.fromkeys(revisions)
            for item in request.put:
                wanted[item.id] = corrector.content(item) if item.HasField(CORRECTION) else items.content(item, info)
            edit = Edit(request.summary or "Edited", wanted, revisions, automatic)
            return self._edits.change(video.id, editor, edit, merge_item, REFRESHED)

        change = _saved(save)
        for item in corrections:
            if item.correction.track in WORD_TRACKS:
                metrics.CORRECTIONS.labels(item.correction.track).inc()
        return change

    def UndoChange(self, request: pb.UndoChangeRequest, _: ServicerContext) -> pb.Change:
        video = visible_video(self._app, request.video)
        change = _saved(lambda: self._edits.undo(video.id, calling_editor(), request.number, merge_item, REFRESHED))
        self._ingestor.follow_subtitles(video)
        return change

    def CopyEdits(self, request: pb.CopyEditsRequest, _: ServicerContext) -> pb.Change:
        video, run, info = self._editable(request.video)
        source = self._edited(request.source)
        last_frame = info.duration - 1 / info.frame_rate
        inside = [item for item in self._edits.of([source.id]) if item.content.start < last_frame]
        corrector = Corrector(self._app, run)
        speakers = in_order_made(item for item in inside if item.content.kind == SPEAKER)
        ordered_ids = {item.id: f"{place:05}-{item.id[-34:]}" for place, item in enumerate(speakers)}
        contents = {}
        for item in inside:
            if item.content.kind != CORRECTION:
                contents[ordered_ids.get(item.id, item.id)] = items.content(items.message(item), info)
            elif corrector.fits(item):
                contents[item.id] = item.content
        change = _saved(lambda: self._edits.copy(video.id, calling_editor(), source.id, contents, REFRESHED))
        self._ingestor.follow_subtitles(video)
        return change

    def ListChanges(self, request: pb.ListChangesRequest, _: ServicerContext) -> pb.ListChangesResponse:
        size, paging = limits.page_size(request.page_size, 100), requests.Paging(request)
        changes = self._edits.history(visible_video(self._app, request.video).id, paging.position, size + 1)
        next_token = paging.token(changes[size - 1].number) if len(changes) > size else ""
        return pb.ListChangesResponse(changes=map(_message, changes[:size]), next_page_token=next_token)

    def _editable(self, name: str) -> tuple[Video, Run, MediaInfo]:
        video = visible_video(self._app, name)
        if not (video.serving and video.serving.info and video.serving.decoded >= video.serving.info.duration):
            raise InvalidArgumentError(f"{video.sources[0].path} can be edited once all of it has been read.")
        return video, video.serving, video.serving.info

    def _edited(self, name: str) -> Video:
        limits.at_most(4096, name, "The source")
        video = visible_video(self._app, name)
        if not self._edits.history(video.id, 0, 1):
            raise NotFoundError(f"Nobody has edited {name}.")
        return video


def _saved(change: Callable[[], Change]) -> pb.Change:
    try:
        saved = change()
    except ConflictError:
        metrics.EDITS.labels("conflict").inc()
        raise
    metrics.EDITS.labels("saved").inc()
    return _message(saved)


def _message(change: Change) -> pb.Change:
    return pb.Change(
        number=change.number,
        author=change.author,
        time=messages.timestamp(change.time),
        summary=change.summary,
        undoes=change.undoes,
        can_undo=change.can_undo,
    )
