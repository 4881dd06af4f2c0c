"""Opens a file that a caller has named."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from rushes.errors import BadMediaError, MediaAwayError
from rushes.store.cards import clip_of
from rushes.store.files import MISSING, MediaFile
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.callers import Role, caller
from rushes_services.platform.media_folders import outside_the_media_folders
from rushes_services.wire import messages


def allowed_file(app: AppContext, uri: str) -> MediaFile:
    """Return a file, if the caller may name it. A folder that a rule hides from them is as any that is not shared."""
    file = app.media_folders.file(uri, anywhere=caller.get() is Role.OWNER)
    if not app.caller_scope().viewer.may_know_of(app.rules.for_file(file.path)):
        raise outside_the_media_folders(file)
    return file


@contextmanager
def named_file(app: AppContext, uri: str) -> Iterator[MediaFile]:
    """Give the file, if the caller may name it. Whatever is wrong with it is said with its name."""
    allowed = partial(allowed_file, app)
    named = allowed(uri)
    clip = clip_of(named, allowed)
    file = clip.file if clip else named
    try:
        viewer = app.caller_scope().viewer
        if not all(viewer.may_know_of(video.metadata) for video in app.catalog.copies.holders(file.path)):
            raise MediaAwayError(MISSING)
        file.stat()
        yield file
    except BadMediaError as error:
        raise BadMediaError(messages.naming(file.path, error)) from error
