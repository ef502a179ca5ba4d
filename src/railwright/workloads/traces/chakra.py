"""The schedule of a Chakra trace. A node is an operation, except that the nodes of one collective share one."""

import numpy as np

from railwright.arrays import Flags, Floats, Ints, Ragged, first_alike
from railwright.errors import InputError
from railwright.formats.traces.base import Note
from railwright.formats.traces.chakra._wire import ABSENT
from railwright.formats.traces.chakra.reader import ChakraTrace
from railwright.schedule import Operations, Pattern, Schedule, Transfers
from railwright.workloads.base import Context
from railwright.workloads.traces.chakra_nodes import Sorted, sort_nodes
from railwright.workloads.traces.jobs import COMPUTING, ON_CPU, WAITING, ProgramJob
from railwright.workloads.traces.matching import group_members, match_collectives, match_messages
from railwright.workloads.traces.order import NO_RESOURCE, cycle_among, dry_run
from railwright.workloads.traces.templates import NO_TRANSFER, Templates

_CYCLE_SHOWN = 6


def chakra_job(trace: ChakraTrace, context: Context) -> ProgramJob:
    nodes, notes, ranks = trace.nodes, list(trace.notes), context.ranks
    kinds = sort_nodes(trace, context.fabric.servers.server.gpu, notes)
    world, rank_groups = _rank_groups(trace, ranks, notes)
    members = group_members(trace, world)
    leader = np.arange(len(nodes.id))
    leader[kinds.collectives] = match_collectives(trace, kinds.collectives, members)
    dst, receive = match_messages(trace, kinds.sends, kinds.receives, members, world)
    if unreceived := np.count_nonzero(receive == ABSENT):
        message = f"{unreceived:,} of the trace's sends are never received. They cross the network all the same."
        notes.append(Note("trace-unmatched-sends", "warning", message, "Check that the trace is complete."))

    # Per node. Of a collective's, only the leader's values count.
    templates, template, size_bytes = Templates(context), np.full(len(leader), NO_TRANSFER), nodes.comm_size.copy()
    np.maximum.at(size_bytes, leader[kinds.collectives], nodes.comm_size[kinds.collectives])
    led, group = np.unique(leader[kinds.collectives]), nodes.group % len(members)
    groups = [ranks[each] for each in members]
    template[led] = templates.collectives(groups, group[led], nodes.comm_type[led], size_bytes[led])
    moves = (dst != nodes.rank[kinds.sends]) & (size_bytes[kinds.sends] > 0)
    sends = kinds.sends[moves]
    is_flow = nodes.is_flow[sends] == 1
    template[sends[~is_flow]] = templates.sends(size_bytes[sends[~is_flow]])
    template[sends[is_flow]] = templates.flows(size_bytes[sends[is_flow]])

    leads = leader == np.arange(len(leader))
    node, operation = np.flatnonzero(leads), (np.cumsum(leads, dtype=np.int32) - 1)[leader]
    prepared, chosen = templates.builder.build(), template[node]
    model, works = prepared.operations, kinds.works[node]
    duration_s = np.where(works, kinds.duration_s[node], model.duration_s[chosen])
    at_line_rate_s = np.maximum(size_bytes[node], 0) * 8 / context.fabric.nic_bps.max()
    expected_s = np.where(chosen == NO_TRANSFER, duration_s, np.maximum(kinds.duration_s[node], at_line_rate_s))
    received = receive != ABSENT
    before = operation[np.concatenate((trace.before, kinds.sends[received]))]
    after = operation[np.concatenate((trace.after, receive[received]))]
    before, after = _in_turns(trace, node, before, after, expected_s, _resources(trace, kinds, len(members))[node])

    transfer_set = model.transfer_set[chosen]
    pairs, pair = _pairs(ranks[nodes.rank[sends]], ranks[dst[moves]], relayed=~is_flow)
    transfer_set[operation[sends]] = len(prepared.transfers) + pair
    operations = Operations(
        release_s=np.zeros(len(node)),
        duration_s=duration_s,
        transfer_set=transfer_set,
        size_bytes=model.size_bytes[chosen],
        slice_bytes=model.slice_bytes[chosen],
        steps=model.steps[chosen],
        needs=np.bincount(after, minlength=len(node)),
        before=before,
        after=after,
        overhead=model.overhead[chosen],
    )
    labels = (WAITING, *prepared.labels[1:], COMPUTING, ON_CPU)
    label = np.where(works, len(prepared.labels) + (nodes.is_cpu_op[node] == 1), prepared.label[chosen])
    rank_group = np.searchsorted(list(trace.files), nodes.rank)
    schedule = Schedule(
        Transfers.join([prepared.transfers, pairs]), operations, rank_groups, rank_group[node], labels, label
    )
    part = operation.copy()
    part[receive[received]] = operation[kinds.sends[received]]
    return ProgramJob(schedule.with_stragglers(context.fabric.faults), "chakra", notes, part, rank_group)


def _rank_groups(trace: ChakraTrace, ranks: Ints, notes: list[Note]) -> tuple[int, Ragged]:
    """The number of the trace's ranks, and the GPUs that run each file."""
    listed = [max(group) for group in trace.declared.values() if group]
    world, traced = max(*trace.files, *listed, 0) + 1, len(trace.files)
    if world > len(ranks):
        raise InputError(f"the trace has ranks 0 to {world - 1:,}, and the job has {len(ranks):,} GPUs.", key=("path",))
    if traced == 1 and not listed:
        if len(ranks) > 1:
            message = f"The trace has one rank's file, so each of the job's {len(ranks):,} GPUs runs a copy of it."
            fix = "Set the workload's `gpus` to the number of ranks, or name the folder that has all their files."
            notes.append(Note("trace-one-rank", "info", message, fix))
        return len(ranks), Ragged.of([ranks])
    if traced < world:
        message = (
            f"Only {traced:,} of the trace's {world:,} ranks have a file. The others join its collectives without "
            "delay, and send nothing else."
        )
        notes.append(Note("trace-missing-ranks", "warning", message, "Put the files of all ranks in one folder."))
    return world, Ragged(np.arange(traced + 1), ranks[list(trace.files)])


def _resources(trace: ChakraTrace, kinds: Sorted, groups: int) -> Ints:
    """Per node. A process group, a CPU thread and a GPU stream each do one thing at a time."""
    nodes, works = trace.nodes, kinds.works
    resource = np.full(len(works), NO_RESOURCE)
    resource[kinds.collectives] = nodes.group[kinds.collectives] % groups
    thread = first_alike(np.where((nodes.stream == ABSENT) | (nodes.is_cpu_op == 1), nodes.tid, nodes.stream)[works])
    processor = 2 * nodes.rank[works] + (nodes.is_cpu_op[works] == 1)
    resource[works] = groups + first_alike(processor * len(thread) + thread)
    return resource


def _in_turns(
    trace: ChakraTrace, node: Ints, before: Ints, after: Ints, expected_s: Floats, resource: Ints
) -> tuple[Ints, Ints]:
    """The dependencies, with those added that make the users of each resource take turns."""
    previous, starts = dry_run(before, after, np.bincount(after, minlength=len(node)), expected_s, resource)
    if not starts.all():
        first, *rest = node[cycle_among(~starts, before, after)].tolist()
        chain = [f"node {trace.nodes.id[each]} of rank {trace.nodes.rank[each]}" for each in rest[:_CYCLE_SHOWN]]
        if len(rest) > _CYCLE_SHOWN:
            chain.append(f"{len(rest) - _CYCLE_SHOWN:,} more")
        raise trace.error(
            first, f"is in a cycle: it waits for {''.join(f'{each}, and so for ' for each in chain)}itself."
        )
    follower = np.flatnonzero(previous >= 0).astype(np.int32)
    return np.concatenate((before, previous[follower])), np.concatenate((after, follower))


def _pairs(src: Ints, dst: Ints, relayed: Flags) -> tuple[Transfers, Ints]:
    """A set for each pair of ranks, as NCCL has one connection, and the set of each send."""
    _, first, pair = np.unique(src.astype(np.int64) << 32 | dst << 1 | relayed, return_index=True, return_inverse=True)
    if not len(first):
        return Transfers.empty(), pair
    return Transfers.of(Pattern.TOGETHER, src[first], dst[first], sets=len(first), pxn=relayed[first]), pair
