"""The real services, driven one message at a time over a bus that does its worst."""

import importlib
import random
import time
from contextlib import contextmanager

from rushes import Client
from rushes.connection import Connection
from rushes.store.catalog.records import UNFINISHED, Lane
from rushes.types.detectors import Kind
from rushes_services.api.ingest.unblocker import Unblocker
from rushes_services.host.rpc import RpcServer
from rushes_services.indexer.audit import Audit
from rushes_services.indexer.mending import Mender
from rushes_services.indexer.reconciler import Reconciler
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.live.runner import LiveRunner
from rushes_services.pipeline.runner import Runner
from rushes_services.pipeline.stages import INDEXER, SERVICES, WORDS
from rushes_services.platform.access import Access
from rushes_services.platform.settings import Settings
from tests.pipeline import spares


class Crash(BaseException):
    """The process dies here."""


class UnrulyBus:
    """With a seed, it delivers in any order and often twice."""

    def __init__(self, seed=None):
        self.chance = None if seed is None else random.Random(seed)
        self.messages = []

    def publish(self, messages):
        self.messages += messages
        if self.chance:
            self.messages += [message for message in messages if self.chance.random() < 0.3]
            self.chance.shuffle(self.messages)

    def on(self, topic):
        return [message for message in self.messages if message.topic == topic]

    def lag(self, topic):
        return len(self.on(topic))

    def close(self):
        pass


class Rig:
    closed = 0  # how many wait for the garbage collector to free their memory

    def __init__(self, data, seed=None, **settings):
        data.mkdir(exist_ok=True)
        self.bus = UnrulyBus(seed)
        self.skipped_seconds = 0
        self._stopped_at = None
        settings = Settings(data=data, **{"chunk_seconds": 1, "trash_days": 0} | settings)
        if not (settings.catalog or settings.local_catalog.exists()):
            spares.write_empty_catalog(settings.local_catalog)
        self.app = app = AppContext(settings, self.bus, self._now)
        app.catalog.database.migrate()
        modules = [importlib.import_module(f"rushes_services.{name}.service") for name in SERVICES]
        with spares.children_handed_on():
            self._services = [module.build(app) for module in modules]
        self.workers = {stage: worker for service in self._services for stage, worker in service.workers.items()}
        self.followers = {stage: each for service in self._services for stage, each in service.followers.items()}
        access = Access(
            app.settings.tokens,
            owner_token="owner",
            service_token="service",
            look_up=app.accounts.look_up,
            on_refusal=app.audit_trail.record_refusal,
        )
        self._rpc = RpcServer(app, access, self._services, public=False)
        self._rpc.start()
        for name in SERVICES:
            app.peers.add(name, Connection(self._rpc.address, "service"))
        self.address = self._rpc.address
        self.client = Client(self.address, token="owner")
        self._listeners = {topic: handle for service in self._services for topic, handle in service.listeners.items()}
        self.reconciler = self.new_reconciler()
        self.crashes = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()  # gRPC would pass its back-off on to the next client of the same port.
        self._rpc.stop(0)
        for service in self._services:
            service.close()
        self.app.close()
        Rig.closed += 1

    def client_of(self, name, role, *groups):
        return Client(self.address, token=self.client.create_token(name, role, groups=groups).secret)

    def new_reconciler(self):
        """As a process that has just started has."""
        return Reconciler(self.app, Audit(self.app, Mender(self.app, self.workers[INDEXER], self.workers[WORDS])))

    def _now(self):
        return (self._stopped_at or time.time()) + self.skipped_seconds

    @contextmanager
    def clock_stopped(self):
        """However long the work takes, no time passes on the catalog's clock."""
        self._stopped_at = time.time()
        try:
            yield
        finally:
            self._stopped_at = None

    def wait(self, seconds):
        """Lets time pass on the catalog's clock, and has blocked stages looked at and taken up."""
        self.skipped_seconds += seconds
        Unblocker(self.app).poll()
        self.drain()

    def deliver(self, runner, messages):
        runner.handle(messages)

    def step(self, only=None):
        """Delivers one batch. Returns False if there was none."""
        stages = {self.app.topics.tasks(s, lane): (s, lane) for s in only or self.workers for lane in Lane}
        topic = next((message.topic for message in self.bus.messages if message.topic in stages), None)
        if topic is None:
            return False
        stage, lane = stages[topic]
        batch = self.bus.on(topic)[
            : self.bus.chance.randint(1, min(stage.batch, 3)) if self.bus.chance else stage.batch
        ]
        runner = Runner(stage, lane, self.workers[stage], self.app)
        if lane is Lane.LIVE and stage in self.followers:
            runner, batch = LiveRunner(stage, self.followers[stage], self.app), self.bus.on(topic)
        try:
            self.deliver(runner, batch)
        except Crash:
            self.crashes += 1
        else:
            for message in batch:
                self.bus.messages.remove(message)
        return True

    def drain(self, *only):
        while self.step(only):
            pass

    def do_jobs(self, *states):
        topics = [self.app.topics.jobs(state, kind) for kind in Kind for state in states or UNFINISHED]
        while messages := [message for topic in topics for message in self.bus.on(topic)]:
            self._listeners[messages[0].topic](messages[:1])
            self.bus.messages.remove(messages[0])

    def crash_after(self, owner, method):
        """The first call with any given arguments takes effect, and then the process dies."""
        real, seen = getattr(owner, method), set()

        def fatal(*arguments):
            result = real(*arguments)
            if (call := repr(arguments)) not in seen:
                seen.add(call)
                raise Crash
            return result

        setattr(owner, method, fatal)
        return lambda: setattr(owner, method, real)

    def snapshot(self):
        """All that the library holds, without the ids that are made up on the way."""
        self.reconciler.sweep()
        hits = self.client.search("a rabbit", rank_all=True, limit=None)
        return {
            "videos": {
                video.path: (
                    video.state,
                    video.duration,
                    [
                        (
                            shot.start,
                            shot.end,
                            shot.transition,
                            [(k.time, self.client.keyframe(k)) for k in shot.keyframes],
                        )
                        for shot in self.client.shots(video.id)
                    ],
                    [[concept.name for concept in shot.concepts[:1]] for shot in self.client.shots(video.id)],
                    (list(self.client.cues(video.id)), self.client.playback(video.id).size_bytes),
                )
                for video in self.client.videos()
            },
            "hits": sorted((hit.path, hit.start, hit.timecode) for hit in hits),
            "best": [(hit.path, hit.start) for hit in hits[:1]],
            "rows": self.app.index.count(),
            "blobs": len(self.app.blobs.keys()),
        }


def sabotage(rig, stage, error, times, video_id=None):
    """Makes a stage raise the first few times that it meets a video. Returns the list of its calls."""
    worker, calls = rig.workers[stage], []

    class Saboteur:
        def process(self, tasks):
            if any(video_id in (None, task.run.video_id) for task in tasks):
                calls.append(tasks)
                if len(calls) <= times:
                    raise error
            return worker.process(tasks)

    rig.workers[stage] = Saboteur()
    return calls


def srt(path, *texts, encoding="utf-8"):
    """Each text lasts a second."""
    cues = (f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{text}\n\n" for n, text in enumerate(texts) if text)
    path.write_text("".join(cues), encoding)
    return path
