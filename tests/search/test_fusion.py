"""How words rank among pictures. The expected orders are those of the manual's table."""

from rushes.search.paging import RankingCache
from rushes.search.query import Leaf, SearchRequest
from rushes.search.searcher import Searcher
from tests.search.library import EVERYTHING


def videos(page):
    return [hit.video_id for _, hit in page.hits]


def test_talk_of_a_dog_follows_the_pictures_of_one(archive):
    archive.shot("seen", 0, 4, dog=0.01)
    archive.say("said", 0, "we once had a dog")
    assert videos(archive.search("a dog")) == ["seen", "said"]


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


def test_a_name_lifts_the_shot_in_which_it_is_said(archive):
    archive.shot("anyone", 0, 4, lectern=0.031)
    archive.shot("named", 0, 4, lectern=0.03)
    archive.say("named", 1, "please welcome Meitner")
    page = archive.search("Meitner at a lectern")
    assert videos(page) == ["named", "anyone"]
    assert page.hits[0][1].sources == ("picture", "speech")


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
