"""Small results that are costly to work out, kept by key in a store's cache."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from dynkern.store.base import Store


@contextmanager
def memo(store: Store, name: str) -> Iterator[dict[str, Any]]:
    """A dict of JSON values, which is saved at the end, also after an error or Ctrl-C.

    It starts empty if the cache is missing or damaged. Put a version in `name`, and raise it
    when the values would change. A store that cannot be written to keeps nothing.
    """
    arrays = store.cached(name)
    saved = arrays["json"].tobytes() if arrays else b"{}"
    values = json.loads(saved)
    try:
        yield values
    finally:
        if (text := json.dumps(values).encode()) != saved:
            with suppress(OSError):
                store.cache(name, {"json": np.frombuffer(text, np.uint8)})
