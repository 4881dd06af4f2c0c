"""A MAM's end of a webhook, which checks signatures with the Standard Webhooks library."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

SECRET = "whsec_" + base64.b64encode(b"a key of thirty-two bytes, or so").decode()


class Receiver:
    """`events` has those that were rightly signed and were taken. While `status` is not 204, none is."""

    def __init__(self):
        self.events, self.paths, self.status = [], [], 204
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                receiver.paths.append(self.path)
                event = Webhook(SECRET).verify(self.rfile.read(int(self.headers["content-length"])), dict(self.headers))
                if receiver.status == 204:
                    receiver.events.append(event)
                self.send_response(receiver.status)
                self.send_header("location", "/elsewhere")
                self.send_header("content-length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/hooks/private-part"
        self.env = {"RUSHES_WEBHOOKS_MAM_URL": self.url, "RUSHES_WEBHOOKS_MAM_SECRET": SECRET}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def types(self):
        return [event["type"] for event in self.events]
