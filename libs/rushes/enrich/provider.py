"""Holds what the outside providers have in common."""

import asyncio
import io
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import httpx2
from PIL import Image

from rushes.enrich.results import Result, address
from rushes.enrich.web import RateLimitError, SiteError, WebClient
from rushes.errors import InvalidArgumentError, UnavailableError

THUMBNAIL_WIDTH = 330  # pixels; Wikimedia serves only some widths
_MAX_PICTURE_BYTES = 3 * 2**20
_MAX_PIXELS = 50_000_000
_MAX_QUERY_LENGTH = 250  # characters; Wikimedia refuses one of 300
_MAX_WIKI_REQUESTS = 3  # at once, as Wikimedia asks
_NEEDS_CONTACT = "It allows ten requests a minute until providers.contact is set to your email address or web page."
_MEDIA_TYPES = {"JPEG": "image/jpeg", "PNG": "image/png", "WEBP": "image/webp", "GIF": "image/gif"}


@dataclass(frozen=True)
class Picture:
    media_type: str
    data: bytes


class Provider(ABC):
    """An outside source of suggestions.

    Its calls block for `web.seconds` at most, and raise UnavailableError if the site is to blame.
    """

    name: ClassVar[str]
    finds: ClassVar[Literal["entities", "media"]]

    def __init__(self, web: WebClient, url: str, picture_hosts: Sequence[str]) -> None:
        """Each of `picture_hosts` is written as https://host."""
        self._web, self._url = web, url
        self._picture_hosts = {_origin(host) for host in picture_hosts} - {None}

    def look_up(self, query: str, language: str = "en", limit: int = 10) -> list[Result]:
        async def usable() -> list[Result]:
            results = await self._search(query[:_MAX_QUERY_LENGTH], language.partition("-")[0], limit)
            pictures = [result.picture for result in results if result.picture]
            if self.finds == "media" and pictures and not any(map(self._is_picture_host, pictures)):
                raise SiteError("has its pictures at an address that is not followed. Check its picture hosts.")
            checked = [self._checked(result) for result in results]
            titled = [result for result in checked if result.title]
            return [result for result in titled if result.picture or self.finds == "entities"][:limit]

        return self._web.run(self.name, usable())

    def picture(self, url: str) -> Picture:
        if not self._is_picture_host(url):
            raise InvalidArgumentError(f"That is not a picture of {self.name}. Give a suggestion's `picture`.")
        data = self._web.run(self.name, self._web.file(url, self._is_picture_host, _MAX_PICTURE_BYTES))
        try:
            with Image.open(io.BytesIO(data), formats=list(_MEDIA_TYPES)) as image:
                if image.width * image.height <= _MAX_PIXELS:
                    return Picture(_MEDIA_TYPES.get(image.format or "", "image/jpeg"), data)  # Else it is an MPO.
        except (OSError, ValueError, Image.DecompressionBombError):
            pass
        raise UnavailableError(f"{self.name} sent something other than a small JPEG, PNG, WebP or GIF. Choose another.")

    @abstractmethod
    async def _search(self, query: str, language: str, limit: int) -> list[Result]:
        """Return the site's results, best first. Their texts must be plain, but need not be tidy."""

    def _checked(self, result: Result) -> Result:
        picture = result.picture if self._is_picture_host(result.picture) else ""
        warning = result.warning
        if result.picture and not picture:
            warning += f" The picture is missing: it is not on one of {self.name}'s picture hosts in the settings."
        uri = address(result.uri, "http://", "https://")
        return replace(result, uri=uri, picture=picture, warning=warning).tidied()

    def _is_picture_host(self, url: str) -> bool:
        return _origin(url) in self._picture_hosts


class MediaWiki(Provider):
    """A provider that speaks MediaWiki's Action API. https://www.mediawiki.org/wiki/API:Action_API"""

    @cached_property
    def _request_slots(self) -> asyncio.Semaphore:
        return asyncio.Semaphore(_MAX_WIKI_REQUESTS)

    async def _call_api(self, action: str, **parameters: str | int) -> Any:
        query_string = {"action": action, "format": "json", "formatversion": 2, **parameters}
        try:
            async with self._request_slots:
                answer = await self._web.json(self._url, query_string)
        except RateLimitError as error:
            if self._web.has_contact:
                raise
            raise SiteError(f"{error} {_NEEDS_CONTACT}") from None
        if "error" in answer:
            raise SiteError(f"refused the request ({answer['error']['code']!a:.40}). Try other words, or try later.")
        return answer


def _origin(text: str) -> tuple[str, str, int | None] | None:
    """Return a web address's scheme, host and port, as read by the parser that will make the request."""
    try:
        url = httpx2.URL(text)
        return (url.scheme, url.host, url.port) if url.scheme in ("http", "https") and not url.userinfo else None
    except (httpx2.InvalidURL, ValueError):
        return None
