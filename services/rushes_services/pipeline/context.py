"""Opens the stores and the bus that a process's services share. Nothing else chooses among their kinds."""

import secrets
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import date, datetime

from rushes.bus import Bus
from rushes.features.checkpoint import Checkpoint, download, fetch
from rushes.features.registry import encoder_spec
from rushes.store.blobs import Blobs
from rushes.store.catalog import Catalog
from rushes.store.catalog.database import Database
from rushes.store.catalog.records import Profile, Recipe, Video
from rushes.store.index.bookmark import Bookmarks
from rushes.store.index.detections import Detections
from rushes.store.index.keyframes import Index
from rushes.store.index.meanings import Meanings
from rushes.store.index.texts import Texts
from rushes.store.s3 import S3Access
from rushes.types.metadata import Metadata
from rushes.types.search import SearchScope
from rushes.words import meaning
from rushes_services.pipeline import stages
from rushes_services.pipeline.buses import open_bus
from rushes_services.pipeline.capacity import workers_here
from rushes_services.pipeline.dispatch import Dispatch
from rushes_services.pipeline.indexes import open_tables
from rushes_services.pipeline.masters import Masters
from rushes_services.pipeline.model_choice import chosen_model
from rushes_services.pipeline.model_store import ModelStore
from rushes_services.pipeline.service import Lazy
from rushes_services.pipeline.unembedded import Unembedded
from rushes_services.platform.accounts import Accounts
from rushes_services.platform.audit_trail import AuditTrail
from rushes_services.platform.callers import identity
from rushes_services.platform.media_folders import MediaFolders
from rushes_services.platform.outages import Outages
from rushes_services.platform.peers import Peers
from rushes_services.platform.reserve import Reserve
from rushes_services.platform.rules import Rules
from rushes_services.platform.settings import Settings
from rushes_services.platform.work_tracker import WorkTracker


class AppContext:
    def __init__(
        self,
        settings: Settings,
        bus: Bus | None = None,
        clock: Callable[[], float] = time.time,
        services: Collection[str] = stages.SERVICES,
    ) -> None:
        """`services` are those that this process will run."""
        self.settings = settings = settings.model_copy(update={"model": chosen_model(settings)})
        self.calibration = encoder_spec(settings.model).calibration
        self.stop = threading.Event()
        self.workers = workers_here(settings, services)
        self.work_tracker = WorkTracker(self.stop, self.workers)
        self.outages = Outages(self.stop)
        self.owner_token = secrets.token_hex(24)
        self.peers = Peers(settings)

        secret = settings.s3.secret_access_key
        self.s3 = S3Access(
            settings.s3.endpoint,
            settings.s3.region,
            settings.s3.access_key_id,
            (secret and secret.get_secret_value()) or None,
        )
        catalog = settings.catalog.get_secret_value() if settings.catalog else settings.local_catalog
        self.catalog = Catalog(Database(catalog, clock))
        self.accounts = Accounts(self.catalog, settings.oidc)
        self.audit_trail = AuditTrail(self.catalog)
        self.rules = Rules(settings)
        self.blobs = Blobs(settings.blobs or str(settings.data / "blobs"), self.s3)
        self.tables = open_tables(settings, self.s3, self.catalog)
        self.bookmarks = Bookmarks(self.tables)
        self.index = Index(self.tables, settings.model)
        self.detections = Detections(self.tables)
        self.texts = Texts(self.tables)
        self.meanings = Meanings(self.tables, settings.passage_model)
        # Services in one process share the encoder, and what it has embedded lately.
        self.passage_encoder = Lazy(lambda: meaning.PassageEncoder(download(settings.passage_model, meaning.FILES)))
        self.unembedded = Unembedded(self.catalog, settings.passage_model, clock)
        self.model_store = ModelStore(self.blobs)
        self.masters = Masters(self.catalog, self.blobs, self.s3)
        self.reserve = Reserve(settings.data)
        self.media_folders = MediaFolders(settings, self.s3)

        self.topics = stages.Topics(settings.kafka.prefix)
        self.bus = bus or open_bus(settings.kafka)
        self.dispatch = Dispatch(self.bus, self.topics, self.catalog)

    def caller_scope(self) -> SearchScope:
        """Return all that the current call may read."""
        known = identity.get()
        return SearchScope(caller=known.account, viewer=known.viewer(self.catalog.database.now()))

    def today(self) -> date:
        return datetime.fromtimestamp(self.catalog.database.now(), self.settings.time_zone).date()

    def checkpoint(self) -> Checkpoint:
        """Return the model's files, and fetch them if need be."""
        checkpoint = fetch(self.settings.model)
        self.catalog.models.check(self.settings.model, checkpoint.fingerprint)
        return checkpoint

    def earlier_models(self) -> list[str]:
        """Return the encoders that some videos still have, while the library moves to the one that is set."""
        return self.catalog.models.others_in_use(self.settings.model)

    def choices(self, profile: Profile, subtitles: str = "") -> stages.Choices:
        return stages.Choices(
            settings=self.settings,
            profile=profile,
            vocabulary_revision=self.catalog.concepts.revision(),
            detectors=self.live_models(),
            programmes=self.catalog.programmes.digests(),
            subtitles=subtitles,
            recognition=self.catalog.voices.epoch(),
        )

    def recipe(self, profile: Profile, video: Video | None = None) -> Recipe:
        """Return today's recipe for a video, or for one with no subtitles and no metadata."""
        choices = self.choices(profile, video.subtitles if video else "")
        names = stages.names_digest(video.metadata if video else Metadata(), self.catalog.vocabularies.editions())
        return stages.recipe(replace(choices, names=names))

    def live_models(self) -> tuple[str, ...]:
        return self.catalog.detectors.live_models(self.settings.model)

    def close(self) -> None:
        self.audit_trail.close()
        self.peers.close()
        self.bus.close()
        self.tables.close()
        self.catalog.database.close()
