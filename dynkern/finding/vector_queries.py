"""The queries of a search by given vectors."""

import os
from collections.abc import Mapping
from contextlib import suppress
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np

from dynkern.basics.errors import InputError, UsageError
from dynkern.finding.queries import Query
from dynkern.fitting.run import skip
from dynkern.io import vector_files
from dynkern.io.given import read_vectors
from dynkern.models.given import VECTOR
from dynkern.store.clips import Clips
from dynkern.store.given import clips_of_vectors, vector_length


def vectors_among(queries: Any, clips: Clips) -> dict[str, Any]:
    """The queries by name if they are vectors, or files of vectors. Otherwise none."""
    if isinstance(queries, Mapping):
        named = {str(name): query for name, query in queries.items()}
    else:
        listed = {"query": queries}
        if np.iterable(queries) and not _is_name(queries) and not _is_array(queries):
            listed = {f"query {number}": query for number, query in enumerate(queries)}
        named = {os.fspath(q) if _is_name(q) else name: q for name, q in listed.items()}
    vectors = {name: query for name, query in named.items() if _is_vector(query, clips)}
    if vectors and len(vectors) < len(named):
        raise UsageError("Some queries are vectors and some are not. Make two searches of them.")
    return vectors


def read_vector_queries(
    queries: Mapping[str, Any], clips: Clips, skipped: dict[str, str]
) -> list[Query]:
    """A query for each vector. A matrix or a file may hold several."""
    asked, length = [], vector_length(clips)
    for name, source in queries.items():
        given = read_vectors(source)
        if given.vectors.shape[1] != length:
            raise InputError(
                f"{name} has {given.vectors.shape[1]:,} numbers a vector, and the stored vectors "
                f"have {length:,}. Make both with the same network."
            )
        is_alone = len(given.names) + len(given.unusable) == 1
        prefix = "" if given.is_named else f"{name} "
        for own, fault in given.unusable.items():
            skip(skipped, prefix + own, fault)
        own_clips = clips_of_vectors(list(map(str, range(len(given.names)))), given.vectors)
        for row, own in enumerate(given.names):
            shown = name if is_alone and not given.is_named else prefix + own
            asked.append(Query(shown, own_clips.subset(np.array([row]))))
    return asked


def those_with_vectors(queries: list[Query], skipped: dict[str, str]) -> list[Query]:
    """Only a stored clip can have a vector, since dynkern makes none."""
    for query in queries:
        if not query.clips.models.has([VECTOR]).all():
            reason = "is no stored clip with a vector. Search with a vector that you made for it."
            skip(skipped, query.name, reason)
    return [query for query in queries if query.name not in skipped]


def _is_name(query: Any) -> bool:
    return isinstance(query, str | os.PathLike)


def _is_array(query: Any) -> bool:
    if isinstance(query, list | tuple):
        return bool(query) and all(isinstance(item, Number) for item in query)
    return hasattr(query, "__array__") and np.asarray(query).dtype.kind in "biuf"


def _is_vector(query: Any, clips: Clips) -> bool:
    """Frames have three axes or more. A .npy file may hold either."""
    if not _is_name(query):
        return _is_array(query) and np.ndim(query) in (1, 2)
    suffix = Path(query).suffix.lower()
    if suffix not in vector_files.SUFFIXES or len(clips.find(os.fspath(query))):
        return False
    if suffix == ".npy":
        with suppress(OSError, ValueError, EOFError):  # the reader of frames explains
            return np.ndim(np.load(query, mmap_mode="r")) in (1, 2)
    return suffix != ".npy"
