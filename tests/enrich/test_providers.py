import gzip
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from email.utils import formatdate
from fractions import Fraction
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from prometheus_client import REGISTRY

from rushes.enrich.dates import date_text
from rushes.errors import InvalidArgumentError, LimitError, NotFoundError, UnavailableError
from rushes.v1.editing_pb2 import Card, Item, Suggestion
from rushes_services.api.editing import items
from tests.enrich.standins import APIS, KEY, claim, picture
from tests.programs import eventually, rushes


@pytest.fixture
def desk(api, sites):
    return api(providers=sites.settings)


def facts(suggestion):
    return {fact.key: fact.value for fact in suggestion.facts}


def test_providers_are_off_until_they_are_named(api, sites):
    client = api(providers=sites.settings | {"use": ""})
    assert client.providers() == []
    with pytest.raises(NotFoundError, match="providers.use"):
        client.look_up("wikidata", "Delft")
    with pytest.raises(NotFoundError):
        client.picture(Suggestion(provider="commons", picture=f"{sites.pictures}/a.jpg"))
    assert sites.requests == []


def test_europeana_will_not_start_without_a_key(api, sites):
    with pytest.raises(InvalidArgumentError, match="providers.europeana_key"):
        api(providers=sites.settings | {"europeana_key": ""})


def test_wikidata_gives_the_best_facts_with_their_labels(desk, sites):
    person, painting, street = desk.look_up("wikidata", "Vincent", language="de-AT")
    assert (person.title, person.description, person.source) == ("Vincent", "Dutch painter", "Wikidata")
    assert (person.uri, person.query, painting.rank) == ("http://www.wikidata.org/entity/Q901", "Vincent", 2)
    assert facts(person) == {"Born": "1853-03-30", "Occupation": "Maler", "Country": "Niederlande"}
    assert facts(painting) == {"Creator": "Vincent van Gogh", "Inception": "1889", "Material": "oil paint"}
    assert (bool(person.picture), street.picture, len(sites.requests)) == (True, "", 4)


def test_wikidata_s_names_do_not_wait_for_slow_facts(api, sites):
    sites.slow("wikidata", only="wbgetentities")
    person, *_ = api(providers=sites.settings | {"seconds": 1.5}).look_up("wikidata", "Vincent")
    assert (person.title, bool(person.picture), facts(person)) == ("Vincent", True, {})
    assert person.warning == "The facts are missing: Wikidata did not give them in time. Look it up again."


@pytest.mark.parametrize(
    ("part", "missing"), [("props=claims", "facts"), ("props=labels", "facts"), ("pageimages", "pictures")]
)
def test_what_could_not_be_fetched_is_not_shown_as_what_does_not_exist(desk, sites, part, missing):
    labels = {"provider": "wikidata", "outcome": "incomplete"}
    before = REGISTRY.get_sample_value("rushes_lookups_total", labels)
    assert [found.warning for found in desk.look_up("wikidata", "Vincent")] == [""] * 3
    sites.failing = part
    for found in desk.look_up("wikidata", "Vincent"):
        assert found.warning.startswith(f"The {missing} are missing: Wikidata answered with HTTP 500")
    assert REGISTRY.get_sample_value("rushes_lookups_total", labels) == before + 1


def test_the_command_says_that_facts_are_missing_and_fails(sites, tmp_path):
    sites.failing = "props=claims"
    ran = rushes("--data", tmp_path, "lookup", "Vincent", "--provider", "wikidata", env=sites.env, status=1)
    assert ("Dutch painter" in ran.out, ran.err.count("The facts are missing")) == (True, 1)


def test_every_result_has_its_facts_however_many_are_asked_for(desk, sites):
    def crowd(answer):
        if "search" in answer:
            person, *_, street = answer["search"]
            answer["search"] = [*(street | {"id": f"Q{number}"} for number in range(1, 50)), person]
        return answer

    sites.rewrite = crowd
    assert facts(desk.look_up("wikidata", "Vincent", limit=50)[49])["Born"] == "1853-03-30"


@pytest.mark.parametrize(
    ("time", "precision", "text"),
    [
        ("+1853-03-30", 10, "1853-03"),
        ("+1853-01-01", 9, "1853"),
        ("+2019-00-00", 8, "2010s"),
        ("+1801-00-00", 7, "19th century"),
        ("+1900-00-00", 7, "19th century"),
        ("+1150-00-00", 7, "12th century"),
        ("+2001-00-00", 7, "21st century"),
        ("+2000-00-00", 6, "2nd millennium"),
        ("-0044-03-15", 11, "44 BCE"),
        ("-0500-00-00", 7, "5th century BCE"),
        ("-2560-00-00", 6, "3rd millennium BCE"),
        ("-30000-00-00", 5, "c. 30,000 BCE"),
    ],
)
def test_a_date_is_no_more_exact_than_its_precision(time, precision, text):
    assert date_text({"time": f"{time}T00:00:00Z", "precision": precision}) == text


def test_a_date_says_if_it_is_approximate_or_julian(desk, sites):
    def qualify(answer):
        claims = answer.get("entities", {}).get("Q901", {}).get("claims")
        if claims:
            born = claim(("+1564-00-00T00:00:00Z", 9)) | {"qualifiers": {"P1480": [claim("Q5727902")["mainsnak"]]}}
            died = claim(("+1616-04-23T00:00:00Z", 11))
            died["mainsnak"]["datavalue"]["value"]["calendarmodel"] = "http://www.wikidata.org/entity/Q1985786"
            answer["entities"]["Q901"]["claims"] = {"P569": [born], "P570": [died]}
        return answer

    sites.rewrite = qualify
    assert facts(desk.look_up("wikidata", "William")[0]) == {"Born": "c. 1564", "Died": "1616-04-23 (Julian)"}


@pytest.mark.parametrize(
    ("status", "retry_after", "seconds"),
    [(429, "120", "1[12]."), (503, "120", "1[12]."), (429, "a date", "(59.|600)"), (429, "soon", "[1-5]")],
)
def test_a_site_that_asks_for_a_pause_is_sent_nothing_meanwhile(desk, sites, status, retry_after, seconds):
    retry_after = formatdate(time.time() + 600, usegmt=True) if retry_after == "a date" else retry_after
    sites.answers["/commons/api.php"] = status, {"Retry-After": retry_after}, b""
    for _ in range(3):
        with pytest.raises(UnavailableError, match=f"Try again in {seconds} s.*providers.contact"):
            desk.look_up("commons", "Delft")
    assert len(sites.requests) == 1


def test_the_contact_is_sent_and_a_site_is_asked_again_after_its_pause(api, sites):
    client = api(providers=sites.settings | {"contact": "archive@example.org"})
    sites.answers["/commons/api.php"] = 429, {"Retry-After": "1"}, b""
    with pytest.raises(UnavailableError, match=r"Try again in 1 s\.$"):
        client.look_up("commons", "Delft")
    sites.answers = {}

    def found():
        with suppress(UnavailableError):
            return client.look_up("commons", "Delft")

    eventually(found, 10)
    assert ["archive@example.org)" in headers["User-Agent"] for _, headers in sites.requests] == [True, True]


def test_a_search_that_was_not_made_is_not_a_search_with_no_match(api, desk, sites):
    with pytest.raises(UnavailableError, match="picture hosts"):
        api(providers=sites.settings | {"wikimedia_pictures": sites.api}).look_up("commons", "Delft")
    for answer in ({}, {"batchcomplete": True, "warnings": {"search": {"warnings": "The search timed out."}}}):
        sites.answers["/commons/api.php"] = 200, {}, answer
        with pytest.raises(UnavailableError, match="did not finish"):
            desk.look_up("commons", "Delft")
    sites.answers["/europeana/search.json"] = 200, {}, {"success": False, "itemsCount": 0}
    with pytest.raises(UnavailableError, match="refused the request"):
        desk.look_up("europeana", "Delft")


def test_commons_gives_plain_text_in_the_order_of_its_search(desk):
    found = desk.look_up("commons", "Delft", limit=2)
    assert [one.title for one in found] == ["Delft at dusk", "Delft in 1920"]
    assert found[0].description == "Seen from the river at dusk & in rain"
    assert (found[0].credit, found[0].source) == ("CC BY-SA 4.0, Ann Example", "Wikimedia Commons")
    assert desk.picture(found[0]).data == picture("/commons/1.jpg")


def test_europeana_names_the_holder_and_the_licence(desk):
    first, *_ = desk.look_up("europeana", 'Delft: "oud" (1/2', language="nl")
    assert (first.title, first.source) == ('Gezicht op Delft: "oud" (1/2', "Rijksmuseum, via Europeana")
    assert (first.uri, first.credit) == ("https://www.europeana.eu/item/90402/SK_1", "CC BY-SA 3.0, Jan Voorbeeld")


def test_the_key_goes_only_in_a_header_to_europeana(api, desk, sites, caplog):
    caplog.set_level(logging.DEBUG)
    sites.rewrite = lambda answer: answer | {"items": [one | {"year": [KEY]} for one in answer.get("items", ())]}
    found = [one for provider in APIS for one in desk.look_up(provider, "Delft")]
    desk.picture(found[-1])
    assert [urlsplit(path).path for path, headers in sites.requests if KEY in str(headers)] == [
        "/europeana/search.json"
    ]
    assert KEY not in f"{found} {[path for path, _ in sites.requests]} {caplog.text}"
    with pytest.raises(UnavailableError, match="Europeana refused the key") as refusal:
        api(providers=sites.settings | {"europeana_key": "mistyped"}).look_up("europeana", "Delft")
    assert "mistyped" not in f"{refusal.value} {caplog.text}"


def test_odd_results_are_mended_or_dropped_so_that_a_card_can_keep_them(desk, sites):
    def spoil(answer):
        long, untitled, elsewhere = answer["items"]
        long |= {"title": ["é" * 3000], "dcDescription": ["a\0b \ud800" * 900], "guid": "javascript:alert(1)"}
        del untitled["title"]
        elsewhere["edmPreview"] = [f"{sites.api}/a.jpg"]
        return answer

    sites.rewrite = spoil
    (found,) = desk.look_up("europeana", "x" * 1000, language="fr")
    assert (len(found.title), len(found.description), found.uri) == (1000, 2000, "")
    video = SimpleNamespace(duration=10, frame_rate=Fraction(25))
    items.content(Item(end=1, card=Card(title=found.title, chosen=found)), video)


def test_no_match_is_no_error(desk, sites):
    sites.answers = {
        "/wikidata/api.php": (200, {}, {"search": [], "success": 1}),
        "/commons/api.php": (200, {}, {"batchcomplete": True}),
        "/europeana/search.json": (200, {}, {"success": True, "itemsCount": 0, "totalResults": 0}),
    }
    assert [desk.look_up(provider, "qqq") for provider in APIS] == [[], [], []]


def test_a_bad_answer_is_explained_and_counted(desk, sites):
    labels = {"provider": "commons", "outcome": "unavailable"}
    before = REGISTRY.get_sample_value("rushes_lookups_total", labels)
    answers = {
        "HTTP 302": (302, {"Location": sites.pictures}, b""),
        "not of its API": (200, {}, b"<html>Sign in</html>"),
        "refused the request": (200, {}, {"error": {"code": "maxlag"}}),
        "more than 16 MiB": (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 17 * 2**20, 1)),
        "too many requests": (429, {}, b""),
    }
    for words, answer in answers.items():
        sites.answers["/commons/api.php"] = answer
        with pytest.raises(UnavailableError, match=f"Wikimedia Commons .*{words}"):
            desk.look_up("commons", "Delft")
    assert REGISTRY.get_sample_value("rushes_lookups_total", labels) == before + 5


@pytest.mark.parametrize("drip", [False, True])
def test_a_slow_provider_is_given_up(api, sites, drip):
    client = api(providers=sites.settings | {"seconds": 0.3})
    sites.slow("europeana", drip=drip)
    start = time.monotonic()
    with pytest.raises(UnavailableError, match="Europeana gave no answer in 0.3 s"):
        client.look_up("europeana", "Delft")
    assert time.monotonic() - start < 3


def test_a_slow_provider_cannot_use_up_the_server_s_calls(api, sites):
    client = api(providers=sites.settings, limits={"calls": 8})
    sites.slow("europeana")
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(client.look_up, "europeana", "Delft") for _ in range(2)]
        eventually(lambda: len(sites.requests) == 2, 5)
        with pytest.raises(LimitError, match="waiting for Europeana"):
            client.look_up("europeana", "Delft")
        assert client.look_up("commons", "Delft")
        sites.reset()
        assert all(one.result() for one in waiting)


def test_pictures_come_only_from_the_provider_s_own_hosts(desk, sites):
    own, other = sites.pictures.removeprefix("http://"), sites.api.removeprefix("http://")
    for url in (f"http://{other}/a", f"http://{own}@{other}/a", f"http://{other}#@{own}", f"ftp://{own}/a", "/a", ""):
        with pytest.raises(InvalidArgumentError, match="not a picture of Wikimedia Commons"):
            desk.picture(Suggestion(provider="commons", picture=url))
    sites.answers = {"/near": (302, {"Location": "/a"}, b""), "/far": (302, {"Location": f"{sites.api}/b"}, b"")}
    assert desk.picture(Suggestion(provider="commons", picture=f"{sites.pictures}/near")).data == picture("/a")
    with pytest.raises(UnavailableError, match="not followed"):
        desk.picture(Suggestion(provider="commons", picture=f"{sites.pictures}/far"))
    assert [path for path, _ in sites.requests] == ["/near", "/a", "/far"]


def test_a_picture_is_judged_by_its_bytes(desk, sites):
    def fetch(body):
        sites.answers["/a"] = 200, {"Content-Type": "image/jpeg"}, body
        return desk.picture(Suggestion(provider="commons", picture=f"{sites.pictures}/a")).media_type

    for form in ("jpeg", "png", "webp", "gif"):
        assert fetch(picture("a", form)) == f"image/{form}"
    for body in (b'<svg xmlns="http://www.w3.org/2000/svg"/>', picture("a", "tiff"), picture("a") + bytes(3 * 2**20)):
        with pytest.raises(UnavailableError):
            fetch(body)


def test_a_wrong_request_is_refused(desk):
    for query, options in ((" ", {}), ("x" * 1001, {}), ("a", {"limit": 51}), ("a", {"language": "de|en"})):
        with pytest.raises(InvalidArgumentError):
            desk.look_up("wikidata", query, **options)
