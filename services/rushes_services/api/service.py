"""The api service."""

from rushes.v1 import (
    concepts_pb2_grpc,
    detectors_pb2_grpc,
    editing_pb2_grpc,
    enrichment_pb2_grpc,
    exports_pb2_grpc,
    library_pb2_grpc,
    programmes_pb2_grpc,
    search_pb2_grpc,
)
from rushes_services.api.admissions import Admissions
from rushes_services.api.concepts import Concepts
from rushes_services.api.detectors import Detectors
from rushes_services.api.editing import Editing
from rushes_services.api.enrichment import Enrichment
from rushes_services.api.exports import Exports
from rushes_services.api.library import Library
from rushes_services.api.listeners import Listeners
from rushes_services.api.programmes import Programmes
from rushes_services.api.providers import Providers
from rushes_services.api.search import Search
from rushes_services.api.unblocker import Unblocker
from rushes_services.api.watcher import Watcher
from rushes_services.runtime.parts import Parts
from rushes_services.runtime.service import Chore, Service


def build(parts: Parts) -> Service:
    admissions, providers, watch = Admissions(parts), Providers(parts.settings), parts.settings.watch
    unblocker = Unblocker(parts)
    chores = [Chore("unblock", 1, unblocker.poll)]
    if watch.folders:
        chores.append(Chore("watch", watch.interval, Watcher(parts, admissions).poll))
    return Service(
        servicers={
            "Library": (library_pb2_grpc.add_LibraryServicer_to_server, Library(parts, admissions)),
            "Search": (search_pb2_grpc.add_SearchServicer_to_server, Search(parts)),
            "Concepts": (concepts_pb2_grpc.add_ConceptsServicer_to_server, Concepts(parts.catalog)),
            "Programmes": (programmes_pb2_grpc.add_ProgrammesServicer_to_server, Programmes(parts)),
            "Exports": (exports_pb2_grpc.add_ExportsServicer_to_server, Exports(parts)),
            "Editing": (editing_pb2_grpc.add_EditingServicer_to_server, Editing(parts, admissions)),
            "Enrichment": (enrichment_pb2_grpc.add_EnrichmentServicer_to_server, Enrichment(parts, providers)),
            "Detectors": (detectors_pb2_grpc.add_DetectorsServicer_to_server, Detectors(parts)),
        },
        listeners=Listeners(parts, admissions).by_topic(),
        chores=chores,
        calls=["mapper", "dcnn", "cascade", "handcrafted", "decode"],
        warm_up=parts.index.exists,
        recover=unblocker.poll,
        close=providers.close,
    )
