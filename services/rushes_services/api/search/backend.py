"""Gathers what a search reads from."""

from rushes.search.backend import Backend
from rushes_services.api.search.catalog import StoredCatalog
from rushes_services.api.search.encoders import RemoteEncoders
from rushes_services.api.search.index import StoredDetectors, StoredIndex
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import SEARCHED_TRACKS


def backend_for(app: AppContext) -> Backend:
    """Return the backend for one request."""
    catalog = StoredCatalog(app)
    return Backend(
        encoders=RemoteEncoders(app),
        index=StoredIndex(app, catalog, SEARCHED_TRACKS),
        detectors=StoredDetectors(app, catalog),
        catalog=catalog,
        model=app.settings.model,
        calibration=app.calibration,
        word_sources=SEARCHED_TRACKS,
    )
