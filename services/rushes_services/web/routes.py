"""Lists every route of the web app."""

from functools import partial
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from rushes.errors import UnauthenticatedError
from rushes.v1.editing_pb2 import GetSessionRequest
from rushes_services.platform.callers import viewing_token
from rushes_services.web.gateway import COOKIE, PROTOBUF, Gateway, explained
from rushes_services.web.transfers import Transfers
from rushes_services.web.uploads import UPLOAD_ROUTES

# Whatever a title or a subtitle may hold, the page runs only its own script, and loads nothing from elsewhere.
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "media-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

_STATIC = Path(__file__).with_name("static")
_PAGES = (
    *("/", "/library", "/live", "/report", "/webhooks", "/videos/{video}", "/detectors", "/people"),
    *("/bin", "/bins", "/bins/{bin}", "/saved", "/saved/{id}", "/signed-in", "/trash", "/audit", "/tokens"),
)


async def not_found(request: Request, _: Exception) -> Response:
    """Answer a mistyped address. A person gets the app, which shows the way home."""
    if "text/html" in request.headers.get("accept", ""):
        return HTMLResponse((_STATIC / "index.html").read_bytes(), 404)
    return PlainTextResponse("Not Found", 404)


def routes(gateway: Gateway) -> list[BaseRoute]:
    transfers = Transfers(gateway)

    async def session(request: Request) -> Response:
        """Return the caller's Session, and set a cookie for pictures.

        Without a good token it is empty, and is no error.
        """
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        try:
            answer = await gateway.call(request, "Editing/GetSession", GetSessionRequest())
        except UnauthenticatedError:
            answer, token = None, ""
        response = Response(answer.SerializeToString() if answer else b"", media_type=PROTOBUF)
        if token:
            secure = request.headers.get("origin", "").startswith("https:")
            # It is not HttpOnly, since the page must be able to delete it when the server cannot be reached.
            response.set_cookie(COOKIE, viewing_token(token), path="/media", secure=secure, samesite="strict")
        else:
            response.delete_cookie(COOKIE, path="/media")
        return response

    async def page(_: Request) -> Response:
        return FileResponse(_STATIC / "index.html")

    async def description(_: Request) -> Response:
        return FileResponse(Path(__file__).with_name("openapi.json"))

    return [
        # These four are what the sign-in page needs. They are the same for every library.
        *(Route(path, page) for path in _PAGES),
        Mount("/static", StaticFiles(directory=_STATIC)),
        Route("/session", explained(session), methods=["POST"]),
        Route("/api/SignIn/{name}", explained(partial(gateway.any_call, service="SignIn/")), methods=["POST"]),
        Route("/api/Exports/Export", gateway.guarded(transfers.export), methods=["POST"]),
        Route("/api/{name:path}", gateway.guarded(gateway.any_call), methods=["POST"]),
        Route("/openapi.json", gateway.guarded(description)),
        *(
            Route(route.path, gateway.guarded(partial(transfers.upload, route)), methods=["POST"], name=route.path)
            for route in UPLOAD_ROUTES
        ),
        Route("/media/keyframes/{name:path}", gateway.guarded(transfers.keyframe)),
        Route("/media/videos/{video}", gateway.guarded(transfers.video)),
        Route("/media/videos/{video}/sound/{track:int}", gateway.guarded(transfers.video)),
        Route("/media/videos/{video}/pieces/{piece:int}", gateway.guarded(transfers.preview)),
        Route("/media/videos/{video}/{time:float}", gateway.guarded(transfers.still)),
        Route("/media/picture", gateway.guarded(transfers.picture)),
    ]
