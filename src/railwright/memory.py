"""Settings of the allocators, for the processes that are Railwright's own. Importing the library changes none."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""More than the imports make, none of which is garbage."""
_REUSED_BYTES = 30_000_000
"""Once it has freed a block this large, glibc reuses the memory of smaller arrays and no longer maps each afresh."""


def tune_memory() -> None:
    bytes(_REUSED_BYTES)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
