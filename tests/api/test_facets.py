"""Facets, people and copies, from the stages to the command. Only the two readers of words are scripted."""

import grpc
import pytest
from sqlalchemy import insert

from rushes import Filter, Metadata
from rushes.errors import InvalidArgumentError
from rushes.store.catalog import schema
from rushes.types.annotations import Annotation, Track
from rushes.v1.search_pb2 import UNIT_SCENE, UNIT_VIDEO, SearchRequest
from rushes.v1.search_pb2_grpc import SearchStub
from rushes_services.pipeline.stages import OCR, SPEECH
from tests.api.test_corrections import Scripted, line, settle
from tests.footage import CAR, frames, scene, write
from tests.pipeline.rig import Rig
from tests.programs import rushes
from tests.words.test_corrections import spoken

IN_A_CAR = "a man in a car"
BANNER = Annotation(2.2, 3.6, "ADA LOVELACE", attributes={"role": "name", "person": "ADA LOVELACE"})


@pytest.fixture(scope="module")
def news(tmp_path_factory, checkpoint):
    """The original and the repeat hold one frame of the driver, and the retake holds him a little later."""
    folder = tmp_path_factory.mktemp("facets")
    driver, later = (frames(CAR)[[number] * 50] for number in (20, 55))
    items = {
        "original": (write(folder / "news/original.mp4", scene("street", 50), driver), "2020-05-01", "de", [BANNER]),
        "repeat": (write(folder / "late/repeat.mp4", driver, crf="22"), "2021-02-03", "en-GB", []),
        "retake": (write(folder / "news/retake.mp4", later), "2021-07-09", "en", []),
    }
    with Rig(folder / "data", proxies="none", passage_model="none") as rig:
        for title, (path, day, language, banners) in items.items():
            said = "We spoke to Charles Babbage in London." if title == "retake" else "Good evening."
            rig.workers[SPEECH] = Scripted(Track("speech", (spoken(0, said, 0.25),), language))
            rig.workers[OCR] = Scripted(Track("screen", tuple(banners)))
            desk = {"Desk": "Köln" if language == "de" else "London"}
            rig.client.index(path, metadata=Metadata(title=title, transmission_date=day, fields=desk))
            rig.drain()
        yield rig


@pytest.fixture
def search(news):
    with grpc.insecure_channel(news.address) as channel:
        yield lambda request: SearchStub(channel).Search(request, metadata=[("authorization", "Bearer owner")])


def titles(hits):
    return [sorted(use.title for use in (hit, *hit.other_uses)) for hit in hits]


@pytest.mark.parametrize(
    "asked",
    [
        {"text": IN_A_CAR, "group_copies": True},
        {"text": IN_A_CAR, "by": UNIT_VIDEO, "filter": {"from_date": "2020-04-01", "to_date": "2021-03-01"}},
        {"text": IN_A_CAR, "by": UNIT_SCENE},
        {"text": '"good evening" OR "babbage"'},
        {"filter": {"from_date": "2000-01-01"}},
    ],
    ids=str,
)
def test_each_value_narrows_the_search_to_as_many_hits_as_it_counts(search, asked):
    counts = search(SearchRequest(**asked, with_facets=True, page_size=1)).facets
    assert (counts.total, counts.complete) == (len(search(SearchRequest(**asked)).hits), True)
    kinds = [facet.kind for facet in counts.facets]
    assert kinds[:4] == ["date", "folder", "field", "language"]
    assert (kinds[4] in ("person", "mention"), "concept" in kinds) == (True, "text" in asked)
    for facet in counts.facets:
        for value in facet.values[:3]:
            narrowed = SearchRequest(**asked)
            narrowed.MergeFrom(value.narrowing)
            assert len(search(narrowed).hits) == value.count, value


def test_a_copy_is_another_use_and_a_later_moment_is_a_hit_of_its_own(news):
    assert sorted(titles(news.client.search(IN_A_CAR, group_copies=True))) == [["original", "repeat"], ["retake"]]
    newest = news.client.search(IN_A_CAR, order="newest")
    assert titles(newest) == [["retake"], ["repeat"], ["original"]]
    assert titles(news.client.search(where=Filter(languages=["eng"]), order="oldest")) == [["repeat"], ["retake"]]


def test_a_person_is_found_in_the_shot_of_their_banner_or_the_scene_that_speaks_of_them(news):
    found = news.client.search(people=["ada lovelace"]) + news.client.search(mentions=["Babbage"])
    assert news.client.search(people=["Babbage"]) == news.client.search(mentions=["Ada Lovelace"]) == []
    assert [(hit.title, hit.start, hit.end, hit.sources[0], hit.words[0].text) for hit in found] == [
        ("original", 2, 4, "banner", "Ada Lovelace"),
        ("retake", 0, 2, "mention", "Charles Babbage"),
    ]
    assert all(news.client.keyframe(hit.keyframe) for hit in found)


def test_people_follow_a_correction(news):
    client = news.client
    (video,) = client.videos(where=Filter(title="retake"))
    client.correct(video.id, line(client, video.id, "Babbage"), "We spoke to Mary Somerville in London.")
    settle(news)
    assert [len(client.search(mentions=[name])) for name in ("Charles Babbage", "Mary Somerville")] == [0, 1]
    client.undo(video.id)
    settle(news)
    assert len(client.search(mentions=["Charles Babbage"])) == 1


def test_a_caller_learns_nothing_of_the_people_and_fields_of_a_video_outside_their_scope(news):
    (original,) = news.client.videos(where=Filter(fields={"Desk": "Köln"}))
    news.client.update(original.id, Metadata(restrict_to=["legal"]))
    told = []
    with news.client_of("Reader", "reader") as reader:
        for asked in ({"text": IN_A_CAR}, {"where": Filter(from_date="2000-01-01")}, {"people": ["Lovelace"]}):
            told += reader.search(**asked, group_copies=True, on_facets=told.append, on_warning=told.append)
    news.client.undo(original.id)
    assert "London" in str(told)
    assert [word for word in ("Ada", "original", "2020", '"de"') if word in str(told)] == []


def test_a_backlog_of_facets_is_told_of_until_it_has_been_read(news):
    catalog = news.app.catalog
    with catalog.database.writing() as connection:
        video = connection.execute(schema.videos.select()).mappings().first()
        ids = [f"made-up-{number}" for number in range(60)]
        for number, name in enumerate(ids, 100):
            connection.execute(insert(schema.videos), {**video, "number": number, "id": name, "fingerprint": name})
            connection.execute(insert(schema.facet_queue), {"video_id": name})
    warnings = []
    news.client.search(people=["Babbage"], limit=1, on_warning=warnings.append)
    with catalog.database.writing() as connection:
        connection.execute(schema.videos.delete().where(schema.videos.c.id.in_(ids)))
    assert "of the videos have yet to be read" in warnings[0]
    news.reconciler.wind_up()
    assert catalog.facets.queued(1) == {}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"where": Filter(languages=["German!"])}, "not a language's code"),
        ({"where": Filter(name="a"), "tags": ["car"]}, "only narrows"),
        ({"text": "a", "speaking": True}, "Name the person"),
        ({"people": [" "]}, "has no name"),
        ({"people": ["a\0"]}, "NUL"),
        ({"text": "a", "tags": ["a"] * 21}, "the limit is 20"),
    ],
)
def test_a_bad_narrowing_is_refused(news, asked, message):
    with pytest.raises(InvalidArgumentError, match=message):
        news.client.search(**asked)


def test_the_command_prints_each_value_with_its_option_and_groups_copies_unless_told_not_to(news):
    def run(*options):
        return rushes("--server", news.address, "search", IN_A_CAR, *options, env={"RUSHES_TOKEN": "owner"})

    counts = {count["value"]: count for count in run("--facets", "--json").lines}
    assert [counts[value]["options"] for value in ("2021", "Köln", "de", "Ada Lovelace")] == [
        ["--date", "2021"],
        ["--field", "Desk=Köln"],
        ["--language", "de"],
        ["--person", "Ada Lovelace"],
    ]
    (hit,) = run("--date", "2020", "--language", "de", "--person", "Ada Lovelace", "--json").lines
    assert (hit["title"], hit["other_uses"]) == ("original", [])
    table = run("--sort", "oldest", "--facets").out
    assert table.index("2020-05-01") < table.index("the same footage") < table.index("Of all 2 hits")
    assert len(run("--every-use", "--json").lines) == len(run("--format", "trec").out.splitlines()) == 3
