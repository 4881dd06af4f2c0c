"""How words rank among pictures. The expected orders are those of the manual's table."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rushes.concepts.query_kinds import QueryKind
from rushes.search.fusion import FusedRetriever
from rushes.search.paging import RankingCache
from rushes.search.query import Leaf, Picture, SearchRequest
from rushes.search.retrievers import ListRetriever
from rushes.search.searcher import Searcher
from rushes.types.hits import KeyframeRecord, NearMiss
from tests.search.library import EVERYTHING, THINGS, Library, places


def videos(page):
    return [hit.video_id for _, hit in page.hits]


def test_talk_of_a_dog_follows_the_pictures_of_one(archive):
    archive.shot("seen", 0, 4, dog=0.01)
    archive.say("said", 0, "we once had a dog")
    assert videos(archive.search("a dog")) == ["seen", "said"]


def test_talk_is_no_surer_for_having_both_the_words_and_their_meaning(archive):
    archive.shot("seen", 0, 4, dog=0.01)
    archive.say("said", 0, "we once had a dog")
    archive.discuss("said", 0, 2, dog=0.9)
    assert videos(archive.search("a dog")) == ["seen", "said"]


def test_the_very_words_of_a_title_come_before_a_picture_of_part_of_it(archive):
    archive.shot("seen", 0, 4, dog=0.01)
    archive.titles["titled"] = "Dog star rising"
    assert videos(archive.search("dog star rising")) == ["titled", "seen"]


def test_a_quotation_comes_before_the_pictures(archive):
    archive.shot("seen", 0, 4, dog=0.2)
    archive.say("said", 0, "and so every dog must have its day at last")
    page = archive.search("every dog must have its day")
    assert videos(page) == ["said", "seen"]
    assert page.hits[0][0] > 0.5


def test_a_phrase_in_quotes_matches_alone_and_needs_no_encoder(archive):
    archive.shot("seen", 0, 4, dog=0.2)
    archive.say("exact", 0, "a black dog barked")
    archive.say("loose", 0, "the dog was black")
    assert (videos(archive.search('"black dog"')), archive.calls["encoder"]) == (["exact"], 0)


def test_a_name_and_a_thing_that_is_seen_find_the_moment_that_has_both(archive):
    archive.shot("anyone", 0, 4, lectern=0.05)
    archive.shot("named", 10, 14, lectern=0.03)
    archive.shot("named", 300, 304, lectern=0.05)
    archive.say("named", 5, "Lise Meitner", "screen")
    page = archive.search("Lise Meitner at a lectern")
    assert places(page) == [("named", 10, 14)]
    assert page.hits[0][1].sources == ("picture", "screen")


def test_a_look_alike_is_only_a_near_miss(archive):
    archive.shot("anyone", 0, 4, lectern=0.2)
    assert archive.found("Otto Hahn at a lectern") == []
    ((score, hit),) = archive.search("Otto Hahn at a lectern", rank_all=True).hits
    assert (isinstance(hit, NearMiss), score <= 0.5) == (True, True)


def test_nonsense_matches_no_picture_but_is_found_where_it_is_written(archive):
    archive.kinds["dog_0042"] = QueryKind.NONSENSE
    archive.shot("seen", 0, 4, dog=0.2)
    archive.titles["titled"] = "dog_0042"
    assert videos(archive.search("dog_0042")) == ["titled"]


def test_a_word_that_is_spelt_on_screen_is_not_thereby_shown(archive):
    archive.shot("spelt", 0, 4, dog=0.02)
    archive.say("spelt", 0, "Dog licences to go", "screen")
    archive.shot("shown", 0, 4, dog=0.01)
    assert videos(archive.search("dog", sources=("picture",))) == ["shown"]
    assert [hit.sources for _, hit in archive.search("dog").hits[1:]] == [("screen",)]


def test_a_picture_and_words_at_one_moment_are_likelier_than_either(archive):
    archive.shot("both", 0, 4, dog=0.01)
    archive.say("both", 1, "what a dog")
    archive.shot("seen", 0, 4, dog=0.012)
    archive.say("said", 1, "what a dog")
    assert videos(archive.search("dog")) == ["both", "seen", "said"]


def test_the_very_words_come_before_a_passage_that_only_means_them(archive):
    archive.kinds["dog licences"] = QueryKind.TOPIC
    archive.discuss("meant", 0, 20, dog=0.9)
    archive.say("said", 0, "the cost of dog licences")
    assert videos(archive.search("dog licences")) == ["said", "meant"]


@given(others=st.lists(st.floats(-0.1, 0.1), max_size=150))
def test_a_score_does_not_depend_on_what_else_is_in_the_library(others):
    archive = Library()
    archive.shot("a", 0, 4, dog=0.004)
    ((alone, _),) = archive.search("dog").hits
    for place, margin in enumerate(others):
        archive.shot("other", place, place + 1, dog=margin)
    assert [score for score, hit in archive.search("dog", size=200).hits if hit.video_id == "a"] == [alone]


def test_a_photo_does_not_override_a_phrase_in_quotes(archive):
    archive.embed_picture = lambda image: (np.array([thing == "dog" for thing in THINGS], np.float32), set())
    for video in ("silent", "said"):
        archive.shot(video, 0, 4, dog=0.9)
    archive.say("said", 1, "not a day longer")
    assert videos(archive.search(Picture(b"", Leaf("text", '"not a day longer"')))) == ["said"]
    assert videos(archive.search(Picture(b"", Leaf("text", "day")), sources=("speech",))) == ["said"]


def test_words_on_several_tracks_at_once_are_one_hit(archive):
    for source in ("speech", "screen", "subtitle"):
        archive.say("a", 10, "Lise Meitner", source)
    ((_, hit),) = archive.search("Lise Meitner").hits
    assert hit.sources == ("screen", "subtitle", "speech")


def test_only_the_chosen_sources_are_searched(archive):
    archive.shot("seen", 0, 4, dog=0.2)
    archive.say("said", 0, "a dog")
    archive.titles["titled"] = "Dog days"
    assert videos(archive.search("dog")) == ["seen", "said", "titled"]
    assert [videos(archive.search("dog", sources=(source,))) for source in ("picture", "speech", "metadata")] == [
        ["seen"],
        ["said"],
        ["titled"],
    ]


def test_the_backend_names_the_tracks_and_their_order_among_equals(archive):
    tracks = ("speech", "subtitle", "screen", "sign language", "audio description")
    for track in tracks:
        archive.say(track, 0, "Lise Meitner", track)
    searcher = Searcher(archive.backend(tracks), RankingCache())
    assert videos(searcher.search(SearchRequest(Leaf("text", "Lise Meitner")), EVERYTHING, 9)) == list(tracks[::-1])


def fused(shots, words, limit):
    def retriever(hits):
        return ListRetriever(
            [(score, KeyframeRecord(run, run, "", start, "", start, end, "")) for run, start, end, score in hits]
        )

    hits = FusedRetriever(retriever(shots), retriever(words)).find(EVERYTHING, limit)
    return [(hit.run_id, hit.start) for _, hit in hits]


def test_a_sentence_across_a_cut_costs_neither_shot_its_hit():
    assert fused([("a", 0, 10, 0.6), ("a", 10, 20, 0.9)], [("a", 8, 12, 0.75)], 10) == [("a", 10), ("a", 0)]


def test_one_moment_is_one_hit_at_any_depth_and_every_page_agrees():
    shots = [(f"{number:03}", 50, 70, 0.9 - number / 1000) for number in range(300)]
    words = [(f"{number:03}", 61, 65, 0.6 + number / 900) for number in range(300)]
    everything = fused(shots, words, 1000)
    assert sorted(run for run, _ in everything) == [run for run, *_ in shots]
    assert all(fused(shots, words, limit) == everything[:limit] for limit in (1, 120, 250))
