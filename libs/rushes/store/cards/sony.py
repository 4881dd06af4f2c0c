"""Finds a clip on Sony's media: XDCAM discs and cards, XDCAM EX, and the M4ROOT of its smaller cameras."""

import re
from collections.abc import Mapping

from rushes.store.cards.clip import Clip, ClipDetails, details, joined, numbered_parts
from rushes.store.cards.folders import Metadata, Place

ACCESSORY = re.compile(
    r"/(M4ROOT|XDROOT)/(SUB|THMBNL)/[^/]+$|/(SUB|THMBNL)/C\d{4}[ST]\d\d\.\w+$|/PROAV/CLPR/(\w+)/\4[AS]\d\d\.MXF$",
    re.IGNORECASE,
)

_CLIP = re.compile(r"/([^/]+)\.(?:MXF|MP4)$", re.IGNORECASE)
_PROXY_OR_THUMBNAIL = re.compile(r"/(?:SUB|THMBNL)/([^/]+)[ST]\d\d\.\w+$", re.IGNORECASE)
_METADATA = re.compile(r"/([^/]+)M01\.XML$", re.IGNORECASE)
_EX_PART = re.compile(r"/BPAV/CLPR/([^/]+)_(\d\d)/\1_\2\.MP4$", re.IGNORECASE)
_SEPARATE_FILE = re.compile(r"/PROAV/CLPR/([^/]+)/\1[VAS]\d\d\.MXF$", re.IGNORECASE)  # a disc that was read by FTP
_ROOTS = ("m4root", "xdroot", "bpav", "proav")


def find(place: Place) -> Clip | None:
    path = place.file.path
    if match := _EX_PART.search(path):
        return _of_ex(place.parent.parent.parent, match[1])
    if match := _SEPARATE_FILE.search(path):
        return _of_separate_files(place.parent, match[1])
    if match := _PROXY_OR_THUMBNAIL.search(path):
        folder = place.parent.parent.at("CLIP")
        masters = folder.matching(rf"{re.escape(match[1])}\.(MXF|MP4)") if folder else []
        return _of_one_file(masters[0], match[1]) if masters else None
    if match := _METADATA.search(path):
        masters = place.parent.matching(rf"{re.escape(match[1])}\.(MXF|MP4)")
        return find(masters[0]) if masters else None
    match = _CLIP.search(path)
    if match and (_is_on_a_card(place) or place.file.neighbours(f"{match[1]}M01")):
        return _of_one_file(place, match[1])
    return None


def _is_on_a_card(place: Place) -> bool:
    return place.parent.name.casefold() == "clip" and place.parent.parent.name.casefold() in _ROOTS


def _of_one_file(place: Place, name: str) -> Clip:
    """Return a clip that is one file. It may have been copied off its card with only the XML beside it."""
    root = place.parent.parent if place.parent.name.casefold() == "clip" else None
    return Clip(place.readable, _details(name, place.parent.at(f"{name}M01.XML"), root))


def _of_ex(root: Place, name: str) -> Clip | None:
    def parts_on(bpav: Place) -> Mapping[int, Place]:
        clips = bpav.at("CLPR")
        folders = clips.matching(rf"{re.escape(name)}_\d\d") if clips else []
        files = {int(folder.name[-2:]): folder.at(f"{folder.name}.MP4") for folder in folders}
        return {number: file for number, file in files.items() if file}

    parts, warnings = numbered_parts(root, parts_on)
    if not parts:
        return None
    folder = parts[0].parent
    described = _details(name, folder.at(f"{folder.name}M01.XML"), folder.parent.parent)
    return Clip(joined([[part] for part in parts], warnings), described)


def _of_separate_files(folder: Place, name: str) -> Clip | None:
    picture, sounds = folder.at(f"{name}V01.MXF"), folder.matching(rf"{re.escape(name)}A\d\d\.MXF")
    if not picture:
        return None
    return Clip(joined([[picture, *sounds]]), _details(name, folder.at(f"{name}M01.XML"), folder.parent.parent))


def _details(name: str, xml: Place | None, root: Place | None) -> ClipDetails:
    metadata, card = Metadata(xml), Metadata(root and root.at("MEDIAPRO.XML"))
    text = metadata.text
    title = text("Title/International") or text("Title", "international") or text("Title", "usAscii")
    is_card_itself = root is not None and root.name.casefold() not in _ROOTS  # as a disc is
    return details(
        name,
        root.at("CLIP") if root and is_card_itself else root,
        title=title or (name if metadata else ""),
        recorded=text("CreationDate", "value"),
        reel=card.text("Attached", "mediaName"),
        camera=text("Device", "modelName"),
        creator=text("Creator", "name"),
        description=text("Description"),
    )
