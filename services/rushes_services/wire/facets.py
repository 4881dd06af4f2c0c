"""Turns a search's facets into the API's messages."""

from datetime import date

from rushes.search.facets import Facet, FacetCounts, FacetKind
from rushes.store.catalog.records import VideoFilter
from rushes.types.dates import days_of
from rushes.v1 import search_pb2 as pb
from rushes.v1.video_pb2 import Filter


def counts(counted: FacetCounts, wanted: VideoFilter, *, of_videos: bool = False) -> pb.FacetCounts:
    """Return the message of the facets of a search that has this filter. `of_videos` says that it has nothing else."""
    message = pb.FacetCounts(total=counted.total, complete=counted.is_complete)
    for facet in counted.facets:
        values = message.facets.add(kind=facet.kind, field=facet.name, more=facet.more).values
        for value, count in facet.counts:
            values.add(value=value, count=count, narrowing=_narrowing(facet, value, wanted, of_videos))
    return message


def _narrowing(facet: Facet, value: str, wanted: VideoFilter, of_videos: bool) -> pb.SearchRequest:
    unit = pb.UNIT_VIDEO if of_videos else pb.UNIT_UNSPECIFIED  # A name alone gives ranges, where videos were counted.
    match facet.kind:
        case FacetKind.DATE:
            first, last = days_of(value)
            first, last = max(first, wanted.from_date or date.min), min(last, wanted.to_date or date.max)
            return pb.SearchRequest(filter=Filter(from_date=str(first), to_date=str(last)))
        case FacetKind.FOLDER:
            return pb.SearchRequest(filter=Filter(folder=value))
        case FacetKind.FIELD:
            return pb.SearchRequest(filter=Filter(fields={facet.name: value}))
        case FacetKind.LANGUAGE:
            return pb.SearchRequest(filter=Filter(languages=[value]))
        case FacetKind.PERSON:
            return pb.SearchRequest(people=[value], by=unit)
        case FacetKind.MENTION:
            return pb.SearchRequest(mentions=[value], by=unit)
        case FacetKind.SOUND:
            return pb.SearchRequest(sounds=[value], by=unit)
        case FacetKind.CONCEPT:
            return pb.SearchRequest(tags=[value])
