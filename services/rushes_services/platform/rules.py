"""Gives each new video the restriction and the rights that the settings lay down for its folder or its channel."""

import os

from rushes.store.catalog import Catalog, rules
from rushes.tables.controls import read_embargo
from rushes.types.metadata import Metadata
from rushes_services.platform.access_settings import Rule
from rushes_services.platform.settings import Settings


class Rules:
    def __init__(self, settings: Settings) -> None:
        self._zone = settings.time_zone
        self._rules = sorted(settings.rules.items(), key=lambda named: len(named[1].folder))  # The deepest comes last.

    def for_file(self, path: str) -> Metadata:
        """Return what holds for a file, by its path or by where a link in that leads."""
        paths = (path, os.path.realpath(path)) if self._rules and path.startswith("/") else (path,)
        under = (rule for _, rule in self._rules if rule.folder)
        return self._combined([rule for rule in under if any(each.startswith(_prefix(rule)) for each in paths)])

    def for_channel(self, channel: str) -> Metadata:
        return self._combined([rule for _, rule in self._rules if rule.channel.lower() == channel])

    def apply_to_earlier_videos(self, catalog: Catalog) -> None:
        for name, rule in reversed(self._rules):  # Each only fills in what has not been said.
            rules.apply_once(catalog.database, name, _prefix(rule), rule.channel.lower(), self._combined([rule]))

    def _combined(self, applying: list[Rule]) -> Metadata:
        combined = Metadata()
        for rule in applying:
            embargo = read_embargo(rule.embargo_until, self._zone)
            own = Metadata(
                embargo_until=embargo,
                embargo_except=rule.embargo_except,
                restrict_to=rule.restrict_to,
                rights=rule.rights,
            )
            combined = combined.overlaid(own)
        return combined


def _prefix(rule: Rule) -> str:
    return rule.folder and f"{rule.folder.rstrip('/')}/"
