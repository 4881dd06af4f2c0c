from functools import partial

from rushes_services.api import retention
from rushes_services.api.audit_collector import AuditCollector
from rushes_services.api.ingest.ingestor import Ingestor
from rushes_services.api.ingest.listeners import Listeners
from rushes_services.api.ingest.sealer import Sealer
from rushes_services.api.ingest.unblocker import Unblocker
from rushes_services.api.ingest.watcher import Watcher
from rushes_services.api.providers import Providers
from rushes_services.api.reuse_tracer import ReuseTracer
from rushes_services.api.saved.checker import SavedSearchChecker
from rushes_services.api.servicers.accounts import SignIn, Tokens
from rushes_services.api.servicers.archive import Archive
from rushes_services.api.servicers.audit import Audit
from rushes_services.api.servicers.bins import Bins
from rushes_services.api.servicers.concepts import Concepts
from rushes_services.api.servicers.detectors import Detectors
from rushes_services.api.servicers.editing import Editing
from rushes_services.api.servicers.enrichment import Enrichment
from rushes_services.api.servicers.exports import Exports
from rushes_services.api.servicers.library import Library
from rushes_services.api.servicers.live import Live
from rushes_services.api.servicers.people import People
from rushes_services.api.servicers.programmes import Programmes
from rushes_services.api.servicers.retention import Retention
from rushes_services.api.servicers.saved_searches import SavedSearches
from rushes_services.api.servicers.search import Search
from rushes_services.api.servicers.sounds import Sounds
from rushes_services.api.servicers.webhooks import Webhooks
from rushes_services.api.webhooks import Sender
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live import capture
from rushes_services.pipeline.service import PeriodicTask, Service


def build(app: AppContext) -> Service:
    ingestor, providers, watch = Ingestor(app), Providers(app.settings), app.settings.watch
    unblocker, search, checker = Unblocker(app), Search(app), SavedSearchChecker(app)
    segmenters = capture.segmenters()
    sealer = Sealer(app, ingestor, segmenters)

    tracer = ReuseTracer(app)

    def close() -> None:
        providers.close()
        segmenters.close()

    periodic_tasks = [
        PeriodicTask("end-recordings", 2, sealer.end_abandoned),
        PeriodicTask("seal-recordings", 1, sealer.seal_ended),
        PeriodicTask("unblock", 1, unblocker.poll),
        PeriodicTask("search-inputs", 3600, app.catalog.search_inputs.remove_expired),
        PeriodicTask("saved-searches", 1, checker.poll),
        PeriodicTask("measure-saved-searches", 10, checker.measure),
        PeriodicTask("forget-deliveries", 3600, app.catalog.deliveries.forget_old),
        PeriodicTask("forget-sessions", 3600, app.catalog.credentials.forget_ended_sessions, needs_a_server=True),
        PeriodicTask("embargoes", 2, app.catalog.restrictions.tidy_lifted),
        PeriodicTask("reuses", 2, tracer.poll, needs_a_server=True),
        PeriodicTask("measure-reuses", 60, tracer.measure, needs_a_server=True),
        PeriodicTask("trash", 60, partial(retention.empty_trash, app), needs_a_server=True),
        PeriodicTask("retention", 60, partial(retention.apply_rules, app), needs_a_server=True),
    ]
    if app.settings.audit.url:
        periodic_tasks.append(PeriodicTask("audit-collector", 2, AuditCollector(app).poll))
    senders = [Sender(app, name) for name in app.settings.webhooks]
    for sender in senders:
        periodic_tasks.append(PeriodicTask(f"webhook-{sender.name}", 0.5, sender.poll))
        periodic_tasks.append(PeriodicTask(f"measure-webhook-{sender.name}", 10, sender.measure))
    if watch.folders:
        periodic_tasks.append(PeriodicTask("watch", watch.interval, Watcher(app, ingestor).poll))
    return Service(
        servicers=[
            Library(app, ingestor),
            search,
            SavedSearches(app, search),
            Concepts(app.catalog),
            Programmes(app),
            People(app),
            Sounds(app),
            Exports(app),
            Bins(app),
            Editing(app, ingestor),
            Enrichment(app, providers),
            Detectors(app),
            Archive(app),
            Live(app, ingestor, segmenters),
            Webhooks(app, senders),
            SignIn(app),
            Tokens(app),
            Audit(app),
            Retention(app),
        ],
        listeners=Listeners(app, ingestor).by_topic(),
        periodic_tasks=periodic_tasks,
        warm_up=app.index.exists,
        recover=unblocker.poll,
        wind_up=partial(retention.empty_trash, app),
        close=close,
    )
