"""Implements the bus inside one process. It forgets everything when the process ends, but the catalog remembers."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Sequence
from functools import partial
from threading import Condition, Event, RLock, Thread

from rushes.bus import Handler, Message
from rushes.bus.workers import Workers


class LocalBus:
    def __init__(self, unread: Collection[str] = ()) -> None:
        """`unread` are topics that are for other systems. None can reach this bus, so they are not kept."""
        self._unread = unread
        self._queues: defaultdict[str, deque[Message]] = defaultdict(deque)
        self._unacknowledged: Counter[str] = Counter()
        self._lock = RLock()
        self._changed: defaultdict[str, Condition] = defaultdict(partial(Condition, self._lock))  # by topic
        self._awaited_stops: set[Event] = set()

    def prepare(self) -> None:
        """Do nothing, since a queue is made when it is first named."""

    def publish(self, messages: Sequence[Message]) -> None:
        with self._lock:
            for message in messages:
                if message.topic not in self._unread:
                    self._queues[message.topic].append(message)
                    self._unacknowledged[message.topic] += 1
                    self._wake(message.topic)

    def consume(self, topic: str, handle: Handler, stop: Event, batch: int = 1, workers: int = 1) -> None:
        pool = Workers[Message](topic, handle, workers, batch)
        errors: list[BaseException] = []
        with self._lock:
            if stop not in self._awaited_stops:
                self._awaited_stops.add(stop)
                Thread(target=self._wake_all_at, args=[stop], name="bus-stop", daemon=True).start()
            while pool.in_hand or not (errors or stop.is_set()):
                if not (errors or stop.is_set()):
                    for outcome in pool.start(self._queues[topic]):
                        outcome.add_done_callback(lambda _: self._wake(topic))
                if not any(outcome.done() for outcome in pool.in_hand):
                    self._changed[topic].wait()
                errors += self._settle(topic, pool)
        if errors:
            raise errors[0]

    def lag(self, topic: str) -> int:
        return self._unacknowledged[topic]

    def close(self) -> None:
        """Do nothing, since there is no connection to release."""

    def _settle(self, topic: str, pool: Workers[Message]) -> list[BaseException]:
        """Acknowledge the batches that are done, put back those that failed, and return their errors."""
        errors = []
        for messages, error in pool.finished():
            if error:
                errors.append(error)
                self._queues[topic].extendleft(reversed(messages))
                self._wake(topic)
            else:
                self._unacknowledged[topic] -= len(messages)
        return errors

    def _wake(self, topic: str) -> None:
        with self._lock:
            self._changed[topic].notify_all()

    def _wake_all_at(self, stop: Event) -> None:
        """Spare the consumers from waking to look at `stop`. Sixty of them would keep an idle server busy."""
        stop.wait()
        with self._lock:
            self._awaited_stops.discard(stop)
            for topic in self._changed:
                self._wake(topic)
