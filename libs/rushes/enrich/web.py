"""Makes requests to other sites, each bounded in time and in size."""

import asyncio
import json
import math
import threading
import time
from collections.abc import Callable, Coroutine, Mapping
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any, TypeVar

import httpx2

from rushes.errors import NotFoundError, UnavailableError

T = TypeVar("T")

_MAX_ANSWER_BYTES = 16 * 2**20  # Wikidata has about one MiB on a country.
_MAX_REDIRECTS = 3
_DEFAULT_PAUSE_SECONDS = 5  # after a 429 that does not say how long
_MAX_PAUSE_SECONDS = 86_400


class SiteError(Exception):
    """A site failed. The message continues from the site's name, and never quotes the site, which may echo a key."""


class RateLimitError(SiteError):
    """The site has asked to be left alone for a while."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"has had too many requests. Try again in {math.ceil(seconds)} s.")


class WebClient:
    """An HTTP client whose requests run on an event loop, since only there can one be stopped at any point."""

    def __init__(self, contact: str = "", seconds: float = 5) -> None:
        self.seconds = seconds
        self.has_contact = "@" in contact or "://" in contact
        self._paused_until: dict[bytes, float] = {}  # by host and port
        about = "; ".join(filter(None, ("video search for broadcasters", contact)))
        self._agent = f"Rushes/{version('rushes')} ({about}) httpx2/{httpx2.__version__}"
        self._running: tuple[asyncio.AbstractEventLoop, httpx2.AsyncClient] | None = None
        self._lock = threading.Lock()

    def run(self, site: str, work: Coroutine[Any, Any, T]) -> T:
        """Run the work on the loop, and block until it is done or its time is up."""
        loop, _ = self._started()
        try:
            return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, self.seconds), loop).result()
        except TimeoutError:
            raise UnavailableError(f"{site} gave no answer in {self.seconds:g} s. Try again later.") from None
        except SiteError as error:
            raise UnavailableError(f"{site} {error}") from None
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
            raise UnavailableError(
                f"{site} gave an answer that is not of its API. Check its address in the settings."
            ) from None

    async def json(self, url: str, parameters: Mapping[str, str | int], key: str = "") -> Any:
        headers = {"X-Api-Key": key} if key else {}
        status, _, body = await self._get(httpx2.URL(url).copy_merge_params(parameters), headers, _MAX_ANSWER_BYTES)
        if key and status in (401, 403):
            raise SiteError("refused the key. Check it in the settings.")
        _check(status)
        return json.loads(body.replace(key.encode(), b"") if key else body)

    async def file(self, url: str, allowed: Callable[[str], bool], max_bytes: int) -> bytes:
        for _ in range(_MAX_REDIRECTS + 1):
            if not allowed(url):
                break
            status, location, body = await self._get(httpx2.URL(url), {}, max_bytes)
            if status in (404, 410):
                raise NotFoundError("The provider no longer has that picture.")
            if not location:
                _check(status)
                return body
            url = location
        raise SiteError("redirected to an address that is not followed. Check its picture hosts in the settings.")

    def close(self) -> None:
        with self._lock:
            if self._running:
                (loop, client), self._running = self._running, None
                asyncio.run_coroutine_threadsafe(_shut_down(client), loop).result()
                loop.call_soon_threadsafe(loop.stop)

    async def _get(self, url: httpx2.URL, headers: Mapping[str, str], max_bytes: int) -> tuple[int, str, bytes]:
        """Return the status, the address that it redirects to if any, and the body."""
        if not self._running:
            raise SiteError("was not asked, as the server is stopping. Try again.")
        pause = self._paused_until.get(url.netloc, 0) - time.monotonic()
        if pause > 0:
            raise RateLimitError(pause)
        body = bytearray()
        try:
            async with self._running[1].stream("GET", url, headers=headers) as answer:
                self._obey_retry_after(url, answer)
                async for piece in answer.aiter_bytes():
                    body += piece
                    if len(body) > max_bytes:
                        raise SiteError(f"sent more than {max_bytes // 2**20} MiB. Ask for something else.")
                return answer.status_code, str(answer.next_request.url) if answer.next_request else "", bytes(body)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise SiteError(
                f"cannot be reached ({type(error).__name__}). Check that the server may connect to {url.host}."
            ) from None

    def _obey_retry_after(self, url: httpx2.URL, answer: httpx2.Response) -> None:
        """If the site asks for a pause, raise RateLimitError, and send it nothing until the pause is over."""
        asked = answer.headers.get("retry-after", "")
        if answer.status_code == 429 or (answer.status_code == 503 and asked):
            pause = min(max(_seconds_in(asked), 1), _MAX_PAUSE_SECONDS)
            self._paused_until[url.netloc] = max(self._paused_until.get(url.netloc, 0), time.monotonic() + pause)
            raise RateLimitError(pause)

    def _started(self) -> tuple[asyncio.AbstractEventLoop, httpx2.AsyncClient]:
        with self._lock:
            if not self._running:
                client = httpx2.AsyncClient(
                    headers={"User-Agent": self._agent, "Accept-Encoding": "gzip"},
                    timeout=None,
                    mounts={"all://127.0.0.1": None, "all://localhost": None},  # never by way of a proxy
                )
                self._running = asyncio.new_event_loop(), client
                threading.Thread(target=_run, args=self._running[:1], name="providers", daemon=True).start()
            return self._running


def _run(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


async def _shut_down(client: httpx2.AsyncClient) -> None:
    await client.aclose()
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)


def _seconds_in(retry_after: str) -> float:
    """Read a Retry-After header, which holds either seconds or a date."""
    try:
        if retry_after.isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return _DEFAULT_PAUSE_SECONDS


def _check(status: int) -> None:
    if status != 200:
        raise SiteError(f"answered with HTTP {status}. Try again later, or check its address in the settings.")
