"""The order in which a pipeline stage works: one forward, one backward (1F1B), plain or interleaved."""

from itertools import chain
from typing import NamedTuple

import numpy as np


class Pass(NamedTuple):
    """One micro-batch through one chunk of the model."""

    forward: bool
    microbatch: int
    chunk: int


def stage_order(stage: int, stages: int, virtual_stages: int, microbatches: int) -> list[Pass]:
    # Micro-batches go through each chunk in rounds, of at least one per stage so that the pipeline stays full.
    rounds = [batch.tolist() for batch in np.array_split(np.arange(microbatches), max(microbatches // stages, 1))]
    chunks = range(stage, stages * virtual_stages, stages)
    forwards = [Pass(True, each, chunk) for batch in rounds for chunk in chunks for each in batch]
    backwards = [Pass(False, each, chunk) for batch in rounds for chunk in reversed(chunks) for each in batch]

    later = stages - stage - 1
    warm_up = later if virtual_stages == 1 else 2 * later + (virtual_stages - 1) * len(rounds[0])
    steady = max(len(forwards) - warm_up, 0)
    alternating = chain.from_iterable(zip(forwards[warm_up:], backwards[:steady], strict=True))
    return [*forwards[:warm_up], *alternating, *backwards[steady:]]
