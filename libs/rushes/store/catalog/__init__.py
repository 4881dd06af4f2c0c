"""Records what is in the library and how far its indexing has got, in SQLite or PostgreSQL."""

from rushes.store.catalog.activity import Activity
from rushes.store.catalog.announcements import Announcements
from rushes.store.catalog.audit import Audit
from rushes.store.catalog.backups import Backups
from rushes.store.catalog.bins import Bins
from rushes.store.catalog.channels import Channels
from rushes.store.catalog.concepts import OwnConcepts
from rushes.store.catalog.copies import Copies
from rushes.store.catalog.credentials import Credentials
from rushes.store.catalog.database import Database
from rushes.store.catalog.deliveries import Deliveries
from rushes.store.catalog.detectors import Detectors
from rushes.store.catalog.edits import Edits
from rushes.store.catalog.facets import Facets
from rushes.store.catalog.findings import Findings
from rushes.store.catalog.garbage import Garbage
from rushes.store.catalog.intake import Intake
from rushes.store.catalog.job_parts import JobParts
from rushes.store.catalog.jobs import Jobs
from rushes.store.catalog.leases import Leases
from rushes.store.catalog.listing import Listing
from rushes.store.catalog.matches import Matches
from rushes.store.catalog.models import Models
from rushes.store.catalog.occurrences import Occurrences
from rushes.store.catalog.people import People
from rushes.store.catalog.programmes import Programmes
from rushes.store.catalog.recordings import Recordings
from rushes.store.catalog.refreshes import Refreshes
from rushes.store.catalog.reports import Reports
from rushes.store.catalog.restrictions import Restrictions
from rushes.store.catalog.reuses import Reuses
from rushes.store.catalog.runs import Runs
from rushes.store.catalog.saved_searches import SavedSearches
from rushes.store.catalog.search_checks import SearchChecks
from rushes.store.catalog.search_inputs import SearchInputs
from rushes.store.catalog.searchable import Searchable
from rushes.store.catalog.sightings import Sightings
from rushes.store.catalog.sounds import TaughtSounds
from rushes.store.catalog.stages import Stages
from rushes.store.catalog.subtitles import Subtitles
from rushes.store.catalog.trash import Trash
from rushes.store.catalog.videos import Videos
from rushes.store.catalog.vocabularies import Vocabularies
from rushes.store.catalog.voices import Voices
from rushes.types.detectors import Kind


class Catalog:
    """Gathers the catalog's parts. Each method of each part is one transaction, and is safe to repeat."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.intake = Intake(database)
        self.copies = Copies(database)
        self.sightings = Sightings(database)
        self.videos = Videos(database)
        self.facets = Facets(database)
        self.people = People(database)
        self.voices = Voices(database)
        self.sounds = TaughtSounds(database)
        self.listing = Listing(database)
        self.searchable = Searchable(database)
        self.search_inputs = SearchInputs(database)
        self.saved_searches = SavedSearches(database)
        self.search_checks = SearchChecks(database)
        self.subtitles = Subtitles(database)
        self.edits = Edits(database)
        self.refreshes = Refreshes(database)
        self.runs = Runs(database)
        self.stages = Stages(database)
        self.recordings = Recordings(database)
        self.findings = Findings(database)
        self.channels = Channels(database)
        self.leases = Leases(database)
        self.concepts = OwnConcepts(database)
        self.detectors = Detectors(database, Kind.CONCEPT)
        self.events = Detectors(database, Kind.EVENT)
        self.objects = Detectors(database, Kind.OBJECT)
        self.occurrences = Occurrences(database)
        self.matches = Matches(database)
        self.programmes = Programmes(database)
        self.vocabularies = Vocabularies(database)
        self.bins = Bins(database)
        self.jobs = Jobs(database)
        self.job_parts = JobParts(database)
        self.activity = Activity(database)
        self.models = Models(database)
        self.garbage = Garbage(database)
        self.deliveries = Deliveries(database)
        self.reports = Reports(database)
        self.backups = Backups(database)
        self.announcements = Announcements(database)
        self.restrictions = Restrictions(database)
        self.reuses = Reuses(database)
        self.trash = Trash(database)
        self.credentials = Credentials(database)
        self.audit = Audit(database)

    def detectors_of(self, kind: Kind) -> Detectors:
        return {Kind.CONCEPT: self.detectors, Kind.EVENT: self.events, Kind.OBJECT: self.objects}[kind]
