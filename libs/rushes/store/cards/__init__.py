"""Finds the clips on camera cards. A card is known by the names of its folders, wherever it has been copied to."""

import re
from collections.abc import Callable

from rushes.store.cards import avchd, canon, p2, sony
from rushes.store.cards.clip import Clip
from rushes.store.cards.folders import Place
from rushes.store.files import MediaFile

_FINDERS = (p2.find, sony.find, canon.find, avchd.find)
_CARD_FOLDER = re.compile(r".*/(CONTENTS|BPAV|PROAV|M4ROOT|XDROOT|BDMV)/", re.IGNORECASE)


def clip_of(file: MediaFile, allow: Callable[[str], object] = lambda uri: None) -> Clip | None:
    """Return the clip that a file belongs to: as a part of its pictures, or as its sound, proxy, thumbnail or XML.

    `allow` raises PermissionDeniedError for a file that may not be read.
    """
    place = Place(file, allow)
    return next(filter(None, (find(place) for find in _FINDERS)), None)


def is_accessory(path: str) -> bool:
    """Return whether a path is that of a clip's sound, proxy or thumbnail, even if the pictures have yet to come."""
    return bool(p2.ACCESSORY.search(path) or sony.ACCESSORY.search(path))


def card_folder(path: str) -> str:
    """Return the folder of the card's format that a path lies in, or nothing if it is on no card."""
    match = _CARD_FOLDER.match(path)
    return match[0] if match else ""
