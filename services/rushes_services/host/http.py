"""Serves HTTP: the metrics, the probes for liveness and readiness, and, beside the api, the web app."""

import ipaddress
import threading
from collections.abc import Collection
from functools import partial
from urllib.parse import urlsplit

import prometheus_client
import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rushes.errors import RushesError
from rushes_services.host.process import Host
from rushes_services.host.rpc import bind
from rushes_services.web.gateway import Gateway
from rushes_services.web.routes import HEADERS, not_found, routes


class HttpServer:
    def __init__(self, host: Host) -> None:
        settings = host.app.settings
        name = settings.http.rpartition(":")[0]
        self._host = host
        self._socket = bind(settings.http, "--http", settings)
        self.url = f"http{'s' if settings.tls.cert_file else ''}://{name}:{self._socket.getsockname()[1]}"
        app = Starlette(
            routes=[
                Route("/metrics", self._metrics),
                Route("/healthz", self._alive),
                Route("/readyz", self._ready),
                *(routes(Gateway(host.rpc.private_address, host.public, host.access)) if host.public else ()),
            ],
            exception_handlers={404: not_found} if host.public else None,
            middleware=[Middleware(_SameSite, {"localhost", *map(str.lower, (name, *settings.http_hosts))})],
        )
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="off",
            timeout_graceful_shutdown=2,
            ssl_certfile=settings.tls.cert_file,
            ssl_keyfile=settings.tls.key_file,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), name="http", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join()

    def _metrics(self, request: Request) -> Response:
        try:
            self._host.access.admit("Metrics", request.headers.get("authorization", ""))
        except RushesError as error:
            return PlainTextResponse(str(error), 401, {"WWW-Authenticate": "Bearer"})
        return Response(prometheus_client.generate_latest(), media_type=prometheus_client.CONTENT_TYPE_PLAIN_0_0_4)

    async def _alive(self, _: Request) -> Response:
        trouble = self._host.trouble()
        return PlainTextResponse(trouble or "ok", 500 if trouble else 200)

    async def _ready(self, _: Request) -> Response:
        return PlainTextResponse("ok") if self._host.ready.is_set() else PlainTextResponse("not ready", 503)


class _SameSite:
    """Keeps other web sites out: they can point a name of their own at this server, or post to it.

    An address is always accepted as the host. It cannot be re-pointed, and probes and scrapers use one.
    """

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app = app
        self._names = names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if self._accepts(headers.get("host", "").lower(), headers.get("origin")):
            await self._app(scope, receive, partial(_with_headers, send))
        else:
            refusal = "This Host or Origin is not the server's. If it should be, add the name to http_hosts."
            await PlainTextResponse(refusal, 403)(scope, receive, send)

    def _accepts(self, host: str, origin: str | None) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in self._names:
                ipaddress.ip_address(name)
            return origin is None or urlsplit(origin.lower()).netloc == host
        except ValueError:
            return False


async def _with_headers(send: Send, message: Message) -> None:
    if message["type"] == "http.response.start":
        for name, value in HEADERS.items():
            MutableHeaders(scope=message).setdefault(name, value)
    await send(message)
