"""Decides which encoder the setting `model = "auto"` stands for."""

from rushes.features.registry import DEFAULT_ENCODER, ENCODERS, GPU_ENCODER
from rushes.store.catalog.database import Database
from rushes.store.catalog.models import Models
from rushes_services.platform.reserve import Reserve
from rushes_services.platform.settings import Settings


def chosen_model(settings: Settings) -> str:
    """Return the encoder's name. A new library gets the larger one if there is a GPU, and then keeps what it has.

    The processes that share a catalog must agree whatever their hardware, so they always get the smaller.
    """
    if settings.model != "auto":
        return settings.model
    if settings.catalog:
        return DEFAULT_ENCODER.name
    if latest := _latest_model(settings):
        return latest if latest in ENCODERS else DEFAULT_ENCODER.name
    return (GPU_ENCODER if settings.device.allows_cuda() else DEFAULT_ENCODER).name


def _latest_model(settings: Settings) -> str | None:
    if not settings.local_catalog.exists():
        return None
    database = Database(settings.local_catalog)
    try:
        return Reserve(settings.data).spend_on(Models(database).latest)
    finally:
        database.close()
