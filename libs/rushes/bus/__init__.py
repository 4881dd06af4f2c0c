"""Carries messages between services: queues in one process, or Kafka."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Protocol


@dataclass(frozen=True)
class Message:
    topic: str
    key: str  # On Kafka, messages with one key go to one consumer.
    value: bytes


class TooLargeError(Exception):
    """The bus holds every message but `refused`, which it will never take at their size."""

    def __init__(self, refused: Sequence[Message]) -> None:
        super().__init__(f"{len(refused)} messages are larger than the topic {refused[0].topic} allows.")
        self.refused = refused


Handler = Callable[[Sequence[Message]], None]


class Bus(Protocol):
    """Delivers every message at least once, in no promised order. It is safe to share between threads."""

    def prepare(self) -> None:
        """Create whatever topics are missing. This is safe to repeat, and may raise UnavailableError."""

    def publish(self, messages: Sequence[Message]) -> None:
        """Block until the bus holds every message.

        Raises UnavailableError if it cannot be sure of that; some may still be delivered.
        Raises TooLargeError if some are past the bus's limit, once it holds all the others.
        """

    def consume(self, topic: str, handle: Handler, stop: Event, batch: int = 1, workers: int = 1) -> None:
        """Pass the topic's messages to `handle` until `stop` is set. Consumers of one topic share them.

        `handle` gets from one to `batch` messages, and may take as long as it needs. Up to `workers` calls of it
        run at once, and no two of them have messages of the same key. Its return acknowledges the messages.
        If it raises, so does this once the other calls have ended, and they are delivered again.
        An outage of the bus is waited out.
        """

    def lag(self, topic: str) -> int:
        """Return how many of the topic's messages are not yet acknowledged. This may raise UnavailableError."""

    def close(self) -> None:
        """Release the connections. Call this after every `consume` has returned."""
