"""The api service."""

from rushes.v1 import (
    bins_pb2_grpc,
    concepts_pb2_grpc,
    detectors_pb2_grpc,
    editing_pb2_grpc,
    enrichment_pb2_grpc,
    exports_pb2_grpc,
    library_pb2_grpc,
    programmes_pb2_grpc,
    search_pb2_grpc,
)
from rushes_services.api.ingest.ingestor import Ingestor
from rushes_services.api.ingest.listeners import Listeners
from rushes_services.api.ingest.unblocker import Unblocker
from rushes_services.api.ingest.watcher import Watcher
from rushes_services.api.providers import Providers
from rushes_services.api.servicers.bins import Bins
from rushes_services.api.servicers.concepts import Concepts
from rushes_services.api.servicers.detectors import Detectors
from rushes_services.api.servicers.editing import Editing
from rushes_services.api.servicers.enrichment import Enrichment
from rushes_services.api.servicers.exports import Exports
from rushes_services.api.servicers.library import Library
from rushes_services.api.servicers.programmes import Programmes
from rushes_services.api.servicers.search import Search
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.service import PeriodicTask, Service


def build(app: AppContext) -> Service:
    ingestor, providers, watch = Ingestor(app), Providers(app.settings), app.settings.watch
    unblocker = Unblocker(app)
    periodic_tasks = [PeriodicTask("unblock", 1, unblocker.poll)]
    if watch.folders:
        periodic_tasks.append(PeriodicTask("watch", watch.interval, Watcher(app, ingestor).poll))
    return Service(
        servicers={
            "Library": (library_pb2_grpc.add_LibraryServicer_to_server, Library(app, ingestor)),
            "Search": (search_pb2_grpc.add_SearchServicer_to_server, Search(app)),
            "Concepts": (concepts_pb2_grpc.add_ConceptsServicer_to_server, Concepts(app.catalog)),
            "Programmes": (programmes_pb2_grpc.add_ProgrammesServicer_to_server, Programmes(app)),
            "Exports": (exports_pb2_grpc.add_ExportsServicer_to_server, Exports(app)),
            "Bins": (bins_pb2_grpc.add_BinsServicer_to_server, Bins(app)),
            "Editing": (editing_pb2_grpc.add_EditingServicer_to_server, Editing(app, ingestor)),
            "Enrichment": (enrichment_pb2_grpc.add_EnrichmentServicer_to_server, Enrichment(app, providers)),
            "Detectors": (detectors_pb2_grpc.add_DetectorsServicer_to_server, Detectors(app)),
        },
        listeners=Listeners(app, ingestor).by_topic(),
        periodic_tasks=periodic_tasks,
        warm_up=app.index.exists,
        recover=unblocker.poll,
        close=providers.close,
    )
