"""Says how a table's rows are kept as OpenSearch's documents. This is a stored format.

A vector is kept twice. Its code, of one byte for each dimension, is in the graph that finds candidates. The vector
itself is only stored, and gives those their exact scores.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rushes.store.index.opensearch.cluster import Json
from rushes.store.index.tables import ArrowTable, Row, Table
from rushes.types.arrays import Vectors

_CODED_DEVIATIONS = 5  # of a rotated vector's values, which are all but normal. Any further out is clipped.
_MAX_LISTED_RUNS = 2**21
_MAX_COLUMNS = 20_000
# Text lies far from every picture. With the usual 16 links for each node, a search misses nearly twice as much.
_GRAPH = {"name": "hnsw", "engine": "lucene", "space_type": "innerproduct", "parameters": {"m": 32}}


@dataclass(frozen=True)
class Layout:
    """Says how a new index is spread over the cluster."""

    shards: int = 1
    replicas: int = 1  # It has as many of these as there are other nodes for.


def definition(table: Table, rows: ArrowTable, layout: Layout) -> Json:
    """Return the settings and the mappings of an index for rows like these."""
    import pyarrow as pa

    columns: Json = {field.name: {"enabled": False} for field in rows.schema if field.type != pa.float32()}
    columns |= {name: {"type": "keyword"} for name in ("id", "run_id", *table.keys)}
    columns |= {name: {"type": "double"} for name in table.numbers}
    for name in table.vectors:
        vector = {"type": "knn_vector", "data_type": "byte", "dimension": rows.schema.field(name).type.list_size}
        columns[code_column(name)] = vector | {"method": _GRAPH}
    if table.terms:
        columns[table.terms] = {"type": "text", "analyzer": "whitespace"}
    return {
        "settings": {
            "knn": bool(table.vectors),
            "number_of_shards": layout.shards,
            "auto_expand_replicas": f"0-{layout.replicas}",
            "refresh_interval": "1s",  # Left unset, it would stop for an index that nobody has searched lately.
            "max_terms_count": _MAX_LISTED_RUNS,
            "mapping.total_fields.limit": _MAX_COLUMNS,
        },
        "mappings": {
            "_routing": {"required": True},  # by run, so that writing or reading a video takes one shard
            "dynamic_templates": [{"scores": {"match_mapping_type": "double", "mapping": {"type": "float"}}}],
            "properties": columns,
        },
    }


def documents(table: Table, rows: ArrowTable) -> list[Json]:
    vector_columns = [name for name in table.vectors if name in rows.schema.names]
    plain: list[Json] = rows.drop_columns(vector_columns).to_pylist()
    for name in vector_columns:
        vectors = np.asarray(rows[name].combine_chunks().flatten(), "<f2").reshape(len(rows), -1)
        scale = 127 * vectors.shape[1] ** 0.5 / _CODED_DEVIATIONS
        for document, vector, code in zip(plain, vectors, _in_bytes(scale * _rotated(vectors)), strict=True):
            document[name] = vector.tobytes()
            document[code_column(name)] = code.tolist()
    return plain


def code_column(name: str) -> str:
    return f"{name}_code"


def query_code(vector: Vectors) -> list[int]:
    """Return the code to search with. Its scale changes no ranking, so it uses all of a byte's range."""
    rotated = _rotated(vector)
    return list(_in_bytes(127 * rotated / (np.abs(rotated).max() or 1)).tolist())


def fetching(table: Table, columns: Sequence[str]) -> Json:
    """Return the part of a search that asks for some columns. Keys alone are read without opening the documents."""
    if set(columns) <= {"id", "run_id", *table.keys}:
        return {"stored_fields": "_none_", "docvalue_fields": list(columns)}
    return {"_source": {"includes": list(columns), "excludes": list(map(code_column, table.vectors))}}


def row_of(table: Table, hit: Json) -> Row:
    if "fields" in hit:
        return {name: values[0] for name, values in hit["fields"].items()}
    row: Row = hit["_source"]
    for name in row.keys() & table.vectors:
        row[name] = np.frombuffer(row[name], "<f2").astype(np.float32)
    return row


def _rotated(vectors: NDArray[np.floating]) -> NDArray[np.float64]:
    """Return vectors with the same dot products, whose values are all of about one size.

    An encoder's largest values are fifteen times its usual ones, and would take up most of a byte's range. This is a
    Hartley transform with fixed, random signs.
    """
    signs = np.where(np.frombuffer(hashlib.shake_128(b"rushes").digest(vectors.shape[-1]), np.int8) < 0, -1.0, 1.0)
    spectrum = np.fft.fft(vectors * signs, norm="ortho")
    return np.asarray(spectrum.real - spectrum.imag)


def _in_bytes(values: NDArray[np.float64]) -> NDArray[np.int8]:
    return np.clip(values.round(), -127, 127).astype(np.int8)
