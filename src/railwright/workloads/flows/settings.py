"""The `flows` workload."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from railwright.errors import InputError, under
from railwright.formats.flow_sizes import MAX_SIZE_BYTES, FlowSizes, read_flow_sizes
from railwright.settings import InputFile
from railwright.units import Bytes
from railwright.workloads.base import Context, Job, WorkloadSettings
from railwright.workloads.flows.flow_list import FlowList
from railwright.workloads.flows.patterns import Permutation, TrafficPattern
from railwright.workloads.flows.table import read_flows

DEFAULT_SIZE_BYTES = 2_000_000


@dataclass(frozen=True)
class FlowsJob(Job):
    """Operation n of the schedule is flow n."""


class Flows(WorkloadSettings):
    """Independent flows between ranks, from a table or a pattern."""

    kind: Literal["flows"] = "flows"
    file: InputFile | None = None
    """A table of `src`, `dst` (ranks or host names), `size_bytes`, `start_s` and optionally `priority`."""
    pattern: TrafficPattern | None = None
    """Synthetic traffic, in place of a file. By default a permutation."""
    size: Bytes | None = Field(None, ge=1, le=MAX_SIZE_BYTES)
    """Of each flow in the pattern. By default 2MB."""
    size_distribution: InputFile | None = None
    """In place of `size`: a text file whose lines give a size in bytes and the percentage of flows up to it."""

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        for key in ("pattern", "size", "size_distribution", self.placement_key):
            if self.file and key and getattr(self, key):
                raise InputError("cannot stand beside `file`, which lists the flows. Remove one of them.", key=(key,))
        if self.size and self.size_distribution:
            raise InputError("cannot stand beside `size`. Remove one of them.", key=("size_distribution",))
        return self

    @property
    def lists_flows(self) -> bool:
        return True

    def job(self, context: Context) -> FlowsJob:
        flows = read_flows(self.file, context.fabric) if self.file else self._from_pattern(context)
        return FlowsJob(flows.schedule(context.fabric.servers.gpus))

    def _from_pattern(self, context: Context) -> FlowList:
        if len(ranks := context.ranks) < 2:
            raise InputError("flows need at least 2 GPUs, and this workload has 1.")
        alike = FlowSizes(np.array([float(self.size or DEFAULT_SIZE_BYTES)]), np.ones(1))
        sizes = read_flow_sizes(self.size_distribution) if self.size_distribution else alike
        rng = np.random.default_rng(context.seed)
        line_bps = context.fabric.nic_bps[np.unique(context.fabric.servers.nic(ranks))].sum()
        with under("pattern"):
            src, dst, start_s = (self.pattern or Permutation()).pairs(len(ranks), line_bps / 8 / sizes.mean_bytes, rng)
        return FlowList(ranks[src], ranks[dst], sizes.draw(len(src), rng), start_s)
