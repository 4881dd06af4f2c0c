"""Defines the tables. A change here needs a migration; a test holds the two together.

Times are seconds since 1970. A `folded` column holds its neighbour with letter case removed, because
the two databases disagree on how to do that.
"""

from datetime import date

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    false,
    text,
)

REVISION = "26"
NO_DATE = date.min

CodePointText = Text().with_variant(Text(collation="C"), "postgresql")  # It sorts alike in the two databases.
_Serial = BigInteger().with_variant(Integer, "sqlite")
_BLOCKED = text("recheck IS NOT NULL")

tables = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})

videos = Table(
    "videos",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("fingerprint", Text, nullable=False, unique=True),
    Column("size", BigInteger, nullable=False),
    Column("created", Double, nullable=False),
    Column("file_date", Date, nullable=False),  # of recording, as far as that is known; NO_DATE for a record
    Column("date_source", Text, nullable=False, server_default="modified"),  # of that
    Column("transmitted", Text, nullable=False, server_default=""),  # its transmission date, which may be partial
    Column("title", Text, nullable=False),
    Column("house_id", Text, nullable=False),
    Column("house_id_folded", Text, nullable=False, index=True),
    Column("run_id", Text, nullable=False, index=True),  # empty for a record with no media
    Column("serving_run_id", Text, index=True),
    Column("terms", Text, nullable=False, server_default=""),  # of its metadata, each between spaces; see term_index.py
    Column("subtitles", Text, nullable=False, server_default=""),  # a digest of its subtitle files
    Column("copies", Integer, nullable=False, server_default="0"),  # how many sources it has
    Column("sketch", JSON(none_as_null=True)),  # samples of its bytes; a video from revision 11 may lack them
    Column("layout", JSON(none_as_null=True)),  # of a camera's clip that is in several files
    Column("away", Boolean, nullable=False, server_default=false()),
    Column("controls", JSON(none_as_null=True)),  # the part of its metadata that is its embargo, restriction and rights
    Column("rights_status", Text, nullable=False, server_default="", index=True),
    Column("deleted", Double, index=True),  # when it was put in the trash
    Column("is_held", Boolean, nullable=False, server_default=false()),  # It is on legal hold.
    # Lists are filtered and sorted by these. listing_keys.py keeps all but the last up to date.
    Column("title_terms", Text, nullable=False, server_default=""),
    Column("sort_name", CodePointText, nullable=False, server_default=""),
    Column("date", Date),  # the first day of its transmission date, or else its file's date
    Column("last_date", Date),
    Column("duration", Double, nullable=False, server_default="0"),  # as it was last decoded
    Index(None, "date", "number", postgresql_include=["id", "last_date"]),
    Index(None, "last_date", "date"),
    Index(None, "sort_name", "number", postgresql_include=["id"]),
    Index(None, "duration", "number", postgresql_include=["id"]),
    sqlite_autoincrement=True,
)

fields = Table(
    "fields",
    tables,
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("digest", Text, nullable=False, index=True),  # of the folded name and value
)

# The videos that came when another had the same bytes. Their own fingerprints end with "#" and their id.
twin_fingerprints = Table(
    "twin_fingerprints",
    tables,
    Column("video_id", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False, index=True),
)

# A row for each video that is hidden from somebody. It outlives its video, as do the clips in bins that it hides.
restrictions = Table(
    "restrictions",
    tables,
    Column("video_id", Text, primary_key=True),
    Column("embargo_end", Double, nullable=False, index=True),  # 0 if it has none, or that has lifted
    Column("is_restricted", Boolean, nullable=False),
    Column("is_deleted", Boolean, nullable=False),
)

viewers = Table(
    "viewers",
    tables,
    Column("video_id", ForeignKey("restrictions.video_id", ondelete="CASCADE"), primary_key=True),
    Column("of_embargo", Boolean, primary_key=True),  # The group is let past the embargo, and not the restriction.
    Column("name_folded", Text, primary_key=True),
)

# Where a video reuses the footage of one that has rights to pass on. The rights outlive that source.
reuses = Table(
    "reuses",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("source_id", Text, nullable=False, index=True),
    Column("reuse", JSON, nullable=False),
    sqlite_autoincrement=True,
)

# The videos whose rows in the table above are out of date.
rights_queue = Table(
    "rights_queue",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), nullable=False, unique=True),
    Column("is_unchecked", Boolean, nullable=False),  # Its own footage has never been looked for in the sources.
    Column("due", Double, nullable=False, index=True),
    sqlite_autoincrement=True,
)

# Named tokens, and the sessions of people who have signed in.
credentials = Table(
    "credentials",
    tables,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("account", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("groups", JSON, nullable=False),
    Column("created", Double, nullable=False),
    Column("expires", Double),
    Column("used", Double),
    Column("is_revoked", Boolean, nullable=False),
    Column("renew_at", Double),  # when the provider must next be asked about the person
    Column("sealed", Text, nullable=False),  # the provider's refresh token, under a key that only the client has
)

# Triggers refuse any change to a row.
audit_events = Table(
    "audit_events",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("time", Double, nullable=False, index=True),
    Column("who", Text, nullable=False),
    Column("action", Text, nullable=False, index=True),
    Column("video_id", Text, nullable=False, index=True),
    Column("video_name", Text, nullable=False),
    Column("detail", Text, nullable=False),
    sqlite_autoincrement=True,
)

sources = Table(
    "sources",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), nullable=False),
    Column("path", Text, nullable=False),
    Column("uri", Text, nullable=False),
    Column("stamp", Text, nullable=False),
    Column("uploaded", Boolean, nullable=False),
    Column("replaced", Boolean, nullable=False, server_default=false()),  # Other bytes are at this path now.
    Column("name_terms", Text, nullable=False, server_default=""),  # of its video's title and house id, and its path
    Column("stem", Text, nullable=False, server_default="", index=True),  # of its file's name, folded
    Index(None, "video_id", "number"),
    Index(None, "path", postgresql_using="hash"),  # A long path is too much for a B-tree there.
)

subtitle_files = Table(
    "subtitle_files",
    tables,
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
    Column("place", Text, primary_key=True),  # as a rule a digest of `beside`; subtitles.py has the others
    Column("name_folded", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("beside", Text, nullable=False),  # the path of the copy that it lay beside; nothing if it was sent
    Column("digest", Text, nullable=False),
    Column("problem", Text, nullable=False),
    Column("written", Double, nullable=False),
    Column("data", LargeBinary, nullable=False),  # compressed
)

items = Table(
    "items",
    tables,
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False, index=True),
    Column("start", Double, nullable=False),
    Column("end", Double, nullable=False),
    Column("body", LargeBinary, nullable=False),
    Column("terms", Text, nullable=False),  # as a video's
    Column("revision", BigInteger, nullable=False),
)

changes = Table(
    "changes",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("author", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("summary", Text, nullable=False),
    Column("undoes", BigInteger, nullable=False),
    Column("steps", JSON(none_as_null=True)),  # each thing that it touched, before and after
    Column("client", Text, nullable=False, server_default=""),  # tells apart authors of one name
    Column("request_id", Text, nullable=False, server_default=""),
    sqlite_autoincrement=True,
)

refreshes = Table(
    "refreshes",
    tables,
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
    Column("stage", Text, primary_key=True),
    Column("change", BigInteger, nullable=False),  # the latest that touched the video's corrections
    Column("requested", Double, nullable=False),
    Column("due", Double, index=True),  # when next to send its task; nothing once the stage has taken the change in
)

languages = Table(
    "languages",
    tables,
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
    Column("language", Text, primary_key=True, index=True),
)

# Where each person and each sound is.
named_ranges = Table(
    "named_ranges",
    tables,
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("name_folded", CodePointText, primary_key=True),
    Column("start", Double, primary_key=True),
    Column("end", Double, nullable=False),
    Column("name", Text, nullable=False),
    Column("score", Double, nullable=False),
    Column("run_id", Text, nullable=False),  # The row counts only while this run serves.
    Column("hit", JSON, nullable=False),
    Index(None, "kind", "name_folded", "score"),
)

# The videos whose rows in the two tables above are out of date.
facet_queue = Table(
    "facet_queue",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), nullable=False, unique=True),
    sqlite_autoincrement=True,
)

# Each name that an editor has said is another's, with the name that the person goes by.
person_names = Table(
    "person_names",
    tables,
    Column("name_folded", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("person", Text, nullable=False),
    Column("person_folded", Text, nullable=False, index=True),
)

# These embeddings are biometric data, and are stored nowhere else. The table is empty unless recognition is on.
voices = Table(
    "voices",
    tables,
    Column("folder", Text, primary_key=True),  # of the turns that it was heard in
    Column("number", Integer, primary_key=True),
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("seconds", Double, nullable=False),
    Column("start", Double, nullable=False),  # of its longest turn
    Column("end", Double, nullable=False),
    Column("embedding", LargeBinary, nullable=False),
    Column("name", Text),  # from a banner or an editor; empty if they show that it is of nobody known, or of several
    Column("name_folded", Text, index=True),
    Column("recognised", JSON(none_as_null=True)),  # the name that it has from another voice
    Column("recognised_folded", Text, index=True),
    Column("example_folder", Text, index=True),  # of that other voice
)

# The people whose voices are never kept, and a moment of each voice that was erased.
erased_people = Table("erased_people", tables, Column("name_folded", Text, primary_key=True))

erased_voices = Table(
    "erased_voices",
    tables,
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
    Column("time", Double, primary_key=True),
)

taught_sounds = Table(
    "taught_sounds",
    tables,
    Column("name_folded", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("right_marks", Integer, nullable=False),
    Column("wrong_marks", Integer, nullable=False),
    Column("weights", LargeBinary, nullable=False),
    Column("examples", LargeBinary, nullable=False),
)

sightings = Table(
    "sightings",
    tables,
    Column("place", Text, primary_key=True),  # a digest of the URI
    Column("stamp", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
)

# A run outlives its video for a time, so that a worker who comes late can still clear up after it.
runs = Table(
    "runs",
    tables,
    Column("id", Text, primary_key=True),
    Column("video_id", Text, nullable=False, index=True),
    Column("recipe", JSON, nullable=False),
    Column("model", Text, nullable=False),
    Column("lane", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("error", Text, nullable=False),
    Column("folders", JSON, nullable=False),
    Column("facts", JSON(none_as_null=True)),
    Column("duration", Double),
    Column("decoded", Double, nullable=False),
    Column("finished", Double),  # the share that is done of its proxy
    Column("passages", Integer),  # its rows in the index of words
    Column("fallbacks", JSON(none_as_null=True)),  # earlier results that it has yet to make again
    Column("outgrown", Boolean, nullable=False, server_default=false()),  # Its file has grown since.
    Column("blocked_since", Double),
    Column("recheck", Double),  # when next to look whether what blocks it is back
    Column("started", Double, nullable=False),
    Column("touched", Double, nullable=False),
    Index(None, "state", "touched"),
    Index(None, "touched", "id"),
    Index(None, "model", "state"),
    Index(None, "lane", "state"),
    Index(None, "recheck", sqlite_where=_BLOCKED, postgresql_where=_BLOCKED),
)

# What the steps alone do not tell. A stage that is simply waiting, or simply done, has no row.
stage_notes = Table(
    "stage_notes",
    tables,
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("stage", Text, primary_key=True),
    Column("state", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("warnings", JSON, nullable=False),
    Column("provisional", Boolean, nullable=False),
    Column("lacking", Text),
    Index(None, "state", "provisional", "stage"),
)

steps = Table(
    "steps",
    tables,
    Column("folder", Text, primary_key=True),
    Column("chunk", Integer, primary_key=True),
)

attempts = Table(
    "attempts",
    tables,
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("stage", Text, primary_key=True),
    Column("chunk", Integer, primary_key=True),
    Column("count", Integer, nullable=False),
)

recordings = Table(
    "recordings",
    tables,
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), primary_key=True),
    Column("state", Text, nullable=False, index=True),
    Column("channel", Text, nullable=False),
    Column("heard", Double, nullable=False),
    Column("recording", JSON, nullable=False),
    Index(None, "channel", "heard"),
)

# The next three tables belong to a recording's live run, and are emptied when that is retired.
segments = Table(
    "segments",
    tables,
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("end", Double, primary_key=True),
    Column("start", Double, nullable=False),
    Column("keyframe", Double),
    Column("key", Text, nullable=False),  # of its blob
)

findings = Table(
    "findings",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("start", Double, nullable=False),
    Column("end", Double, nullable=False),
    Column("body", JSON, nullable=False),
    Index(None, "run_id", "kind", "end"),
    sqlite_autoincrement=True,
)

cursors = Table(
    "cursors",
    tables,
    Column("run_id", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("turn", Integer, nullable=False),
    Column("position", Double, nullable=False),
    Column("settled", Double, nullable=False),
)

# The channels in the recorder's settings, without their addresses, so that every process knows of them.
channels = Table(
    "channels",
    tables,
    Column("name", Text, primary_key=True),
    Column("is_always_on", Boolean, nullable=False),
    Column("profile", Text, nullable=False),
    Column("problem", Text, nullable=False),
)

leases = Table(
    "leases",
    tables,
    Column("name", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("until", Double, nullable=False),
)

garbage = Table(
    "garbage",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("folder", Text),
    Column("run_id", Text),
    Column("due", Double, nullable=False, index=True),
    sqlite_autoincrement=True,
)

announcements = Table(
    "announcements",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("announcement", JSON, nullable=False),
    sqlite_autoincrement=True,
)

# The webhooks in the settings, so that whichever process changes the library can queue their deliveries.
subscriptions = Table(
    "subscriptions",
    tables,
    Column("type", Text, primary_key=True),  # of event
    Column("webhook", Text, primary_key=True),
)

deliveries = Table(
    "deliveries",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("webhook", Text, nullable=False),
    Column("id", Text, nullable=False),  # of its event
    Column("type", Text, nullable=False),
    Column("video_id", Text, nullable=False, index=True),  # A delivery outlives its video.
    Column("detail", JSON(none_as_null=True)),
    Column("created", Double, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("result", Text, nullable=False),
    Column("due", Double, nullable=False),  # for its next attempt; once it has ended, when that was
    Index(None, "webhook", "state", "due", "number"),
    sqlite_autoincrement=True,
)

backups = Table(
    "backups",
    tables,
    Column("id", Text, primary_key=True),
    Column("started", Double, nullable=False),
    Column("held_until", Double),  # No garbage is swept before this. It is unset once the backup is complete.
)

concepts = Table(
    "concepts",
    tables,
    Column("name_folded", Text, primary_key=True),
    Column("concept", JSON, nullable=False),
)

programmes = Table(
    "programmes",
    tables,
    Column("name_folded", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("profile", LargeBinary, nullable=False),
)

vocabularies = Table(
    "vocabularies",
    tables,
    Column("edition", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("name_folded", Text, nullable=False),
    Column("state", Text, nullable=False),  # loading, live or retired
    Column("entries", Integer, nullable=False),
    Column("touched", Double, nullable=False),
    sqlite_autoincrement=True,
)

vocabulary_entries = Table(
    "vocabulary_entries",
    tables,
    Column("edition", Integer, primary_key=True),
    Column("entry", Integer, primary_key=True),
    Column("uri", Text, nullable=False),
    Column("texts", JSON, nullable=False),
)

# A label has a row for each of its terms, and one for all of them. Keys sort by code point, so a prefix is a range.
vocabulary_keys = Table(
    "vocabulary_keys",
    tables,
    Column("edition", Integer, primary_key=True),
    Column("key", CodePointText, primary_key=True),
    Column("label", Integer, primary_key=True),
    Column("entry", Integer, nullable=False),
    Column("terms", Text, nullable=False),  # as a video's
    Column("preferred", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

models = Table(
    "models",
    tables,
    Column("name", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),
)

jobs = Table(
    "jobs",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("key", Text, nullable=False),  # random; it names the job's blobs, and the model that it trains
    Column("state", Text, nullable=False, index=True),
    Column("step", Text, nullable=False),
    Column("progress", Double, nullable=False),
    Column("error", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("switches", JSON, nullable=False),
    Column("kind", Text, nullable=False, server_default="concept"),  # of its detectors
    Column("author", Text, nullable=False, server_default=""),
    Column("names", JSON, nullable=False, server_default="[]"),  # of its detectors; a job from revision 11 has none
    Column("request_id", Text, nullable=False, server_default="", index=True),
    Column("created", Double, nullable=False),
    Column("touched", Double, nullable=False),
    sqlite_autoincrement=True,
)

# A job has these while it scores the library.
job_parts = Table(
    "job_parts",
    tables,
    Column("job", ForeignKey("jobs.number"), primary_key=True),
    Column("model", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("count", Integer, nullable=False),
    Column("progress", Double, nullable=False),
    Column("until", Double, nullable=False),  # It is in a worker's hands until then.
    Column("is_leaders", Boolean, nullable=False),
)

detectors = Table(
    "detectors",
    tables,
    Column("name_folded", Text, primary_key=True),
    Column("version", ForeignKey("jobs.number"), primary_key=True),
    Column("encoder", Text, nullable=False),
    Column("active", Boolean, nullable=False),
    Column("replaced", Integer),  # the version that served until this was trained
    Column("summary", JSON, nullable=False),
)

occurrences = Table(
    "occurrences",
    tables,
    Column("name_folded", Text, primary_key=True),
    Column("version", _Serial, primary_key=True),
    Column("folder", Text, primary_key=True, index=True),  # of the embeddings that it was found in
    Column("start", Double, primary_key=True),
    Column("length", Double, nullable=False),
    Column("video_id", Text, nullable=False),
    Column("score", Double, nullable=False),
    Column("moment", JSON, nullable=False),
    ForeignKeyConstraint(
        ["name_folded", "version"], ["detectors.name_folded", "detectors.version"], ondelete="CASCADE"
    ),
    Index(None, "name_folded", "version", "score"),
)

matches = Table(
    "matches",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("created", Double, nullable=False, index=True),
    Column("sent", Boolean, nullable=False, index=True),
    Column("match", JSON, nullable=False),
    Column("search_id", Text),  # of the saved search that raised it; nothing for a detector's
    Index(None, "search_id", "number"),
    sqlite_autoincrement=True,
)

saved_searches = Table(
    "saved_searches",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("name_folded", Text, nullable=False),
    Column("owner", Text, nullable=False, index=True),  # the account that saved it
    Column("author", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("seen", BigInteger, nullable=False),  # the number of the latest match that has been seen
    Column("checked", BigInteger, nullable=False),  # the number of the latest addition that it has been run over
    Column("error", Text, nullable=False),
    Column("failures", Integer, nullable=False),  # in a row
    Column("retry", Double, nullable=False),  # It is not tried again before this.
    Column("warnings", JSON, nullable=False),
    Column("summary", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

# A request may hold a picture, so it is kept apart from the row that every check writes.
saved_requests = Table(
    "saved_requests",
    tables,
    Column("search_id", ForeignKey("saved_searches.id", ondelete="CASCADE"), primary_key=True),
    Column("request", LargeBinary, nullable=False),
)

additions = Table(
    "additions",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("video_id", ForeignKey("videos.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("stage", Text, nullable=False),
    Column("start", Double, nullable=False),
    Column("end", Double),  # nothing for the video's end
    Column("change", BigInteger),  # the one that wrote a correction
    Column("due", Double, nullable=False),  # It starts no check before this.
    sqlite_autoincrement=True,
)

bins = Table(
    "bins",
    tables,
    Column("number", _Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("format", Text, nullable=False),
    Column("owner", Text, nullable=False, index=True),  # the account that made it
    Column("author", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("updated", Double, nullable=False),
    Column("size", BigInteger, nullable=False, server_default="0"),  # roughly the bytes of all its clips' rows
    sqlite_autoincrement=True,
)

bin_clips = Table(
    "bin_clips",
    tables,
    Column("bin_id", ForeignKey("bins.id", ondelete="CASCADE"), primary_key=True),
    Column("id", Text, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("removed", Integer),  # the bin's revision at which it was taken out
    Column("video_id", Text, nullable=False, index=True),  # A clip outlives its video.
    Column("video_title", Text, nullable=False),
    Column("timecode", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

search_inputs = Table(
    "search_inputs",
    tables,
    Column("digest", Text, primary_key=True),
    Column("expires", Double, nullable=False),
    Column("size", Integer, nullable=False),  # the bytes that it counts for
    Column("data", LargeBinary, nullable=False),
    Index(None, "expires", "size"),
)

counters = Table(
    "counters",
    tables,
    Column("name", Text, primary_key=True),
    Column("value", Integer, nullable=False),
)
