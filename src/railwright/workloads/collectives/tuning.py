"""What NCCL's software adds to each algorithm and protocol, and how long NCCL expects each to take.

The expectations follow src/graph/tuning.cc. They only choose; times come from running the transfers.
"""

from math import ceil, inf, log2
from typing import Literal, NamedTuple

import numpy as np

from railwright.catalog import Library
from railwright.schedule import Overhead
from railwright.workloads.collectives.groups import MAX_CHANNELS
from railwright.workloads.collectives.span import Span

Protocol = Literal["ll", "ll128", "simple"]

FLAG_SHARE: dict[Protocol, float] = {"ll": 1.0, "ll128": 8 / 120, "simple": 0.0}
# Under LL and LL128 a GPU forwards what its threads hold, without waiting for a chunk.
LEAST_SLICE_BYTES: dict[Protocol, int] = {"ll": 512, "ll128": 8 * 1024, "simple": 32 * 1024}
TREE_SLICES, NVLS_TREE_SLICES, NVLS_SLICES = 64, 8, 2  # Chunks shrink until so many are in flight (calcCollChunking).
NVLS_CHUNK_BYTES = 128 * 1024
BUFFER_SLOTS = 8  # NCCL_STEPS
SEND_SLICE_BYTES = 128 * 1024  # NCCL_P2P_NET_CHUNKSIZE
LL_SEND_BYTES = 16 * 1024  # NCCL_P2P_LL_THRESHOLD
PEERS_PER_CHANNEL = 8  # NCCL_MAX_DEV_WORK_P2P_PER_BATCH

# What NCCL assumes, and the simulation does not use.
_NIC_SHARE = 48 / 49.7
_POST_S: dict[Protocol, float] = {"ll": 1e-6, "ll128": 1e-6, "simple": 3e-6}
_RING_SHARE: dict[Protocol, float] = {"ll": 0.5, "ll128": 0.92, "simple": 1.0}
_RING_PLATEAU = 1.4
_NVLS_SHARE = 5 / 6  # As in NCCL 2.26.
_TREE_DIP: dict[Protocol, tuple[list[int], list[float]]] = {  # By log2 of the size.
    "ll": ([9, 12, 15, 18, 19, 25], [1, 0.7, 0.7, 0.4, 0.4, 1]),
    "ll128": ([10, 12, 14, 16, 21, 23, 26, 27], [1, 0.8, 0.8, 0.6, 0.6, 0.9, 0.9, 1]),
    "simple": ([12, 17, 20, 23, 24, 25, 27, 28, 29], [0.9, 0.5, 0.5, 0.8, 0.7, 0.7, 0.9, 0.9, 1]),
}


class Call(NamedTuple):
    library: Library
    span: Span
    protocol: Protocol
    size_bytes: float
    steps: int


class Cost(NamedTuple):
    launch_s: float
    slice_bytes: float
    overhead: Overhead
    expected_s: float


def ring_cost(call: Call) -> Cost:
    """Its operation moves one rank's chunk in each step."""
    span, chunk_bytes = call.span, call.size_bytes / call.span.ranks
    cost = _along_rings(call, call.steps, call.steps * chunk_bytes)
    if call.protocol == "simple":
        # The last chunk is only received, and copied out of the connection's buffer while the links stand idle.
        copy_s = min(chunk_bytes, cost.slice_bytes * span.rails) / span.scale_up_bytes_per_s
        cost = cost._replace(launch_s=cost.launch_s + copy_s)
    if span.domains == 1 or span.members == 1:
        return cost
    # Every step crosses the network somewhere. Once its buffer's slots are used, it waits for the CPU to free one.
    posting_s = call.library.ring_post.of(call.protocol) * max(call.steps - BUFFER_SLOTS, 0)
    post_s_per_byte = posting_s / max(call.steps * chunk_bytes, 1e-9)
    return cost._replace(overhead=cost.overhead._replace(s_per_byte=max(cost.overhead.s_per_byte, post_s_per_byte)))


def chain_cost(call: Call) -> Cost:
    cost = _along_rings(call, call.span.ranks - 1, call.size_bytes)
    row_bytes = call.size_bytes / call.span.rails
    return cost._replace(slice_bytes=_slice_bytes(call, row_bytes / TREE_SLICES))


def _along_rings(call: Call, hops: int, moved_bytes: float) -> Cost:
    library, span, protocol, _, _ = call
    gpu, remote = span.server.gpu, span.domains > 1
    limit = _ll_bytes_per_s(call) if protocol == "ll" else inf
    ports = min(span.port_bytes_per_s * (_NIC_SHARE if remote else 1), span.chain_bytes_per_s)
    believed = min(limit, ports * _RING_SHARE[protocol])
    if gpu and protocol == "ll128":
        believed = min(believed, span.rings * (gpu.ll128_ring_bandwidth or inf))
    if gpu and protocol == "simple" and remote:
        limit = span.blocks * (gpu.block_bandwidth or inf)

    local_s = library.ring_scale_up_hop.of(protocol)
    network_s = (library.tree_network_hop if span.members == 1 else library.ring_network_hop).of(protocol)
    crossings = hops * (span.domains - 1) / (span.ranks - 1)
    launch_s = library.launch.of(protocol)
    latency_s = launch_s + crossings * network_s + (hops - crossings) * max(local_s, remote * _POST_S[protocol])
    if remote and protocol == "simple" and hops >= span.ranks:
        latency_s *= _RING_PLATEAU
    slice_bytes = library.slice * (2 if protocol == "simple" else 1) * span.blocks / span.rails
    return Cost(launch_s, slice_bytes, _overhead(call, network_s, local_s, limit), latency_s + moved_bytes / believed)


def tree_cost(call: Call) -> Cost:
    library, span, protocol, size_bytes, _ = call
    gpu = span.server.gpu
    # With two domains neither tree has an inner node, so a NIC carries the data once instead of twice.
    bus = min(span.port_bytes_per_s * (2 if span.domains == 2 else 1), span.chain_bytes_per_s) * library.tree_efficiency
    bus = min(bus, span.rings * ((gpu and gpu.tree_bandwidth) or inf))
    if protocol == "ll":
        bus = min(bus / 3.8, _ll_bytes_per_s(call))
    elif protocol == "ll128":
        bus *= 7 / 9 if span.domains == 1 else 120 / 128

    local_s, network_s = library.tree_scale_up_hop.of(protocol), library.tree_network_hop.of(protocol)
    launch_s = library.launch.of(protocol)
    latency_s = launch_s + 2 * ((span.members - 1) * local_s + _levels(span) * network_s)
    dip = float(np.interp(int(log2(max(size_bytes, 1))), *_TREE_DIP[protocol]))
    # NCCL opens no more channels than the domain can feed. Where rails are more, they share those channels' slices.
    fed = min(span.rails, ceil(min(span.chain_bytes_per_s / span.nic_bytes_per_s, MAX_CHANNELS)))
    slice_bytes = _slice_bytes(call, size_bytes / (2 * fed) / TREE_SLICES) * fed / span.rails
    overhead = _overhead(call, network_s, local_s, bus / 2)
    return Cost(launch_s, slice_bytes, overhead, latency_s + size_bytes / (bus / 2 * dip))


def nvls_cost(call: Call) -> Cost:
    heads, scale_up = min(call.span.members, MAX_CHANNELS), call.span.server.scale_up
    blocks = scale_up.reduction_blocks if scale_up else 1
    launch_s, limit = call.library.nvls_launch, _nvls_bytes_per_s(call.span, heads)
    slice_bytes = min(max(call.size_bytes / NVLS_SLICES, 1), heads * blocks * NVLS_CHUNK_BYTES)
    return Cost(launch_s, slice_bytes, Overhead(s_per_byte=1 / limit), launch_s + call.size_bytes / limit)


def nvls_tree_cost(call: Call) -> Cost:
    library, span = call.library, call.span
    crossings = 1 if span.domains == 2 else 2
    limit = min(span.port_bytes_per_s / crossings, _nvls_bytes_per_s(span, span.rails)) * library.tree_efficiency
    cost = _in_switches(call, library.nvls_network_hop, 2 * _levels(span), 2 * span.rails, limit)
    # NCCL counts on no more from the NICs than the domain can feed, so among many racks it prefers the plain tree.
    believed = min(limit, span.chain_bytes_per_s / crossings * _NVLS_SHARE)
    return cost._replace(expected_s=cost.expected_s + call.size_bytes * (1 / believed - 1 / limit))


def sharp_cost(call: Call) -> Cost:
    library, span = call.library, call.span
    limit = span.port_bytes_per_s
    if span.members > 1:
        # Without NVLS, a chain gathers each domain's data and hands back the result.
        limit = min(limit, _nvls_bytes_per_s(span, span.rails) or span.scale_up_bytes_per_s / 2)
    return _in_switches(call, library.sharp_network_hop, 1, span.rails, limit * library.tree_efficiency)


def _in_switches(call: Call, network_s: float, hops: int, rows: int, limit: float) -> Cost:
    launch_s = call.library.nvls_launch
    # A row stands for several channels. They send a chunk each in turn, so at every hop one waits for the others.
    round_bytes = _slice_bytes(call, call.size_bytes / rows / NVLS_TREE_SLICES)
    slice_bytes = min(round_bytes, NVLS_CHUNK_BYTES)
    turns_s = (round_bytes - slice_bytes) * rows / limit
    expected_s = launch_s + hops * network_s + call.size_bytes / limit
    return Cost(launch_s, slice_bytes, Overhead(network_s + turns_s, turns_s, s_per_byte=1 / limit), expected_s)


def send_cost(call: Call) -> Cost:
    """The size is that of each message."""
    library, protocol = call.library, call.protocol
    hops_s = library.ring_network_hop.of(protocol), library.ring_scale_up_hop.of(protocol)
    overhead = _overhead(call, *hops_s, _peer_bytes_per_s(library, call.span))
    chosen = (protocol == "ll") == (call.size_bytes <= LL_SEND_BYTES)
    return Cost(library.launch.of(protocol), SEND_SLICE_BYTES, overhead, 0.0 if chosen else inf)


def _peer_bytes_per_s(library: Library, span: Span) -> float:
    """What one peer's channels carry, if less than a NIC. They are halved until all peers fit in the kernel at once.

    As ncclTopoComputeP2pChannels in src/graph/paths.cc.
    """
    wanted = library.send_channels or span.nic_bytes_per_s / library.send_channel_bandwidth
    channels = 1 << (ceil(wanted) - 1).bit_length()
    if not library.send_channels:
        in_kernel = max(1 << (span.blocks - 1).bit_length(), channels)
        while channels > 1 and channels * ceil(span.ranks / PEERS_PER_CHANNEL) > in_kernel:
            channels //= 2
    limit = channels * library.send_channel_bandwidth
    return limit if span.domains > 1 and limit < span.nic_bytes_per_s else inf


def all_to_all_cost(call: Call) -> Cost:
    """Peers are served in rounds, and the proxy posts a message for each one in another domain."""
    library, span = call.library, call.span
    cost, remote = send_cost(call._replace(size_bytes=call.size_bytes / span.ranks)), span.ranks - span.members
    overhead = cost.overhead._replace(s_per_byte=span.exchange_s_per_byte / library.all_to_all_efficiency)
    return cost._replace(launch_s=cost.launch_s + remote * library.send_post, overhead=overhead)


def _overhead(call: Call, network_s: float, local_s: float, limit_bytes_per_s: float) -> Overhead:
    # The scale-up network's own latency is that of a hop under LL.
    software_s = max(local_s - call.library.ring_scale_up_hop.ll, 0.0)
    return Overhead(network_s, software_s, FLAG_SHARE[call.protocol], 1 / limit_bytes_per_s)


def _slice_bytes(call: Call, wanted: float) -> float:
    return min(max(wanted, LEAST_SLICE_BYTES[call.protocol]), call.library.slice)


def _ll_bytes_per_s(call: Call) -> float:
    gpu, domains = call.span.server.gpu, call.span.domains
    if domains == 1:
        return (gpu and gpu.ll_bandwidth) or inf
    return call.library.ll_pair_bandwidth if domains == 2 else call.library.ll_network_bandwidth


def _nvls_bytes_per_s(span: Span, heads: int) -> float:
    """A GPU sends all its data to be reduced, and its own part of the result."""
    return span.reduction_bytes_per_s / (1 + 1 / heads)


def _levels(span: Span) -> int:
    return int(log2(span.domains))
