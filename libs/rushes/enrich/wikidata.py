"""Searches Wikidata in three round trips: for the items, their pictures and statements, and the names in those."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from typing import Any, TypeVar

from rushes.enrich.dates import date_text
from rushes.enrich.provider import THUMBNAIL_WIDTH, MediaWiki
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
_MAX_ITEMS_WITH_CLAIMS = 10  # in one request; an item's statements come all together, and can be a megabyte
_MAX_ITEMS = 50  # in one request
_MAX_VALUES = 3
_SOURCING_CIRCUMSTANCES, _CIRCA = "P1480", "Q5727902"

Facts = tuple[tuple[str, str], ...]


class Wikidata(MediaWiki):
    name = "Wikidata"
    finds = "entities"

    async def _search(self, query: str, language: str, limit: int) -> list[Result]:
        deadline = asyncio.get_running_loop().time() + 0.8 * self._web.seconds
        answer = await self._call_api(
            "wbsearchentities", search=query, language=language, uselang=language, type="item", limit=limit
        )
        hits = {hit["id"]: hit for hit in answer["search"][:limit]}
        if not hits:
            return []
        (pictures, pictures_warning), (facts, facts_warning) = await asyncio.gather(
            _fetch_or_explain("pictures", self._pictures(list(hits)), deadline),
            _fetch_or_explain("facts", self._facts(list(hits), language), deadline),
        )
        return [
            Result(
                self.name,
                hit.get("label") or hit.get("match", {}).get("text", ""),
                hit.get("description", ""),
                hit["concepturi"],
                pictures.get(item, ""),
                facts=facts.get(item, ()),
                warning=f"{facts_warning} {pictures_warning}".strip(),
            )
            for item, hit in hits.items()
        ]

    async def _pictures(self, items: Sequence[str]) -> dict[str, str]:
        answer = await self._call_api(
            "query", prop="pageimages", titles="|".join(items), piprop="thumbnail", pithumbsize=THUMBNAIL_WIDTH
        )
        return {page["title"]: page["thumbnail"]["source"] for page in answer["query"]["pages"] if "thumbnail" in page}

    async def _facts(self, items: Sequence[str], language: str) -> dict[str, Facts]:
        stated = {
            item: {key: _values(entity.get("claims") or {}, properties) for key, properties in _FACTS.items()}
            for item, entity in (await self._entities(items, _MAX_ITEMS_WITH_CLAIMS, props="claims")).items()
        }
        every_value = [value for facts in stated.values() for values in facts.values() for value in values]
        named = {value["id"] for value in every_value if "id" in value}
        labelled = await self._entities(
            sorted(named), _MAX_ITEMS, props="labels", languages=language, languagefallback=1
        )

        def shown(value: Mapping[str, Any]) -> str:
            if "time" in value:
                return date_text(value, circa=value["circa"])
            labels = labelled.get(value.get("id", ""), {}).get("labels") or {}
            return str(labels.get(language, {}).get("value", ""))

        return {
            item: tuple((key, listed(map(shown, values))) for key, values in facts.items())
            for item, facts in stated.items()
        }

    async def _entities(self, items: Sequence[str], batch_size: int, **parameters: str | int) -> dict[str, Any]:
        groups = ("|".join(items[start : start + batch_size]) for start in range(0, len(items), batch_size))
        requests = [self._call_api("wbgetentities", ids=ids, **parameters) for ids in groups]
        entities: dict[str, Any] = {}
        # All are waited for, since one that was left running would be beyond the reach of the timeout.
        for answer in await asyncio.gather(*requests, return_exceptions=True):
            if isinstance(answer, BaseException):
                raise answer
            entities |= answer["entities"]
        return entities


async def _fetch_or_explain(what: str, extras: Awaitable[dict[str, T]], deadline: float) -> tuple[dict[str, T], str]:
    """Return the extras, or else a warning. A name without its picture or its facts is better than no answer."""
    try:
        async with asyncio.timeout_at(deadline):
            return await extras, ""
    except TimeoutError:
        return {}, f"The {what} are missing: Wikidata did not give them in time. Look it up again."
    except SiteError as error:
        return {}, f"The {what} are missing: Wikidata {error}"


def _values(claims: Mapping[str, Any], properties: Sequence[str]) -> Sequence[Mapping[str, Any]]:
    """Return the values of the best rank, for the first property that has any."""
    for name in properties:
        for rank in ("preferred", "normal"):
            stated = [claim for claim in claims.get(name, ()) if claim["rank"] == rank]
            values = [_value(claim) for claim in stated if "datavalue" in claim["mainsnak"]]
            if values:
                return values[:_MAX_VALUES]
    return []


def _value(claim: Mapping[str, Any]) -> dict[str, Any]:
    """Return a claim's value, with `circa` added to say whether a qualifier calls it approximate."""
    circumstances = (claim.get("qualifiers") or {}).get(_SOURCING_CIRCUMSTANCES, ())
    named = [snak["datavalue"]["value"]["id"] for snak in circumstances if "datavalue" in snak]
    return {**claim["mainsnak"]["datavalue"]["value"], "circa": _CIRCA in named}
