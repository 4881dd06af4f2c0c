"""Implements the bus inside one process. It forgets everything when the process ends, but the catalog remembers."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Sequence
from threading import Condition, Event, Thread

from rushes.bus import Handler, Message


class LocalBus:
    def __init__(self, unread: Collection[str] = ()) -> None:
        """`unread` are topics that are for other systems. None can reach this bus, so they are not kept."""
        self._unread = unread
        self._queues: defaultdict[str, deque[Message]] = defaultdict(deque)
        self._unacknowledged: Counter[str] = Counter()
        self._changed = Condition()
        self._awaited_stops: set[Event] = set()

    def prepare(self) -> None:
        """Do nothing, since a queue is made when it is first named."""

    def publish(self, messages: Sequence[Message]) -> None:
        with self._changed:
            for message in messages:
                if message.topic not in self._unread:
                    self._queues[message.topic].append(message)
                    self._unacknowledged[message.topic] += 1
            self._changed.notify_all()

    def consume(self, topic: str, handle: Handler, stop: Event, batch: int = 1) -> None:
        with self._changed:
            queue = self._queues[topic]
            if stop not in self._awaited_stops:
                self._awaited_stops.add(stop)
                Thread(target=self._wake_all_at, args=[stop], name="bus-stop", daemon=True).start()
        while not stop.is_set():
            with self._changed:
                self._changed.wait_for(lambda: queue or stop.is_set())
                messages = [queue.popleft() for _ in range(min(batch, len(queue)))]
            if messages:
                self._deliver(topic, messages, handle)

    def lag(self, topic: str) -> int:
        return self._unacknowledged[topic]

    def close(self) -> None:
        """Do nothing, since there is no connection to release."""

    def _wake_all_at(self, stop: Event) -> None:
        """Spare the consumers from waking to look at `stop`. Sixty of them would keep an idle server busy."""
        stop.wait()
        with self._changed:
            self._awaited_stops.discard(stop)
            self._changed.notify_all()

    def _deliver(self, topic: str, messages: list[Message], handle: Handler) -> None:
        try:
            handle(messages)
        except BaseException:
            with self._changed:
                self._queues[topic].extendleft(reversed(messages))
                self._changed.notify_all()
            raise
        with self._changed:
            self._unacknowledged[topic] -= len(messages)
