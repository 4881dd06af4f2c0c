"""Opens a file that a caller has named."""

from collections.abc import Iterator
from contextlib import contextmanager

from rushes.errors import BadMediaError
from rushes.store.files import MediaFile
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.access import Role, caller
from rushes_services.wire import messages


@contextmanager
def named_file(app: AppContext, uri: str) -> Iterator[MediaFile]:
    """Give the file, if the caller may name it. Whatever is wrong with it is said with its name."""
    file = app.media_folders.file(uri, anywhere=caller.get() is Role.OWNER)
    try:
        file.stat()
        yield file
    except BadMediaError as error:
        raise BadMediaError(messages.naming(file.path, error)) from error
