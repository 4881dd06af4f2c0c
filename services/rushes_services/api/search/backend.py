"""Gathers what a search reads from."""

from rushes.search.backend import Backend
from rushes_services.api.search.catalog import StoredCatalog
from rushes_services.api.search.encoders import RemoteEncoders
from rushes_services.api.search.facets import StoredFacets
from rushes_services.api.search.framing import StoredFraming
from rushes_services.api.search.index import StoredDetectors, StoredIndex
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import SEARCHED_TRACKS, TRACKS


def backend_for(app: AppContext) -> Backend:
    """Return the backend for one request."""
    catalog = StoredCatalog(app)
    return Backend(
        encoders=RemoteEncoders(app),
        index=StoredIndex(app, catalog, SEARCHED_TRACKS),
        detectors=StoredDetectors(app, catalog),
        catalog=catalog,
        framing=StoredFraming(app, catalog),
        facets=StoredFacets(app),
        model=app.settings.model,
        calibration=app.calibration,
        word_sources=tuple(name for name in SEARCHED_TRACKS if not TRACKS[name].is_on_request),
        sources_on_request=tuple(name for name in SEARCHED_TRACKS if TRACKS[name].is_on_request),
    )
