"""Search by meaning, from the tracks to the hit, with the real model. Only the two readers of words are scripted."""

import shutil
from dataclasses import replace

import pytest

from rushes.errors import ModelError
from rushes.features.checkpoint import download
from rushes.search.meaning import MeaningRetriever
from rushes.store.index.tables import Table
from rushes.types.annotations import Annotation, Track
from rushes.types.search import SearchScope
from rushes.v1.video_pb2 import STATE_BLOCKED
from rushes.words import meaning
from rushes_services.api.search.backend import backend_for
from rushes_services.pipeline.stages import MEANING, OCR, SPEECH
from tests.api.test_corrections import Scripted, line, settle
from tests.footage import scene, write
from tests.pipeline.rig import Rig, sabotage
from tests.words.test_corrections import spoken

PRICES = "Food, rent and energy are much more expensive, and families cannot afford their bills."
HEARD = (
    spoken(0, f"Many people have written to us. {PRICES}", 0.2),
    replace(spoken(4.5, "The volcano erupted and lava poured down the mountain.", 0.1), score=0.3),
    spoken(5.5, "Thank you.", 0.2),
)
SHOWN = (
    Annotation(0, 6, "Football club wins the championship final", attributes={"role": "crawl"}),
    Annotation(4.6, 6, "Passenger jet crashes after take-off", attributes={"role": "headline"}),
)
WORDS_OF_ANY_KIND = ("speech", "subtitle", "screen")
EVERYWHERE = SearchScope()


def scripted(rig, heard=HEARD, shown=SHOWN):
    rig.workers[SPEECH] = Scripted(Track("speech", heard, "en"))
    rig.workers[OCR] = Scripted(Track("screen", shown))
    return rig


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, checkpoint):
    folder = tmp_path_factory.mktemp("meaning")
    with Rig(folder / "data", entity_model="none", chunk_seconds=60) as rig:
        video = scripted(rig).client.index(write(folder / "six.mp4", scene("street", 150))).video
        rig.drain()
    return folder / "data", video.id


@pytest.fixture
def opened(indexed, tmp_path):
    data = shutil.copytree(indexed[0], tmp_path / "data")
    return lambda **settings: scripted(Rig(data, entity_model="none", chunk_seconds=60, **settings))


def search(rig, text, sources=WORDS_OF_ANY_KIND, scope=EVERYWHERE):
    """Return the hits that match, and the warnings."""
    finder = MeaningRetriever(backend_for(rig.app), text, sources, is_topic=True)
    return [hit for chance, hit in finder.find(scope, 10) if chance >= 0.5], " ".join(finder.warnings)


def quoted(rig, text, **options):
    hits, warnings = search(rig, text, **options)
    assert not warnings
    return [hit.words[0].text for hit in hits]


def test_a_passage_is_found_in_other_words_and_languages_and_opens_on_its_best_sentence(opened, indexed):
    with opened() as rig:
        for query in ("cost of living", "COST OF LIVING", "el coste de la vida", "生活成本上涨"):
            assert quoted(rig, query) == [PRICES], query
        (hit,), _ = search(rig, "cost of living")
        assert (hit.start, hit.moment()) == (0, (1.2, "00:00:01:05"))  # The seventh word begins the sentence.
        assert rig.app.blobs.get(hit.keyframe)

        assert quoted(rig, "aviation disaster") == ["Passenger jet crashes after take-off"]
        assert quoted(rig, "aviation disaster", sources=["speech"]) == []
        for scope in (SearchScope(runs=["another"]), SearchScope(min_length=5)):
            assert quoted(rig, "cost of living", scope=scope) == []
        # These are on a crawl, doubtful, a courtesy and nonsense.
        for query in ("football championship", "volcano erupting", "thank you", "asdfghjkl"):
            assert quoted(rig, query) == [], query

        rig.client.delete(indexed[1])
        assert quoted(rig, "cost of living") == []
        rig.reconciler.sweep()
        assert rig.app.meanings.count() == 0


def test_corrected_words_are_never_quoted_and_the_new_ones_follow_when_the_model_is_back(opened, indexed):
    flood = "The river has burst its banks and hundreds of homes are under water."
    with opened() as rig:
        sabotage(rig, MEANING, ModelError("The model is away."), times=1)
        rig.client.correct(indexed[1], line(rig.client, indexed[1], "afford"), flood)
        settle(rig)
        assert [len(quoted(rig, query)) for query in ("cost of living", "flooding", "aviation disaster")] == [0, 0, 1]
        rig.skipped_seconds += 600
        settle(rig)
        assert (quoted(rig, "flooding"), list(rig.client.edits(indexed[1]).refreshing)) == ([flood], [])


def test_a_lost_table_is_written_again_without_the_model(opened):
    with opened() as rig:
        (name,) = [name for name in rig.app.tables.names() if name.startswith("meanings")]
        rig.app.tables.drop(Table(name))
        model, rig.app.passage_encoder = rig.app.passage_encoder, pytest.fail
        assert quoted(rig, "cost of living") == []
        rig.reconciler.audit()
        rig.app.passage_encoder = model
        assert quoted(rig, "cost of living") == [PRICES]


def test_a_search_says_what_it_missed_until_another_model_has_been_through_the_video(opened, indexed, tmp_path):
    folder = tmp_path / "model"
    with opened(passage_model=str(folder)) as rig:
        missed = [], "1 of the videos were not fully searched by meaning. Reindex them."
        assert search(rig, "cost of living") == missed
        rig.client.reindex(indexed[1])
        rig.drain()
        assert search(rig, "cost of living") == missed
        assert len(rig.client.search('"their bills"')) == 1

        folder.symlink_to(download(meaning.DEFAULT_MODEL, meaning.FILES))
        rig.wait(60)
        assert quoted(rig, "cost of living") == [PRICES]

        folder.unlink()
        hits, warning = search(rig, "rising prices")
        assert (hits, "not by meaning" in warning, "download-model" in warning) == ([], True, True)


def test_a_library_without_words_never_asks_for_the_model(opened, indexed, tmp_path):
    with opened(passage_model=str(tmp_path / "nowhere")) as rig:
        rig.client.delete(indexed[1])
        video = scripted(rig, (), ()).client.index(write(tmp_path / "mute.mp4", scene("car", 10))).video
        rig.drain()
        assert rig.client.video(video.id).state != STATE_BLOCKED
        assert search(rig, "cost of living") == ([], "")
