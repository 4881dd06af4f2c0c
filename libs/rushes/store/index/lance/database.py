"""Opens LanceDB's tables, and explains the failures of the storage under them."""

import os
import re
from collections.abc import Callable
from datetime import timedelta
from functools import cached_property
from typing import Any, TypeVar

from rushes.errors import UnavailableError
from rushes.store import s3

T = TypeVar("T")


class LanceDatabase:
    def __init__(self, location: str, access: s3.S3Access, memory: int) -> None:
        """`memory` is the most bytes of indexes that are kept at hand."""
        self._location = location
        self._access = access
        self._memory = memory
        self._opened: dict[str, Any] = {}

    def names(self) -> list[str]:
        return list(self._connection.list_tables().tables)

    def table(self, name: str) -> Any:
        """Return LanceDB's table, or None if there is none. `read` is the way to use one that explains failures."""
        table = self._opened.get(name)
        if table is None and name in self.names():
            try:
                table = self._opened[name] = self._connection.open_table(name)
            except ValueError as error:
                # A table has no version while it is being made, or if the disk filled up then. `create` completes it.
                if "was not found" not in str(error):
                    raise
        return table

    def create(self, name: str, schema: Any) -> Any:
        return self._connection.create_table(name, schema=schema, exist_ok=True)

    def drop(self, name: str) -> None:
        self._opened.pop(name, None)
        self.attempt(lambda: self._connection.drop_table(name, ignore_missing=True))

    def read(self, name: str, query: Callable[[Any], T], default: T, *, pinned: bool = False) -> T:
        """Return what `query` reads from a table, or `default` if there is no such table. It may be called twice.

        Each call on a table sees its latest version, unless it is `pinned`, as it must be for row ids to stay good.
        """

        def attempt() -> T:
            table = self.table(name)
            if table is None:
                return default
            return query(self._connection.open_table(name, version=table.version) if pinned else table)

        return self.attempt(attempt)

    def attempt(self, action: Callable[[], T], *, afresh: bool = False) -> T:
        """Do something that is safe to repeat, and explain a failure of the storage.

        A file may be missing only because another process has cleaned up or dropped what this one had open. So the
        index is called damaged only if the file is also missing from tables that were opened `afresh`.
        """
        try:
            return action()
        except (RuntimeError, OSError, ValueError) as error:
            # LanceDB raises the same few types for everything, so only the text tells its failures apart.
            cause = re.sub(r",? (location: )?/\S+\.rs:\d+:\d+", "", str(error)).partition("\n")[0]
            self._opened.clear()
            is_missing = re.search("not found|corrupt", cause, re.IGNORECASE) and "NoSuchBucket" not in str(error)
            if is_missing and not afresh:
                return self.attempt(action, afresh=True)
            if is_missing:
                raise UnavailableError(
                    f"The search index is damaged. Delete {self._location}, and `rushes retry` or a running server "
                    "builds it again, without decoding.",
                    in_app="The search index is damaged. Tell whoever runs Rushes, who can have it built again.",
                ) from error
            if re.search(r"\(IO\)|IO error|object.?store|S3 error|os error", cause, re.IGNORECASE):
                raise UnavailableError(f"The search index cannot be used: {cause}") from error
            raise

    @cached_property
    def _connection(self) -> Any:
        os.environ.setdefault("LANCEDB_LOG", "error")
        import lancedb  # slow, and most commands never touch the index

        return lancedb.connect(
            self._location,
            storage_options=self._access.options if self._location.startswith(s3.SCHEME) else None,
            read_consistency_interval=timedelta(0),  # What is announced as searchable must be found at once.
            session=lancedb.Session(index_cache_size_bytes=self._memory),
        )
