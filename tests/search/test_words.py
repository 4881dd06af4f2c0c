"""Names in other spellings, and the parts of a query that must not be ignored."""

from rushes.text.passages import STRIDE
from rushes.types.search import SearchScope


def videos(page):
    return [record.video_id for _, record in page.hits]


def test_the_typed_spelling_comes_first_and_the_answer_names_the_other(archive):
    archive.say("misheard", 0, "a speech by Lise Meitnerr")
    archive.say("right", 0, "a speech by Lise Meitner")
    page = archive.search("Lise Meitner")
    assert videos(page) == ["right", "misheard"]
    assert page.warnings == ('"Meitner" was found spelt "Meitnerr". Put it in quotes to find only your spelling.',)

    exact = archive.search('"Lise Meitner"')
    assert (videos(exact), exact.warnings) == (["right"], ())


def test_no_spelling_comes_from_outside_the_scope(archive):
    archive.say("secret", 0, "a visit by Churchill")
    archive.titles["secret"] = "Churchill at home"
    archive.say("open", 0, "the weather")
    assert '"Churchill"' in archive.search("Churchil").warnings[0]
    page = archive.search("Churchil", SearchScope({"open"}))
    assert (videos(page), page.warnings) == ([], ())


def test_a_misspelt_surname_is_found_without_the_rest_of_the_name(archive):
    archive.say("a", 0, "a visit by Churchill")
    archive.say("b", 0, "thanks to Premier Churchill")
    archive.say("somebody else", 0, "a visit by Randolph Churchill")
    assert videos(archive.search("Winston Churchil")) == ["a", "b"]


def test_logic_says_which_spelling_it_used(archive):
    archive.say("a", 0, "a visit by Churchill")
    assert '"Churchill"' in archive.search("Churchil OR a dog").warnings[0]


def test_a_title_is_found_by_another_form_or_spelling(archive):
    archive.titles |= {"a": "Cities flooded", "b": "Nelson Mandela is free", "c": "서울에서 열린 회의"}
    assert [videos(archive.search(query)) for query in ("city floods", "Nelson Mandella", "서울")] == [
        ["a"],
        ["b"],
        ["c"],
    ]


def test_titles_that_only_sound_alike_crowd_out_no_exact_one(archive):
    archive.titles |= {f"a{number}": "Pater note" for number in range(300)} | {"z": "Peter Knight"}
    assert videos(archive.search("Peter Knight", size=1)) == ["z"]


def test_the_end_of_a_long_query_counts(archive):
    archive.say("a", 0, "They met Meitner there")
    assert videos(archive.search("the " * STRIDE + "Meitner")) == ["a"]


def test_a_phrase_that_is_too_long_to_be_matched_whole_says_so(archive):
    said = " ".join(f"w{number}" for number in range(STRIDE + 5))
    archive.say("a", 0, said)
    page = archive.search(f'"{said}"')
    assert videos(page) == ["a"]
    assert f"first {STRIDE} words" in page.warnings[0]
