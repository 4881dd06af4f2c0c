"""Begins recordings and stores their segments. Channels, growing files and calls all come this way."""

import logging
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime

from rushes.errors import BadMediaError, DiskFullError, LimitError, UnavailableError
from rushes.store.catalog.intake import Admission, Arrival
from rushes.store.catalog.leases import Lease
from rushes.store.catalog.recordings import StoredSegment
from rushes.store.catalog.records import Profile, Recipe, Source, Video
from rushes.store.s3 import SCHEME
from rushes.types.dates import DateSource
from rushes.types.media import Gap, MediaInfo
from rushes.types.metadata import Metadata
from rushes.types.recordings import Landmark, MediaSegment, Recording, RecordingKind, RecordingState, StreamFormat
from rushes.types.timecode import Timecode
from rushes_services.pipeline import stages
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import protocol
from rushes_services.platform import metrics
from rushes_services.platform.child_processes import ChildProcesses, WantsBytes
from rushes_services.platform.outages import as_outage

Segmenters = ChildProcesses[protocol.Request, protocol.Event]

_MAX_GAPS = 1000
_log = logging.getLogger(__name__)


class RecordingOverError(Exception):
    """The recording has been stopped or deleted, or has passed to another recorder."""


def segmenters() -> Segmenters:
    return Segmenters(f"{__package__}.child")


def source_label(recording: Recording) -> str:
    """Return the label of a recording's metrics. No channel's name has brackets."""
    return recording.channel or f"({recording.kind})"


def begin(app: AppContext, arrival: Arrival, kind: RecordingKind, profile: Profile | None) -> Admission:
    """Begin to record a file or a call."""
    limit = app.settings.limits.recordings
    if len(app.catalog.recordings.in_state(RecordingState.RECORDING)) >= limit:
        raise LimitError(f"{limit} recordings are running, which is the limit. Raise limits.recordings for more.")
    return app.catalog.recordings.begin(arrival, _recipes(app, profile), kind)


def begin_channel(app: AppContext, channel: str, profile: Profile, metadata: Metadata, after: str = "") -> Video:
    """Begin a channel's next video, and end the one that it comes `after`."""
    now = datetime.fromtimestamp(app.catalog.database.now(), UTC).astimezone()
    usual = Metadata(title=f"{channel} {now:%Y-%m-%d %H:%M}", fields={"Channel": channel})
    arrival = arrival_of(app, f"{channel} {now:%Y-%m-%d %H.%M.%S}.nut", usual.overlaid(metadata))
    arrival = replace(arrival, by_rule=app.rules.for_channel(channel))
    return app.catalog.recordings.begin(arrival, _recipes(app, profile), RecordingKind.CHANNEL, channel, after).video


def arrival_of(app: AppContext, name: str, metadata: Metadata) -> Arrival:
    """Return the arrival of a recording that has no file."""
    today = datetime.fromtimestamp(app.catalog.database.now(), UTC).astimezone().date()
    source, by_rule = Source(name, "", "", uploaded=True), app.rules.for_file(name)
    viewer = app.caller_scope().viewer
    return Arrival(source, "", 0, today, metadata, date_source=DateSource.UPLOADED, viewer=viewer, by_rule=by_rule)


def check_room(app: AppContext, more: int = 0) -> None:
    """Raise DiskFullError while the disk still has room for the catalog, and for indexing what it holds.

    `more` are bytes that are about to be written.
    """
    place, wanted = app.blobs.locate(""), app.settings.limits.free_space
    if not place.startswith(SCHEME) and shutil.disk_usage(place).free < wanted + more:
        raise DiskFullError(f"The disk is full: recording leaves {wanted.human_readable()} free.")


def append(
    app: AppContext, video_id: str, recording: Recording, lease: Lease, stream: StreamFormat, segment: MediaSegment
) -> Recording:
    """Store a segment, wake the stages, and return the recording with it. Its `started` and `origin` must be set.

    Raise RecordingOverError if it is refused, and DiskFullError if there is no room. Any other outage is waited out.
    """
    origin = recording.origin
    gaps = [Gap(gap.start - origin, gap.end - origin) for gap in segment.gaps if gap.start > origin]
    grown = replace(
        recording,
        streams=stream.signature,
        arrived=segment.end - origin,
        segments=recording.segments + 1,
        gaps=(*recording.gaps, *gaps)[:_MAX_GAPS],
    )

    def store() -> DiskFullError | None:
        try:
            _store(app, video_id, grown, lease, stream, segment)
        except Exception as error:
            if isinstance(outage := as_outage(error), DiskFullError):
                return outage  # A feed cannot wait for somebody to make room.
            raise
        return None

    if disk_full := app.outages.wait_out(store):
        raise disk_full
    lost = sum(gap.end - gap.start for gap in gaps)
    metrics.GAP_SECONDS.labels(source_label(grown)).inc(lost)
    metrics.RECORDED_SECONDS.labels(source_label(grown)).inc(max(grown.arrived - recording.arrived - lost, 0))
    return grown


def record_bytes(
    app: AppContext,
    children: Segmenters,
    video_id: str,
    lease: Lease,
    pieces: Iterator[bytes],
    progress: Callable[[], tuple[float, Landmark | None]],
) -> None:
    """Store the segments of a file or a call, and use its bytes up. Those that are stored already are passed over.

    `progress` says when the latest bytes were made, and what they are. If the bytes cannot be followed, the recording
    says why, and is indexed when it is finished.
    """
    recording = app.catalog.recordings.get(video_id)
    if recording is None:
        raise RecordingOverError
    try:
        for stream, segment in _segments_of(children, pieces):
            if segment.end - stream.origin > recording.arrived + 1e-3:
                made, landmark = progress()
                # Bytes that were there before following began are read at once, so the earliest estimate is the best.
                started = min(made - (segment.end - stream.origin), recording.started or made)
                recording = replace(recording, origin=stream.origin, started=started, landmark=landmark)
                recording = append(app, video_id, recording, lease, stream, segment)
    except (BadMediaError, DiskFullError, RuntimeError) as error:
        problem = f"It cannot be followed, and will be indexed when it is finished: {error}"
        _log.warning("%s", problem)
        app.reserve.spend_on(lambda: app.catalog.recordings.note(video_id, problem))
    for _ in pieces:
        pass


def _segments_of(children: Segmenters, pieces: Iterator[bytes]) -> Iterator[tuple[StreamFormat, MediaSegment]]:
    with closing(children.run(protocol.ReadBytes())) as events, suppress(StopIteration):
        event = next(events)
        while True:
            if isinstance(event, StreamFormat):
                stream = event
            elif isinstance(event, MediaSegment):
                yield stream, event
            event = events.send(next(pieces, b"") if isinstance(event, WantsBytes) else None)


def _store(
    app: AppContext, video_id: str, grown: Recording, lease: Lease, stream: StreamFormat, segment: MediaSegment
) -> None:
    run, stored = app.catalog.runs.get(grown.run_id), app.catalog.recordings.get(video_id)
    if run is None or stored is None:
        raise RecordingOverError
    if (stored.segments, stored.arrived) != (grown.segments, grown.arrived):  # Otherwise only the answer was lost.
        check_room(app)
        # The name is new each time, so a recorder that has been replaced cannot overwrite its successor's segment.
        key = f"{run.folders[stages.DECODE.name]}/segments/{grown.segments:08}-{secrets.token_hex(4)}.nut"
        app.blobs.put(key, segment.data)
        keyframe = None if segment.keyframe is None else segment.keyframe - grown.origin
        row = StoredSegment(max(segment.start - grown.origin, 0), grown.arrived, keyframe, key)
        if not app.catalog.recordings.append(
            video_id, lease, row, len(segment.data), grown, _described(stream.info, grown)
        ):
            app.catalog.runs.discard(run.id)  # It may have been deleted and swept just before the blob was written.
            raise RecordingOverError
    with suppress(UnavailableError):  # Recording goes on without the bus, and a later segment wakes the stages.
        app.dispatch.wake(run)


def _described(info: MediaInfo, recording: Recording) -> MediaInfo:
    """Return what is known of a recording from its start. A channel's timecode is the time of day."""
    if recording.kind is not RecordingKind.CHANNEL:
        return info
    began = datetime.fromtimestamp(recording.started or 0, UTC).astimezone()
    label = Timecode.at_time_of_day(began.time(), info.frame_rate).label(0)
    return replace(info, start_timecode=label, recorded=began.date(), date_source=DateSource.HEADER)


def _recipes(app: AppContext, profile: Profile | None) -> Callable[[Video | None, str], Recipe]:
    choices = app.choices(profile or Profile.FULL)

    def recipe_for(known: Video | None, _subtitles: str) -> Recipe:
        was_full = known is not None and known.run.recipe.profile is Profile.FULL
        return stages.live_recipe(replace(choices, profile=Profile.FULL) if was_full else choices)

    return recipe_for
