"""Serves gRPC: the process's services, health checks and reflection."""

import inspect
import socket
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from rushes.connection import MAX_REQUEST_BYTES
from rushes.errors import InvalidArgumentError, UnavailableError
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.service import Service
from rushes_services.platform.access import Access
from rushes_services.platform.addresses import is_loopback
from rushes_services.platform.interceptor import AuthInterceptor
from rushes_services.platform.settings import Settings

_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    ("grpc.so_reuseport", 0),  # or a second server would silently share the port
    # A client that has vanished must not hold its place among the streams for ever.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.max_connection_age_ms", 300_000),  # Clients then look up the name again, and find new replicas.
)


class RpcServer:
    def __init__(self, app: AppContext, access: Access, services: Iterable[Service], *, public: bool) -> None:
        settings = app.settings
        interceptor = AuthInterceptor(access, settings.limits, app.audit_trail.record_call)
        self._server = grpc.server(
            ThreadPoolExecutor(interceptor.threads, "rpc"),
            interceptors=[interceptor],
            options=_OPTIONS,
            maximum_concurrent_rpcs=interceptor.threads,
        )
        self._names = [""]
        for service in services:
            for servicer in service.servicers:
                name, generated = grpc_name(servicer), inspect.getmodule(type(servicer).__base__)
                getattr(generated, f"add_{name}Servicer_to_server")(servicer, self._server)
                self._names.append(f"rushes.v1.{name}")
        self._health = health.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflection.enable_server_reflection([*self._names[1:], health.SERVICE_NAME], self._server)
        for name in self._names:
            self._health.set(name, health_pb2.HealthCheckResponse.NOT_SERVING)

        # The public port's certificate need not name loopback, so this process and its owner have their own.
        self.private_address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self.address = self._add_public_port(settings) if public else self.private_address

    def start(self) -> None:
        self._server.start()

    def set_serving(self) -> None:
        for name in self._names:
            self._health.set(name, health_pb2.HealthCheckResponse.SERVING)

    def stop(self, grace: float) -> None:
        self._health.enter_graceful_shutdown()
        self._server.stop(grace).wait()

    def _add_public_port(self, settings: Settings) -> str:
        bind(settings.grpc, "--grpc", settings).close()  # gRPC would not say why it cannot have the port
        tls = settings.tls
        if (tls.cert_file is None) != (tls.key_file is None):
            raise InvalidArgumentError("TLS needs both tls.cert_file and tls.key_file.")
        try:
            if tls.cert_file and tls.key_file:
                identity = grpc.ssl_server_credentials([(tls.key_file.read_bytes(), tls.cert_file.read_bytes())])
                port = self._server.add_secure_port(settings.grpc, identity)
            else:
                port = self._server.add_insecure_port(settings.grpc)
        except RuntimeError:
            advice = "Check that tls.cert_file and tls.key_file are a PEM pair." if tls.cert_file else "Choose another."
            raise UnavailableError(f"gRPC cannot listen on {settings.grpc}. {advice}") from None
        return f"{settings.grpc.rpartition(':')[0]}:{port}"


def grpc_name(servicer: object) -> str:
    """Return the name of the gRPC service that a servicer implements, such as "Decode"."""
    (generated,) = type(servicer).__bases__
    return generated.__name__.removesuffix("Servicer")


def bind(address: str, flag: str, settings: Settings) -> socket.socket:
    """Return a listening socket. Refuse to listen beyond this machine if there are no tokens."""
    host, _, port = address.rpartition(":")
    if not is_loopback(host) and not settings.needs_sign_in:
        raise InvalidArgumentError(
            f"Other machines can reach {address}, so the server needs tokens. Set RUSHES_TOKENS_ADMIN or oidc.issuer, "
            "or listen on 127.0.0.1."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host.strip("[]"), int(port)), family=family, dualstack_ipv6=host == "[::]")
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise UnavailableError(f"Cannot listen on {address}: {cause}. Choose another address with {flag}.") from None
