"""A catalog whose terms were stored before letter forms and digits were normalised."""

from contextlib import closing

from alembic import command, config
from sqlalchemy import text

from rushes.store.catalog import Catalog
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import VideoFilter
from rushes.types.search import WHOLE_LIBRARY
from rushes.words.matching import WordQuery
from tests.upgrade.archives import unpack


def test_stored_terms_are_brought_up_to_date(tmp_path):
    location = unpack("revision-11", tmp_path) / "data" / "catalog.sqlite"
    with closing(Database(location)) as database:
        with database.writing() as connection:
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", "rushes.store.catalog:migrations")
            command.upgrade(alembic, "18")
            video = connection.scalar(text("SELECT id FROM videos WHERE serving_run_id IS NOT NULL"))
            old = {"id": video, "terms": " کتاب ۱۲ flooded "}
            connection.execute(text("UPDATE videos SET terms = :terms, title_terms = :terms WHERE id = :id"), old)
            connection.execute(text("UPDATE sources SET name_terms = :terms WHERE video_id = :id"), old)
            connection.execute(text("INSERT INTO items VALUES (:id, 'new', 'card', 0, 1, x'', :terms, 1)"), old)
            for key in ("کتاب", "كتاب", " کتاب كتاب "):
                row = text("INSERT INTO vocabulary_keys VALUES (99, :key, 1, 1, ' کتاب كتاب ', 1)")
                connection.execute(row, {"key": key})

        database.migrate()
        catalog = Catalog(database)
        for query in ('"كتاب 12"', "floods"):
            clauses = WordQuery.of(query).metadata_clauses()
            assert catalog.searchable.videos_saying(clauses, WHOLE_LIBRARY, 10) == [video]
            assert len(catalog.searchable.items_saying(clauses, WHOLE_LIBRARY, 10)) == 1
        for named in (VideoFilter(name="کتاب ۱۲"), VideoFilter(title="کتاب 12")):
            assert len(catalog.videos.serving_runs(named, WHOLE_LIBRARY)) == 1
        with database.reading() as connection:
            keys = connection.scalars(text("SELECT key FROM vocabulary_keys WHERE edition = 99")).all()
        assert sorted(keys) == [" كتاب كتاب ", "كتاب"]
