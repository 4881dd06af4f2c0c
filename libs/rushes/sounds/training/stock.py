"""Gathers the recordings that the network learns from. All of them may be used commercially.

They are ESC-10 but for its fifth fold, read speech, and the sounds and music in some of Debian's packages.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

import av
import numpy as np

from rushes.features.spectrograms import RATE
from rushes.types.arrays import Samples

OTHER = "other"  # a sound that has no name of its own
HELD_OUT_FOLD = "5"
ESC_NAMES = {"crackling_fire": "fire", "crying_baby": "baby crying", "sea_waves": "waves", "dog": "dog barking"}

_MAX_SECONDS = 60  # of one recording
_MAX_SPOKEN_WORDS = 600  # recordings of them, of which Tux Paint has thousands
_SUFFIXES = (".ogg", ".wav", ".mp3", ".flac")

# What the files of the packages hold, by patterns of their paths in lower case. The first pattern that fits counts.
# A file that may hold a named sound, or may not, is left out.
_CONTENTS: tuple[tuple[str | None, str], ...] = (
    ("laughter", "*/laugh-* */default/laugh.* */british/laugh.* */pirate/laugh.* */hillbilly/laugh.*"),
    ("laughter", "*/classic/laugh.* */mobster/laugh.* */surfer/laugh.* */russian/laugh.* */default_??/laugh.*"),
    ("applause", "*/applause.*"),
    ("siren", "*/firetruck.ogg"),
    ("baby crying", "*/babycry.*"),
    ("dog barking", "*/animal/dog?.* */dogs/dog.ogg"),
    ("speech", "*_desc*"),
    (None, "*/voices/* */symbols/* */hobbies/* */vocals/* */instruments/* */percussion/* */seasonal/* */military/*"),
    (None, "*/sounds/fire* */sounds/water* */sounds/health* */sportscroud* */sounds/monument* */sounds/commune*"),
    (
        None,
        "*/sounds/residential* */sounds/shanty* */sounds/universit* */sounds/market* */sounds/school* */partynoise*",
    ),
    (None, "*/etw/music/* */arcadesnd/* */hallelujah* */snd/dog.* *valkyries* */sounds/[0-9]?.ogg */cave.* */garden.*"),
    (None, "*/hr-savino-* */hr-domina-*"),  # FFmpeg cannot open some of these.
    ("music", "*/music/* */music?loops/* */moh/* */songs/*/song.ogg */drascula/* */loop_[abcgmst]*"),
    (None, "*/songs/* */sonic-pi/* */libreoffice/* */hyperrogue/*"),
    (OTHER, "*"),
)


def recordings(data: Path, packages: Path) -> dict[str, list[Samples]]:
    """Return the recordings of each sound. `packages` is a folder into which Debian's packages have been unpacked."""
    paths = defaultdict(list)
    for name, path in (*_esc10(data), *_read_speech(data), *_packaged(packages)):
        paths[name].append(path)
    read = {name: [_read(path) for path in of_name] for name, of_name in paths.items()}
    return {
        name: [sound for sound in sounds if len(sound) > RATE // 4 and sound.any()] for name, sounds in read.items()
    }


def _esc10(data: Path) -> Iterator[tuple[str, Path]]:
    for row in csv.DictReader((data / "sounds" / "sounds.csv").read_text().splitlines()):
        if row["file"].startswith("esc10-") and row["fold"] != HELD_OUT_FOLD:
            yield ESC_NAMES.get(row["sound"], row["sound"]), data / "sounds" / row["file"]


def _read_speech(data: Path) -> Iterator[tuple[str, Path]]:
    for pattern in ("cv-*.opus", "fleurs-*.opus"):
        yield from (("speech", path) for path in sorted((data / "speech").glob(pattern)))


def _packaged(packages: Path) -> Iterator[tuple[str, Path]]:
    files = sorted(path for path in packages.rglob("*") if path.suffix in _SUFFIXES and path.is_file())
    named = [(name, path) for path in files if (name := _content(path))]
    spoken = [pair for pair in named if pair[0] == "speech"]
    yield from spoken[:: max(len(spoken) // _MAX_SPOKEN_WORDS, 1)]
    yield from (pair for pair in named if pair[0] != "speech")


def _content(path: Path) -> str | None:
    lowered = str(path).lower()
    return next(name for name, patterns in _CONTENTS if any(fnmatch(lowered, each) for each in patterns.split()))


def _read(path: Path) -> Samples:
    pieces, count = [np.zeros(0, np.float32)], 0
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(str(path)) as container:
        for frame in container.decode(audio=0):
            for piece in resampler.resample(frame):
                pieces.append(piece.to_ndarray().ravel().astype(np.float32))
                count += piece.samples
            if count >= _MAX_SECONDS * RATE:
                break
    return np.concatenate(pieces)
