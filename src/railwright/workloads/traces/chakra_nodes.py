"""What each node of a Chakra trace is, and how long it takes by itself."""

from typing import NamedTuple

import numpy as np

from railwright.arrays import Flags, Floats, Ints
from railwright.catalog import Gpu
from railwright.formats.flow_sizes import MAX_SIZE_BYTES
from railwright.formats.traces.base import MAX_SECONDS, Note
from railwright.formats.traces.chakra._wire import ABSENT
from railwright.formats.traces.chakra.reader import ChakraTrace
from railwright.formats.traces.chakra.schema import CommType, NodeType


class Sorted(NamedTuple):
    collectives: Ints
    sends: Ints
    receives: Ints
    # One value per node.
    works: Flags
    """Whether it holds a thread or a stream for its duration."""
    duration_s: Floats


def sort_nodes(trace: ChakraTrace, gpu: Gpu | None, notes: list[Note]) -> Sorted:
    nodes = trace.nodes
    kind, on_cpu = nodes.type, nodes.is_cpu_op == 1
    trace.require((kind < 0) | (kind >= len(NodeType)), "has a type that Chakra does not define.")
    untyped = (kind == NodeType.COLLECTIVE) & (nodes.comm_type == ABSENT)
    launches = (kind >= NodeType.SEND) & on_cpu & (nodes.comm_size == ABSENT)
    moves = (kind >= NodeType.SEND) & ~untyped & ~launches
    collective, send, receive = (
        moves & (kind == each) for each in (NodeType.COLLECTIVE, NodeType.SEND, NodeType.RECEIVE)
    )
    unknown = (nodes.comm_type < 0) | (nodes.comm_type >= len(CommType))
    trace.require(collective & unknown, "has a comm_type that Chakra does not define.")
    sized = send | (collective & (nodes.comm_type != CommType.BARRIER))
    wrong_size = (nodes.comm_size < 0) | (nodes.comm_size > MAX_SIZE_BYTES)
    trace.require(sized & wrong_size, "needs a comm_size, as a number from 0 to 2^50.")
    notes += _about_untyped(int((untyped & on_cpu).sum()), int((untyped & ~on_cpu).sum()))

    works = ~moves & (kind > NodeType.METADATA)
    duration_s = np.where(nodes.duration_nanos == ABSENT, nodes.duration_micros * 1e-6, nodes.duration_nanos * 1e-9)
    untimed = works & ~on_cpu & (duration_s == 0) & ((nodes.num_ops > 0) | (nodes.tensor_size > 0))
    if untimed.any():
        notes.append(_about_untimed(int(untimed.sum()), gpu))
        if gpu:
            arithmetic_s = nodes.num_ops[untimed] / (gpu.sustained * gpu.matmul_flops)
            duration_s[untimed] = np.maximum(arithmetic_s, nodes.tensor_size[untimed] / gpu.memory_bandwidth)
    trace.require((duration_s < 0) | (duration_s > MAX_SECONDS), f"must last from 0 to {MAX_SECONDS:,.0f} s.")
    return Sorted(np.flatnonzero(collective), np.flatnonzero(send), np.flatnonzero(receive), works, duration_s)


def _about_untyped(on_cpu: int, on_gpu: int) -> list[Note]:
    kept = "They take their recorded time and move no data."
    notes = []
    if on_cpu:
        message = f"{on_cpu:,} collective nodes have no comm_type and run on the CPU, where they launch kernels. {kept}"
        notes.append(Note("trace-untyped-collectives", "info", message, "Nothing to change: the kernels move it."))
    if on_gpu:
        message = f"{on_gpu:,} collective nodes on the GPU have no comm_type. {kept}"
        notes.append(Note("trace-untyped-collectives", "warning", message, "Give them a comm_type and a comm_size."))
    return notes


def _about_untimed(count: int, gpu: Gpu | None) -> Note:
    fact = f"{count:,} nodes have num_ops or tensor_size but no duration"
    if gpu:
        message = f"{fact}, so they run at the GPU's rate for matrix products or its memory bandwidth."
        return Note("trace-untimed-nodes", "info", message, "Real kernels are slower. Record durations if you can.")
    message = f"{fact}, and these servers have no GPU to time them by, so they take no time."
    return Note("trace-untimed-nodes", "warning", message, "Set cluster.server, such as to dgx-h100.")
