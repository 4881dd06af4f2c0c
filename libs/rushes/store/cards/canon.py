"""Finds a clip on a Canon XF or XF-AVC card. A long one is in several numbered files."""

import re
from collections.abc import Mapping

from rushes.store.cards.clip import Clip, details, joined, numbered_parts
from rushes.store.cards.folders import Metadata, Place

_XF = re.compile(r"/CONTENTS/(CLIPS\d{3})/([^/]+)/\2(?:\d\d\.MXF|\.XML)$", re.IGNORECASE)
_XF_AVC = re.compile(r"/CONTENTS/(CLIPS\d{3})/([^/]+?)(?:_P)?(_\d\d)?\.MXF$", re.IGNORECASE)  # _P marks a proxy.


def find(place: Place) -> Clip | None:
    if match := _XF.search(place.file.path):
        contents, name = place.parent.parent.parent, match[2]
        way, pattern = [match[1], name], rf"{re.escape(name)}\d\d\.MXF"
    elif match := _XF_AVC.search(place.file.path):
        contents, name = place.parent.parent, match[2]
        way, pattern = [match[1]], re.escape(name) + (r"_\d\d\.MXF" if match[3] else r"\.MXF")
    else:
        return None

    def parts_on(root: Place) -> Mapping[int, Place]:
        folder = root.at(*way)
        files = folder.matching(pattern) if folder else []
        return {int(file.name[len(name) : -4].lstrip("_") or 1): file for file in files}

    parts, warnings = numbered_parts(contents, parts_on)
    if not parts:
        return None
    metadata = Metadata(parts[0].parent.at(f"{name}.XML"))
    text = metadata.text
    described = details(
        name,
        parts[0].parent.parent.parent if len(way) > 1 else parts[0].parent.parent,
        title=text("Title") or (name if metadata else ""),
        recorded=text("CreationDate"),
        camera=text("Device/ModelName"),
        creator=text("Creator"),
        place=text("Location/PlaceName"),
        description=text("Description"),
    )
    return Clip(joined([[part] for part in parts], warnings), described)
