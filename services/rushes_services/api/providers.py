"""Builds the outside providers that the settings turn on."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rushes.enrich.commons import Commons
from rushes.enrich.europeana import Europeana
from rushes.enrich.provider import Provider
from rushes.enrich.web import WebClient
from rushes.enrich.wikidata import Wikidata
from rushes.errors import BusyError, InvalidArgumentError, NotFoundError
from rushes_services.platform.settings import Settings


class Providers:
    def __init__(self, settings: Settings) -> None:
        chosen, key = settings.providers, settings.providers.europeana_key.get_secret_value()
        if "europeana" in chosen.use and not key:
            raise InvalidArgumentError("Europeana needs a key. Set providers.europeana_key, or take it out of use.")
        self._web = web = WebClient(chosen.contact, chosen.seconds)
        known = {
            "wikidata": Wikidata(web, chosen.wikidata_url, chosen.wikimedia_pictures),
            "commons": Commons(web, chosen.commons_url, chosen.wikimedia_pictures),
            "europeana": Europeana(web, chosen.europeana_url, chosen.europeana_pictures, key),
        }
        self.on = {name: known[name] for name in chosen.use}
        # When all of them hang, a share of the server's calls is still left for everything else.
        share = max(1, settings.limits.calls // (len(known) + 1))
        self._free = {name: threading.Semaphore(share) for name in self.on}

    @contextmanager
    def asking(self, name: str) -> Iterator[Provider]:
        if name not in self.on:
            raise NotFoundError(f"No provider {name!r} is on. The setting providers.use turns them on.")
        if not self._free[name].acquire(blocking=False):
            raise BusyError(f"Too many calls are waiting for {self.on[name].name}. Try again shortly.")
        try:
            yield self.on[name]
        finally:
            self._free[name].release()

    def close(self) -> None:
        self._web.close()
