"""Talks to an OpenSearch cluster, and lets no reply pass for whole when it is not."""

import base64
import json
import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from rushes.errors import UnavailableError

Json = dict[str, Any]

_READ_SECONDS, _WRITE_SECONDS = 20, 120  # that a node may take, before the next is asked
_BULK_BYTES = 8 * 2**20
_BULK_RETRIES, _FIRST_PAUSE_SECONDS = 3, 0.25  # for the rows that a busy cluster turns away. Each pause doubles.
_BYTES = "base64"  # the only key of an object that stands for bytes
_IN_APP = "The search index cannot be used. Try again shortly, and if it goes on, tell whoever runs Rushes."


@dataclass(frozen=True)
class ClusterAccess:
    hosts: Sequence[str]  # URLs
    username: str = ""
    password: str = field(default="", repr=False)
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None


@dataclass(frozen=True)
class ClusterHealth:
    """Says how the cluster is, as far as one library's indexes go."""

    status: str  # green; yellow if a replica is missing; red if some rows cannot be searched
    nodes: int
    unassigned_shards: int


class MissingIndexError(Exception):
    """The index that was to be read or written is not there."""


class Cluster:
    """Each call tries the hosts in turn. One that may succeed later raises UnavailableError."""

    def __init__(self, access: ClusterAccess) -> None:
        self._access = access
        self._has_connected = False

    def search(self, index: str, body: Json, **options: str) -> Json:
        with _explained():
            reply: Json = self._client.search(index=index, body=body, allow_partial_search_results=False, **options)
        shards = reply["_shards"]
        if shards["successful"] < shards["total"] or reply["timed_out"]:
            raise _unavailable(f"only {shards['successful']} of {shards['total']} shards answered in full")
        return reply

    def write(self, index: str, actions: Iterable[Json], harmless: Collection[str] = ()) -> None:
        """Do some bulk actions, and return once searches see them. `harmless` are the errors that a row may meet.

        `index` must be an alias. Given any other name that is not there, OpenSearch would make an index by guesswork.
        """
        from opensearchpy import helpers

        with _explained():
            failures = helpers.streaming_bulk(
                self._client,
                actions,
                chunk_size=_BULK_BYTES,
                max_chunk_bytes=_BULK_BYTES,
                raise_on_error=False,
                max_retries=_BULK_RETRIES,
                initial_backoff=_FIRST_PAUSE_SECONDS,
                yield_ok=False,
                index=index,
                refresh=True,
                require_alias=True,
                timeout=f"{_READ_SECONDS}s",
                request_timeout=_WRITE_SECONDS,
            )
            for _, failure in failures:
                (item,) = failure.values()
                if "error" in item and item["error"]["type"] not in harmless:
                    raise _failure(item["status"], item["error"])

    def create(self, index: str, definition: Json) -> None:
        """Make an index, unless another process has just done so."""
        with _explained(harmless="resource_already_exists_exception"):
            self._client.indices.create(index=index, body=definition, request_timeout=_WRITE_SECONDS)

    def drop(self, index: str) -> None:
        with _explained(harmless="index_not_found_exception"):
            self._client.indices.delete(index=index, request_timeout=_WRITE_SECONDS)

    def aliases(self, pattern: str) -> list[str]:
        with _explained():
            by_index = self._client.indices.get_alias(index=pattern, expand_wildcards="all")
        return [alias for described in by_index.values() for alias in described["aliases"]]

    def health(self, pattern: str) -> ClusterHealth:
        with _explained():
            reply = self._client.cluster.health(index=pattern)
        return ClusterHealth(reply["status"], reply["number_of_data_nodes"], reply["unassigned_shards"])

    def close(self) -> None:
        if self._has_connected:
            self._client.close()

    @cached_property
    def _client(self) -> Any:
        from opensearchpy import OpenSearch  # slow, and most commands never touch the index

        logging.getLogger("opensearch").setLevel(logging.CRITICAL)  # It logs each failure that it raises, too.
        access, self._has_connected = self._access, True
        files = {"ca_certs": access.ca_file, "client_cert": access.cert_file, "client_key": access.key_file}
        return OpenSearch(
            list(access.hosts),
            headers=_authorization(access),
            **{name: str(path) for name, path in files.items() if path},
            serializer=_Serializer(),
            timeout=_READ_SECONDS,
            retry_on_timeout=True,
            retry_on_status=(502, 504),  # A 503 tells of the cluster, and not of the node that gives it.
            max_retries=len(access.hosts),
            pool_maxsize=32,
        )


class _Serializer:
    """Writes and reads JSON that may have bytes in it."""

    mimetype = "application/json"

    def dumps(self, value: object) -> str:
        if isinstance(value, str):
            return value
        return json.dumps(value, separators=(",", ":"), default=lambda data: {_BYTES: base64.b64encode(data).decode()})

    def loads(self, text: str) -> Any:
        return json.loads(text, object_hook=lambda each: base64.b64decode(each[_BYTES]) if _BYTES in each else each)


def _authorization(access: ClusterAccess) -> dict[str, str]:
    """Return the header for a password. The client's own would be in Latin-1, and OpenSearch reads UTF-8."""
    credentials = base64.b64encode(f"{access.username}:{access.password}".encode()).decode()
    return {"authorization": f"Basic {credentials}"} if access.username else {}


@contextmanager
def _explained(harmless: str = "") -> Iterator[None]:
    from opensearchpy import exceptions

    try:
        yield
    except exceptions.SSLError as error:
        raise _unavailable(f"its certificate was not accepted ({error.error}). Check opensearch.ca_file") from error
    except exceptions.ConnectionError as error:
        raise _unavailable(f"no host answers ({type(error.info).__name__})") from error
    except exceptions.SerializationError as error:
        raise _unavailable("what answers is not OpenSearch. Check opensearch.hosts") from error
    except exceptions.TransportError as error:
        detail = error.info.get("error") if isinstance(error.info, dict) else None
        cause = detail if isinstance(detail, dict) else {"type": str(error.error)[:200]}
        if cause["type"] != harmless:
            raise _failure(int(error.status_code), cause) from error


def _failure(status: int, error: Json) -> Exception:
    """Return the exception for an error in a reply. OpenSearch's reason is left out, since it may quote a row."""
    kinds = dict.fromkeys(cause["type"] for cause in (error, *error.get("root_cause", ())))
    cause = ", ".join(kinds)
    if "index_not_found_exception" in kinds:
        return MissingIndexError(cause)
    if status in (401, 403) and "cluster_block_exception" not in kinds:
        return _unavailable("it refuses Rushes. Check opensearch.username, its password and its rights")
    if "cluster_block_exception" in kinds:
        return _unavailable(f"it is starting, or a node's disk is full: {error.get('reason', '')[:200]}")
    if status == 429:
        return _unavailable(f"it is too busy ({cause})")
    if status == 400 and "index_closed_exception" not in kinds:
        return RuntimeError(f"OpenSearch refused a request: {cause}")
    return _unavailable(f"some of its shards are away ({cause})")


def _unavailable(cause: str) -> UnavailableError:
    return UnavailableError(f"OpenSearch cannot be used: {cause}.", in_app=_IN_APP)
