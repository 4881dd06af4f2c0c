"""Retrieves the ranges in which a person or a sound is."""

from collections.abc import Sequence

from rushes.search.backend import Backend
from rushes.search.query import Named
from rushes.search.retrievers import Retriever
from rushes.text import fold
from rushes.types.facets import RangeKind
from rushes.types.hits import Scored
from rushes.types.search import SearchScope

_MAX_LISTED_NAMES = 5  # in a warning
_NOT_FOUND = {
    RangeKind.PERSON: "Nobody called {!r} is known to speak or to be seen. Try the name as words.",
    RangeKind.SPEAKING: "Nobody called {!r} is known to speak. Try the name as words.",
    RangeKind.SEEN: "Nobody called {!r} is on a name banner. Try the name as words.",
    RangeKind.ON_CAMERA: "Nobody called {!r} speaks while their name banner is up. Try asking only that they speak.",
    RangeKind.MENTION: "Nobody called {!r} is among the people who are spoken of. Try the name as words.",
    RangeKind.SOUND: "The sound {!r} has not been found in any video.",
}


class NamedRetriever(Retriever):
    """Finds where a person or a sound is. A name that nobody has stands for the longer ones that have its words."""

    def __init__(self, backend: Backend, named: Named, scope: SearchScope, *, exactly: bool = False) -> None:
        self._facets = backend.facets
        self.kind = named.kind
        known = self._facets.known_name(named.kind, named.name, scope.unfiltered())
        self.names = [known] if known else []
        if not (known or exactly):
            self.names = self._facets.longer_names(named.kind, named.name, scope.unfiltered())
        self.warnings = _warnings(named, self.names)

    def find(self, scope: SearchScope, limit: int) -> Sequence[Scored]:
        return self._facets.hits_on(self.kind, self.names, scope, limit) if self.names else []


def _warnings(named: Named, names: Sequence[str]) -> tuple[str, ...]:
    if not names:
        return (_NOT_FOUND[named.kind].format(named.name),)
    if [fold(name) for name in names] == [fold(named.name)]:
        return ()
    more = f" and {len(names) - _MAX_LISTED_NAMES:,} more" if len(names) > _MAX_LISTED_NAMES else ""
    return (f"{named.name!r} was taken to mean {', '.join(names[:_MAX_LISTED_NAMES])}{more}.",)
