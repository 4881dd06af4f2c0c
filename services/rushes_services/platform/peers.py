"""Connects one service to another. The calls go over gRPC even inside one process."""

from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from rushes.connection import Connection
from rushes.errors import LimitError, PermissionDeniedError, UnauthenticatedError, UnavailableError
from rushes_services.platform.settings import Settings


class Peers:
    def __init__(self, settings: Settings) -> None:
        token = settings.tokens.service[0].get_secret_value() if settings.tokens.service else ""
        tls = settings.tls.ca_file or settings.tls.cert_file is not None
        self._connections = {name: Connection(address, token, tls) for name, address in settings.peers if address}

    def __contains__(self, name: str) -> bool:
        return name in self._connections

    def add(self, name: str, connection: Connection) -> None:
        self._connections[name] = connection

    @contextmanager
    def call(self, name: str) -> Iterator[grpc.Channel]:
        connection = self._connections[name]
        try:
            with connection.calling():
                yield connection.channel
        except (UnauthenticatedError, PermissionDeniedError) as error:  # not the fault of whoever called us
            raise UnavailableError(
                f"{name} refused this service's token. Give both the same tokens.service."
            ) from error
        except LimitError as error:
            raise UnavailableError(f"{name} is too busy to answer. Try again, or run more of it.") from error

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()
