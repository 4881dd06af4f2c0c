"""Splits a long video on several decoders at once, with the result that one would give.

The first decoder starts at the start, and each spare one a part further on. When the one in the lead comes to a seam
that a later one has also found, the later one takes over. If there is none, as in damage or in one long shot, the
leader simply goes on. So nothing is ever stitched together.
"""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from itertools import chain

from rushes.errors import RushesError
from rushes.segment.splitter import Seam
from rushes.types.ranges import TimeRange
from rushes_services.decode import protocol
from rushes_services.platform import metrics
from rushes_services.platform.child_processes import ChildProcesses, WantsBytes

Decoders = ChildProcesses[protocol.Request, protocol.Event]
Events = Generator[protocol.Event, bytes | None, None]
Checkpoint = Callable[[], None]

# A shorter part is mostly overlap. A longer one holds too many frames in memory while it waits for its turn.
PART_SECONDS = (120.0, 600.0)
_MAX_WASTED_PARTS = 2  # in a row, after which no more are begun
_POLL_SECONDS = 0.25


class _Tally:
    def __init__(self) -> None:
        self.count = 0
        self._lock = threading.Lock()

    @contextmanager
    def one_more(self) -> Iterator[None]:
        with self._lock:
            self.count += 1
        try:
            yield
        finally:
            with self._lock:
                self.count -= 1


class PartedDecoders:
    def __init__(
        self,
        decoders: Decoders,
        count: int,
        part_seconds: tuple[float, float] = PART_SECONDS,
        gives_way_to: "PartedDecoders | None" = None,
    ) -> None:
        """At most `count` decoders work on all its videos together, unless there are more videos than that."""
        self.decoders, self.count, self.part_seconds = decoders, count, part_seconds
        self._gives_way_to = gives_way_to
        self.at_work = _Tally()
        self.parts = _Tally()  # Those that wait for their turn count too, since they hold memory.

    def has_room_for_a_part(self) -> bool:
        is_giving_way = self._gives_way_to is not None and self._gives_way_to.at_work.count > 0
        return not is_giving_way and max(self.at_work.count, self.parts.count) < self.count

    def split(self, request: protocol.Split, checkpoint: Checkpoint) -> Events:
        """Yield what one decoder would, but for the seams. A proxy needs every frame, so then there is only one."""
        with self.at_work.one_more(), closing(_Relay(self, request, checkpoint)) as relay:
            yield from relay.events()


class _Relay:
    """The decoders of one video: the leader, and those that are ahead of it."""

    def __init__(self, pool: PartedDecoders, request: protocol.Split, checkpoint: Checkpoint) -> None:
        self._pool, self._request, self._checkpoint = pool, request, checkpoint
        self._leader = pool.decoders.run(request, checkpoint)
        self._ahead: list[_Part] = []
        self._wasted = 0
        self._last_sample = self._last_progress = -1.0

    def events(self) -> Iterator[protocol.Event]:
        while (event := next(self._leader, None)) is not None:
            if isinstance(event, Seam):
                self._hand_over(event)
            elif isinstance(event, protocol.Progress):
                if event.time >= self._last_progress:
                    self._last_progress = event.time
                    self._drop_parts_before(event.time)
                    self._begin_parts(event.time, event.info.duration)
                    yield event
            elif isinstance(event, protocol.Sample):  # These run ahead of the shots, so two decoders have some alike.
                if event.time > self._last_sample:
                    self._last_sample = event.time
                    yield event
            else:
                yield event

    def close(self) -> None:
        self._leader.close()
        for part in self._ahead:
            part.close()

    def _begin_parts(self, position: float, duration: float) -> None:
        if self._request.proxies != "none" or self._wasted >= _MAX_WASTED_PARTS:
            return
        shortest, longest = self._pool.part_seconds
        length = min(max(duration / self._pool.count, shortest), longest)
        while self._pool.has_room_for_a_part():
            start = self._ahead[-1].span[1] if self._ahead else position + length
            if start + shortest / 2 > duration:
                return
            self._ahead.append(_Part(self._pool, self._request, (start, start + length)))

    def _drop_parts_before(self, position: float) -> None:
        while self._ahead and self._ahead[0].span[1] < position:
            self._ahead.pop(0).close()
            self._wasted += 1
            metrics.DECODED_PARTS.labels("wasted").inc()

    def _hand_over(self, seam: Seam) -> None:
        if self._ahead and self._ahead[0].has_found(seam, self._checkpoint):
            self._leader.close()
            self._leader = self._ahead.pop(0).events_after(seam, self._checkpoint)
            self._wasted = 0
            metrics.DECODED_PARTS.labels("used").inc()


class _Part:
    """A decoder that works ahead. A thread holds its events until it pauses at the end of its part."""

    def __init__(self, pool: PartedDecoders, request: protocol.Split, span: TimeRange) -> None:
        self.span = span
        self._is_closed = False
        self._checkpoint: Checkpoint = self._raise_if_closed
        self._events = pool.decoders.run(replace(request, part=span), lambda: self._checkpoint())
        self._held: list[protocol.Event] = []
        self._is_paused = False
        self._as_a_part, at_work = ExitStack(), ExitStack()
        self._as_a_part.enter_context(pool.parts.one_more())
        at_work.enter_context(pool.at_work.one_more())
        self._reader = threading.Thread(target=self._read_ahead, args=[at_work], name="part", daemon=True)
        self._reader.start()

    def has_found(self, seam: Seam, checkpoint: Checkpoint) -> bool:
        if seam.time < self.span[0]:
            return False
        while self._reader.is_alive():
            checkpoint()
            self._reader.join(_POLL_SECONDS)
        return seam in self._held

    def events_after(self, seam: Seam, checkpoint: Checkpoint) -> Events:
        self._checkpoint = checkpoint
        self._as_a_part.close()
        place = self._held.index(seam)
        samples = (event for event in self._held[:place] if isinstance(event, protocol.Sample))
        with closing(self._events):
            yield from chain(samples, self._held[place + 1 :])
            self._held.clear()
            if self._is_paused:
                yield self._events.send(b"")
                yield from self._events

    def close(self) -> None:
        self._is_closed = True
        self._reader.join()
        self._events.close()
        self._as_a_part.close()

    def _read_ahead(self, at_work: ExitStack) -> None:
        with at_work:
            try:
                for event in self._events:
                    if isinstance(event, WantsBytes):
                        self._is_paused = True
                        return
                    self._held.append(event)
            except (RushesError, RuntimeError, OSError):  # The leader will meet the cause too, if it is the file's.
                self._held.clear()

    def _raise_if_closed(self) -> None:
        if self._is_closed:
            raise RuntimeError("The part is no longer wanted.")
