"""Wikidata's items, in three round trips: the search; their pictures and statements; the names in those."""

import asyncio
import re
from collections.abc import Awaitable, Mapping, Sequence
from typing import Any, TypeVar

from rushes.enrich.provider import THUMBNAIL, MediaWiki
from rushes.enrich.results import Result, listed
from rushes.enrich.web import SiteError

T = TypeVar("T")

_FACTS = {
    "Born": ("P569",),
    "Died": ("P570",),
    "Occupation": ("P106",),
    "Creator": ("P170", "P84", "P50"),  # or architect, or author
    "Inception": ("P571",),
    "Place": ("P276", "P159", "P131"),  # location, headquarters, or administrative area
    "Country": ("P17", "P27"),  # or citizenship
    "Material": ("P186",),
    "Style": ("P135", "P149"),  # movement, or architectural style
}
_WITH_FACTS = 10  # results; an item's statements come all together, and can be a megabyte
_MOST_VALUES = 3
_MOST_IDS = 50  # in one request
_YEAR, _MONTH, _DAY = 9, 10, 11  # Wikibase's precisions

Facts = tuple[tuple[str, str], ...]


class Wikidata(MediaWiki):
    name = "Wikidata"
    finds = "entities"

    async def _search(self, query: str, language: str, limit: int) -> list[Result]:
        until = asyncio.get_running_loop().time() + 0.8 * self._web.seconds
        answer = await self._ask(
            "wbsearchentities", search=query, language=language, uselang=language, type="item", limit=limit
        )
        if not (hits := {hit["id"]: hit for hit in answer["search"][:limit]}):
            return []
        pictures, facts = await asyncio.gather(
            _if_in_time(self._pictures(list(hits)), until),
            _if_in_time(self._facts(list(hits)[:_WITH_FACTS], language), until),
        )
        return [
            Result(
                self.name,
                hit.get("label") or hit.get("match", {}).get("text", ""),
                hit.get("description", ""),
                hit["concepturi"],
                pictures.get(item, ""),
                facts=facts.get(item, ()),
            )
            for item, hit in hits.items()
        ]

    async def _pictures(self, items: Sequence[str]) -> dict[str, str]:
        answer = await self._ask(
            "query", prop="pageimages", titles="|".join(items), piprop="thumbnail", pithumbsize=THUMBNAIL
        )
        return {page["title"]: page["thumbnail"]["source"] for page in answer["query"]["pages"] if "thumbnail" in page}

    async def _facts(self, items: Sequence[str], language: str) -> dict[str, Facts]:
        stated = {
            item: {key: _values(entity.get("claims") or {}, properties) for key, properties in _FACTS.items()}
            for item, entity in (await self._entities(items, props="claims")).items()
        }
        named = {value["id"] for facts in stated.values() for some in facts.values() for value in some if "id" in value}
        labelled = await self._entities(sorted(named), props="labels", languages=language, languagefallback=1)

        def shown(value: Mapping[str, Any]) -> str:
            if "time" in value:
                return _date(value["time"], value["precision"])
            labels = labelled.get(value.get("id", ""), {}).get("labels") or {}
            return str(labels.get(language, {}).get("value", ""))

        return {
            item: tuple((key, listed(map(shown, some))) for key, some in facts.items())
            for item, facts in stated.items()
        }

    async def _entities(self, items: Sequence[str], **parameters: str | int) -> dict[str, Any]:
        groups = ("|".join(items[start : start + _MOST_IDS]) for start in range(0, len(items), _MOST_IDS))
        answers = await asyncio.gather(*(self._ask("wbgetentities", ids=ids, **parameters) for ids in groups))
        return {item: entity for answer in answers for item, entity in answer["entities"].items()}


async def _if_in_time(extras: Awaitable[dict[str, T]], until: float) -> dict[str, T]:
    """A name without its picture or its facts is better than no answer."""
    try:
        async with asyncio.timeout_at(until):
            return await extras
    except (TimeoutError, SiteError):
        return {}


def _values(claims: Mapping[str, Any], properties: Sequence[str]) -> list[Mapping[str, Any]]:
    """Those of the best rank, for the first property that has any."""
    for one in properties:
        for rank in ("preferred", "normal"):
            snaks = [claim["mainsnak"] for claim in claims.get(one, ()) if claim["rank"] == rank]
            if values := [snak["datavalue"]["value"] for snak in snaks if "datavalue" in snak]:
                return values[:_MOST_VALUES]
    return []


def _date(time: str, precision: int) -> str:
    if not (parts := re.match(r"([+-])0*(\d+)-(\d\d)-(\d\d)", time)):
        return ""
    sign, year, month, day = parts.groups()
    about = "c. " if precision < _YEAR else ""
    if sign == "-":
        return f"{about}{year} BCE"
    if precision >= _DAY:
        return f"{year}-{month}-{day}"
    return f"{year}-{month}" if precision == _MONTH else f"{about}{year}"
