"""Finds media by name, for folder walks and bucket events. A file named outright is judged by its content."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

_VIDEO = (
    "264 265 3g2 3gp asf avi dif divx dv f4v flv gif gxf h264 h265 hevc ivf lxf m1v m2p m2t m2ts m2v m4v "
    "mkv mod mov mp4 mpeg mpg mts mxf nut ogv ps qt rm rmvb tod trp ts vob webm wmv wtv y4m"
)
_PHOTO = "avif bmp heic heif jfif jpeg jpg png tif tiff webp"
_SUFFIXES = frozenset(f".{suffix}" for suffix in f"{_VIDEO} {_PHOTO}".split())
_HOUSEKEEPING = frozenset({"$recycle.bin", "#recycle", "#snapshot", "@eadir", "__macosx", "lost+found"})


def is_media(name: str) -> bool:
    """Return whether a file of this name is a video or a photo. Hidden files are half-copied, or not media."""
    path = PurePath(name)
    return path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")


def is_photo(name: str) -> bool:
    return PurePath(name).suffix.lower().removeprefix(".") in _PHOTO.split()


def is_searched_folder(name: str) -> bool:
    """Return whether media is looked for in a folder of this name. It is not in a hidden one, or a system's own."""
    return not name.startswith(".") and name.lower() not in _HOUSEKEEPING


def walk(
    folder: Path,
    on_error: Callable[[OSError], None],
    skip: Path | None = None,
    wanted: Callable[[str], bool] = is_media,
) -> Iterator[Path]:
    """Yield the media under a folder, in order of name. Links are followed, but no folder twice, and never `skip`."""
    seen = {folder.resolve(), skip and skip.resolve()}
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        visible = sorted(filter(is_searched_folder, folders))
        folders.clear()
        for name in visible:
            if (real := Path(parent, name).resolve()) not in seen:
                seen.add(real)
                folders.append(name)
        yield from (Path(parent, name) for name in sorted(names) if wanted(name))
