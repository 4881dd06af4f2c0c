"""Searches the files of Wikimedia Commons. https://www.mediawiki.org/wiki/API:Imageinfo"""

from collections.abc import Mapping
from typing import Any

from rushes.enrich.provider import THUMBNAIL_WIDTH, MediaWiki
from rushes.enrich.results import Result, listed, plain
from rushes.enrich.web import SiteError

_METADATA = ("ObjectName", "ImageDescription", "Artist", "LicenseShortName", "DateTimeOriginal")


class Commons(MediaWiki):
    name = "Wikimedia Commons"
    finds = "media"

    async def _search(self, query: str, language: str, limit: int) -> list[Result]:
        answer = await self._call_api(
            "query",
            generator="search",
            gsrsearch=f"filetype:bitmap|drawing|video {query}",
            gsrnamespace=6,  # files
            gsrlimit=limit,
            prop="imageinfo",
            iiprop="url|extmetadata",
            iiurlwidth=THUMBNAIL_WIDTH,
            iiextmetadatafilter="|".join(_METADATA),
            iiextmetadatalanguage=language,
        )
        if "query" not in answer and ("batchcomplete" not in answer or "search" in answer.get("warnings", ())):
            raise SiteError("did not finish the search. Try again, or try other words.")
        pages = sorted(answer.get("query", {}).get("pages", ()), key=lambda page: page["index"])
        return [self._result(page["title"], page["imageinfo"][0]) for page in pages if page.get("imageinfo")]

    def _result(self, page: str, file: Mapping[str, Any]) -> Result:
        metadata = file.get("extmetadata") or {}
        values = [metadata.get(key, {}).get("value", "") for key in _METADATA]
        title, description, maker, licence, date = (plain(str(value)) for value in values)
        return Result(
            self.name,
            title or page.partition(":")[2].rpartition(".")[0],
            description,
            file.get("descriptionurl", ""),
            file.get("thumburl", ""),
            listed([licence, maker]),
            (("Creator", maker), ("Date", date)),
        )
