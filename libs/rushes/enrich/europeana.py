"""Searches Europeana's records. https://europeana.atlassian.net/wiki/spaces/EF/pages/2385739812"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from rushes.enrich.provider import Provider
from rushes.enrich.results import Result, listed, plain
from rushes.enrich.web import SiteError, WebClient

_LUCENE_SYNTAX = re.compile(r'[-+&|!(){}\[\]^"~*?:\\/]|\b(?=(?:AND|OR|NOT)\b)')
_LICENCE = re.compile(r"https?://creativecommons\.org/licenses/([a-z-]+)/([\d.]+)")
_RIGHTS = {"/publicdomain/mark/": "Public domain", "/publicdomain/zero/": "CC0", "/vocab/InC/": "In copyright"}


class Europeana(Provider):
    name = "Europeana"
    finds = "media"

    def __init__(self, web: WebClient, url: str, picture_hosts: Sequence[str], key: str) -> None:
        super().__init__(web, url, picture_hosts)
        self._key = key

    async def _search(self, query: str, language: str, limit: int) -> list[Result]:
        words = _LUCENE_SYNTAX.sub(r"\\\g<0>", query)
        parameters: dict[str, str | int] = {"query": words, "rows": limit, "thumbnail": "true", "profile": "standard"}
        answer = await self._web.json(self._url, parameters, self._key)
        if not answer["success"]:
            raise SiteError("refused the request. Try other words, or try later.")
        return [self._result(item, language) for item in answer["items"]] if answer["itemsCount"] else []

    def _result(self, item: Mapping[str, Any], language: str) -> Result:
        def first(field: str, by_language: str = "") -> str:
            return str((item.get(by_language, {}).get(language) or item.get(field) or [""])[0])

        makers = listed(plain(name) for name in item.get("dcCreator", ()) if "://" not in name)
        holder = plain(first("dataProvider"))
        return Result(
            f"{holder}, via {self.name}" if holder else self.name,
            plain(first("title", "dcTitleLangAware")),
            plain(first("dcDescription", "dcDescriptionLangAware")),
            item.get("guid", "").partition("?")[0],  # The rest is for tracking, by the key.
            first("edmPreview"),
            listed([_rights(first("rights")), makers]),
            (("Creator", makers), ("Date", first("year")), ("Country", first("country"))),
        )


def _rights(uri: str) -> str:
    if licence := _LICENCE.match(uri):
        return f"CC {licence[1].upper()} {licence[2]}"
    return next((name for part, name in _RIGHTS.items() if part in uri), uri)
