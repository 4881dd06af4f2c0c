"""Libraries as earlier releases left them."""

import tarfile
from pathlib import Path


def unpack(name, folder):
    with tarfile.open(Path(__file__).with_name(f"{name}.tar.gz")) as archive:
        archive.extractall(folder, filter="data")
    return folder
