"""Defines what a service hands to the process that hosts it."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from rushes.bus import Handler
from rushes_services.pipeline.live.work import Follower
from rushes_services.pipeline.stages import Stage
from rushes_services.pipeline.work import Worker

T = TypeVar("T")


@dataclass(frozen=True)
class PeriodicTask:
    """Does some work at the start and then at intervals. If it fails, it is simply done again next time."""

    name: str
    seconds: float
    action: Callable[[], object]
    needs_a_server: bool = False  # A command that runs the services for a while leaves it out.


@dataclass(frozen=True)
class Service:
    servicers: Sequence[object] = ()  # Each subclasses one generated servicer, such as `DecodeServicer`.
    workers: Mapping[Stage[Any], Worker[Any]] = field(default_factory=dict)
    followers: Mapping[Stage[Any], Follower] = field(default_factory=dict)
    listeners: Mapping[str, Handler] = field(default_factory=dict)  # by topic
    periodic_tasks: Sequence[PeriodicTask] = ()
    warm_up: Callable[[], object] = lambda: None  # A server is ready once this has returned.
    recover: Callable[[], object] = lambda: None  # for a command, before its work: finds what is left to do
    wind_up: Callable[[], object] = lambda: None  # for a command that has done its work
    close: Callable[[], object] = lambda: None


class Lazy(Generic[T]):
    """Makes a value on first use, once, however many threads ask. If that fails, the next to ask tries again."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._made: list[T] = []
        self._lock = threading.Lock()

    def __call__(self) -> T:
        with self._lock:
            if not self._made:
                self._made.append(self._make())
            return self._made[0]
