"""Groups lines of text into blocks: the rows of one banner, caption or paragraph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Protocol, TypeVar
from unicodedata import bidirectional, east_asian_width

from rushes.words.screen.regions import TextRegion, around
from rushes.words.screen.rows import CLOCK, Line

_MAX_PITCH_RATIO = 1.22  # between rows in one type. Capitals are wider than this beside small letters.
_MAX_HEIGHT_RATIO = 1.7  # This is loose, since a box grows with descenders and with what is behind the text.
_MIN_COLUMNS_FOR_PITCH = 7  # In a shorter row, the pitch depends too much on which letters it has.
_MAX_LAG_SECONDS = 1.6  # between the rows of one banner, as they come in or go out


class Timed(Protocol):
    @property
    def start(self) -> float: ...

    @property
    def end(self) -> float: ...


T = TypeVar("T", bound=Timed)


@dataclass(frozen=True, eq=False)
class Block:
    """Lines in one type that are shown together, in the order of reading. Places are shares of the picture."""

    lines: tuple[Line, ...]

    @cached_property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @cached_property
    def start(self) -> float:
        return min(line.start for line in self.lines)

    @cached_property
    def end(self) -> float:
        return max(line.end for line in self.lines)

    @cached_property
    def box(self) -> TextRegion:
        return around(line.box for line in self.lines)

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def area(self) -> TextRegion:
        return self.lines[0].area

    @property
    def x(self) -> float:
        return (self.box.centre - self.area.left) / self.area.width

    @property
    def y(self) -> float:
        return (self.box.middle - self.area.top) / self.area.height

    @property
    def width(self) -> float:
        return self.box.width / self.area.width

    @cached_property
    def size(self) -> float:
        """Return the height of a row, as a share of the picture's shorter side."""
        return median(line.box.height for line in self.lines) / min(self.area.height, self.area.width)

    @property
    def is_steady(self) -> bool:
        return any(line.is_steady for line in self.lines)

    @property
    def has_plate(self) -> bool:
        return any(line.has_plate for line in self.lines)


def blocks_of(lines: Sequence[Line]) -> list[Block]:
    """Return the blocks that lines form, in order of start."""
    groups = {line: [line] for line in lines}
    for line, other in concurrent_pairs(lines):
        if groups[line] is not groups[other] and _are_one_block(line, other):
            joined = groups[line] + groups[other]
            groups.update(dict.fromkeys(joined, joined))
    distinct = {id(group): group for group in groups.values()}
    return sorted((Block(_in_reading_order(group)) for group in distinct.values()), key=lambda block: block.start)


def concurrent_pairs(items: Sequence[T], slack: float = 0) -> Iterator[tuple[T, T]]:
    """Yield each pair of items that are shown at once, or within `slack` seconds of each other."""
    showing: list[T] = []
    for item in sorted(items, key=lambda item: item.start):
        showing = [earlier for earlier in showing if earlier.end + slack > item.start or earlier.start == item.start]
        yield from ((earlier, item) for earlier in showing)
        showing.append(item)


def seconds_together(item: Timed, other: Timed) -> float:
    return min(item.end, other.end) - max(item.start, other.start)


def come_and_go_together(item: Timed, other: Timed) -> bool:
    lag = max(abs(item.start - other.start), abs(item.end - other.end))
    longest = max(item.end - item.start, other.end - other.start)
    return lag <= max(_MAX_LAG_SECONDS, 0.15 * longest) and seconds_together(item, other) >= 0.4 * longest


def are_stacked(box: TextRegion, other: TextRegion, height: float) -> bool:
    """Return whether one box is right under the other, and flush with it."""
    return are_flush(box, other, height) and not box.is_level_with(other) and box.gap_down(other) < 0.7 * height


def are_flush(box: TextRegion, other: TextRegion, height: float) -> bool:
    """Return whether two boxes of rows of this height are in line at the left, the right or the centre."""
    offsets = (box.left - other.left, box.right - other.right, box.centre - other.centre)
    return min(map(abs, offsets)) < 0.7 * height


def columns(text: str) -> int:
    """Return a text's length in Latin letters. A Chinese, Japanese or Korean character is as wide as two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def pitch(line: Line) -> float:
    """Return the mean width of a line's letters, in pixels. It tells sizes of type apart better than the height."""
    return (line.box.width - 0.4 * line.box.height) / columns(line.text)


def _are_one_block(line: Line, other: Line) -> bool:
    if line.slides or other.slides or not come_and_go_together(line, other):
        return False
    if CLOCK.fullmatch(line.text) or CLOCK.fullmatch(other.text):
        return False
    low, high = sorted((line.box.height, other.box.height))
    narrow, wide = sorted((pitch(line), pitch(other)))
    if min(columns(line.text), columns(other.text)) >= _MIN_COLUMNS_FOR_PITCH:
        is_one_type = wide < _MAX_PITCH_RATIO * narrow and high < _MAX_HEIGHT_RATIO * low
    else:
        is_one_type = wide < _MAX_PITCH_RATIO**2 * narrow and high < _MAX_PITCH_RATIO * low
    if line.box.is_level_with(other.box):
        return is_one_type and wide < _MAX_PITCH_RATIO * narrow and line.box.gap_across(other.box) < 0.6 * low
    upper, lower = sorted((line, other), key=lambda one: one.box.top)
    # Text that wraps fills its upper row. A short row in another style above it is a logo, a label or a name.
    is_restyled = upper.text.isupper() != lower.text.isupper() or lower.box.height > 1.2 * upper.box.height
    is_label = is_restyled and upper.box.width < 0.6 * lower.box.width
    return is_one_type and not is_label and are_stacked(line.box, other.box, low)


def _in_reading_order(lines: Sequence[Line]) -> tuple[Line, ...]:
    """Sort lines from the top, and then in the direction of their script."""
    directions = [bidirectional(character) for line in lines for character in line.text]
    is_right_to_left = directions.count("R") + directions.count("AL") > directions.count("L")

    def place(line: Line) -> tuple[int, int]:
        top = min(other.box.top for other in lines if other.box.is_level_with(line.box))
        return top, -line.box.left if is_right_to_left else line.box.left

    return tuple(sorted(lines, key=place))
