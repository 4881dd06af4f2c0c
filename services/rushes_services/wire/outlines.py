"""Turns a run's scenes and chapters into the API's messages."""

from rushes.store.catalog.records import Run
from rushes.types.outline import Outline, Segment
from rushes.v1 import video_pb2
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.outputs import Outputs


def message(app: AppContext, run: Run, outline: Outline) -> video_pb2.Outline:
    assert run.info is not None
    at = run.info.timecode.at

    def segment(of: Segment) -> video_pb2.Segment:
        result = video_pb2.Segment(
            start=of.start, end=of.end, timecode=at(of.start), title=of.title, keywords=of.keywords
        )
        result.entities.extend(video_pb2.Entity(**vars(entity)) for entity in of.entities)
        if of.keyframe is not None:
            result.keyframe.CopyFrom(keyframe(app, run, of.keyframe))
        return result

    return video_pb2.Outline(
        scenes=map(segment, outline.scenes), chapters=map(segment, outline.chapters), basis=outline.basis
    )


def keyframe(app: AppContext, run: Run, time: float) -> video_pb2.Keyframe:
    assert run.info is not None
    name = Outputs(app.blobs, run).keyframe_key(time)
    return video_pb2.Keyframe(name=name, time=time, timecode=run.info.timecode.at(time), path=app.blobs.locate(name))
