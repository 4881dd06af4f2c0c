"""Decides which files a caller may name."""

import os
from pathlib import Path

from rushes.errors import PermissionDeniedError
from rushes.store.files import LocalFile, MediaFile, media_file
from rushes.store.s3 import SCHEME, S3Access
from rushes_services.platform.settings import Settings


class MediaFolders:
    def __init__(self, settings: Settings, access: S3Access) -> None:
        self._access = access
        self._store_prefixes = tuple(f"{place}/" for place in (settings.data, settings.blobs, settings.index) if place)
        self._prefixes = tuple(f"{place}/" for place in settings.media_folders if place.startswith(SCHEME))
        folders = (Path(place) for place in settings.media_folders if not place.startswith(SCHEME))
        self._folders = (*folders, *settings.watch.folders)

    def file(self, uri: str, *, anywhere: bool = False) -> MediaFile:
        """Return the file, if it is in a media folder. The refusal is the same whether or not it exists."""
        file = media_file(uri, self._access)
        if not (anywhere or self._holds(file)):
            raise outside_the_media_folders(file)
        return file

    def is_our_own(self, path: str) -> bool:
        """Return whether Rushes wrote a file. Its stores may lie in a media folder, and keyframes are not photos."""
        return path.startswith(self._store_prefixes)

    def _holds(self, file: MediaFile) -> bool:
        if isinstance(file, LocalFile):
            real = Path(os.path.realpath(file.location))  # A link inside a media folder may lead out of it.
            return any(map(real.is_relative_to, self._folders)) and not self.is_our_own(str(real))
        plain = not {"", ".", ".."} & set(file.uri.removeprefix(SCHEME).split("/"))
        return plain and file.uri.startswith(self._prefixes) and not self.is_our_own(file.uri)


def outside_the_media_folders(file: MediaFile) -> PermissionDeniedError:
    return PermissionDeniedError(
        f"{file.path} is outside the server's media folders. Upload it, or add its folder to media_folders."
    )
