"""Reads a bucket's event, as Amazon S3, MinIO or Ceph writes it, bare or wrapped by SNS or EventBridge."""

import json
from urllib.parse import unquote_plus

from rushes.errors import InvalidArgumentError

_ENCODING_SOURCES = ("aws:s3", "minio:s3")
_VERBATIM_SOURCES = ("ceph:s3",)

Spellings = tuple[str, ...]


def created_objects(event: bytes | str) -> list[Spellings]:
    """Return the URI of each object that the event says was created. Other kinds of event give none.

    An object has two spellings, the likelier first, if it is not known whether the sender URL-encodes keys.
    Raises InvalidArgumentError for a message that is no bucket's event.
    """
    try:
        parsed = json.loads(event)
    except (ValueError, RecursionError):
        raise InvalidArgumentError("It is not an S3 event notification: it is not JSON.") from None
    match parsed:
        case {"Records": list(records)}:
            return [spellings for record in records for spellings in _from_record(record)]
        case {"Type": "Notification", "Message": str(message)}:  # from SNS
            return created_objects(message)
        case {"source": "aws.s3", "detail-type": "Object Created"}:  # from EventBridge
            # Amazon does not document whether these keys are encoded, and its users disagree.
            bucket, key = _bucket_and_key(parsed.get("detail"))
            return [_uris(bucket, key, unquote_plus(key))]
        case {"source": "aws.s3", "detail-type": _} | {"Event": "s3:TestEvent"}:
            return []
    raise InvalidArgumentError("It is not an S3 event notification: it has no Records.")


def _from_record(record: object) -> list[Spellings]:
    match record:
        case {"Sns": {"Message": str(message)}}:  # as SNS hands it to a Lambda function
            return created_objects(message)
        case {"eventName": str(name), **rest} if "ObjectCreated" in name:
            bucket, key = _bucket_and_key(rest.get("s3"))
            if rest.get("eventSource") in _ENCODING_SOURCES:
                return [_uris(bucket, unquote_plus(key))]
            if rest.get("eventSource") in _VERBATIM_SOURCES:
                return [_uris(bucket, key)]
            return [_uris(bucket, unquote_plus(key), key)]
        case {"eventName": str()}:
            return []
    raise InvalidArgumentError("It is not an S3 event notification: a record has no eventName.")


def _bucket_and_key(place: object) -> tuple[str, str]:
    match place:
        case {"bucket": {"name": str(bucket)}, "object": {"key": str(key)}}:
            return bucket, key
    raise InvalidArgumentError("It is not an S3 event notification: it names no bucket and key.")


def _uris(bucket: str, *keys: str) -> Spellings:
    return tuple(f"s3://{bucket}/{key}" for key in dict.fromkeys(keys))
