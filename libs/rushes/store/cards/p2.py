"""Finds a clip on a Panasonic P2 card. It has a file for its pictures and one for each channel of its sound.

A long shot is a chain of such clips, each of whose XML names the one before it and the one after.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from rushes.store.cards.clip import MISSING_PART, Clip, details, joined
from rushes.store.cards.folders import Metadata, Place, on_near_cards

ACCESSORY = re.compile(r"/CONTENTS/(AUDIO|ICON|PROXY|VOICE)/\w{6}(\d\d)?\.\w+$", re.IGNORECASE)

_FILE = re.compile(r"/CONTENTS/(?:(?:VIDEO|CLIP|ICON|PROXY)/([^/]+)|(?:AUDIO|VOICE)/([^/]+)\d\d)\.\w+$", re.IGNORECASE)
_MAX_PARTS = 1000
_MISSING_SOUND = "Some of this clip's sound files are missing from its card's AUDIO folder."


@dataclass(frozen=True)
class _Part:
    contents: Place
    name: str

    @cached_property
    def picture(self) -> Place | None:
        return self.contents.at("VIDEO", f"{self.name}.MXF")

    @cached_property
    def sounds(self) -> list[Place | None]:
        """Return the file of each channel, up to the last that there is."""
        folder = self.contents.at("AUDIO")
        files = folder.matching(rf"{re.escape(self.name)}\d\d\.MXF") if folder else []
        by_channel = {int(file.name[-6:-4]): file for file in files}
        return [by_channel.get(channel) for channel in range(max(by_channel, default=-1) + 1)]

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata(self.contents.at("CLIP", f"{self.name}.XML"))

    def linked(self, direction: str) -> Iterator["_Part | None"]:
        """Yield the "Previous" or the "Next" parts in turn, and last None if one is named but cannot be found."""
        part: _Part | None = self
        for _ in range(_MAX_PARTS):
            if part is None or not part.metadata.all(f"Connection/{direction}"):
                return
            part = part._neighbour(direction)
            yield part

    def _neighbour(self, direction: str) -> "_Part | None":
        name, wanted_id = (self.metadata.text(f"Connection/{direction}/{key}") for key in ("ClipName", "GlobalClipID"))
        for contents in chain([self.contents], on_near_cards(self.contents)):
            part = _Part(contents, name)
            if part.picture and wanted_id in ("", part.metadata.text("ClipContent/GlobalClipID")):
                return part
        return None


def find(place: Place) -> Clip | None:
    match = _FILE.search(place.file.path)
    if not match:
        return None
    own = _Part(place.parent.parent, match[1] or match[2])
    if not own.picture:
        return None
    linked = [*reversed(list(own.linked("Previous"))), own, *own.linked("Next")]
    parts = list({part.picture: part for part in linked if part}.values())  # Damaged links may go round in a circle.
    warnings = [MISSING_PART] if None in linked else []
    if any(sum(map(bool, part.sounds)) < len(part.metadata.all("EssenceList/Audio")) for part in parts):
        warnings.append(_MISSING_SOUND)

    first, text = parts[0], parts[0].metadata.text
    # A clip that nobody has named has its id for a name.
    title = "" if text("UserClipName") == text("ClipContent/GlobalClipID") else text("UserClipName")
    described = details(
        first.name,
        first.contents,
        title=title or text("ClipContent/ClipName"),
        recorded=text("Shoot/StartDate") or text("Access/CreationDate"),
        camera=text("Device/ModelName"),
        creator=text("Shoot/Shooter") or text("Access/Creator"),
        place=text("Location/PlaceName"),
        programme=text("Scenario/ProgramName"),
        reporter=text("News/Reporter"),
    )
    return Clip(joined([(part.picture, *part.sounds) for part in parts], warnings), described)
