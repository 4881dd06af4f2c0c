"""Opens a file that a caller has named."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from rushes.errors import BadMediaError
from rushes.store.cards import clip_of
from rushes.store.files import MediaFile
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.access import Role, caller
from rushes_services.wire import messages


@contextmanager
def named_file(app: AppContext, uri: str) -> Iterator[MediaFile]:
    """Give the file, if the caller may name it. Whatever is wrong with it is said with its name."""
    allowed = partial(app.media_folders.file, anywhere=caller.get() is Role.OWNER)
    named = allowed(uri)
    clip = clip_of(named, allowed)
    file = clip.file if clip else named
    try:
        file.stat()
        yield file
    except BadMediaError as error:
        raise BadMediaError(messages.naming(file.path, error)) from error
