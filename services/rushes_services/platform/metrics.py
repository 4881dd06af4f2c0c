"""Defines every metric. docs/operations.md says which to watch."""

from prometheus_client import Counter, Gauge, Histogram, Summary, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

_SLOW_BUCKETS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 14400, 86400)
_QUICK_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 1, 2.5, 5, 10)

ARRIVALS = Counter(
    "rushes_arrivals_total",
    "Files offered for indexing, by the way that they came in and by outcome.",
    ["way", "outcome"],
)
VIDEO_SECONDS = Counter(
    "rushes_video_seconds_total",
    "Seconds of video whose indexing is complete. Its rate is the indexing speed.",
    ["lane"],
)
PROXY_SECONDS = Counter("rushes_proxy_seconds_total", "Seconds of video transcoded for browsers.")
DAMAGED_SECONDS = Counter("rushes_damaged_seconds_total", "Seconds of damaged video that were skipped.")
TIME_TO_SEARCHABLE = Histogram(
    "rushes_time_to_searchable_seconds",
    "Time from a video's arrival until searches can first find it.",
    ["lane"],
    buckets=_SLOW_BUCKETS,
)
STAGE_TIME = Histogram("rushes_stage_seconds", "Time spent on one batch of tasks.", ["stage"], buckets=_SLOW_BUCKETS)
BATCH_SIZE = Histogram(
    "rushes_batch_size", "Number of tasks in one batch.", ["stage"], buckets=(1, 2, 4, 8, 16, 32, 64, 128)
)
CHECKPOINTS = Counter(
    "rushes_long_task_checkpoints_total", "Signs of progress from tasks that have run for over a minute.", ["stage"]
)
FAILURES = Counter(
    "rushes_failures_total",
    "Stages that failed, by `cause`: bad_input, or attempts if all of those were used up.",
    ["stage", "cause"],
)
RETRIES = Counter("rushes_retries_total", "Failed attempts at a task that were retried.", ["stage"])
OUTAGES = Counter(
    "rushes_outage_waits_total",
    "Waits because a store, the bus, another service or a model was unavailable.",
    ["reason"],
)
DEAD_LETTERS = Counter(
    "rushes_dead_letters_total", "Messages that could not be handled and were set aside as dead letters.", ["topic"]
)
REPUBLISHED = Counter("rushes_republished_tasks_total", "Overdue tasks that the reconciler sent again.")
JOBS = Counter("rushes_jobs_total", "Trainings and rollbacks that have ended, by `outcome`.", ["outcome"])
JOB_TIME = Histogram(
    "rushes_job_seconds", "Time spent on a job's training, or its scoring.", ["part"], buckets=_SLOW_BUCKETS
)
SCORED_PARTS = Counter("rushes_scored_parts_total", "Parts of the library that this process has scored for a job.")
DESCRIBED = Counter(
    "rushes_described_keyframes_total", "Keyframes whose features were computed for a cascade's later stage.", ["maker"]
)
KEYPOINT_FRAMES = Counter("rushes_plates_total", "Frames whose keypoints were stored, for finding objects.")
OUTLINES = Counter("rushes_outlines_total", "Videos split into chapters, by the `basis` of the split.", ["basis"])
SPEECH_SECONDS = Counter("rushes_speech_seconds_total", "Seconds of speech that have been transcribed.")
VOICES = Gauge("rushes_kept_voices", "Embeddings of voices that are kept. There are none while recognition is off.")
PEOPLE_CHANGES = Counter(
    "rushes_people_changes_total", "Changes to people, by `operation`: rename, split or erase.", ["operation"]
)
SOUND_LESSONS = Counter("rushes_taught_sounds_total", "Times that a sound has been taught, or given more marks.")
OCR_FRAMES = Counter("rushes_ocr_frames_total", "Frames that were searched for text.")
LINES = Counter("rushes_lines_total", "Annotations that stages have written, by their track.", ["source"])
BAD_SUBTITLES = Counter("rushes_unread_subtitles_total", "Subtitle files and streams that could not be read.")
EXPORTS = Counter("rushes_exports_total", "Files exported.", ["format"])
BIN_CHANGES = Counter(
    "rushes_bin_changes_total",
    "Changes to bins, by `operation`: create, add, remove, restore, move, name, format or delete.",
    ["operation"],
)
EDITS = Counter("rushes_edits_total", "Editors' changes, by `outcome`: saved, or conflict.", ["outcome"])
CORRECTIONS = Counter("rushes_corrections_total", "Lines that editors have corrected, removed or added.", ["track"])
REFRESHES = Counter(
    "rushes_refreshes_total",
    "Results that a stage made again to take in corrections, by `outcome`: done, or failed and to be tried again.",
    ["stage", "outcome"],
)
LOOKUPS = Counter(
    "rushes_lookups_total",
    "Look-ups in vocabularies and outside providers, by `outcome`: found, incomplete, nothing, unavailable or busy.",
    ["provider", "outcome"],
)
MOTION_SECONDS = Counter("rushes_motion_seconds_total", "Seconds of video whose motion was extracted for events.")
MATCHES = Counter("rushes_matches_total", "Matches of standing detectors and saved searches in new videos.", ["kind"])
SAVED_SEARCHES = Gauge(
    "rushes_saved_searches", "Saved searches, by `state`: current, behind with new videos, or failing.", ["state"]
)
SEARCH_CHECKS = Counter(
    "rushes_saved_search_checks_total",
    "Runs of a saved search over a batch of new videos, by `outcome`: done, or failed and to be tried again.",
    ["outcome"],
)
SEARCH_CHECK_TIME = Histogram(
    "rushes_saved_search_check_seconds",
    "Time to run a saved search over a batch of new videos.",
    buckets=_QUICK_BUCKETS,
)
IMPORTED_ROWS = Counter(
    "rushes_imported_rows_total",
    "Rows of catalogues, by `outcome`: created, changed, unchanged or refused.",
    ["outcome"],
)
WEBHOOK_ATTEMPTS = Counter(
    "rushes_webhook_attempts_total",
    "Requests to a webhook, by `outcome`: delivered, waiting for another attempt, or failed for good.",
    ["webhook", "outcome"],
)
WEBHOOK_BACKLOG = Gauge(
    "rushes_webhook_deliveries",
    "Deliveries that have not got through, by `state`: waiting or failed.",
    ["webhook", "state"],
)
RECORDED_SECONDS = Counter(
    "rushes_recorded_seconds_total", "Seconds stored of each `source`: a channel's name, (file) or (call).", ["source"]
)
GAP_SECONDS = Counter(
    "rushes_recording_gap_seconds_total", "Seconds for which a recording's feed was away.", ["source"]
)
LIVE_LAG = Gauge(
    "rushes_live_lag_seconds",
    "Seconds of a recording that are stored, and that a stage has yet to look at.",
    ["source", "stage"],
)
LIVE_TURN_TIME = Histogram(
    "rushes_live_turn_seconds",
    "Time that a stage took over one look at a recording.",
    ["stage"],
    buckets=_QUICK_BUCKETS,
)
CHANNEL_SILENCE = Gauge(
    "rushes_channel_silent", "1 if a channel should be recording and nothing is being stored; otherwise 0.", ["channel"]
)
EXPIRED_VIDEOS = Counter("rushes_expired_videos_total", "Videos that a retention rule has deleted.", ["rule"])
REFUSALS = Counter("rushes_refusals_total", "Refusals that were recorded in the audit trail.")
AUDIT_LAG = Gauge("rushes_audit_lag_seconds", "The age of the oldest event that the log collector has not taken.")
RIGHTS_QUEUE = Gauge("rushes_rights_queue_videos", "Videos that have yet to be searched for footage with rights.")
BACKUP_TIME = Gauge("rushes_backup_time_seconds", "When the latest complete backup began; 0 if there has been none.")
LAG = Gauge("rushes_lag_tasks", "Tasks on the bus that are not yet done.", ["stage", "lane"])
VIDEOS = Gauge("rushes_videos", "Videos in the library, by state.", ["state"])
STAGES = Gauge(
    "rushes_stages", "Videos whose stage is running, done with a warning, blocked or failed.", ["stage", "state"]
)
INDEX_ROWS = Gauge("rushes_index_keyframes", "Keyframes in the search index.")
INDEX_FILLING = Gauge(
    "rushes_index_filling", "1 while rows that the search index lacked are being written; otherwise 0."
)
MENDED_VIDEOS = Counter("rushes_mended_videos_total", "Videos whose rows the search index lacked, and has been given.")
OPENSEARCH_STATUS = Gauge(
    "rushes_opensearch_status",
    "1 for the `status` of the library's indexes: green, yellow if a replica is away, red, or unreachable.",
    ["status"],
)
OPENSEARCH_NODES = Gauge("rushes_opensearch_nodes", "Data nodes in the OpenSearch cluster.")
DECODED_PARTS = Counter(
    "rushes_decoded_parts_total",
    "Parts of long videos that spare decoders worked on, by `outcome`: used, or wasted for lack of a shared cut.",
    ["outcome"],
)
WORKERS = Gauge("rushes_workers", "Tasks that each stage of this process may have in hand at once, in each lane.")
GPU_MEMORY = Gauge("rushes_gpu_memory_bytes", "GPU memory that this process holds; 0 on a CPU.")
QUERY_TIME = Histogram(
    "rushes_query_seconds", "Time to answer a search, encoding included.", ["kind"], buckets=_QUICK_BUCKETS
)
CALLS = Counter(
    "rushes_grpc_calls_total", "gRPC calls that were answered, by method and status code.", ["method", "code"]
)
CALL_TIME = Summary("rushes_grpc_call_seconds", "Time to answer a gRPC call, or to end its stream.", ["method"])


def expect(stage: str, lane: str) -> None:
    """Start a runner's series at zero. Prometheus sees no increase in one that first appears at 1."""
    for of_stage in (STAGE_TIME, BATCH_SIZE, CHECKPOINTS, RETRIES):
        of_stage.labels(stage)
    for of_lane in (VIDEO_SECONDS, TIME_TO_SEARCHABLE):
        of_lane.labels(lane)
    for cause in ("bad_input", "attempts"):
        FAILURES.labels(stage, cause)
    for reason in ("UNAVAILABLE", "DISK_FULL", "MODEL_UNAVAILABLE"):
        OUTAGES.labels(reason)
