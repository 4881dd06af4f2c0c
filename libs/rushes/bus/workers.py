"""Runs one consumer's handler on several threads. Both buses use it."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, Protocol, TypeVar


class Keyed(Protocol):
    @property
    def key(self) -> str: ...


T = TypeVar("T", bound=Keyed)


class Workers(Generic[T]):
    """Keeps up to `count` batches in hand, each on a thread of its own. Only one thread may call its methods.

    A message waits while another of its key is in hand. So a task that comes twice is not worked on twice.
    """

    def __init__(self, name: str, handle: Callable[[Sequence[T]], None], count: int, batch: int) -> None:
        self._name, self._handle, self._count, self._batch = name, handle, count, batch
        self.in_hand: dict[Future[None], list[T]] = {}

    def start(self, waiting: deque[T]) -> list[Future[None]]:
        """Start on as many of the waiting messages as there is room for, and take those from the queue."""
        started = []
        while len(self.in_hand) < self._count and (batch := self._take(waiting)):
            outcome = Future[None]()
            self.in_hand[outcome] = batch
            threading.Thread(target=self._work, args=(batch, outcome), name=self._name, daemon=True).start()
            started.append(outcome)
        return started

    def finished(self) -> list[tuple[list[T], BaseException | None]]:
        """Return each batch that has ended since the last call, with any error that its handler raised."""
        ended = [outcome for outcome in self.in_hand if outcome.done()]
        return [(self.in_hand.pop(outcome), outcome.exception()) for outcome in ended]

    def _take(self, waiting: deque[T]) -> list[T]:
        busy_keys = {message.key for batch in self.in_hand.values() for message in batch}
        taken: list[T] = []
        passed_over: list[T] = []
        while waiting and len(taken) < self._batch:
            message = waiting.popleft()
            (passed_over if message.key in busy_keys else taken).append(message)
        waiting.extendleft(reversed(passed_over))
        return taken

    def _work(self, batch: list[T], outcome: Future[None]) -> None:
        try:
            self._handle(batch)
        except BaseException as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)
