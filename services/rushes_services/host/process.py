"""Starts services, keeps their threads, and stops them."""

import importlib
import logging
import secrets
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any

from rushes.bus import Handler
from rushes.connection import Connection
from rushes.errors import InvalidArgumentError
from rushes.machine import lower_priority
from rushes.store.catalog.records import Lane
from rushes_services.host.rpc import RpcServer, grpc_name
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live.runner import LiveRunner
from rushes_services.pipeline.refresh import refresh
from rushes_services.pipeline.runner import Runner
from rushes_services.pipeline.service import PeriodicTask, Service
from rushes_services.pipeline.stages import SERVICES, Stage, lanes_of
from rushes_services.platform import metrics
from rushes_services.platform.access import Access
from rushes_services.platform.outages import Stopping

_log = logging.getLogger(__name__)

_STUCK_AFTER_SECONDS = 1800  # with no checkpoint
_GRACE_SECONDS = 20


class Host:
    def __init__(self, app: AppContext, targets: Collection[str], *, public: bool) -> None:
        """A host that is not `public` answers only the owner of the data folder, on a port of its own."""
        self.app = app
        self._is_server = public
        self._has_started = False  # Until then the catalog may not have its tables, and only probes are answered.
        self.ready = threading.Event()
        self._topics_exist = threading.Event()
        self._threads: list[threading.Thread] = []
        self._services: dict[str, Service] = {
            name: importlib.import_module(f"rushes_services.{name}.service").build(app) for name in targets
        }
        for name in targets:
            for peer in set(SERVICES[name].calls) - set(targets):
                if peer not in app.peers:
                    raise InvalidArgumentError(f"{name} calls {peer}. Set peers.{peer}, or add --target {peer}.")

        self.public = frozenset(map(grpc_name, self._services["api"].servicers if "api" in targets else ()))
        service_token = secrets.token_hex(24)
        self.access = Access(
            app.settings.tokens,
            owner_token=app.owner_token,
            service_token=service_token,
            is_open=self._is_open,
            look_up=app.accounts.look_up,
            on_refusal=app.audit_trail.record_refusal,
        )
        self.rpc = RpcServer(app, self.access, self._services.values(), public=public)
        for name in targets:
            app.peers.add(name, Connection(self.rpc.private_address, service_token))

    def start(self, *, work: bool, recover: bool = False) -> None:
        """Answer calls. With `work`, also take tasks from the bus and run the periodic tasks.

        With `recover`, first find what earlier commands have left to do, so that this one can wait for it.
        """
        if "api" in self._services:
            self.app.outages.wait_out(lambda: self.app.rules.apply_to_earlier_videos(self.app.catalog))
        self._has_started = True
        self.rpc.start()
        for service in self._services.values() if recover else ():
            service.recover()
        metrics.WORKERS.set(self.app.workers)
        if work:  # Topics come back by themselves if Kafka loses them.
            self._spawn("topics", partial(self._repeat, PeriodicTask("topics", 60, self._prepare_bus)))
        for service in self._services.values() if work else ():
            for stage, worker in service.workers.items():
                for lane in lanes_of(stage):
                    topic = self.app.topics.tasks(stage, lane)
                    if lane is Lane.LIVE and stage in service.followers:
                        following = LiveRunner(stage, service.followers[stage], self.app)
                        self._listen(topic, following.handle, LiveRunner.BATCH, stage.heavy)
                    else:
                        runner = Runner(stage, lane, worker, self.app)
                        workers = self.app.workers if stage.batch == 1 else 1  # or no batch would ever fill
                        self._listen(topic, runner.handle, stage.batch, stage.heavy, workers)
            for topic, handle in service.listeners.items():
                self._listen(topic, handle, 1)
            for periodic_task in service.periodic_tasks:
                if self._is_server or not periodic_task.needs_a_server:
                    self._spawn(periodic_task.name, partial(self._repeat, periodic_task))

    def warm_up(self) -> None:
        for service in self._services.values():
            service.warm_up()
        self.rpc.set_serving()
        self.ready.set()

    def warm_up_meanwhile(self, name: str) -> None:
        """Warm a service up in the background. If that fails, the first call that needs it fails too, and says why."""

        def warm_up() -> None:
            with suppress(Exception):
                self._services[name].warm_up()

        threading.Thread(target=warm_up, name=name, daemon=True).start()

    def refresh(self, stages: Collection[Stage[Any]]) -> None:
        """Do these stages' pending refreshes now. This is for a process that takes no tasks from the bus."""
        workers = {stage: worker for service in self._services.values() for stage, worker in service.workers.items()}
        pending = self.app.catalog.refreshes.pending()
        for stage in stages:
            for video_id in [video_id for video_id, name in pending if name == stage.name]:
                refresh(self.app, stage, workers[stage], video_id, lambda: None)

    def trouble(self) -> str | None:
        """Return why this process should be restarted, if it should. An outage elsewhere is no reason."""
        if dead := [thread.name for thread in self._threads if not thread.is_alive()]:
            return f"{dead[0]} has stopped"
        return "a task makes no progress" if self.app.work_tracker.longest_silence() > _STUCK_AFTER_SECONDS else None

    def stop(self, *, wind_up: bool = False) -> None:
        """Stop the services. Work in hand stops at its next checkpoint, and is delivered again to the next process."""
        self.ready.clear()
        self.app.stop.set()
        deadline = time.monotonic() + _GRACE_SECONDS
        self.rpc.stop(_GRACE_SECONDS / 2)
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        try:
            for service in self._services.values() if wind_up else ():
                service.wind_up()
        finally:
            for service in self._services.values():
                service.close()
            self.app.close()

    def _is_open(self) -> bool:
        """Return whether callers need no token. Such a server listens only on loopback."""
        if self.app.settings.needs_sign_in or not self._is_server:
            return False
        return not (self._has_started and self.app.catalog.credentials.has_had_a_token())

    def _prepare_bus(self) -> None:
        self.app.bus.prepare()
        self._topics_exist.set()

    def _listen(self, topic: str, handle: Handler, batch: int, heavy: bool = False, workers: int = 1) -> None:
        def consume() -> None:
            if heavy:
                lower_priority()
            if self._topics_exist.wait(1):
                self.app.bus.consume(topic, handle, self.app.stop, batch, workers)

        metrics.DEAD_LETTERS.labels(topic)
        self._spawn(topic, partial(self._repeat, PeriodicTask(topic, 1, consume)))

    def _repeat(self, periodic_task: PeriodicTask) -> None:
        stop = self.app.stop
        with suppress(Stopping):
            while not stop.is_set():
                try:
                    self.app.outages.wait_out(periodic_task.action)
                except Exception:
                    _log.exception("%s failed, and will go on.", periodic_task.name)
                stop.wait(periodic_task.seconds)

    def _spawn(self, name: str, action: Callable[[], None]) -> None:
        self._threads.append(threading.Thread(target=action, name=name, daemon=True))
        self._threads[-1].start()
