"""Fills PostgreSQL with made-up videos, modelled on a real one. A few of them have rows in the index too."""

from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg

from benchmarks import archives
from benchmarks.harness import Bench
from rushes.features.checkpoint import DEFAULT_MODEL
from rushes.store.catalog.backups import copy_catalog
from rushes.store.catalog.rows import field_digest
from rushes.store.index.bookmark import Bookmark
from rushes_services.pipeline.context import AppContext
from rushes_services.platform.settings import load

_INDEXED = 300  # videos, spread evenly through the dates and the folders
_DESKS = 20
_FILLED = ("videos", "sources", "runs", "steps", "fields", "languages")
_WORDS = ["news", "sport", "weather", "report", "tonight", "election", "harbour", "interview", "live", "special"]

# `n` counts the videos from 0. Their dates rise with it, and all else is scattered.
_MADE_UP = f"""
    CREATE TEMPORARY TABLE made AS
    SELECT n, id, is_indexed, words || ' episode ' || n AS title, 10 + n::bigint * 7919 %% 3590 AS seconds,
        words || ' episode ' || lpad(n::text, 10, '0') AS sort_name,
        '/archive/' || n %% {archives.FOLDERS} || '/' || n / 10000 || '/' || id || '.mxf' AS path,
        DATE '{archives.FIRST_DAY}' + (n::bigint * {archives.DAYS} / %(size)s)::int AS day
    FROM generate_series(0, %(size)s - 1) AS n
    LEFT JOIN unnest(%(places)s::int[], %(ids)s::text[]) AS indexed (place, known) ON place = n,
    LATERAL (
        SELECT coalesce(known, left(md5(n::text), 16)) AS id, known IS NOT NULL AS is_indexed,
            CASE WHEN n %% 5003 = 1 THEN 'lighthouse' ELSE (%(words)s::text[])[1 + n %% 97 %% 10] END
                || ' ' || translate(left(md5('a' || n %% 50021), 7), '0123456789', 'oitrnslmhu') AS words
    ) AS named
"""
# The values that differ from the real video's, for each table.
_VALUES = {
    "videos": {
        "number": "n + 1000",
        **dict.fromkeys(("id", "fingerprint", "run_id", "serving_run_id"), "made.id"),
        **dict.fromkeys(("file_date", "date", "last_date"), "day"),
        **dict.fromkeys(("terms", "title_terms"), "' ' || made.title || ' '"),
        "title": "made.title",
        "sort_name": "made.sort_name",
        "house_id": "'N-' || n",
        "house_id_folded": "'n-' || n",
        "duration": "seconds",
    },
    "sources": {
        "number": "n + 1000",
        "video_id": "made.id",
        "path": "made.path",
        "uri": "'file://' || made.path",
        "stem": "made.id",
        "name_terms": "' ' || made.title || '  n ' || n || ' ' || translate(made.path, '/.', '  ') || ' '",
    },
    "runs": {
        **dict.fromkeys(("id", "video_id"), "made.id"),
        "duration": "seconds",
        "folders": "replace(replace(folders::text, real.id, made.id), video_id, made.id)::json",
        "facts": "CASE WHEN is_indexed THEN %(indexed)s::json ELSE %(unindexed)s::json END",
        "touched": "1e9 + n",
    },
    "steps": {"folder": "replace(replace(folder, %(run)s, made.id), %(video)s, made.id)"},
}
_OTHER_ROWS = (
    f"INSERT INTO fields SELECT id, 'Desk', 'desk ' || n %% {_DESKS}, (%(desks)s::text[])[1 + n %% {_DESKS}] FROM made",
    "INSERT INTO languages SELECT id, CASE WHEN n %% 103 < 10 THEN 'cy' ELSE 'en' END FROM made",
    "INSERT INTO restrictions SELECT id, 0, true, false FROM made WHERE n %% 53 = 0",
    "INSERT INTO viewers SELECT video_id, false, 'investigations' FROM restrictions",
)


def fill(bench: Bench, library: Path, url: str, size: int) -> None:
    """Move a library of real clips into an empty database, and put `size` made-up videos in the clips' place."""
    with (
        archives.opened(library) as local,
        closing(AppContext(load({"data": str(library), "catalog": url}))) as app,
        psycopg.connect(url, autocommit=True, cursor_factory=psycopg.ClientCursor) as connection,
    ):
        real, *others = local.catalog.videos.sample(DEFAULT_MODEL, 1000)
        for video in others:
            local.catalog.intake.delete(video.id)
        app.catalog.database.migrate()
        copy_catalog(local.catalog.database, app.catalog.database)
        connection.execute("DELETE FROM runs WHERE state = 'retired'; DELETE FROM garbage; DELETE FROM announcements")
        ((facts,),) = connection.execute("SELECT facts FROM runs")
        values = {
            "size": size,
            "places": [number * (size // _INDEXED) + number % (size // _INDEXED) for number in range(_INDEXED)],
            "ids": list(map(archives.video_id, range(_INDEXED))),
            "words": _WORDS,
            "desks": [field_digest("Desk", f"desk {number}") for number in range(_DESKS)],
            "run": real.run.id,
            "video": real.id,
            "indexed": psycopg.types.json.Json(facts | {"keyframes": archives.SHOTS, "duration": 600}),
            "unindexed": psycopg.types.json.Json(facts | {"keyframes": 0}),
        }
        _load(connection, values)
        app.catalog.intake.delete(real.id)
        app.index.put(list(archives.made_up(bench, range(_INDEXED))))
        app.index.tidy()
        activity = app.catalog.activity
        app.bookmarks.save(Bookmark(activity.library_id(), activity.last_touched()))


def _load(connection: psycopg.Connection[Any], values: dict[str, object]) -> None:
    """Insert the rows. The indexes are made again afterwards, and no key is checked, which is many times quicker."""
    is_plain = "tablename = ANY(%s) AND indexname NOT IN (SELECT conname FROM pg_constraint)"
    indexes = connection.execute(f"SELECT indexname, indexdef FROM pg_indexes WHERE {is_plain}", [list(_FILLED)])
    definitions = dict(indexes.fetchall())
    connection.execute(f"DROP INDEX {', '.join(definitions)}; SET session_replication_role = replica")
    connection.execute(_MADE_UP, values)
    for table, own in _VALUES.items():
        columns = [column.name for column in connection.execute(f"SELECT * FROM {table} LIMIT 0").description or ()]
        listed = ", ".join(own.get(column, f'real."{column}"') for column in columns)
        order = "made.id" if table == "steps" else "n"
        connection.execute(f"INSERT INTO {table} SELECT {listed} FROM made, {table} AS real ORDER BY {order}", values)
    for statement in _OTHER_ROWS:
        connection.execute(statement, values)
    for table in ("videos", "sources"):
        connection.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'number'), max(number)) FROM {table}")
    for definition in definitions.values():
        connection.execute(definition)
    connection.execute("VACUUM ANALYZE")
