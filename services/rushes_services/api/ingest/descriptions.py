"""Reads the EBUCore documents that lie beside a video."""

from collections.abc import Mapping

from rushes.errors import InvalidArgumentError
from rushes.export import ebucore
from rushes.store.catalog.metadata import check_size
from rushes.types.metadata import Metadata
from rushes_services.api.requests import check_text


def read_descriptions(documents: Mapping[str, bytes]) -> tuple[Metadata, list[str]]:
    """Return what the documents say, and a warning for each that cannot be used. That never keeps a video out."""
    metadata, warnings = Metadata(), []
    for name, data in documents.items():
        try:
            described = metadata.overlaid(ebucore.read(data))
            check_text(described)
            check_size(described)
        except InvalidArgumentError as error:
            warnings.append(f"The sidecar {name} was not read: {error}")
        else:
            metadata = described
    return metadata, warnings
