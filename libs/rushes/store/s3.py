"""Opens S3 buckets, for blobs, the index and media alike."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache
from typing import cast

from obstore.store import S3Store

SCHEME = "s3://"

# obstore's limit on a whole request is 30 s unless it is given another, and it cannot be turned off.
_NO_TIMEOUT = timedelta(days=30)


@dataclass(frozen=True)
class S3Access:
    """Says how to reach S3. What is unset comes from the usual AWS variables, or the pod's or the machine's role."""

    endpoint: str | None = None
    region: str | None = None
    access_key_id: str | None = None
    secret_access_key: str | None = field(default=None, repr=False)
    stall_seconds: float = 120  # A request ends when S3 has sent nothing for this long.

    @property
    def options(self) -> dict[str, str]:
        """Return the options as the object_store crate spells them. It is under both obstore and LanceDB."""
        plain = self.endpoint is not None and self.endpoint.startswith("http://")
        names = ("endpoint", "region", "access_key_id", "secret_access_key")
        given = {f"aws_{name}": getattr(self, name) for name in names if getattr(self, name)}
        return given | ({"allow_http": "true"} if plain else {})


def split(uri: str) -> tuple[str, str]:
    """Return a URI's bucket and key. The key is taken as written: `%`, `?` and `#` are part of it."""
    bucket, _, key = uri.removeprefix(SCHEME).partition("/")
    return bucket, key


@lru_cache(maxsize=64)
def open_bucket(access: S3Access, bucket: str, prefix: str = "") -> S3Store:
    config = access.options
    plain = bool(config.pop("allow_http", None))
    return S3Store(
        bucket,
        prefix=prefix.strip("/") or None,
        config=cast("None", config),
        client_options={
            "allow_http": plain,
            "timeout": _NO_TIMEOUT,
            "read_timeout": timedelta(seconds=access.stall_seconds),
        },
        # The runner waits out long outages; a query should hear of one soon.
        retry_config={"max_retries": 4, "retry_timeout": timedelta(seconds=15)},
    )
