"""The Python client. Its methods return the messages of `rushes.v1` and raise `rushes.errors.RushesError`."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Literal, Self

from google.protobuf.field_mask_pb2 import FieldMask

from rushes.client.calls import PAGE, Name, as_text
from rushes.client.detectors import DetectorCalls
from rushes.client.programmes import ProgrammeCalls
from rushes.connection import Connection
from rushes.v1 import concepts_pb2, library_pb2, search_pb2, video_pb2
from rushes.v1.concepts_pb2_grpc import ConceptsStub
from rushes.v1.detectors_pb2 import Kit, Label, View
from rushes.v1.library_pb2_grpc import LibraryStub
from rushes.v1.search_pb2_grpc import SearchStub
from rushes.v1.video_pb2 import Box, Filter, Metadata, Video

__all__ = ["Box", "Client", "Filter", "Kit", "Label", "Metadata", "State", "Unit", "View", "as_text", "mark"]

Profile = Literal["fast", "full"] | None
Lane = Literal["fresh", "backfill"] | None
Unit = Literal["shot", "scene", "video"]
State = Literal["indexing", "ready", "partial", "failed"]

_PIECE = 2**20


class Client(DetectorCalls, ProgrammeCalls):
    """Talks to `rushes serve`.

    with Client("localhost:50051") as rushes:
        video = rushes.upload("news.mp4").video
        rushes.wait(video.id)
        for hit in rushes.search("a reporter in the rain", limit=5):
            print(hit.path, hit.timecode)
    """

    def __init__(self, address: str = "localhost:50051", *, token: str = "", tls: bool | Path = False) -> None:
        """`tls` is True to trust the system's certificate authorities, or a file of others to trust."""
        super().__init__(Connection(address, token, tls))
        self._library = LibraryStub(self._connection.channel)
        self._search = SearchStub(self._connection.channel)
        self._concepts = ConceptsStub(self._connection.channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def index(
        self, uri: Name, *, profile: Profile = None, lane: Lane = None, metadata: Metadata | None = None
    ) -> library_pb2.IndexVideoResponse:
        """Queues a file that the server can reach: a path, or s3://bucket/key."""
        if not (isinstance(uri, str) and "://" in uri):
            uri = Path(uri).absolute().as_uri()  # which also carries a name that is not UTF-8
        request = library_pb2.IndexVideoRequest(uri=uri, profile=_profile(profile), lane=_lane(lane), metadata=metadata)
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
        on_sent: Callable[[int], None] = lambda count: None,
    ) -> library_pb2.IndexVideoResponse:
        """Sends a file and queues it. Sends nothing if the server has it. `name` defaults to its full path."""
        with Path(path).open("rb") as file, self._calling():
            header = library_pb2.UploadHeader(
                name=name or as_text(Path(path).absolute()),
                sha256=hashlib.file_digest(file, "sha256").hexdigest(),
                size_bytes=file.tell(),
                profile=_profile(profile),
                lane=_lane(lane),
                metadata=metadata,
            )
            file.seek(0)

            def parts() -> Iterator[library_pb2.UploadVideoRequest]:
                yield library_pb2.UploadVideoRequest(header=header)
                while not file.closed and (piece := file.read(_PIECE)):
                    yield library_pb2.UploadVideoRequest(data=piece)
                    on_sent(len(piece))

            return self._library.UploadVideo(parts())

    def video(self, video: Name) -> Video:
        with self._calling():
            return self._library.GetVideo(library_pb2.GetVideoRequest(video=as_text(video)))

    def videos(self, *, where: Filter | None = None, states: Iterable[State] = ()) -> Iterator[Video]:
        """Every video that passes, oldest first."""
        wanted = [video_pb2.State.Value(f"STATE_{state.upper()}") for state in states]
        request = library_pb2.ListVideosRequest(page_size=PAGE, filter=where, states=wanted)
        return (video for page in self._pages(self._library.ListVideos, request) for video in page.videos)

    def is_empty(self) -> bool:
        with self._calling():
            return not self._library.ListVideos(library_pb2.ListVideosRequest(page_size=1)).videos

    def poll(self, ids: Sequence[str]) -> library_pb2.BatchGetVideosResponse:
        """Up to 1,000 videos at once."""
        with self._calling():
            return self._library.BatchGetVideos(library_pb2.BatchGetVideosRequest(ids=ids))

    def watch(self, video: Name) -> Iterator[Video]:
        """The video now and at each change, until it is no longer being indexed."""
        with self._calling():
            yield from self._library.WatchVideo(library_pb2.WatchVideoRequest(video=as_text(video)))

    def wait(self, video: Name) -> Video:
        """Blocks until the video is ready, partial or failed."""
        *_, last = self.watch(video)
        return last

    def update(self, video: Name, metadata: Metadata, *, replace: Iterable[str] = ()) -> Video:
        """Sets what `metadata` sets, or, given `replace`, exactly those fields."""
        request = library_pb2.UpdateVideoRequest(
            video=as_text(video), metadata=metadata, update_mask=FieldMask(paths=replace)
        )
        with self._calling():
            return self._library.UpdateVideo(request)

    def delete(self, video: Name) -> Video:
        with self._calling():
            return self._library.DeleteVideo(library_pb2.DeleteVideoRequest(video=as_text(video)))

    def retry(self, video: Name) -> Video:
        with self._calling():
            return self._library.RetryVideo(library_pb2.RetryVideoRequest(video=as_text(video)))

    def reindex(self, video: Name, *, profile: Profile = None, from_scratch: bool = False) -> Video:
        request = library_pb2.ReindexVideoRequest(
            video=as_text(video), profile=_profile(profile), from_scratch=from_scratch
        )
        with self._calling():
            return self._library.ReindexVideo(request)

    def shots(self, video: Name) -> Iterator[video_pb2.Shot]:
        request = library_pb2.ListShotsRequest(video=as_text(video), page_size=PAGE)
        return (shot for page in self._pages(self._library.ListShots, request) for shot in page.shots)

    def cues(self, video: Name) -> Iterator[video_pb2.Cue]:
        request = library_pb2.ListCuesRequest(video=as_text(video))
        return (cue for page in self._pages(self._library.ListCues, request) for cue in page.cues)

    def outline(self, video: Name) -> video_pb2.Outline:
        """Its scenes and chapters."""
        with self._calling():
            return self._library.GetOutline(library_pb2.GetOutlineRequest(video=as_text(video)))

    def playback(self, video: Name) -> video_pb2.Playback:
        with self._calling():
            return self._library.GetPlayback(library_pb2.GetPlaybackRequest(video=as_text(video)))

    def read_proxy(self, video: Name, offset: int = 0, limit: int = 0) -> Iterator[bytes]:
        """Its H.264 proxy, in pieces. With no `limit`, to the end."""
        request = library_pb2.ReadProxyRequest(video=as_text(video), offset=offset, limit=limit)
        with self._calling():
            yield from (piece.data for piece in self._library.ReadProxy(request))

    def keyframe(self, keyframe: video_pb2.Keyframe) -> bytes:
        """Its picture, as JPEG."""
        with self._calling():
            return self._library.GetKeyframe(library_pb2.GetKeyframeRequest(name=keyframe.name)).jpeg

    def search(
        self,
        text: str | None = None,
        *,
        image: bytes | None = None,
        concept: str | None = None,
        event: str | None = None,
        saved_object: str | None = None,
        marks: Iterable[Label] = (),
        by: Unit = "shot",
        where: Filter | None = None,
        rank_all: bool = False,
        limit: int | None = 20,
        on_warning: Callable[[str], None] = lambda warning: None,
    ) -> list[search_pb2.Hit]:
        """The best hits for text, a photo or both, or for one that is named. With no `limit`, all of them.

        `marks` are hits that were right or wrong: see `mark`.
        """
        given = {"text": text, "concept": concept, "event": event, "object": saved_object}
        words = {field: as_text(value) for field, value in given.items() if value is not None}
        if len(words) > 1 or not (words or image is not None):
            raise TypeError("Give an image, or one of text, concept, event and saved_object.")
        request = search_pb2.SearchRequest(
            image=image or b"",
            marks=marks,
            by=search_pb2.Unit.Value(f"UNIT_{by.upper()}"),
            filter=where,
            rank_all=rank_all,
            page_size=min(limit or PAGE, PAGE),
        )
        for field, value in words.items():
            setattr(request, field, value)

        def hits() -> Iterator[search_pb2.Hit]:
            for page in self._pages(self._search.Search, request):
                for warning in () if request.page_token else page.warnings:
                    on_warning(warning)
                yield from page.hits

        return list(islice(hits(), limit))

    def find(
        self,
        *views: View,
        where: Filter | None = None,
        limit: int = 100,
        on_warning: Callable[[str], None] = lambda warning: None,
    ) -> list[search_pb2.Hit]:
        """Every appearance of the very object that these are views of, best first."""
        with self._calling():
            answers = list(
                self._search.FindObject(search_pb2.FindObjectRequest(views=views, filter=where, limit=limit))
            )
        for answer in (answer for answer in answers if answer.warning):
            on_warning(answer.warning)
        return [answer.hit for answer in answers if not answer.warning]

    def reuse(
        self, video: Name, *, on_warning: Callable[[str], None] = lambda warning: None
    ) -> Iterator[search_pb2.Reuse]:
        """Where a video's shots appear in other videos."""
        with self._calling():
            for answer in self._search.FindReuse(search_pb2.FindReuseRequest(video=as_text(video))):
                if answer.warning:
                    on_warning(answer.warning)
                else:
                    yield answer.reuse

    def occurrences(self, video: Name) -> Iterator[search_pb2.Occurrence]:
        """Where the saved events and objects are in a video."""
        request = search_pb2.ListOccurrencesRequest(video=as_text(video), page_size=PAGE)
        return (one for page in self._pages(self._search.ListOccurrences, request) for one in page.occurrences)

    def matches(self, *, after: int | None = None, follow: bool = True) -> Iterator[search_pb2.Match]:
        """What saved events and concepts find in new videos: from now on, or `after` the match of that number."""
        request = search_pb2.WatchMatchesRequest(after=after, stop_when_caught_up=not follow)
        with self._calling():
            yield from self._search.WatchMatches(request)

    def concepts(self) -> Iterator[concepts_pb2.Concept]:
        request = concepts_pb2.ListConceptsRequest(page_size=PAGE)
        return (one for page in self._pages(self._concepts.ListConcepts, request) for one in page.concepts)

    def add_concepts(self, concepts: Iterable[concepts_pb2.Concept]) -> list[concepts_pb2.Concept]:
        with self._calling():
            return list(self._concepts.AddConcepts(concepts_pb2.AddConceptsRequest(concepts=concepts)).concepts)

    def delete_concept(self, name: str) -> concepts_pb2.Concept:
        with self._calling():
            return self._concepts.DeleteConcept(concepts_pb2.DeleteConceptRequest(name=as_text(name)))


def _profile(name: Profile) -> video_pb2.Profile.ValueType:
    return video_pb2.Profile.Value(f"PROFILE_{(name or 'unspecified').upper()}")


def _lane(name: Lane) -> video_pb2.Lane.ValueType:
    return video_pb2.Lane.Value(f"LANE_{(name or 'unspecified').upper()}")


def mark(hit: search_pb2.Hit, *, right: bool) -> Label:
    """For a search's `marks`. Give it an `event` or a `concept`, and it can be trained on."""
    return Label(video=hit.video_id, start=f"{hit.start:f}", end=f"{hit.end:f}", absent=not right)
