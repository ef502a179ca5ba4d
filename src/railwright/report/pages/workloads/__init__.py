"""One module per kind of workload, each with a `describe` and a `blocks` function."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from railwright.report.pages.workloads import (
    collective,
    failures,
    flows,
    inference,
    links,
    packets,
    replay,
    storage,
    training,
    what_if,
)
from railwright.report.pages.workloads.context import Context
from railwright.results.page.blocks import Block, Section
from railwright.results.records import WorkloadResult


class View(NamedTuple):
    describe: Callable[[Any], str]
    """Says in a line what was run."""
    blocks: Callable[[Any, Context], Iterable[Block]]


VIEWS = {
    "training": View(training.describe, training.blocks),
    "inference": View(inference.describe, inference.blocks),
    "collective": View(collective.describe, collective.blocks),
    "flows": View(flows.describe, flows.blocks),
    "checkpoint": View(storage.describe_checkpoint, storage.checkpoint_blocks),
    "data_loading": View(storage.describe_data_loading, storage.data_loading_blocks),
    "trace": View(replay.describe, replay.blocks),
}

EVERY_KIND: list[Callable[[WorkloadResult], Iterable[Block]]] = [
    packets.blocks,
    links.blocks,
    failures.blocks,
    what_if.blocks,
]
"""These follow a workload's own blocks."""


def workload_section(name: str, result: WorkloadResult, context: Context) -> Section:
    view = VIEWS[result.kind]
    shared = [block for blocks in EVERY_KIND for block in blocks(result)]
    return Section(name, view.describe(result), [*view.blocks(result, context), *shared])
