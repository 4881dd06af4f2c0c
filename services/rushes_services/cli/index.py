"""Defines the commands that set the pipeline to work: index, retry and reindex."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rushes.errors import InvalidArgumentError, LimitError, NotFoundError, PermissionDeniedError
from rushes.text import fold
from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need, Session
from rushes_services.cli.library import find_video

if TYPE_CHECKING:
    from rushes.client import Client, Lane, Profile
    from rushes.v1.library_pb2 import IndexVideoResponse
    from rushes.v1.video_pb2 import Metadata
    from rushes_services.cli.follow import Follower


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@options.profile(default="full")
@click.option("--backfill", is_flag=True, help="Give way to fresh uploads. For archives.")
@click.option("--in-place", is_flag=True, help="With --server: it can reach these paths itself, so send no bytes.")
@click.option("--growing", is_flag=True, help="Follow files that are still being written, and index them as they grow.")
@options.no_wait
@options.metadata
@options.as_json
@click.pass_obj
def index(
    invocation: Invocation,
    paths: tuple[str, ...],
    profile: "Profile",
    backfill: bool,
    in_place: bool,
    growing: bool,
    no_wait: bool,
    metadata: "Metadata",
    as_json: bool,
) -> int:
    """Index videos, photos, folders and camera cards, with the subtitles and EBUCore files beside them.

    Only what is new or changed is worked on. Files stay where they are, and are never altered.
    """
    from rushes.client import as_text
    from rushes.v1.library_pb2 import Outcome
    from rushes_services.cli import output
    from rushes_services.cli.follow import Follower

    lane: Lane = "backfill" if backfill else "fresh"
    with (
        invocation.connect(Need.WORK) as session,
        Follower(session, as_json=as_json, wait=not no_wait) as follower,
    ):
        client = session.client
        for file in _files(paths, None if invocation.server else invocation.settings.data, follower.refuse):
            send: Callable[..., IndexVideoResponse] = partial(client.index, growing=growing)
            if invocation.server and not in_place and isinstance(file, Path):
                send = (
                    partial(_stream, client, follower, invocation.settings.watch.settle)
                    if growing
                    else partial(_upload, client)
                )
            try:
                answer = send(file, profile=profile, lane=lane, metadata=metadata)
            except (InvalidArgumentError, LimitError, PermissionDeniedError) as error:
                follower.refuse(as_text(file), str(error))
            except OSError as error:
                follower.refuse(as_text(file), as_text(f"{Path(file).name}: {error.strerror}."))
            else:
                if answer.hidden:
                    follower.add_hidden(answer.video)
                    continue
                if answer.video.recording.state == "recording":
                    follower.announce(answer.video)
                follower.add(answer.video, Outcome.Name(answer.outcome).removeprefix("OUTCOME_").lower())
                for warning in answer.warnings:
                    output.warn(f"{as_text(file)}: {warning}")
                if _was_ignored(metadata, answer.video.metadata):
                    output.warn(f"{as_text(file)} keeps what an editor typed. Change that with `rushes edit`.")
        return follower.finish()


def _was_ignored(given: "Metadata", kept: "Metadata") -> bool:
    typed = [given.title, given.house_id, *given.fields.values()]
    stored_texts = {fold(text) for text in (kept.title, kept.house_id, *kept.fields.values())}
    other_day = given.transmission_date not in ("", kept.transmission_date)
    return other_day or any(text.strip() and fold(text) not in stored_texts for text in typed)


@click.command()
@click.argument("videos", metavar="[VIDEO]...", nargs=-1)
@options.no_wait
@options.as_json
@click.pass_obj
def retry(invocation: Invocation, videos: tuple[str, ...], no_wait: bool, as_json: bool) -> int:
    """Take up failed, blocked and unfinished videos where they stopped."""
    from rushes_services.cli import output
    from rushes_services.cli.follow import Follower

    with invocation.connect(Need.WORK) as session:
        client = session.client
        chosen = [find_video(client, name) for name in videos] or list(client.videos(unfinished=True))
        if not chosen:
            output.note("No video is failed, blocked or unfinished.")
        with Follower(session, as_json=as_json, wait=not no_wait) as follower:
            for video in chosen:
                follower.add(client.retry(video.id))
            return follower.finish()


@click.command()
@click.argument("videos", metavar="[VIDEO]...", nargs=-1)
@options.profile(default=None)
@click.option("--from-scratch", is_flag=True, help="Redo every stage, decoding too.")
@options.no_wait
@options.as_json
@click.pass_obj
def reindex(
    invocation: Invocation,
    videos: tuple[str, ...],
    profile: "Profile",
    from_scratch: bool,
    no_wait: bool,
    as_json: bool,
) -> int:
    """Bring videos up to today's model, settings and concepts.

    By default, all that have been indexed. Only stages that would come out differently are redone, and the
    search index is rebuilt. The old results serve until the new are complete.
    """
    from rushes_services.cli.follow import Follower

    with (
        invocation.connect(Need.WORK) as session,
        Follower(session, as_json=as_json, wait=not no_wait) as follower,
    ):
        _queue_reindex(session.client, follower, videos, profile, from_scratch)
        return follower.finish()


def retag(session: Session) -> int:
    """Bring the library up to date after a change of concepts or profiles, and return the exit status."""
    from rushes_services.cli.follow import Follower

    with Follower(session, as_json=False, quiet=True) as follower:
        _queue_reindex(session.client, follower, ())
        return follower.finish()


def _queue_reindex(
    client: "Client",
    follower: "Follower",
    names: tuple[str, ...],
    profile: "Profile" = None,
    from_scratch: bool = False,
) -> None:
    with_media = client.videos(states=["indexing", "ready", "partial", "blocked", "failed"])
    indexed = (video for video in with_media if video.searchable or not video.error)
    for video in [find_video(client, name) for name in names] or indexed:
        with suppress(NotFoundError):  # deleted since it was listed
            follower.add(client.reindex(video.id, profile=profile, from_scratch=from_scratch))


def _upload(
    client: "Client", video: Path, *, profile: "Profile", lane: "Lane", metadata: "Metadata"
) -> "IndexVideoResponse":
    """Send a file with what its sidecars hold, as the server would read them if it could reach the folder."""
    from rushes.store.files import LocalFile
    from rushes.store.sidecars import Sidecars, sidecars
    from rushes.types.words import MAX_SUBTITLE_BYTES
    from rushes_services.api.ingest.descriptions import read_descriptions
    from rushes_services.cli import output
    from rushes_services.wire import messages

    beside = sidecars(LocalFile(video)) or Sidecars([], {})
    subtitles = []
    for file in beside.subtitles:
        problem = file.problem
        if len(file.data) > MAX_SUBTITLE_BYTES:
            problem = f"it is past the limit of {MAX_SUBTITLE_BYTES // 2**20} MiB. Save it as SRT."
        if problem:
            output.warn(f"{file.name} was not sent: {problem}")
        else:
            subtitles.append(video.with_name(file.name))
    described, warnings = read_descriptions(beside.ebucore)
    merged = messages.metadata(described)
    merged.MergeFrom(metadata)
    answer = client.upload(video, profile=profile, lane=lane, metadata=merged, subtitles=subtitles)
    answer.warnings.extend(warnings)
    return answer


def _stream(
    client: "Client",
    follower: "Follower",
    settle: float,
    file: Path,
    *,
    profile: "Profile",
    lane: "Lane",
    metadata: "Metadata",
) -> "IndexVideoResponse":
    """Send a file's bytes as they are written, to a server that cannot reach it."""
    from rushes.client import as_text
    from rushes.store.growing import GrowingFile
    from rushes.v1.library_pb2 import OUTCOME_NEW, IndexVideoResponse

    file.open("rb").close()  # A file that cannot be read must leave no video behind.
    video = client.create_recording(as_text(file), profile=profile, metadata=metadata)
    follower.announce(video)
    finished = client.stream_recording(video.id, GrowingFile(file, settle, lambda: None).pieces())
    return IndexVideoResponse(video=finished, outcome=OUTCOME_NEW)


def _files(paths: tuple[str, ...], data: Path | None, refuse: Callable[[str, str], None]) -> Iterator[str | Path]:
    from rushes.client import as_text
    from rushes.filenames.media import walk
    from rushes.store import cards
    from rushes.store.files import LocalFile, exact_path
    from rushes_services.cli import output

    def unreadable(error: OSError) -> None:
        refuse(as_text(error.filename), as_text(f"{Path(error.filename).name}: {error.strerror}."))

    clips: set[Path] = set()

    def once_a_clip(files: Iterable[Path]) -> Iterator[Path]:
        """Yield the first file of each clip on a camera's card, for whichever of its files comes first."""
        for file in files:
            clip = cards.clip_of(LocalFile(file))
            first = Path(exact_path(clip.file.uri)) if clip else file
            if not (clip and first in clips):
                yield first
            if clip:
                clips.add(first)

    for given in paths:
        path = given if "://" in given else options.absolute(given)
        if isinstance(path, Path) and path.is_dir():
            files = list(walk(path, unreadable, skip=data))  # The data folder's keyframes are not new photos.
            if not files:
                output.warn(f"{path} holds no videos or photos.")
            yield from once_a_clip(files)
        else:
            yield from once_a_clip([path]) if isinstance(path, Path) else [path]
