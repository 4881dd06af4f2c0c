"""Each protocol, from a real sender on a loopback port."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import pytest

from rushes.errors import BadMediaError
from rushes.media.live.feeds import open_stream
from rushes.media.live.reading import open_segments, sound_between
from rushes.media.live.segmenter import segments
from tests.feeds import free_udp_port, sending
from tests.footage import scene, write
from tests.programs import eventually
from tests.servers.processes import free_port
from tests.soundtracks import tone

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("feed") / "feed.mp4"
    return write(path, scene("bunny", 750), sound=[tone(30)[None]], preset="veryfast", g="25")


def check_two_segments(url, **options):
    with open_stream(url, **options) as (container, header):
        stream, *pieces = islice(segments(container, header, is_on_air=True), 3)
    contents = [piece.data for piece in pieces]
    with open_segments(contents, stream.origin, stream.info) as video:
        times = [frame.time for frame in video.frames()]
    assert times[:90] == pytest.approx([number / 25 for number in range(90)], abs=1e-3)
    with open_segments(contents, stream.origin, stream.info) as video:
        assert sound_between(video, 16_000, 1, 3)[0][0].std() == pytest.approx(0.1 / 2**0.5, rel=0.1)


@contextmanager
def sending_once_it_is_heard(file, *output):
    """Tries again until the receiver listens."""
    stop = threading.Event()

    def keep_sending():
        while not stop.is_set():
            with sending(file, *output, rate=4) as sender:
                while sender.poll() is None and not stop.wait(0.1):
                    pass

    thread = threading.Thread(target=keep_sending)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.mark.parametrize(
    ("url", "muxer"),
    [
        ("udp://127.0.0.1:{udp}", ["mpegts"]),
        ("srt://127.0.0.1:{udp}?passphrase=ten-letters-or-more", ["mpegts"]),
        ("rtmp://127.0.0.1:{tcp}/live/key", ["flv"]),
        ("rtsp://127.0.0.1:{tcp}/live", ["rtsp", "-rtsp_transport", "tcp"]),
    ],
)
def test_a_channel_can_listen_for_its_sender(file, url, muxer):
    url = url.format(udp=free_udp_port(), tcp=free_port())
    with sending_once_it_is_heard(file, "-f", *muxer, url):
        check_two_segments(url, listen=True)


@pytest.mark.parametrize(
    ("url", "output"),
    [("srt://127.0.0.1:{udp}", ["mpegts", "-mode", "listener"]), ("rtmp://127.0.0.1:{tcp}/a/b", ["flv", "-listen", 1])],
)
def test_a_channel_can_call_its_sender(file, url, output):
    url = url.format(udp=free_udp_port(), tcp=free_port())

    def is_heard():
        try:
            check_two_segments(url)
        except BadMediaError:
            return False
        return True

    with sending(file, "-f", *output, url, rate=4):
        eventually(is_heard, 30)


@contextmanager
def web_server(folder):
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@pytest.mark.parametrize("kind", ["mpegts", "fmp4"])
def test_a_playlist_is_followed(file, tmp_path, kind):
    playlist = ["-f", "hls", "-hls_time", 1, "-hls_list_size", 0, "-hls_segment_type", kind, tmp_path / "live.m3u8"]
    with web_server(tmp_path) as (host, _), sending(file, *playlist, rate=3):
        eventually((tmp_path / "live.m3u8").exists)
        check_two_segments(f"http://{host}/live.m3u8")


def test_a_playlist_leads_only_to_the_servers_that_the_admin_has_named(file, tmp_path):
    with sending(file, "-f", "hls", "-hls_time", 30, tmp_path / "ended.m3u8", rate=1000) as sender:
        sender.wait()
    with web_server(tmp_path) as (host, _), web_server(tmp_path) as (other, asked):

        def listing(entry):
            (tmp_path / "live.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{entry}\n")
            return f"http://{host}/live.m3u8"

        with pytest.raises(BadMediaError, match="add it to the channel's hosts"):
            check_two_segments(listing(f"http://{other}/ended0.ts"))
        with pytest.raises(BadMediaError, match="something that is not on the web"):
            check_two_segments(listing((tmp_path / "ended0.ts").as_uri()))
        assert asked == []
        check_two_segments(listing(f"http://{other}/ended0.ts"), hosts=[other])
        with pytest.raises(BadMediaError, match="its playlist has ended"):
            check_two_segments(f"http://{host}/ended.m3u8")


def test_a_refusal_never_gives_the_address_away():
    with pytest.raises(BadMediaError, match="Connection refused") as refusal:
        check_two_segments(f"rtmp://127.0.0.1:{free_port()}/live/the-key")
    assert "the-key" not in str(refusal.value)
