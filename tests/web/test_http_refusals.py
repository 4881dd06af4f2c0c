"""With tokens on, every HTTP route but the probes and the sign-in page needs one, and each refusal has its status."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count

import httpx2
import pytest

from rushes import Client
from rushes_services.web.gateway import Gateway
from rushes_services.web.routes import routes
from tests.programs import eventually, serving

TOKENS = {role: f"{role}-0123456789abcdef" for role in ("reader", "editor", "admin")}
SIGN_IN = {"/", "/library", "/videos/{video}", "/detectors", "/bin", "/bins", "/bins/{bin}", "/static", "/session"}
SIGN_IN |= {"/saved", "/saved/{id}", "/people", "/report", "/webhooks", "/live"}
SIGN_IN |= {"/signed-in", "/trash", "/audit", "/tokens", "/api/SignIn/{name}"}
TURTLE = b'<urn:a> <http://www.w3.org/2004/02/skos/core#prefLabel> "A" .\n'


@pytest.fixture(scope="module")
def server(tmp_path_factory, checkpoint):
    """A server on loopback, which takes two uploads at once, of a megabyte each."""
    env = {f"RUSHES_TOKENS_{role.upper()}": token for role, token in TOKENS.items()}
    env |= {"RUSHES_LIMITS_UPLOAD_SIZE": "1MB", "RUSHES_LIMITS_UPLOADS": "2"}
    with serving(tmp_path_factory.mktemp("refusals") / "data", env=env) as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def http(server):
    with httpx2.Client(base_url=server.http, trust_env=False, timeout=60) as client:
        yield client


def bearer(role):
    return {"authorization": f"Bearer {TOKENS[role]}"}


def unfinished_upload(server, path):
    """Return a connection that has sent the start of an admin's upload."""
    connection = socket.create_connection(("127.0.0.1", int(server.http.rpartition(":")[2])))
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKENS['admin']}\r\n"
    connection.sendall(f"{head}Content-Length: 9999\r\n\r\n".encode() + TURTLE)
    return connection


def test_no_route_but_the_probes_and_the_sign_in_page_answers_without_a_token(http):
    guarded = [route for route in routes(Gateway("127.0.0.1:1", frozenset(), None)) if route.path not in SIGN_IN]
    asked = [(min(route.methods), re.sub(r"\{.*?\}", "1", route.path)) for route in guarded]
    asked += [("GET", "/metrics"), ("POST", "/api/Library/GetVideo"), ("POST", "/api/Library/WatchVideo")]
    assert len(asked) > 10
    for headers in ({}, {"authorization": "Bearer not-a-token"}):
        for method, path in asked:
            answer = http.request(method, path, headers=headers, content=b"{" if method == "POST" else None)
            assert (path, answer.status_code, answer.headers["www-authenticate"]) == (path, 401, "Bearer")
    assert [http.get(path).status_code for path in ("/healthz", "/readyz", "/static/app.js")] == [200] * 3
    assert http.get("/metrics", headers=bearer("reader")).status_code == 200
    assert (http.get("/videos/any").content, http.post("/session").content) == (http.get("/").content, b"")


@pytest.mark.parametrize(
    ("role", "path", "size", "status"),
    [
        ("reader", "/uploads/video?name=a.mp4", 150_000, 403),
        ("editor", "/uploads/vocabulary?name=a&file_name=a.nt", 150_000, 403),
        ("editor", "/uploads/video?name=a.mp4", 1_500_000, 413),
        ("editor", "/uploads/video?name=", 150_000, 400),
        ("admin", "/uploads/vocabulary?name=&file_name=a.nt", 150_000, 400),
    ],
)
def test_an_upload_that_is_refused_while_it_is_sent_has_the_refusal_s_status(http, role, path, size, status):
    """The refusal races with the next write, so one try would prove little."""
    statuses = {http.post(path, headers=bearer(role), content=bytes(size)).status_code for _ in range(40)}
    assert statuses == {status}


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/api/Library/DeleteVideo", "{", 403),
        *(("/api/Library/GetVideo", body, 400) for body in ("[1]", "7", '{"video": "\\ud800"}', "[" * 99_999)),
        ("/api/Library/GetVideo", '{"video": "nothing"}', 404),
        ("/api/Exports/Export", "{}", 400),
        ("/media/keyframes/%00/..%2F", None, 404),
        ("/media/videos/%ff", None, 404),
        (f"/media/videos/nothing/{'9' * 400}", None, 404),
        ("/media/picture", None, 404),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_wrong_request_is_never_blamed_on_the_server(http, path, body, status):
    answer = http.request("POST" if body else "GET", path, headers=bearer("reader"), content=body)
    assert answer.status_code == status, answer.text


def test_a_busy_server_says_when_to_try_again_and_keeps_nothing_of_a_broken_upload(server, http):
    def upload():
        return http.post("/uploads/video?name=", headers=bearer("admin"), content=bytes(150_000))

    def vocabularies():
        with Client(server.grpc, token=TOKENS["reader"]) as client:
            return [provider.name for provider in client.providers()]

    def hold_another_and_see_if_it_is_busy():
        # One that arrives while `upload` has the last place is refused, so two need not be enough.
        held.enter_context(unfinished_upload(server, f"{path}broken{next(numbers)}"))
        return upload().status_code == 429

    path, numbers = "/uploads/vocabulary?file_name=a.nt&name=", count()
    with ExitStack() as held:
        eventually(hold_another_and_see_if_it_is_busy, 30)
        answers = list(ThreadPoolExecutor(4).map(lambda _: upload(), range(40)))
        assert {(answer.status_code, answer.headers["retry-after"]) for answer in answers} == {(429, "1")}
    eventually(lambda: http.post(f"{path}whole", headers=bearer("admin"), content=TURTLE).status_code == 200, 30)
    assert vocabularies() == ["whole"]
