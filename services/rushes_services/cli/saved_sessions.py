"""Keeps the token that `rushes login` got from each server, in a file that only its user can read."""

import os
from pathlib import Path
from urllib.parse import quote


def load(server: str) -> str:
    path = _path(server)
    return path.read_text() if path.is_file() else ""


def save(server: str, token: str) -> None:
    path = _path(server)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(token)


def forget(server: str) -> None:
    _path(server).unlink(missing_ok=True)


def _path(server: str) -> Path:
    import platformdirs

    return platformdirs.user_config_path("rushes") / "sessions" / quote(server.lower(), safe="")
