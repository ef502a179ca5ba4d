"""The two kinds of job that a trace becomes."""

from dataclasses import dataclass

from railwright.arrays import Ints
from railwright.formats.traces.base import Note
from railwright.workloads.base import Job

COMPUTING, ON_CPU, WAITING = "compute", "cpu", "wait"
"""The labels of operations that are not communication."""


@dataclass(frozen=True)
class ProgramJob(Job):
    """GPUs that compute and communicate."""

    format: str
    notes: list[Note]
    # One value for each rank group's part in an operation.
    part_operation: Ints
    part_rank_group: Ints


@dataclass(frozen=True)
class FlowTraceJob(Job):
    """Operation n is flow n. Those after the flows stand for triggers."""

    format: str
    notes: list[Note]
