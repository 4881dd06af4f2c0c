"""Turns a run's scenes and chapters into the API's messages."""

from rushes.store.catalog.records import Run
from rushes.types.outline import Outline, Segment
from rushes.v1 import video_pb2
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs


def message(app: AppContext, run: Run, outline: Outline) -> video_pb2.Outline:
    return video_pb2.Outline(
        scenes=[segment(app, run, scene) for scene in outline.scenes],
        chapters=[segment(app, run, chapter) for chapter in outline.chapters],
        basis=outline.basis,
    )


def segment(app: AppContext, run: Run, source: Segment) -> video_pb2.Segment:
    assert run.info is not None
    return video_pb2.Segment(
        start=source.start,
        end=source.end,
        timecode=run.info.timecode.at(source.start),
        keyframe=None if source.keyframe is None else keyframe(app, run, source.keyframe),
        title=source.title,
        keywords=source.keywords,
        entities=[video_pb2.Entity(name=entity.name, kind=entity.kind) for entity in source.entities],
        summary=source.summary,
    )


def keyframe(app: AppContext, run: Run, time: float) -> video_pb2.Keyframe:
    assert run.info is not None
    name = Outputs(app.blobs, run).keyframe_key(time)
    return video_pb2.Keyframe(name=name, time=time, timecode=run.info.timecode.at(time), path=app.blobs.locate(name))
