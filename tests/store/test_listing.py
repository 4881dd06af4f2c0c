"""Finding videos by name, sorting and counting them, and listing their folders, alike in SQLite and PostgreSQL."""

import random
from datetime import date
from fractions import Fraction
from functools import partial

import pytest

from rushes.store.catalog.history import Editor
from rushes.store.catalog.listing import Folder, SortBy
from rushes.store.catalog.metadata import write_metadata
from rushes.store.catalog.records import VideoFilter
from rushes.store.catalog.search_inputs import SearchInputs
from rushes.types.dates import PartialDate
from rushes.types.media import MediaInfo
from rushes.types.metadata import Metadata
from rushes.types.search import WHOLE_LIBRARY, SearchScope
from rushes.types.viewers import Viewer
from tests.store.test_catalog import admit, catalog, location  # noqa: F401

PETER = "/tv/Blue_Peter_1987.jpg"
PALACE = "/tv/news/Élysée.mxf"
NIGHT = "/tv/newsnight/part 2.mxf"
SIX = "/tv/news/1987/part-1.mxf"
TOKYO = "東京タワー.mp4"
CAMEL = "/tapes/x/BluePeterSpecial (?).mov"


@pytest.fixture
def library(catalog):  # noqa: F811
    for path in (PETER, PALACE, NIGHT, TOKYO, CAMEL):
        admit(catalog, path, path)
    admit(catalog, SIX, SIX, title="Six O\u2019Clock: Straße", house_id="N-17")
    return catalog


def paths(library, scope=WHOLE_LIBRARY, sort_by=SortBy.ADDED, **wanted):
    listed = library.listing.page(VideoFilter(**wanted), scope, 100, sort_by=sort_by)
    assert library.listing.count(VideoFilter(**wanted), scope) == len(listed)
    return [video.sources[0].path for video, _ in listed]


def test_names_match_by_words_whatever_the_case_accents_or_punctuation(library):
    expected = {
        "blue peter": [PETER, CAMEL],
        "1987, PETER blu": [PETER],
        "élysée": [PALACE],
        "ELYSEE": [PALACE],
        "e\u0301lyse\u0301e": [PALACE],
        "o'clock": [SIX],
        "oclock strasse": [SIX],
        "n17": [SIX],
        "six 1987": [SIX],
        "part 1": [SIX],
        "/news/": [PALACE, SIX],
        "東京": [TOKYO],
        "京東": [],
        "(?)": [CAMEL],
        "%": [],
        "blue paul": [],
        "\ufdfa " * 2000: [],
    }
    assert {typed: paths(library, name=typed) for typed in expected} == expected
    assert (paths(library, title="STRASSE six"), paths(library, title="1987")) == ([SIX], [])


def test_any_part_of_a_long_id_or_of_a_dotted_number_finds_its_file(catalog):  # noqa: F811
    shared = "060A2B340101010501010D4313000000A1B2C3D4E5F60718"  # Cameras' UMIDs begin alike.
    first, second, reel = f"/m/{shared}293A4B5C6D7E8F90.mxf", f"/m/{shared}FEDCBA9876543210.mxf", "/m/reel12.345.mov"
    for path in (first, second, reel):
        admit(catalog, path, path)
    expected = {f"{shared}FEDCBA9876543210": [second], "6d7e8f90": [first], shared: [first, second], "12.345": [reel]}
    assert {typed: paths(catalog, name=typed) for typed in expected} == expected


def test_a_name_follows_its_title_and_its_copies(library):
    video = library.copies.at(PETER)
    library.edits.describe(
        video.id, Editor("Ann"), lambda _: Metadata("Zoë's garden", transmission_date=PartialDate("1987-01-01"))
    )
    admit(library, "/restored/shed.jpg", PETER)
    assert paths(library, name="zoe shed") == paths(library, to_date=date(1990, 1, 1)) == [PETER]
    assert paths(library, sort_by=SortBy.NAME) == [CAMEL, PALACE, NIGHT, SIX, PETER, TOKYO]

    library.edits.describe(video.id, Editor("Ann"), lambda _: Metadata())
    admit(library, PETER, "other bytes")  # It is left with its second copy.
    assert paths(library, name="zoe") == []
    assert paths(library, sort_by=SortBy.NAME) == [PETER, CAMEL, PALACE, NIGHT, "/restored/shed.jpg", SIX, TOKYO]


def test_folders_are_whole_names_and_are_listed_a_level_at_a_time(library):
    def folders(parent, scope=WHOLE_LIBRARY):
        return library.listing.folders(parent, scope, 100)

    admit(library, "/tv/news/1987/again.mxf", SIX)
    assert paths(library, folder="/tv/news/") == [PALACE, SIX]
    assert folders("") == [Folder("/", 5)]
    assert folders("/") == [Folder("/tapes/x/", 1), Folder("/tv/", 4)]
    assert folders("/tv/") == [Folder("/tv/news/", 2), Folder("/tv/newsnight/", 1)]
    assert folders("/tv/newsnight/") == folders("/TV/") == []

    others = {video.id for video, _ in library.listing.page(VideoFilter(), WHOLE_LIBRARY, 9)} - {
        library.copies.at(NIGHT).id
    }
    with library.database.writing() as connection:
        write_metadata(connection, dict.fromkeys(others, Metadata(restrict_to=("legal",))))
    only_night = SearchScope(viewer=Viewer())
    assert (folders("", only_night), paths(library, only_night)) == ([Folder("/tv/newsnight/", 1)], [NIGHT])


def test_pages_in_any_order_give_each_video_once_even_as_those_shown_are_deleted(catalog):  # noqa: F811
    chance = random.Random(18)
    keys = {}
    for added in range(24):
        day = date(2001, 1, chance.randint(1, 4))
        episode = chance.choice([2, 9, 10])
        duration = chance.randint(1, 4) / 3
        run = admit(catalog, f"/{added}/{chance.choice('Ée')}pisode_{episode}.mxf", str(added)).video.run
        catalog.runs.describe(run.id, MediaInfo(1, 1, duration, Fraction(25), recorded=day), 0)
        values = {SortBy.ADDED: 0, SortBy.DATE: day, SortBy.NAME: episode, SortBy.DURATION: duration}
        keys[run.video_id] = {sort_by: (value, added) for sort_by, value in values.items()}

    for sort_by in SortBy:
        for descending in (False, True):
            order = {"sort_by": sort_by, "descending": descending}
            expected = sorted(keys, key=lambda video_id: keys[video_id][sort_by], reverse=descending)
            first = catalog.listing.page(VideoFilter(), WHOLE_LIBRARY, 5, skip=2, **order)
            last_shown, position = first[-1]
            catalog.intake.delete(last_shown.id)
            del keys[last_shown.id]
            rest = catalog.listing.page(VideoFilter(), WHOLE_LIBRARY, 100, after=position, **order)
            assert [video.id for video, _ in first + rest] == expected[2:]


def test_a_search_input_lasts_90_days_from_its_last_saving_and_the_oldest_make_room(catalog):  # noqa: F811
    clock = catalog.database.now
    inputs = SearchInputs(catalog.database, max_total_bytes=250_000)
    ids = {}
    for name in (b"a", b"b", b"a", b"c"):
        clock.time += 86_400
        ids[name], expires = inputs.save(name * 100_000)
    assert expires == clock.time + 90 * 86_400
    assert [inputs.find(digest) for digest in ids.values()] == [b"a" * 100_000, None, b"c" * 100_000]

    clock.time = expires - 1
    assert [name for name, digest in ids.items() if inputs.find(digest)] == [b"c"]
    inputs.remove_expired()
    clock.time = 0  # What was removed does not come back.
    assert [name for name, digest in ids.items() if inputs.find(digest)] == [b"c"]


@pytest.mark.parametrize("sort_by", SortBy)
def test_a_filtered_page_is_the_same_whether_its_videos_come_early_or_late_in_the_order(catalog, sort_by, monkeypatch):  # noqa: F811
    for number in range(70):
        admit(
            catalog, f"/{number // 10}/{number:02}.mxf", f"{number}", title=f"{number:02} {'third' * (number % 3 == 0)}"
        )

    def pages():
        wanted = [VideoFilter(folder=f"/{tens}/") for tens in (0, 3, 6, 9)] + [VideoFilter(title="third")]
        page = partial(catalog.listing.page, scope=WHOLE_LIBRARY, limit=2, sort_by=sort_by)
        listed = [
            page(each, descending=down, skip=skip) for each in wanted for down in (False, True) for skip in (0, 1)
        ]
        return [[int(video.metadata.title[:2]) for video, _ in each] for each in listed]

    whole = pages()
    assert whole[4:8] == [[30, 31], [31, 32], [39, 38], [38, 37]]
    monkeypatch.setattr("rushes.store.catalog.listing._MIN_WALKED", 0)
    assert pages() == whole
