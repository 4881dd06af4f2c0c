"""The Editing calls."""

from collections.abc import Callable, Sequence
from functools import partial

from grpc import ServicerContext

from rushes.errors import ConflictError, InvalidArgumentError, NotFoundError
from rushes.media.facts import Facts
from rushes.store.catalog.edits import COPIED, Change, Content
from rushes.store.catalog.records import SubtitleFile, Video
from rushes.text import fold
from rushes.v1 import editing_pb2 as pb
from rushes.v1 import editing_pb2_grpc
from rushes_services.api import items, requests
from rushes_services.runtime import limits, messages, metrics
from rushes_services.runtime.access import caller, signature
from rushes_services.runtime.parts import Parts

_TEMPLATES = {
    "Person": ("Name", "Role", "Organisation", "About"),
    "Place": ("Place", "Country", "About"),
    "Organisation": ("Organisation", "Place", "About"),
    "Art object": ("Object", "Creator", "Made", "Place", "Material", "Style", "About"),
}


class Editing(editing_pb2_grpc.EditingServicer):
    def __init__(self, parts: Parts, subtitle: Callable[[Video, Sequence[SubtitleFile]], object]) -> None:
        self._subtitles, self._subtitle = parts.catalog.subtitles, subtitle
        self._videos, self._edits = parts.catalog.videos, parts.catalog.edits
        self._templates = parts.settings.card_templates or _TEMPLATES
        for outcome in ("saved", "conflict"):
            metrics.EDITS.labels(outcome)

    def GetSession(self, request: pb.GetSessionRequest, _: ServicerContext) -> pb.Session:
        templates = [pb.Session.Template(name=name, keys=keys) for name, keys in self._templates.items()]
        return pb.Session(role=caller.get().name.lower(), templates=templates, **vars(signature.get()))

    def GetEdits(self, request: pb.GetEditsRequest, _: ServicerContext) -> pb.Edits:
        video = self._videos.get(request.video)
        found = self._edits.of([video.id])
        replaced = self._edits.left_for(video.id, [source.path for source in video.sources[:100]])
        return pb.Edits(items=map(items.message, found), replaced_video_id=replaced)

    def ChangeEdits(self, request: pb.ChangeEditsRequest, _: ServicerContext) -> pb.Change:
        limits.at_most(limits.NAME, request.summary, "The summary")
        video_id, facts = self._editable(request.video)
        read = {items.checked_id(item): item.revision for item in (*request.put, *request.remove)}
        if not 0 < len(read) == len(request.put) + len(request.remove):
            raise InvalidArgumentError("A change names one item or more, and each once.")
        wanted: dict[str, Content | None] = dict.fromkeys(read)
        wanted |= {item.id: items.content(item, facts) for item in request.put}
        return _saved(lambda author: self._edits.change(video_id, author, request.summary or "Edited", wanted, read))

    def UndoChange(self, request: pb.UndoChangeRequest, _: ServicerContext) -> pb.Change:
        return _saved(partial(self._edits.undo, self._videos.get(request.video).id, number=request.number))

    def CopyEdits(self, request: pb.CopyEditsRequest, _: ServicerContext) -> pb.Change:
        video_id, facts = self._editable(request.video)
        limits.at_most(4096, request.source, "The source")
        source = next(iter(self._videos.get_many([request.source.replace("\0", "")], displaced=True)), None)
        source = source or self._videos.get(request.source)
        if not self._edits.history(source.id, 0, 1):
            raise NotFoundError(f"Nobody has edited {request.source}.")
        theirs = self._edits.of([source.id])
        inside = [item for item in theirs if item.content.start < facts.duration - 1 / facts.frame_rate]
        wanted = {item.id: items.content(items.message(item), facts) for item in inside}
        summary, read = COPIED.format(source.id), dict.fromkeys(wanted, 0)

        self._videos.change_metadata(video_id, source.metadata.overlaid)
        held = {fold(file.name) for file in self._subtitles.of(video_id, only_sent=True)}
        sent = self._subtitles.of(source.id, only_sent=True)
        self._subtitle(self._videos.get(video_id), [file for file in sent if fold(file.name) not in held])
        if not wanted:
            return _saved(partial(self._edits.note, video_id, summary=summary))
        return _saved(lambda author: self._edits.change(video_id, author, summary, wanted, read))

    def ListChanges(self, request: pb.ListChangesRequest, _: ServicerContext) -> pb.ListChangesResponse:
        size, paging = limits.page_size(request.page_size, 100), requests.Paging(request)
        found = self._edits.history(self._videos.get(request.video).id, paging.position, size + 1)
        more = paging.token(found[size - 1].number) if len(found) > size else ""
        return pb.ListChangesResponse(changes=map(_message, found[:size]), next_page_token=more)

    def _editable(self, name: str) -> tuple[str, Facts]:
        video = self._videos.get(name)
        if not (video.serving and video.serving.facts and video.serving.decoded >= video.serving.facts.duration):
            raise InvalidArgumentError(f"{video.sources[0].path} can be edited once all of it has been read.")
        return video.id, video.serving.facts


def _saved(change: Callable[[str], Change]) -> pb.Change:
    try:
        made = change(signature.get().author)
    except ConflictError:
        metrics.EDITS.labels("conflict").inc()
        raise
    metrics.EDITS.labels("saved").inc()
    return _message(made)


def _message(change: Change) -> pb.Change:
    return pb.Change(
        number=change.number,
        author=change.author,
        time=messages.timestamp(change.time),
        summary=change.summary,
        undoes=change.undoes,
        can_undo=change.can_undo,
    )
