"""Stands in front of MinIO, and does what MinIO cannot be made to do: archive an object, crawl or stall."""

import threading
from contextlib import closing, suppress
from dataclasses import replace
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Amazon's answer to a GET of an object in Glacier. A HEAD of it succeeds.
_ARCHIVED = (
    b'<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>InvalidObjectState</Code>'
    b"<Message>The operation is not valid for the object's storage class</Message></Error>"
)
_PIECES = 10


class S3Front(ThreadingHTTPServer):
    """Passes requests on. `archived` refuses every GET, and `pause` is the seconds before each tenth of its body."""

    def __init__(self, minio):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.minio_port = minio.port
        self.access = replace(minio.access, endpoint=f"http://127.0.0.1:{self.server_port}")
        self.archived = False
        self.pause = 0.0
        self.ranges = []
        self.stopping = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.ranges.append(self.headers["Range"])
        if self.server.archived:
            self._answer(403, [("Content-Length", len(_ARCHIVED))], _ARCHIVED)
        else:
            self._answer(*self._ask_minio(), pause=self.server.pause)

    def do_HEAD(self):
        self._answer(*self._ask_minio())

    do_PUT = do_POST = do_DELETE = do_HEAD

    def log_message(self, *_):
        """Keeps the tests' output clean."""

    def _ask_minio(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with closing(HTTPConnection("127.0.0.1", self.server.minio_port)) as connection:
            connection.request(self.command, self.path, body, dict(self.headers))
            response = connection.getresponse()
            headers = [header for header in response.getheaders() if header[0] != "Transfer-Encoding"]
            return response.status, headers, response.read()

    def _answer(self, status, headers, body, pause=0.0):
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        size = len(body) // _PIECES + 1
        with suppress(ConnectionError):
            for start in range(0, len(body), size):
                self.server.stopping.wait(pause)
                self.wfile.write(body[start : start + size])
