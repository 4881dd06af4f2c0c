"""A run's scenes and chapters, as the API gives them."""

from rushes.store.catalog.records import Run
from rushes.structure.outline import Outline, Segment
from rushes.v1 import video_pb2
from rushes_services.runtime.outputs import Outputs
from rushes_services.runtime.parts import Parts


def message(parts: Parts, run: Run, outline: Outline) -> video_pb2.Outline:
    assert run.facts is not None
    at, outputs = run.facts.timecode.at, Outputs(parts.blobs, run)

    def segment(of: Segment) -> video_pb2.Segment:
        found = video_pb2.Segment(
            start=of.start, end=of.end, timecode=at(of.start), title=of.title, keywords=of.keywords
        )
        found.entities.extend(video_pb2.Entity(**vars(entity)) for entity in of.entities)
        if of.keyframe is not None:
            name = outputs.keyframe_key(of.keyframe)
            still = video_pb2.Keyframe(
                name=name, time=of.keyframe, timecode=at(of.keyframe), path=parts.blobs.locate(name)
            )
            found.keyframe.CopyFrom(still)
        return found

    return video_pb2.Outline(
        scenes=map(segment, outline.scenes), chapters=map(segment, outline.chapters), basis=outline.basis
    )
