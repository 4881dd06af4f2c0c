"""Caches what is too large for several threads to build at once."""

import threading
from collections.abc import Callable, Hashable
from functools import cache, wraps
from typing import TypeVar

T = TypeVar("T")


def loaded_once(load: Callable[..., T]) -> Callable[..., T]:
    """Cache a function as `functools.cache` does. Threads that ask while it runs wait, and do not run it too."""
    cached, lock = cache(load), threading.Lock()

    @wraps(load)
    def waiting(*arguments: Hashable) -> T:
        with lock:
            return cached(*arguments)

    return waiting
