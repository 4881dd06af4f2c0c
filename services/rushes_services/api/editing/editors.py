"""Says who is changing a video or a detector, and by which request."""

from rushes.store.catalog.history import Editor
from rushes_services.platform import limits
from rushes_services.platform.callers import signature


def calling_editor(request_id: str = "") -> Editor:
    """Return the caller of the call in hand. Programs may count their requests, so an id holds for one caller only."""
    limits.at_most(limits.NAME, request_id, "The request's id")
    signed = signature.get()
    return Editor(signed.author, signed.client, request_id)
