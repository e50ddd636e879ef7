"""Importing large libraries quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def frozen_imports() -> Iterator[None]:
    """Libraries stay to the end, so the garbage collector need never search them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
