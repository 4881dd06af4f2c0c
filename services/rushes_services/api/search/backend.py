"""Gathers what a search reads from."""

from rushes.features.registry import encoder_spec
from rushes.search.backend import Backend
from rushes.store.index.keyframes import Index
from rushes_services.api.search.catalog import StoredCatalog
from rushes_services.api.search.encoders import RemoteEncoders
from rushes_services.api.search.facets import StoredFacets
from rushes_services.api.search.framing import StoredFraming
from rushes_services.api.search.index import StoredDetectors, StoredIndex
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.stages import SEARCHED_TRACKS, TRACKS


def backend_for(app: AppContext) -> Backend:
    """Return the backend for one request."""
    catalog, model, earlier_models = StoredCatalog(app), app.settings.model, app.earlier_models()
    indexes = [Index(app.tables, name) for name in (model, *earlier_models)]

    def with_model(name: str, earlier: tuple[Backend, ...] = ()) -> Backend:
        return Backend(
            encoders=RemoteEncoders(app, name),
            index=StoredIndex(app, catalog, SEARCHED_TRACKS, name),
            detectors=StoredDetectors(app, catalog),
            catalog=catalog,
            framing=StoredFraming(indexes, catalog),
            facets=StoredFacets(app, indexes),
            model=name,
            calibration=encoder_spec(name).calibration,
            word_sources=tuple(track for track in SEARCHED_TRACKS if not TRACKS[track].is_on_request),
            sources_on_request=tuple(track for track in SEARCHED_TRACKS if TRACKS[track].is_on_request),
            earlier=earlier,
        )

    return with_model(model, earlier=tuple(map(with_model, earlier_models)))
