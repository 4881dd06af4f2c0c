"""Finds a clip on an AVCHD card. A long one is a transport stream in several files, which a playlist joins."""

import re
from collections.abc import Iterator

from rushes.store.cards.clip import MISSING_PART, Clip, JoinedFiles, details
from rushes.store.cards.folders import Place

_STREAM = re.compile(r"/BDMV/STREAM/(\d{5})(\.MTS|\.M2TS)$", re.IGNORECASE)
_SEAMLESS = (5, 6)  # the connection conditions of an item that goes on from the one before it


def find(place: Place) -> Clip | None:
    match = _STREAM.search(place.file.path)
    if not match:
        return None
    root = place.parent.parent
    playlists = folder.matching(r"\d{5}\.MPLS?") if (folder := root.at("PLAYLIST")) else []
    recordings = (names for playlist in playlists for names in _recordings(playlist.data()))
    names = next((names for names in recordings if match[1] in names), [match[1]])
    found = [place.parent.at(name + match[2]) for name in names]
    parts = tuple((part.readable,) for part in found if part)
    if not parts:
        return None
    whole = JoinedFiles(parts, (MISSING_PART,) if None in found else (), is_one_stream=True)
    return Clip(whole if len(names) > 1 else place.file, details(names[0], root))


def _recordings(playlist: bytes) -> Iterator[list[str]]:
    """Yield the names of each recording's files."""
    start = int.from_bytes(playlist[8:12])
    position, names = start + 10, list[str]()
    for _ in range(int.from_bytes(playlist[start + 6 : start + 8])):
        item = playlist[position + 2 : position + 13]  # a name, "M2TS", and sixteen bits that end with the condition
        if not (len(item) == 11 and item[:5].isdigit()):
            break
        if names and item[10] & 0xF not in _SEAMLESS:
            yield names
            names = []
        if item[:5].decode() not in names:  # A file that was divided in the camera is in several items.
            names.append(item[:5].decode())
        position += 2 + int.from_bytes(playlist[position : position + 2])
    yield names
