"""Holds the client's calls that add videos, and read what is known of them."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from google.protobuf.field_mask_pb2 import FieldMask

from rushes.client.calls import PAGE_SIZE, Calls, Name, as_text, pieces
from rushes.connection import Connection
from rushes.errors import LimitError
from rushes.types.words import MAX_SUBTITLE_BYTES
from rushes.v1 import library_pb2, video_pb2
from rushes.v1.library_pb2_grpc import LibraryStub
from rushes.v1.video_pb2 import Filter, Metadata, Video

if TYPE_CHECKING:
    from rushes.store.cards.clip import Clip

Profile = Literal["fast", "full"] | None
Lane = Literal["fresh", "backfill"] | None
SortBy = Literal["added", "date", "name", "duration"]
State = Literal["indexing", "ready", "partial", "blocked", "failed", "no_media"]

_MAX_SUBTITLE_FILES = 50


class LibraryCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._library = LibraryStub(connection.channel)

    def index(
        self,
        uri: Name,
        *,
        profile: Profile = None,
        lane: Lane = None,
        metadata: Metadata | None = None,
        growing: bool = False,
    ) -> library_pb2.IndexVideoResponse:
        """Queue a file that the server can reach: a path, or s3://bucket/key. One that is `growing` is followed."""
        if not (isinstance(uri, str) and "://" in uri):
            uri = Path(uri).absolute().as_uri()  # which also carries a name that is not UTF-8
        request = library_pb2.IndexVideoRequest(
            uri=uri, profile=profile_value(profile), lane=_lane(lane), metadata=metadata, growing=growing
        )
        with self._calling():
            return self._library.IndexVideo(request)

    def upload(
        self,
        path: Name,
        *,
        name: str | None = None,
        profile: Profile = None,
        lane: Lane = None,
        metadata: Metadata | None = None,
        subtitles: Iterable[Name] = (),
        on_sent: Callable[[int], None] = lambda count: None,
    ) -> library_pb2.IndexVideoResponse:
        """Send a file and queue it. Nothing is sent if the server has it. `name` defaults to its full path.

        Any file of a clip on a camera's card stands for the whole clip.
        """
        from rushes.store.cards import clip_of
        from rushes.store.files import LocalFile

        first, *later = _batches(subtitles)
        local = LocalFile(Path(os.path.normpath(Path(path).absolute())))
        clip = clip_of(local)
        with clip.file.open() if clip else local.location.open("rb") as file, self._calling():
            whole = clip.file if clip else local
            header = library_pb2.UploadHeader(
                name=name or whole.path,
                sha256=hashlib.file_digest(file, "sha256").hexdigest(),  # type: ignore[call-overload]
                size_bytes=file.tell(),
                profile=profile_value(profile),
                lane=_lane(lane),
                metadata=metadata,
                subtitles=_subtitles(first),
                modified_date=str(whole.stat().modified),
                clip=_card_clip(clip) if clip else None,
            )
            file.seek(0)

            def parts() -> Iterator[library_pb2.UploadVideoRequest]:
                yield library_pb2.UploadVideoRequest(header=header)
                for piece in pieces(file):
                    yield library_pb2.UploadVideoRequest(data=piece)
                    on_sent(len(piece))

            answer = self._library.UploadVideo(parts())
        for batch in later:
            answer.video.CopyFrom(self.change_subtitles(answer.video.id, add=batch))
        return answer

    def video(self, video: Name) -> Video:
        with self._calling():
            return self._library.GetVideo(library_pb2.GetVideoRequest(video=as_text(video)))

    def videos(
        self,
        *,
        where: Filter | None = None,
        states: Iterable[State] = (),
        unfinished: bool = False,
        sort_by: SortBy = "added",
        descending: bool = False,
    ) -> Iterator[Video]:
        """Yield every video that passes, by default oldest first. `unfinished` keeps those that `retry` takes up."""
        request = library_pb2.ListVideosRequest(
            page_size=PAGE_SIZE,
            filter=where,
            states=map(_state, states),
            unfinished=unfinished,
            sort_by=library_pb2.SortBy.Value(f"SORT_BY_{sort_by.upper()}"),
            descending=descending,
            without_total=True,
        )
        return (video for page in self._pages(self._library.ListVideos, request) for video in page.videos)

    def count_videos(self, *, where: Filter | None = None, states: Iterable[State] = ()) -> int:
        """Return how many videos pass, without listing them."""
        request = library_pb2.ListVideosRequest(page_size=1, filter=where, states=map(_state, states))
        with self._calling():
            return self._library.ListVideos(request).total_size

    def is_empty(self) -> bool:
        with self._calling():
            return not self._library.ListVideos(library_pb2.ListVideosRequest(page_size=1, without_total=True)).videos

    def folders(self, parent: Name = "") -> Iterator[library_pb2.Folder]:
        """Yield the folders in `parent` that hold videos. By default they are the outermost."""
        request = library_pb2.ListFoldersRequest(parent=as_text(parent), page_size=PAGE_SIZE)
        return (folder for page in self._pages(self._library.ListFolders, request) for folder in page.folders)

    def poll(self, ids: Sequence[str]) -> library_pb2.BatchGetVideosResponse:
        """Return the present state of up to 1,000 videos at once."""
        with self._calling():
            return self._library.BatchGetVideos(library_pb2.BatchGetVideosRequest(ids=ids))

    def watch(self, video: Name) -> Iterator[Video]:
        """Yield the video now and at each change, until it is no longer being indexed."""
        with self._calling():
            yield from self._library.WatchVideo(library_pb2.WatchVideoRequest(video=as_text(video)))

    def wait(self, video: Name) -> Video:
        """Block until the video is ready, partial, blocked or failed, and return it."""
        *_, last = self.watch(video)
        return last

    def update(
        self, video: Name, metadata: Metadata, *, replace: Iterable[str] = (), seen: Metadata | None = None
    ) -> Video:
        """Set the fields that `metadata` sets, or exactly those that `replace` names.

        With `seen`, which is what the caller read, others' changes since then stand, or raise ConflictError.
        """
        request = library_pb2.UpdateVideoRequest(
            video=as_text(video), metadata=metadata, update_mask=FieldMask(paths=replace), seen=seen
        )
        with self._calling():
            return self._library.UpdateVideo(request)

    def delete(self, video: Name, *, erase: bool = False) -> Video:
        """Put a video in the trash, from which it can be restored for a time, or `erase` it now."""
        with self._calling():
            return self._library.DeleteVideo(library_pb2.DeleteVideoRequest(video=as_text(video), erase=erase))

    def rights(self, video: Name) -> video_pb2.RangeRights:
        """Return the rights of every part of a video."""
        with self._calling():
            return self._library.ListRights(library_pb2.ListRightsRequest(video=as_text(video)))

    def retry(self, video: Name) -> Video:
        with self._calling():
            return self._library.RetryVideo(library_pb2.RetryVideoRequest(video=as_text(video)))

    def reindex(self, video: Name, *, profile: Profile = None, from_scratch: bool = False) -> Video:
        request = library_pb2.ReindexVideoRequest(
            video=as_text(video), profile=profile_value(profile), from_scratch=from_scratch
        )
        with self._calling():
            return self._library.ReindexVideo(request)

    def shots(self, video: Name, *, start: float = 0) -> Iterator[video_pb2.Shot]:
        """Yield a video's shots, but for those that end by the time `start`."""
        request = library_pb2.ListShotsRequest(video=as_text(video), page_size=PAGE_SIZE, start=start)
        return (shot for page in self._pages(self._library.ListShots, request) for shot in page.shots)

    def tracks(self) -> list[video_pb2.TrackSpec]:
        """Return a description of each track of annotations that the server knows."""
        with self._calling():
            return list(self._library.ListAnnotations(library_pb2.ListAnnotationsRequest()).tracks)

    def annotations(
        self, video: Name, *tracks: str, start: float = 0, end: float | None = None
    ) -> Iterator[video_pb2.Annotation]:
        """Yield a video's annotations that overlap the seconds `[start, end)`, on the named tracks or else on all."""
        request = library_pb2.ListAnnotationsRequest(video=as_text(video), tracks=tracks, start=start, end=end)
        pages = self._pages(self._library.ListAnnotations, request)
        return (annotation for page in pages for annotation in page.annotations)

    def cues(self, video: Name) -> Iterator[video_pb2.Cue]:
        request = library_pb2.ListCuesRequest(video=as_text(video))
        return (cue for page in self._pages(self._library.ListCues, request) for cue in page.cues)

    def lines(self, video: Name) -> Iterator[video_pb2.Line]:
        """Yield a video's subtitles, speech and screen text."""
        request = library_pb2.ListLinesRequest(video=as_text(video))
        return (line for page in self._pages(self._library.ListLines, request) for line in page.lines)

    def subtitle_files(self, video: Name) -> list[library_pb2.ListSubtitleFilesResponse.File]:
        """Return the subtitle files that were sent for a video, and those beside it."""
        request = library_pb2.ListSubtitleFilesRequest(video=as_text(video))
        with self._calling():
            return list(self._library.ListSubtitleFiles(request).files)

    def change_subtitles(self, video: Name, *, add: Iterable[Name] = (), remove: Iterable[str] = ()) -> Video:
        """Send the subtitle files in `add`, and take away those of the video's own that `remove` names."""
        removed = [as_text(name) for name in remove]
        for batch in _batches(add):
            request = library_pb2.ChangeSubtitlesRequest(video=as_text(video), add=_subtitles(batch), remove=removed)
            with self._calling():
                changed = self._library.ChangeSubtitles(request)
            removed = []
        return changed

    def outline(self, video: Name) -> video_pb2.Outline:
        """Return a video's scenes and chapters."""
        with self._calling():
            return self._library.GetOutline(library_pb2.GetOutlineRequest(video=as_text(video)))

    def playback(self, video: Name) -> video_pb2.Playback:
        with self._calling():
            return self._library.GetPlayback(library_pb2.GetPlaybackRequest(video=as_text(video)))

    def read_proxy(self, video: Name, offset: int = 0, limit: int = 0) -> Iterator[bytes]:
        """Yield a video's H.264 proxy in pieces. With no `limit`, it is read to the end."""
        request = library_pb2.ReadProxyRequest(video=as_text(video), offset=offset, limit=limit)
        with self._calling():
            yield from (piece.data for piece in self._library.ReadProxy(request))

    def keyframe(self, keyframe: video_pb2.Keyframe) -> bytes:
        """Return a keyframe's picture as JPEG."""
        with self._calling():
            return self._library.GetKeyframe(library_pb2.GetKeyframeRequest(name=keyframe.name)).jpeg


def _card_clip(clip: "Clip") -> library_pb2.CardClip:
    layout, metadata = clip.file.layout, clip.details.metadata
    return library_pb2.CardClip(
        parts=[library_pb2.CardClip.Part(picture=part.picture, sounds=part.sounds) for part in layout.parts],
        warnings=layout.warnings,
        metadata=Metadata(title=metadata.title, fields=metadata.fields),
        recorded_date=str(clip.details.recorded or ""),
    )


def profile_value(name: Profile) -> video_pb2.Profile.ValueType:
    return video_pb2.Profile.Value(f"PROFILE_{(name or 'unspecified').upper()}")


def _lane(name: Lane) -> video_pb2.Lane.ValueType:
    return video_pb2.Lane.Value(f"LANE_{(name or 'unspecified').upper()}")


def _batches(paths: Iterable[Name]) -> list[list[Path]]:
    """Share subtitle files among as many requests as they need, and at least one."""
    files = [Path(path) for path in paths]
    if len(files) > _MAX_SUBTITLE_FILES:
        raise LimitError(f"A video may have {_MAX_SUBTITLE_FILES} subtitle files, and these are {len(files):,}.")
    batches: list[list[Path]] = [[]]
    room = MAX_SUBTITLE_BYTES
    for file in files:
        size = file.stat().st_size
        if size > MAX_SUBTITLE_BYTES:
            raise LimitError(f"{file} is past the limit of {MAX_SUBTITLE_BYTES // 2**20} MiB. Save it as SRT.")
        if size > room:
            batches.append([])
            room = MAX_SUBTITLE_BYTES
        batches[-1].append(file)
        room -= size
    return batches


def _subtitles(files: Iterable[Path]) -> list[video_pb2.SubtitleFile]:
    return [video_pb2.SubtitleFile(name=as_text(file.name), data=file.read_bytes()) for file in files]


def _state(name: State) -> video_pb2.State.ValueType:
    return video_pb2.State.Value(f"STATE_{name.upper()}")
