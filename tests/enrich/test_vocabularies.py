from pathlib import Path

import grpc
import pytest
from sqlalchemy import func, select

from rushes.enrich import skos
from rushes.enrich.results import entry_result
from rushes.errors import ConflictError, InvalidArgumentError, NotFoundError
from rushes.store.catalog import schema
from rushes.store.catalog.database import Database
from rushes.store.catalog.vocabularies import Vocabularies, Vocabulary
from rushes.types.vocabulary import Entry, Text
from rushes.v1.enrichment_pb2 import LoadVocabularyRequest
from tests.programs import eventually, rushes

NAMES = Path(__file__).with_name("names.ttl")


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database(request, tmp_path):
    sqlite = request.param == "sqlite"
    database = Database(tmp_path / "c.sqlite" if sqlite else request.getfixturevalue("postgres").new_database())
    database.migrate()
    yield database
    database.close()


def named(*labels):
    return [Entry("", [Text("preferred", "", label)]) for label in labels]


def titles(store, query, limit=10):
    return [entry_result(entry, "", "en").title for entry in store.look_up("names", query, limit)[1]]


def rows(database):
    tables = schema.vocabularies, schema.vocabulary_entries, schema.vocabulary_keys
    with database.reading() as connection:
        return [connection.scalar(select(func.count()).select_from(table)) for table in tables]


def test_any_label_is_found_as_it_is_typed(database):
    store = Vocabularies(database)
    assert store.replace("Names", skos.entries([NAMES.read_bytes()], "a.ttl")) == Vocabulary("Names", 5)
    expected = {
        "KOLN": ["Cologne", "Kölner Dom"],
        "koeln": ["Cologne"],
        "lodz": ["Łódź"],
        "do": ["Kölner Dom"],
        "vincent van g": ["Gogh, Vincent van"],
        "ogne": [],
        "vincent dom": [],
        "%": [],
    }
    assert {query: titles(store, query) for query in expected} == expected


def test_the_exact_label_comes_first_among_many(database):
    store = Vocabularies(database)
    store.replace("Names", named(*(f"Jan Berg {n}" for n in range(400)), "Berg, Jan", "Jan Berg", "Jan", "東京都"))
    assert titles(store, "jan", 1) == ["Jan"]
    assert titles(store, "jan berg", 2) == ["Jan Berg", "Berg, Jan"]
    assert titles(store, "東京") == ["東京都"]


def test_a_vocabulary_is_replaced_whole_or_not_at_all(database):
    store = Vocabularies(database, batch_size=2)
    store.replace("Names", named("old"))

    def failing():
        yield from named(*"abcde")
        store.replace("Other", named("other"))  # The writers' lock is free.
        assert (titles(store, "old"), titles(store, "a")) == (["old"], [])
        raise InvalidArgumentError("bad")

    with pytest.raises(InvalidArgumentError):
        store.replace("Names", failing())
    assert (titles(store, "old"), rows(database)) == (["old"], [2, 2, 4])
    store.replace("NAMES", named(*"abcdefghijkl"))
    assert (titles(store, "old"), store.all()) == ([], [Vocabulary("NAMES", 12), Vocabulary("Other", 1)])
    assert [store.remove(name) for name in ("names", "names")] == [Vocabulary("NAMES", 12), None]
    assert rows(database) == [1, 1, 2]


def test_a_load_that_stands_still_is_swept_by_the_next(database):
    store, later = Vocabularies(database, batch_size=2), database.now() + 7200

    def stalled():
        yield from named(*"abc")
        database.now = lambda: later
        store.replace("Other", named("other"))
        assert rows(database) == [1, 1, 2]

    with pytest.raises(ConflictError):
        store.replace("Names", stalled())


def test_a_vocabulary_is_a_provider_until_it_is_removed(api, sites):
    client = api(providers=sites.settings)
    assert client.load_vocabulary(" House  names", NAMES).entries == 5
    assert [one.id for one in client.providers()] == ["vocabulary:House names", "wikidata", "commons", "europeana"]
    (found,) = client.look_up("vocabulary:house names", "colo", language="de")
    assert (found.title, found.source, found.provider) == ("Köln", "House names", "vocabulary:House names")
    client.delete_vocabulary("house names")
    with pytest.raises(NotFoundError, match="There is no vocabulary"):
        client.look_up("vocabulary:House names", "colo")


def test_an_upload_that_is_broken_off_changes_nothing(api, tmp_path):
    client, database = api(), Database(tmp_path / "catalog.sqlite")
    client.load_vocabulary("Names", NAMES)
    before = rows(database)

    def half():
        yield LoadVocabularyRequest(name="Names", file_name="a.ttl", data=NAMES.read_bytes().partition(b":cologne")[0])
        eventually(lambda: rows(database) != before, 5)
        raise OSError

    with pytest.raises(grpc.RpcError):
        client._enrichment.LoadVocabulary(half())
    eventually(lambda: rows(database) == before, 5)
    database.close()


def test_lookup_prints_what_it_can_and_says_what_failed(tmp_path, sites):
    data = "--data", tmp_path / "data"
    assert rushes(*data, "vocabularies", "add", "Names", NAMES, "--json").lines[0]["entries"] == 5
    sites.answers["/commons/api.php"] = 503, {}, b""
    ran = rushes(*data, "lookup", "köln", "--limit", 1, "--json", env=sites.env, status=1)
    assert [line["provider"] for line in ran.lines] == ["vocabulary:Names", "wikidata", "europeana"]
    assert "Wikimedia Commons answered with HTTP 503" in ran.err
