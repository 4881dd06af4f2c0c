"""Answers the calls that add, read, change and delete videos."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError, NotFoundError, UnavailableError
from rushes.store.catalog import descriptions
from rushes.store.catalog.audit import Action
from rushes.store.catalog.intake import Admission
from rushes.store.catalog.records import Lane, Outcome, Run, State, Video, VideoFilter
from rushes.types.metadata import Metadata
from rushes.types.rights import RightsStatus, VideoRights
from rushes.v1 import library_pb2 as pb
from rushes.v1 import library_pb2_grpc, video_pb2
from rushes_services.api import requests
from rushes_services.api.annotations import page_of_annotations
from rushes_services.api.editing.editors import calling_editor
from rushes_services.api.editing.shots import outline_of, page_of_shots, stand_in_keyframe
from rushes_services.api.ingest.ingestor import IngestOptions, Ingestor
from rushes_services.api.ingest.uploads import Uploads
from rushes_services.api.listing import page_of_videos
from rushes_services.api.playback import playback, read_proxy
from rushes_services.api.scopes import scope_for, visible_or_deleted, visible_video, visible_videos
from rushes_services.peers.formats import learn_formats
from rushes_services.pipeline import restarts
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outdated import OutdatedStages
from rushes_services.pipeline.products import KEYFRAME_KEY
from rushes_services.pipeline.shots import nearest
from rushes_services.pipeline.stages import CUE_TRACK, TRACKS, WORD_TRACKS
from rushes_services.platform import limits
from rushes_services.platform.callers import Role, caller, signature
from rushes_services.wire import annotations, messages, rights
from rushes_services.wire.named_files import allowed_file

_WATCH_INTERVAL_SECONDS = 0.2


class Library(library_pb2_grpc.LibraryServicer):
    def __init__(self, app: AppContext, ingestor: Ingestor) -> None:
        self._app = app
        self._ingestor = ingestor
        self._uploads = Uploads(app, ingestor)

    def IndexVideo(self, request: pb.IndexVideoRequest, _: ServicerContext) -> pb.IndexVideoResponse:
        options = replace(IngestOptions.of(self._app, "call", request), anywhere=caller.get() is Role.OWNER)
        file = allowed_file(self._app, request.uri)
        take_in = self._ingestor.follow if request.growing else self._ingestor.in_place
        return self._admitted(take_in(file, options), file.path)

    def UploadVideo(
        self, request_iterator: Iterator[pb.UploadVideoRequest], _: ServicerContext
    ) -> pb.IndexVideoResponse:
        header = next(request_iterator, pb.UploadVideoRequest()).header
        return self._admitted(self._uploads.receive(header, request_iterator), header.name)

    def GetVideo(self, request: pb.GetVideoRequest, _: ServicerContext) -> video_pb2.Video:
        return self._message(visible_video(self._app, request.video), request.video)

    def BatchGetVideos(self, request: pb.BatchGetVideosRequest, _: ServicerContext) -> pb.BatchGetVideosResponse:
        limits.at_most(limits.PAGE, request.ids, "The request", "ids")
        videos = visible_videos(self._app, [video_id for video_id in request.ids if video_id.isalnum()])
        held_up = self._app.outages.needing_attention
        outdated = OutdatedStages(self._app)
        found = [self._message(video, outdated=outdated) for video in videos]
        return pb.BatchGetVideosResponse(videos=found, held_up=str(held_up or ""))

    def ListVideos(self, request: pb.ListVideosRequest, _: ServicerContext) -> pb.ListVideosResponse:
        size, paging = limits.page_size(request.page_size, 100), requests.Paging(request)
        wanted = replace(
            requests.video_filter(self._app, request.filter), states=frozenset(map(requests.state, request.states))
        )
        wanted = replace(wanted, unfinished=request.unfinished)
        if request.skip < 0:
            raise InvalidArgumentError("A list cannot start before its first video. Skip 0 or more.")
        outdated = OutdatedStages(self._app)
        videos, token = page_of_videos(
            self._app,
            wanted,
            paging,
            size,
            lambda video: self._message(video, video.path_in(wanted.folder), outdated),
            sort_by=requests.sort_by(request.sort_by),
            descending=request.descending or request.newest_first,
            skip=request.skip,
        )
        is_counted = not (request.page_token or request.without_total)
        total = self._app.catalog.listing.count(wanted, scope_for(self._app)) if is_counted else None
        return pb.ListVideosResponse(videos=videos, next_page_token=token, total_size=total)

    def ListFolders(self, request: pb.ListFoldersRequest, _: ServicerContext) -> pb.ListFoldersResponse:
        limits.at_most(limits.PATH, request.parent, "The folder")
        parent = request.parent and f"{request.parent.removesuffix('/')}/"
        size = limits.page_size(request.page_size, 100)
        paging = requests.Paging(request)
        folders = self._app.catalog.listing.folders(parent, scope_for(self._app), size + 1, paging.position)
        return pb.ListFoldersResponse(
            folders=[pb.Folder(path=folder.path, videos=folder.videos) for folder in folders[:size]],
            next_page_token=paging.token(paging.position + size) if len(folders) > size else "",
        )

    def WatchVideo(self, request: pb.WatchVideoRequest, context: ServicerContext) -> Iterator[video_pb2.Video]:
        video, sent = visible_video(self._app, request.video), None
        while context.is_active():
            message = self._message(video, request.video)
            if message != sent:
                yield message
                sent = message
            if video.run.state is not State.INDEXING:
                return
            if self._app.stop.wait(_WATCH_INTERVAL_SECONDS):
                raise UnavailableError("The server is stopping. Watch again; nothing is lost.")
            video = visible_video(self._app, video.id)

    def UpdateVideo(self, request: pb.UpdateVideoRequest, _: ServicerContext) -> video_pb2.Video:
        video, given = visible_video(self._app, request.video), requests.metadata(self._app, request.metadata)
        if unknown := set(request.update_mask.paths) - set(Metadata.__dataclass_fields__):
            raise InvalidArgumentError(f"The update_mask names {min(unknown)}, which is not a field of Metadata.")
        chosen = {name: getattr(given, name) for name in request.update_mask.paths}
        seen = requests.metadata(self._app, request.seen) if request.HasField("seen") else None

        def change(old: Metadata) -> Metadata:
            base = seen or old
            wanted = replace(base, **chosen) if chosen else base.overlaid(given)
            return requests.kept_in_sight(descriptions.merged(base, old, wanted), old)

        changed = self._app.catalog.edits.describe(video.id, calling_editor(request.request_id), change)
        return self._message(changed, request.video)

    def DeleteVideo(self, request: pb.DeleteVideoRequest, _: ServicerContext) -> video_pb2.Video:
        video = (visible_or_deleted if request.erase else visible_video)(self._app, request.video)
        if video.is_path_reused and request.video != video.id:  # A repeated call must not take a second video.
            raise InvalidArgumentError(
                f"No video is at {request.video} now. To delete the one that was there before, name its id, {video.id}."
            )
        erase = request.erase or not self._app.settings.trash_days
        delete = partial(self._app.catalog.trash.delete, video.id, signature.get().author, erase=erase)
        self._app.reserve.spend_on(delete, self._remove_garbage)
        return self._message(video, request.video)

    def ListRights(self, request: pb.ListRightsRequest, _: ServicerContext) -> video_pb2.RangeRights:
        video = visible_video(self._app, request.video)
        info = (video.serving or video.run).info
        known = rights.rights_of(self._app, [video.id], scope_for(self._app)).get(video.id, VideoRights())
        described = rights.range_message(known, 0, info.duration if info else 0, self._app.today())
        return described or video_pb2.RangeRights(status=RightsStatus.UNKNOWN)

    def RetryVideo(self, request: pb.RetryVideoRequest, _: ServicerContext) -> video_pb2.Video:
        video = visible_video(self._app, request.video)
        if video.run.state is not State.INDEXING and self._app.catalog.videos.passes(
            video.id, VideoFilter(unfinished=True)
        ):
            is_whole = video.run.state in (State.READY, State.PARTIAL)
            restarts.restart(self._app, video, Lane.BACKFILL if is_whole else video.run.lane)
        else:
            restarts.queue(self._app, video.run)
        return self._message(visible_video(self._app, video.id), request.video)

    def ReindexVideo(self, request: pb.ReindexVideoRequest, _: ServicerContext) -> video_pb2.Video:
        video = visible_video(self._app, request.video)
        if not video.has_media or video.is_recording:  # A recording is indexed whole when it ends.
            return self._message(video, request.video)
        learn_formats(self._app, [video])
        profile = requests.profile(request.profile)
        under_way = video.run.state is State.INDEXING  # Today's news must not fall behind the archive.
        lane = requests.lane(request.lane, video.run.lane if under_way else Lane.BACKFILL)
        if (
            request.from_scratch
            or not under_way
            or (video.run.recipe, video.run.lane) != (restarts.recipe_for(self._app, video, profile), lane)
        ):
            restarts.restart(self._app, video, lane, profile, reuse=not request.from_scratch)
        return self._message(visible_video(self._app, video.id), request.video)

    def ListShots(self, request: pb.ListShotsRequest, _: ServicerContext) -> pb.ListShotsResponse:
        size, paging = limits.page_size(request.page_size, 100), requests.Paging(request)
        video = visible_video(self._app, request.video)
        if not video.has_media:
            return pb.ListShotsResponse()
        shots, position = page_of_shots(self._app, video, paging.position, size, request.start)
        return pb.ListShotsResponse(shots=shots, next_page_token="" if position is None else paging.token(position))

    def ListAnnotations(self, request: pb.ListAnnotationsRequest, _: ServicerContext) -> pb.ListAnnotationsResponse:
        for name in request.tracks:
            if name not in TRACKS:
                raise InvalidArgumentError(f"{name[:40]!r} is not a track. Choose among {', '.join(TRACKS)}.")
        end = request.end if request.HasField("end") else math.inf
        if not 0 <= request.start < end:
            raise InvalidArgumentError("Give a start of 0 or more, and an end after it.")
        specs = [annotations.track_spec(spec) for spec in TRACKS.values()]
        if not request.video:
            return pb.ListAnnotationsResponse(tracks=specs)
        video = visible_video(self._app, request.video)
        names = request.tracks or TRACKS
        page, token = self._annotations(request, video.serving or video.run, names, request.start, end)
        return pb.ListAnnotationsResponse(annotations=page, next_page_token=token, tracks=specs)

    def ListCues(self, request: pb.ListCuesRequest, _: ServicerContext) -> pb.ListCuesResponse:
        video = visible_video(self._app, request.video)
        page, token = self._annotations(request, video.serving or video.run, [CUE_TRACK.name])
        return pb.ListCuesResponse(cues=map(annotations.as_cue, page), next_page_token=token)

    def ListLines(self, request: pb.ListLinesRequest, _: ServicerContext) -> pb.ListLinesResponse:
        page, token = self._annotations(request, visible_video(self._app, request.video).serving, WORD_TRACKS)
        return pb.ListLinesResponse(lines=map(annotations.as_line, page), next_page_token=token)

    def ListSubtitleFiles(
        self, request: pb.ListSubtitleFilesRequest, _: ServicerContext
    ) -> pb.ListSubtitleFilesResponse:
        response = pb.ListSubtitleFilesResponse()
        for file in self._app.catalog.subtitles.listed(visible_video(self._app, request.video).id):
            time = messages.timestamp(file.written)
            response.files.add(name=file.name, beside=file.beside, problem=file.problem, time=time)
        return response

    def ChangeSubtitles(self, request: pb.ChangeSubtitlesRequest, _: ServicerContext) -> video_pb2.Video:
        for name in request.remove:
            limits.at_most(255, name, "A subtitle file's name")
        video, added = visible_video(self._app, request.video), requests.subtitles(request.add)
        self._app.catalog.subtitles.change(video.id, calling_editor(request.request_id), added, request.remove)
        self._ingestor.follow_subtitles(video)
        return self._message(visible_video(self._app, video.id), request.video)

    def GetOutline(self, request: pb.GetOutlineRequest, _: ServicerContext) -> video_pb2.Outline:
        return outline_of(self._app, visible_video(self._app, request.video))

    def GetPlayback(self, request: pb.GetPlaybackRequest, _: ServicerContext) -> video_pb2.Playback:
        return playback(self._app, visible_video(self._app, request.video))

    def ReadProxy(self, request: pb.ReadProxyRequest, _: ServicerContext) -> Iterator[pb.ReadProxyResponse]:
        video = visible_video(self._app, request.video)
        self._app.audit_trail.record_once(Action.PLAYED if request.or_original else Action.DOWNLOADED, video)
        pieces = read_proxy(self._app, video, request)
        return (pb.ReadProxyResponse(data=piece) for piece in pieces)

    def GetKeyframe(self, request: pb.GetKeyframeRequest, _: ServicerContext) -> pb.KeyframeImage:
        missing = NotFoundError("There is no such keyframe. Its video may have been deleted or indexed again.")
        name = request.name or self._keyframe_near(request.video, request.time)
        videos = visible_videos(self._app, [name.split("/")[1]]) if KEYFRAME_KEY.fullmatch(name) else []
        if not videos:
            raise missing
        try:
            return pb.KeyframeImage(jpeg=self._app.blobs.get(name))
        except FileNotFoundError:
            if jpeg := stand_in_keyframe(self._app, videos[0], name):
                return pb.KeyframeImage(jpeg=jpeg)
            raise missing from None

    def _message(self, video: Video, named: str = "", outdated: OutdatedStages | None = None) -> video_pb2.Video:
        message = messages.video(video, named)
        message.outdated_stages.extend((outdated or OutdatedStages(self._app)).of(video))
        return message

    def _annotations(
        self,
        request: pb.ListAnnotationsRequest | pb.ListCuesRequest | pb.ListLinesRequest,
        run: Run | None,
        names: Collection[str],
        start: float = 0,
        end: float = math.inf,
    ) -> tuple[list[video_pb2.Annotation], str]:
        """Return the page of a run's annotations that a request asks for, and the token of the next page."""
        size = limits.page_size(request.page_size, limits.PAGE)
        paging = requests.Paging(request)
        if not (run and run.info):
            return [], ""
        page, token = page_of_annotations(self._app, run, names, paging, size, start, end)
        return [annotations.message(track, annotation, run.info.timecode) for track, annotation in page], token

    def _admitted(self, admission: Admission, path: str) -> pb.IndexVideoResponse:
        video, predecessor = admission.video, admission.predecessor
        if admission.outcome is not Outcome.UNCHANGED:
            detail = ". ".join(filter(None, (path, descriptions.changed_controls(Metadata(), video.metadata))))
            self._app.audit_trail.record(Action.ADDED, [(video, detail)])
        visible = {each.id for each in visible_videos(self._app, [video.id, predecessor.id if predecessor else ""])}
        if video.id not in visible:
            unseen = video_pb2.Video(id=video.id, path=path, state=video_pb2.STATE_INDEXING)
            return pb.IndexVideoResponse(video=unseen, outcome=pb.OUTCOME_NEW, hidden=True)
        was_alone = predecessor and predecessor.id not in visible
        outcome = pb.OUTCOME_NEW if was_alone else pb.Outcome.Value(f"OUTCOME_{admission.outcome.name}")
        return pb.IndexVideoResponse(
            video=self._message(admission.video, path), outcome=outcome, warnings=admission.warnings
        )

    def _remove_garbage(self) -> None:
        """Make room without writing to the catalog. The reconciler will finish the sweep."""
        for item in self._app.catalog.garbage.due(10 * limits.PAGE):
            if item.folder:
                self._app.blobs.delete_folder(item.folder)

    def _keyframe_near(self, video: str, time: float) -> str:
        """Return the name of the keyframe nearest a time. The index finds it without reading the earlier chunks."""
        run = visible_video(self._app, video).serving if video else None
        rows = self._app.index.during([(run.id, time, time)]) if run and 0 <= time < 1e9 else []
        names = {entry.time: entry.keyframe for entry, _ in rows}
        return names[nearest(names, time)] if names else ""
