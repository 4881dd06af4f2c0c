"""Gathers what a search reads from."""

from rushes.search.backend import Backend
from rushes.types.annotations import TrackName
from rushes_services.api.search.catalog import StoredCatalog
from rushes_services.api.search.encoders import RemoteEncoders
from rushes_services.api.search.index import StoredDetectors, StoredIndex
from rushes_services.pipeline.context import AppContext

# Of equal matches the later wins: a name on a banner is where its bearer is seen.
WORD_SOURCES: tuple[str, ...] = (TrackName.SPEECH, TrackName.SUBTITLE, TrackName.SCREEN)


def backend_for(app: AppContext) -> Backend:
    """Return the backend for one request."""
    catalog = StoredCatalog(app)
    return Backend(
        encoders=RemoteEncoders(app),
        index=StoredIndex(app, catalog, WORD_SOURCES),
        detectors=StoredDetectors(app, catalog),
        catalog=catalog,
        model=app.settings.model,
        calibration=app.calibration,
        word_sources=WORD_SOURCES,
    )
