"""Wikidata, Wikimedia Commons and Europeana on loopback. They refuse a request that their documents do not allow."""

import io
import json
import re
import threading
import zlib
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

from PIL import Image

KEY = "standinkey42"
NAMES = {"Q1028181": "painter", "Q55": "Netherlands", "Q5582": "Vincent van Gogh", "Q296955": "oil paint"}
GERMAN = {"Q1028181": "Maler", "Q55": "Niederlande"}
WIDTHS = "20|40|60|120|250|330|500|960|1280|1920|3840"

_ANY, _LANGUAGE, _TO_50 = r"\S.{0,299}", "en|de|nl|fr|el", r"[1-9]|[1-4]\d|50"
_ITEMS = r"Q\d+(\|Q\d+){0,49}"


def _some(values):
    return rf"({values})(\|({values}))*"


class RefusedError(Exception):
    pass


def _check(asked, required, optional):
    for name in {*asked, *required}:
        if not re.fullmatch((required | optional).get(name, "(?!)"), asked.get(name, "")):
            raise RefusedError(name)


def _check_wiki(asked, required, optional):
    _check(asked, {"action": r"\w+", "format": "json", "formatversion": "2"} | required, {"uselang": _ANY} | optional)


def picture(name, form="JPEG"):
    colour = tuple(zlib.crc32(name.encode()).to_bytes(4)[:3])
    Image.new("RGB", (160, 120), colour).save(file := io.BytesIO(), form)
    return file.getvalue()


def claim(value, rank="normal"):
    if value is None:
        return {"mainsnak": {"snaktype": "somevalue"}, "rank": rank}
    kind, value = (
        ("wikibase-entityid", {"entity-type": "item", "id": value})
        if isinstance(value, str)
        else ("time", {"time": value[0], "precision": value[1]})
    )
    return {"mainsnak": {"snaktype": "value", "datavalue": {"type": kind, "value": value}}, "rank": rank}


CLAIMS = {
    "Q901": {
        "P569": [claim(("+1853-03-30T00:00:00Z", 11))],
        "P570": [claim(None)],
        "P106": [claim("Q1028181", "preferred"), claim("Q296955")],
        "P27": [claim("Q55"), claim("Q5582", "deprecated")],
    },
    "Q902": {"P170": [claim("Q5582")], "P571": [claim(("+1889-00-00T00:00:00Z", 9))], "P186": [claim("Q296955")]},
    "Q903": {},
}


def wikidata(asked, pictures):
    if asked.get("action") == "wbsearchentities":
        _check_wiki(asked, {"search": _ANY, "language": _LANGUAGE}, {"type": "item|property", "limit": _TO_50})
        name = asked["search"]
        found = {
            "Q901": (name, "Dutch painter"),
            "Q902": (f"Portrait of {name}", "painting"),
            "Q903": (f"{name} Street",),
        }
        hits = [
            {"id": item, "title": item, "concepturi": f"http://www.wikidata.org/entity/{item}"}
            | dict(zip(("label", "description"), texts, strict=False))
            for item, texts in found.items()
        ]
        return {"searchinfo": {"search": name}, "search": hits[: int(asked.get("limit", 7))], "success": 1}
    if asked.get("action") == "wbgetentities":
        optional = {"props": _some("claims|labels"), "languages": _some(_LANGUAGE), "languagefallback": ".*"}
        _check_wiki(asked, {"ids": _ITEMS}, optional)
        language = asked.get("languages", "en")
        names = (NAMES if language == "en" or "languagefallback" in asked else {}) | (
            GERMAN if language == "de" else {}
        )

        def entity(item):
            labels = {language: {"language": language, "value": names[item]}} if item in names else {}
            parts = {"claims": CLAIMS.get(item, {}), "labels": labels}
            return {"type": "item", "id": item} | {part: parts[part] for part in asked["props"].split("|")}

        return {"entities": {item: entity(item) for item in asked["ids"].split("|")}, "success": 1}
    required = {"action": "query", "prop": "pageimages", "titles": _ITEMS}
    _check_wiki(asked, required, {"piprop": _some("thumbnail|name|original"), "pithumbsize": WIDTHS})
    pages = [
        {"ns": 0, "title": item} | ({"thumbnail": {"source": f"{pictures}/{item}.jpg"}} if CLAIMS.get(item) else {})
        for item in asked["titles"].split("|")
    ]
    return {"batchcomplete": True, "query": {"pages": pages}}


def commons(asked, pictures):
    required = {"action": "query", "generator": "search", "gsrsearch": _ANY, "gsrnamespace": "6", "prop": "imageinfo"}
    optional = {"gsrlimit": _TO_50, "iiextmetadatafilter": _some(r"\w+"), "iiextmetadatalanguage": _ANY}
    _check_wiki(asked, required | {"iiprop": _some("url|extmetadata|size|mime"), "iiurlwidth": WIDTHS}, optional)
    name = re.sub(r"filetype:\S+", "", asked["gsrsearch"]).strip()
    metadata = {
        "ImageDescription": '<p>Seen from the <a href="//example.org">river</a></p><p>at dusk &amp; in rain</p>',
        "Artist": '<bdi>Ann Example</bdi><span style="display: none;">label <span>QS</span>:Len</span>',
        "LicenseShortName": "CC BY-SA 4.0",
    }

    def page(index, title):
        file = {
            "thumburl": f"{pictures}/{index}.jpg",
            "descriptionurl": f"https://commons.wikimedia.org/wiki/{quote(title)}",
            "extmetadata": {key: {"value": value, "source": "commons-desc-page"} for key, value in metadata.items()},
        }
        return {"ns": 6, "title": title, "index": index, "imageinfo": [file]}

    titles = [f"File:{name} {how}.jpg" for how in ("at dusk", "in 1920", "from above")][
        : int(asked.get("gsrlimit", 10))
    ]
    # A generator's pages come in no order.
    return {"batchcomplete": True, "query": {"pages": [page(*one) for one in enumerate(titles, 1)][::-1]}}


def europeana(asked, pictures):
    optional = {"rows": r"\d\d?|100", "thumbnail": "true|false", "profile": "minimal|standard|rich"}
    _check(asked, {"query": r'(\\.|[^\\(){}\[\]":/^~!])+'}, optional)  # or it might not parse
    name = re.sub(r"\\(.)", r"\1", asked["query"])
    items = [
        {
            "id": f"/90402/SK_{number}",
            "guid": f"https://www.europeana.eu/item/90402/SK_{number}?utm_source=api&utm_medium=api&utm_campaign={KEY}",
            "link": f"https://api.europeana.eu/record/90402/SK_{number}.json?wskey={KEY}",
            "title": [f"{kind} of {name}"],
            "dcTitleLangAware": {"en": [f"{kind} of {name}"], "nl": [f"Gezicht op {name}"]},
            "dcCreator": ["http://data.europeana.eu/agent/1", "Jan Voorbeeld"],
            "dataProvider": ["Rijksmuseum"],
            "edmPreview": [f"{pictures}/url.json?uri={kind}&type=IMAGE"],
            "rights": ["http://creativecommons.org/licenses/by-sa/3.0/nl/"],
            "year": ["1890"],
        }
        for number, kind in enumerate(("View", "Map", "Print")[: int(asked.get("rows", 12))], 1)
    ]
    return {"apikey": KEY, "success": True, "itemsCount": len(items), "totalResults": 3, "items": items}


APIS = {"wikidata": wikidata, "commons": commons, "europeana": europeana}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sites, url = self.server.sites, urlsplit(self.path)
        provider, asked = url.path.split("/")[1], dict(parse_qsl(url.query, keep_blank_values=True))
        sites.requests.append((self.path, self.headers))
        seconds, drip, only = sites.delays.get(provider, (0, False, ""))
        seconds *= only in self.path
        status, headers, body = sites.answers.get(url.path) or self._answer(provider, asked)
        body = body if isinstance(body, bytes) else json.dumps(sites.rewrite(body)).encode()
        sites.released.wait(0 if drip else seconds)
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for _ in range(min(len(body), int(20 * seconds * drip))):
                self.wfile.write(body[:1])
                body = body[1:]
                sites.released.wait(0.05)
            self.wfile.write(body)

    def _answer(self, provider, asked):
        sites = self.server.sites
        if not re.match(r"[\w-]+/\S+ \(.+\)", self.headers.get("User-Agent", "")):
            return 403, {}, b"Please set a user-agent"
        if sites.failing and sites.failing in self.path:
            return 500, {}, b""
        if self.server is sites.picture_server:
            return 200, {"Content-Type": "image/jpeg"}, picture(self.path)
        if provider == "europeana" and (key := self.headers.get("X-Api-Key")) != KEY:
            return 401, {}, {"apikey": key, "success": False, "error": f"Invalid API key {key}"}
        try:
            return 200, {"Content-Type": "application/json"}, APIS[provider](asked, f"{sites.pictures}/{provider}")
        except RefusedError as name:
            if provider == "europeana":
                return 400, {}, {"apikey": KEY, "success": False, "error": f"Invalid {name}"}
            return 200, {}, {"error": {"code": "badvalue", "info": f"Unrecognized value for {name}"}}

    def log_message(self, *_):
        pass


class StandIns:
    def __init__(self, api_server, picture_server):
        self.picture_server = picture_server
        api_server.sites = picture_server.sites = self
        self.api, self.pictures = (f"http://127.0.0.1:{one.server_port}" for one in (api_server, picture_server))
        self.settings = {
            "use": "wikidata,commons,europeana",
            "europeana_key": KEY,
            "wikidata_url": f"{self.api}/wikidata/api.php",
            "commons_url": f"{self.api}/commons/api.php",
            "europeana_url": f"{self.api}/europeana/search.json",
            "wikimedia_pictures": self.pictures,
            "europeana_pictures": self.pictures,
        }
        self.env = {f"RUSHES_PROVIDERS_{name.upper()}": value for name, value in self.settings.items()}
        self.released = threading.Event()
        self.reset()

    def slow(self, provider, seconds=60, *, drip=False, only=""):
        """Holds back its answers and pictures, or those with `only` in the address. `drip` sends a byte at a time."""
        self.delays[provider] = seconds, drip, only

    def reset(self):
        """Lets go of what is held back, and behaves well again."""
        self.delays = {}
        self.answers = {}  # by path: the status, headers and body to give instead
        self.failing = ""  # Requests with this in their address get a 500.
        self.rewrite = lambda answer: answer
        self.requests = []
        self.released.set()
        self.released = threading.Event()


class Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def standins():
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(("127.0.0.1", 0), Handler)) for _ in range(2)]
        sites = StandIns(*servers)
        for server in servers:
            threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
            stack.callback(server.shutdown)
        stack.callback(sites.reset)
        yield sites
