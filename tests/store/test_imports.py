"""A catalogue's rows, the records that they make, and the report, alike in SQLite and PostgreSQL."""

from dataclasses import replace
from datetime import date

import pytest

from rushes.store.catalog.backups import count_rows
from rushes.store.catalog.history import Editor
from rushes.store.catalog.imports import Effect, Import
from rushes.store.catalog.records import Lack, Outcome, VideoFilter
from rushes.types.dates import PartialDate
from rushes.types.metadata import CatalogueRow, Metadata
from rushes.types.search import WHOLE_LIBRARY
from rushes_services.api.requests import word_clauses
from tests.store.test_catalog import admit, catalog, location  # noqa: F401

CREATED, CHANGED, UNCHANGED, REFUSED = Effect


def row(house_id="", title="", day=None, file="", **fields):
    return CatalogueRow(f"row {house_id or file}", Metadata(title, house_id, day and PartialDate(day), fields), file)


class Library:
    def __init__(self, catalog):  # noqa: F811
        self.catalog = catalog

    def imported(self, *rows, dry_run=False):
        return Import(self.catalog.database, Editor("import"), WHOLE_LIBRARY, "/lists", dry_run=dry_run).add(rows)

    def effects(self, *rows, **how):
        return [result.effect for result in self.imported(*rows, **how)]

    def videos(self, words="", **more):
        wanted = VideoFilter(words=word_clauses(words), **more)
        return [video for video, _ in self.catalog.listing.page(wanted, WHOLE_LIBRARY, 100)]

    def house_ids(self, **wanted):
        return [video.metadata.house_id for video in self.videos(**wanted)]

    def edit(self, video, **values):
        self.catalog.edits.describe_many(
            [video.id], Editor("editor"), lambda saved: replace(saved, **values), dry_run=False
        )


@pytest.fixture
def library(catalog):  # noqa: F811
    return Library(catalog)


def test_rows_find_their_videos_by_house_id_or_file_and_the_rest_become_records(library):
    admit(library.catalog, "/tv/a.mxf", "a", house_id="n-1")
    for path in ("/tv/news/b.mxf", "/tv/sport/b.mxf", "/tv/T3.mov"):
        admit(library.catalog, path, path)
    rows = [row("N-1", "One"), row("N-2", "Two", file="X:\\Sport\\B.MXF"), row("T3", "Three"), row("T4", "Four")]
    before = count_rows(library.catalog.database)
    assert library.effects(*rows, dry_run=True) == [CHANGED, CHANGED, CHANGED, CREATED]
    assert count_rows(library.catalog.database) == before

    assert library.effects(*rows) == [CHANGED, CHANGED, CHANGED, CREATED]
    titles = {video.sources[0].path: video.metadata.title for video in library.videos()}
    assert titles == {
        "/tv/a.mxf": "One",
        "/tv/news/b.mxf": "",
        "/tv/sport/b.mxf": "Two",
        "/tv/T3.mov": "Three",
        "": "Four",
    }

    after = count_rows(library.catalog.database)
    assert library.effects(*rows) == [UNCHANGED] * 4
    assert count_rows(library.catalog.database) == after


def test_a_row_that_could_mean_two_videos_describes_neither(library):
    for path in ("/tv/news/b.mxf", "/tv/sport/b.mxf"):
        admit(library.catalog, path, path)
    unclear, other = library.imported(row(title="Which?", file="b.mxf"), row("T1"))
    assert (unclear.effect, other.effect) == (REFUSED, CREATED)
    assert "could mean 2 videos" in unclear.text
    assert {video.metadata.title for video in library.videos()} == {""}


def test_an_editors_work_outlasts_later_imports_and_the_rest_follows_the_table(library):
    library.imported(row("T1", "Harbuor", "1987", Shelf="1"))
    library.edit(*library.videos(), title="Harbour", transmission_date=None)
    (result,) = library.imported(row("T1", "Harbuor", "1988", Shelf="2"))
    assert result.is_overruled
    assert [video.metadata for video in library.videos()] == [Metadata("Harbour", "T1", None, {"Shelf": "2"})]


@pytest.mark.parametrize(
    ("awaited", "path", "given"),
    [("", "/in/t-1.mxf", {}), ("D:\\in\\reel.mxf", "/mnt/in/reel.mxf", {}), ("", "/in/x.mxf", {"house_id": "t-1"})],
)
def test_a_record_keeps_its_id_and_its_words_when_its_media_arrives(library, awaited, path, given):
    library.imported(row("T-1", "Harbour", "1987-03", awaited, Description="Trawlers unload"), row("T-2"))
    record, _ = library.videos()
    admission = admit(library.catalog, path, **given)
    (video,) = library.videos(words="trawler")
    assert (admission.outcome, video.id, video.has_media) == (Outcome.JOINED, record.id, True)
    assert (video.metadata.title, video.date, [source.path for source in video.sources]) == (
        "Harbour",
        "1987-03",
        [path],
    )
    assert library.house_ids(lacks=frozenset([Lack.MEDIA])) == ["T-2"]


def test_a_photo_of_a_tapes_box_is_not_its_media(library):
    library.imported(row("T-1"))
    assert admit(library.catalog, "/in/T-1.jpg").outcome is Outcome.NEW


def test_partial_dates_filter_as_ranges(library):
    days = ["1987", "1987-03", "1987-03-25", "1975~", "197X", "1985/1987", None]
    library.imported(*(row(str(day), day=day) for day in days))
    assert library.house_ids(from_date=date(1987, 3, 26), to_date=date(1987, 3, 26)) == ["1987", "1987-03", "1985/1987"]
    assert library.house_ids(from_date=date(1976, 12, 31), to_date=date(1980, 1, 1)) == ["1975~", "197X"]
    assert library.house_ids(from_date=date(1977, 1, 1), to_date=date(1980, 1, 1)) == ["197X"]
    assert library.house_ids(to_date=date(1969, 12, 31)) == []


def test_words_find_a_record_in_any_form_and_follow_its_changes(library):
    library.imported(
        row("A", "Die Brücke", Description="Miners marched"), row("B", "Miner's wife"), row("C", "東京タワー")
    )
    found = {
        words: library.house_ids(words=words) for words in ("miner", "marching miners", "BRUCKE", "東京", '" OR *')
    }
    assert found == {"miner": ["A", "B"], "marching miners": ["A"], "BRUCKE": ["A"], "東京": ["C"], '" OR *': []}
    first, second, _ = library.videos()
    library.edit(first, fields={})
    library.catalog.intake.delete(second.id)
    assert library.house_ids(words="miner") == []


def test_the_report_counts_each_group_and_what_it_lacks(library):
    admit(library.catalog, "/tv/six.mxf", fields={"Desk": "News"})
    admit(library.catalog, "sent.mp4", "sent")
    library.imported(row("A", day="1987-03", Desk="News"), row("B", day="1987"), row("C", day="197X"), row("D"))

    def counted(by):
        total, groups = library.catalog.reports.count(VideoFilter(), WHOLE_LIBRARY, by)
        assert (total.items, total.lacking[Lack.MEDIA], total.lacking[Lack.DATE]) == (6, 4, 3)
        return {group.name: group.items for group in groups}

    assert counted("decade") == {"1980s": 2, "1970s": 1, "2020s": 2, "": 1}
    assert counted("year") == {"1987": 2, "197X": 1, "2020": 2, "": 1}
    assert counted("DESK") == {"News": 2, "": 4}
    assert counted("state") == {"no_media": 4, "indexing": 2}
    assert counted("folder") == {"/tv/": 1, "": 5}
    assert counted("date_source") == {"metadata": 3, "modified": 2, "none": 1}
    assert counted("language") == {"": 6}
