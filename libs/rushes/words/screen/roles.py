"""Tells what each block of screen text is for, by its place, size, persistence and motion.

A block is compared only with those that are shown near it in time, so the layout may change from item to item.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence

from rushes.types.annotations import Annotation
from rushes.types.words import ScreenRole
from rushes.words.screen import people
from rushes.words.screen.blocks import (
    Block,
    are_flush,
    are_stacked,
    blocks_of,
    columns,
    come_and_go_together,
    concurrent_pairs,
    pitch,
    seconds_together,
)
from rushes.words.screen.readings import letters_of, similarity
from rushes.words.screen.regions import around
from rushes.words.screen.rows import CLOCK, Line

# Places and sizes are shares of the picture.
_LOWER_THIRD = 0.64  # Banners and captions lie below this.
_TOP_STRIP = 0.2  # A few banners lie above this.
_BOTTOM_STRIP = 0.88  # Crawls lie below this.
_SIDE = 0.22  # Logos lie within this of the left or the right.
_MAX_OFF_CENTRE = 0.035
_MIN_HEADLINE_SIZE = 0.052  # of a row's box, which is about half as high again as its capitals
_MAX_CRAWL_SIZE = 0.062
_MIN_TOPIC_SIZE = 0.075
_MIN_TITLE_SIZE = 0.09
_MAX_EMBLEM_WIDTH = 0.3

_MIN_CARD_ROWS = 3  # in the middle of a slate. A sign in the scenery often has two.

_MIN_BANNER_SECONDS = 1.4  # A viewer could not read one that went sooner.
_MAX_CAPTION_SECONDS = 8
_MAX_BRIEF_SECONDS = 15  # A name goes by then, unless its bearer is being interviewed live.
_MAX_TITLE_START = 10  # seconds
_MIN_FURNITURE_SECONDS = 10
_MAX_ABSENCE_SECONDS = 20  # Text that comes back later than this is being repeated.
_NEARBY_SECONDS = 12  # within which two texts in one place are part of one series

_ADDRESS = re.compile(
    r"https?:|www\.|\w\.(com|org|net|gov|edu|info|tv|co\.[a-z]{2})\b|\.html?\b|^[@#]\w+$", re.IGNORECASE
)
_WEB_NAME = re.compile(r"[\w-]{2,}(\.[\w-]+)*\.[a-z]{2,4}(/\S*)?")


def annotate(
    lines: Sequence[Line], cuts: Sequence[float] = (), scale: tuple[float, float] = (1, 1)
) -> list[Annotation]:
    """Return an annotation for each banner, caption or other block of text, with its role and its box.

    `cuts` are the times at which shots start, in order. `scale` turns the frames' pixels into display pixels.
    """
    return _Layout(blocks_of(lines), cuts).annotations(scale)


class _Layout:
    """Gives roles to a video's blocks, from the surest role to the least sure."""

    def __init__(self, blocks: Sequence[Block], cuts: Sequence[float]) -> None:
        self._blocks, self._cuts = blocks, cuts
        self._nearby: dict[Block, list[Block]] = defaultdict(list)
        for block, other in concurrent_pairs(blocks, _NEARBY_SECONDS):
            self._nearby[block].append(other)
            self._nearby[other].append(block)
        self._lasting = _lasting(blocks)
        self._roles: dict[Block, ScreenRole] = {}
        self._people: dict[Block, tuple[str, str]] = {}  # the person and the job
        self._jobs: dict[Block, Block] = {}  # the block under a name, which is part of its banner

        self._assign(ScreenRole.CRAWL, lambda block: block.lines[0].slides)
        self._find_names()
        self._assign(ScreenRole.FURNITURE, _is_clock_or_address)
        self._assign(ScreenRole.CAPTION, self._is_caption)
        self._assign(ScreenRole.CAPTION, self._follows_captions)
        self._assign(ScreenRole.CRAWL, self._is_flipping_crawl)
        self._banners = self._find_banners()
        self._assign(ScreenRole.HEADLINE, self._is_headline)
        self._assign(ScreenRole.FURNITURE, self._is_furniture)
        self._spread_roles()

    def annotations(self, scale: tuple[float, float]) -> list[Annotation]:
        jobs = set(self._jobs.values())
        return [self._annotation(block, scale) for block in self._blocks if block not in jobs]

    def _annotation(self, block: Block, scale: tuple[float, float]) -> Annotation:
        attributes = {"role": self._roles.get(block, ScreenRole.OTHER).value}
        text, region = block.text, block.box
        if block in self._people:
            person, job = self._people[block]
            attributes |= {"person": person, "job": job} if job else {"person": person}
        if block in self._jobs:
            text = f"{text}, {self._jobs[block].text}"
            region = around([region, self._jobs[block].box])
        across, down = scale
        box = region.left * across, region.top * down, region.width * across, region.height * down
        return Annotation(block.start, block.end, text, box=box, attributes=attributes)

    def _assign(self, role: ScreenRole, has_role: Callable[[Block], bool]) -> None:
        chosen = [block for block in self._blocks if block not in self._roles and has_role(block)]
        self._roles.update(dict.fromkeys(chosen, role))

    def _shown_with(self, block: Block) -> list[Block]:
        """Return the blocks that are on screen for a good part of this one's time."""
        return [other for other in self._nearby[block] if seconds_together(block, other) > 0.3 * block.seconds]

    def _series(self, block: Block) -> list[Block]:
        """Return the other texts that are shown in a block's place and type, shortly before or after it."""
        row = block.lines[-1]
        return [
            other
            for other in self._nearby[block]
            if other.is_steady and seconds_together(block, other) < 1
            if other.box.gap_down(block.box) < -0.5 * row.box.height and other.box.gap_across(block.box) < 0
            if _are_one_size(block, other)
            if similarity(letters_of(block.text), letters_of(other.text)) < 0.8
        ]

    def _find_names(self) -> None:
        for block in sorted(self._blocks, key=lambda block: block.box.top):  # A name claims the job under it.
            if block in self._roles or not _may_be_banner(block) or block.y < 0.5 or len(block.lines) > 3:
                continue
            person, job = people.split_name(block.lines[0].text)
            if not people.has_shape_of_name(person):
                continue
            job = " ".join([job, *(line.text for line in block.lines[1:])]).strip()
            under = None if job else self._smaller_block_under(block)
            if under and (people.is_surely_name(person) or _is_name_by_its_layout(block, under)):
                self._jobs[block] = under
                self._roles[under] = ScreenRole.NAME
                job = "" if _ADDRESS.search(under.text) else under.text
            elif not self._is_name_by_its_words(block, person, job):
                continue
            self._roles[block] = ScreenRole.NAME
            self._people[block] = person, job

    def _smaller_block_under(self, block: Block) -> Block | None:
        name = block.lines[0]
        for other in sorted(self._shown_with(block), key=lambda other: other.box.top):
            job = other.lines[0]
            is_under = job.box.top > name.box.top and are_stacked(name.box, job.box, name.box.height)
            is_smaller = pitch(job) < pitch(name) and job.box.height < 1.15 * name.box.height
            # A job may stay for the next person, or give way to a second line about the same one.
            is_timed_with = come_and_go_together(block, other) or (
                min(abs(block.start - other.start), abs(block.end - other.end)) < 0.3
                and other.seconds < 3 * block.seconds
                and not _is_footnote(other)
            )
            if is_under and is_smaller and is_timed_with and not job.slides:
                return other
        return None

    def _is_name_by_its_words(self, block: Block, person: str, job: str) -> bool:
        if block.y < _LOWER_THIRD or self._is_caption(block) or not people.is_surely_name(person):
            return False
        # A headline too may begin with a name, and then runs on into its next row in the same case.
        is_wrapped = len(block.lines) > 1 and person == block.lines[0].text
        is_restyled = person.isupper() != job.isupper() or (not job.isupper() and job[0].isupper()) if job else False
        return not is_wrapped or is_restyled or block.lines[0].box.height > 1.1 * block.lines[1].box.height

    def _is_caption(self, block: Block) -> bool:
        """Return whether a block is brief, low and centred, and reads as speech or is one of a series of such."""
        if not self._may_be_caption(block):
            return False
        series = [other for other in self._series(block) if self._may_be_caption(other)]
        # Banners that fill one plate are centred by chance. Captions differ in width, and are centred all the same.
        differs = any(
            abs(row.box.width - other_row.box.width) > 4 * abs(row.box.centre - other_row.box.centre) + row.box.height
            for row in block.lines
            for other in series
            for other_row in other.lines
        )
        if _reads_as_speech(block.text) and _off_centre(block) < _MAX_OFF_CENTRE:
            return differs or not block.has_plate
        return differs and (len(series) > 1 or _reads_as_speech(series[0].text))

    def _follows_captions(self, block: Block) -> bool:
        """Return whether a block looks like the captions near it, and so is one too, however it reads."""
        if not self._may_be_caption(block):
            return False
        captions = [other for other in self._nearby[block] if self._roles.get(other) is ScreenRole.CAPTION]
        alike = [
            other
            for other in captions
            if _are_one_size(block, other) and block.box.gap_down(other.box) < block.lines[0].box.height
            if abs(_off_centre(block) - _off_centre(other)) < _MAX_OFF_CENTRE
        ]
        # A headline is most often on a plate, so what is on one must take a caption's place at once.
        return any(not block.has_plate or seconds_together(block, other) > -2 for other in alike)

    def _may_be_caption(self, block: Block) -> bool:
        # Over a banner that has a logo at one end, captions are centred on the rest of it.
        if not (
            _off_centre(block) < 4 * _MAX_OFF_CENTRE
            and block.is_steady
            and block.y > _LOWER_THIRD
            and len(block.lines) <= 3
        ):
            return False
        showings = (other for other in (block, *self._nearby[block]) if other.text == block.text)
        return all(showing.seconds <= _MAX_CAPTION_SECONDS for showing in showings)

    def _is_flipping_crawl(self, block: Block) -> bool:
        """Return whether a block is one of a series of single rows, under a larger banner or at the very bottom."""
        if len(block.lines) > 1 or block.y < 1 - _TOP_STRIP or block.seconds > _MAX_BRIEF_SECONDS:
            return False
        series = [other for other in self._series(block) if len(other.lines) == 1]
        if not any(_is_wordy(other) for other in (block, *series)):
            return False
        is_under_banner = any(
            _LOWER_THIRD < other.y < block.y and other.size > 1.1 * block.size
            for other in self._shown_with(block)
            if _is_wordy(other) and not come_and_go_together(block, other)
        )
        if is_under_banner:
            return bool(series) or (block.y > _BOTTOM_STRIP and block.seconds < _MIN_FURNITURE_SECONDS)
        return _is_footnote(block) and bool(series)

    def _is_headline(self, block: Block) -> bool:
        """Return whether a block is the most prominent of the banners on screen."""
        rivals = (other for other in self._shown_with(block) if other in self._banners)
        return block in self._banners and all(_prominence(other) <= _prominence(block) for other in rivals)

    def _find_banners(self) -> set[Block]:
        """Return the blocks that could be headlines by their looks, without the programme's name."""
        banners = {block for block in self._blocks if block not in self._roles and self._looks_like_headline(block)}
        return {block for block in banners if not self._outlasts(block, banners) and not self._is_on_the_set(block)}

    def _looks_like_headline(self, block: Block) -> bool:
        if block.seconds < _MIN_BANNER_SECONDS or block.size < _MIN_HEADLINE_SIZE or len(block.lines) > 3:
            return False
        is_spoken = _reads_as_speech(block.text) and block.seconds <= _MAX_CAPTION_SECONDS
        if is_spoken or _is_cut_off(block) or _is_footnote(block):
            return False
        if block.y > _LOWER_THIRD:
            is_label = _is_at_side(block) and block.width < 0.26 and block.size < _MIN_TOPIC_SIZE
            return block.is_steady and not is_label and (_is_wordy(block) or self._is_topic(block))
        if block.y < _TOP_STRIP:
            return block.is_steady and block.has_plate and not _is_at_side(block) and self._is_largest(block)
        # A title card opens a video, and its letters may drift or grow.
        is_central = abs(block.x - 0.5) < 0.07 and block.y > 0.3 and block.width > 0.4
        return block.start < _MAX_TITLE_START and is_central and block.size > _MIN_TITLE_SIZE and _is_wordy(block)

    def _is_topic(self, block: Block) -> bool:
        """Return whether a word or two, which could be a logo, is a banner: large, on a plate, and soon gone."""
        is_passing = block.start > 0 and block.seconds <= 2 * _MAX_BRIEF_SECONDS
        is_large = block.has_plate and block.size >= _MIN_TOPIC_SIZE and block.width > _SIDE
        is_alone = all(other.size < 0.7 * block.size for other in self._shown_with(block) if other.y > _LOWER_THIRD)
        return is_passing and is_large and is_alone

    def _is_largest(self, block: Block) -> bool:
        """Return whether a block is the largest text on screen, as a banner over a map or a chart is."""
        return all(_type_size(other) <= _type_size(block) for other in self._shown_with(block))

    def _is_on_the_set(self, block: Block) -> bool:
        """Return whether a short text is repeated in mid-picture, as a programme's name is on desk and wall."""
        letters = letters_of(block.text)
        echoes = (letters_of(other.text) for other in self._shown_with(block) if _TOP_STRIP < other.y < _LOWER_THIRD)
        is_short = block.width < _MAX_EMBLEM_WIDTH and block.y > _LOWER_THIRD
        return is_short and any(echo in letters and 2 * len(echo) > len(letters) for echo in echoes)

    def _outlasts(self, block: Block, banners: set[Block]) -> bool:
        """Return whether a block stays while banners in type about as large, or larger, come and go."""
        passing = {
            letters_of(other.text)
            for other in self._nearby[block]
            if other in banners and other.y > _LOWER_THIRD and other.size > 0.9 * block.size
            if other.seconds < 0.6 * block.seconds and seconds_together(block, other) > 0.8 * other.seconds
        }
        return len(passing) > 1

    def _is_furniture(self, block: Block) -> bool:
        """Return whether a block is laid over the picture for long, or is a short label on a banner's edge."""
        banners = [
            other
            for other in self._shown_with(block)
            if self._roles.get(other) in (ScreenRole.HEADLINE, ScreenRole.NAME)
            if other.box.gap_down(block.box) < block.box.height
        ]
        if _is_wordy(block) and (self._is_on_a_card(block) or any(_is_second_deck(block, one) for one in banners)):
            return False
        is_in_margin = not _TOP_STRIP < block.y < 1 - _TOP_STRIP
        if is_in_margin and _is_at_side(block) and block in self._lasting:
            return True
        if not block.is_steady:
            return False
        if block.y < _TOP_STRIP and _is_at_side(block) and block.width < _SIDE and _may_be_banner(block):
            return True
        cuts = bisect_left(self._cuts, block.end - 1) - bisect_right(self._cuts, block.start + 1)
        if block.seconds >= _MIN_FURNITURE_SECONDS and (cuts > 0 or is_in_margin):
            return True
        is_label = not _is_wordy(block) or (_is_at_side(block) and block.width < _SIDE)
        return is_label and any(seconds_together(block, banner) > 0.6 * banner.seconds for banner in banners)

    def _is_on_a_card(self, block: Block) -> bool:
        """Return whether a block is in a column of text through the middle of the picture, as on a slate or a slide."""
        column = [
            other
            for other in self._nearby[block]
            if _TOP_STRIP < other.y < _LOWER_THIRD and other.is_steady and _is_wordy(other)
            if other.box.gap_down(block.box) > 0 and come_and_go_together(block, other)
            if are_flush(block.box, other.box, block.lines[0].box.height)
        ]
        return not _is_at_side(block) and sum(len(other.lines) for other in column) >= _MIN_CARD_ROWS

    def _spread_roles(self) -> None:
        """Give a glimpse of a text the role that the same text, or most of it, has nearby in the same place."""
        logos = {letters_of(block.text) for block, role in self._roles.items() if role is ScreenRole.FURNITURE}
        glimpses = {}
        for block in self._blocks:
            if block in self._roles:
                continue
            if letters_of(block.text) in logos:  # as in an opening sting
                glimpses[block] = ScreenRole.FURNITURE
            for other in self._nearby[block]:
                role = self._roles.get(other)
                if role is None or role is ScreenRole.NAME or block.box.shared(other.box) < 0.7:
                    continue
                is_same_text = similarity(letters_of(block.text), letters_of(other.text)) > 0.8
                is_fragment = (
                    role is ScreenRole.FURNITURE and block.box.is_level_with(other.box) and not _is_wordy(block)
                )
                if is_same_text or is_fragment or (role is ScreenRole.CRAWL and block.box.is_level_with(other.box)):
                    glimpses[block] = role
        self._roles.update(glimpses)


def _is_clock_or_address(block: Block) -> bool:
    """Return whether most of a block is a time, a date, a web address or a handle."""
    text = block.text
    marked = [word for word in text.split() if _ADDRESS.search(word) or _WEB_NAME.fullmatch(word)]
    is_numbers = block.is_steady and not any(map(str.isalpha, text)) and not _TOP_STRIP < block.y < _LOWER_THIRD
    return bool(CLOCK.fullmatch(text)) or is_numbers or sum(map(len, marked)) > len(text) / 2


def _may_be_banner(block: Block) -> bool:
    return block.is_steady and block.seconds >= _MIN_BANNER_SECONDS


def _off_centre(block: Block) -> float:
    """Return how far a block's best-centred row is from the middle. Another may have run into the scenery."""
    return min(abs(Block((line,)).x - 0.5) for line in block.lines)


def _reads_as_speech(text: str) -> bool:
    """Return whether a text starts or stops as a piece of a sentence does, and a headline does not."""
    has_full_stop = text[-1] in ".。" and "." not in text[-3:-1]  # and not the end of "U.S."
    return not text.isupper() and (text.split()[0].islower() or text[0] == "-" or text[-1] in ",…" or has_full_stop)


def _is_wordy(block: Block) -> bool:
    """Return whether a block says more than a logo does."""
    has_words = " " in block.text or columns(block.text) > len(block.text)
    return has_words and columns(block.text) >= 10


def _is_name_by_its_layout(block: Block, under: Block) -> bool:
    """Return whether a name that is not in any list comes and goes briefly with a job under it."""
    has_job = come_and_go_together(block, under) and not _is_clock_or_address(under)
    return has_job and block.seconds <= _MAX_BRIEF_SECONDS and people.may_be_name(block.text)


def _is_second_deck(block: Block, banner: Block) -> bool:
    """Return whether a block belongs to a banner, as a subheading does, and so speaks of the same story."""
    return come_and_go_together(block, banner) and are_stacked(block.box, banner.box, block.lines[0].box.height)


def _are_one_size(block: Block, other: Block) -> bool:
    return 0.7 < other.size / block.size < 1 / 0.7


def _is_footnote(block: Block) -> bool:
    """Return whether a block is one small row at the very bottom."""
    return len(block.lines) == 1 and block.y > _BOTTOM_STRIP and block.size < _MAX_CRAWL_SIZE


def _lasting(blocks: Sequence[Block]) -> set[Block]:
    """Return the blocks whose text stays in one place for long, or soon comes back to it, as a faint logo's does."""
    latest: dict[tuple[str, int, int], list[Block]] = {}
    showings = []
    for block in blocks:
        key = letters_of(block.text), round(10 * block.x), round(10 * block.y)
        if key not in latest or block.start - latest[key][-1].end > _MAX_ABSENCE_SECONDS:
            latest[key] = []
            showings.append(latest[key])
        latest[key].append(block)
    return {block for same in showings if same[-1].end - same[0].start >= _MIN_FURNITURE_SECONDS for block in same}


def _is_at_side(block: Block) -> bool:
    return not _SIDE < block.x < 1 - _SIDE


def _is_cut_off(block: Block) -> bool:
    """Return whether a block touches a side of the picture. Graphics keep clear of those, and scenery does not."""
    return min(block.box.left - block.area.left, block.area.right - block.box.right) < 0.005 * block.area.width


def _type_size(block: Block) -> float:
    return block.size * pitch(block.lines[0])


def _prominence(block: Block) -> tuple[bool, float]:
    """Rank the lower third first, and then larger type. Length counts a little, since a label is short."""
    return block.y > _LOWER_THIRD, block.size * min(columns(block.text), 30) ** 0.35
