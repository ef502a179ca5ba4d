"""The schedule of a file of flows, which may start each other through triggers."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from railwright.arrays import Floats, Ints, expand, offsets
from railwright.fabric.network import Fabric
from railwright.formats.traces.base import MAX_OPERATIONS, Note
from railwright.formats.traces.flows import NO_TRIGGER, FlowFile, Triggers
from railwright.results.records import spelled
from railwright.schedule import COMPUTE, DEFAULT_PRIORITY, Operations, Schedule
from railwright.workloads.base import Context
from railwright.workloads.flow_list import FlowList
from railwright.workloads.traces.jobs import FlowTraceJob
from railwright.workloads.traces.order import NO_RESOURCE, dry_run

_NUMBERED = re.compile(r"[^0-9]*([0-9]{1,9})")
_PROBE_GAP_S = 1e-5


def flows_job(file: FlowFile, format_name: str, context: Context, by_name: bool) -> FlowTraceJob:
    """With `by_name`, node n is the host whose name holds that number, if hosts are named so."""
    src, dst = _ranks(file, context, _host_numbers(context.fabric) if by_name else None)
    priority = DEFAULT_PRIORITY if file.priority is None else file.priority
    schedule = FlowList(src, dst, file.size_bytes, file.start_s, priority).schedule(context.fabric.servers.gpus)
    if file.triggers:
        schedule = _with_triggers(schedule, file, file.triggers, context)
    return FlowTraceJob(schedule, format_name, [*file.notes, *_kept_local(context.fabric, src, dst)])


def _kept_local(fabric: Fabric, src: Ints, dst: Ints) -> Iterator[Note]:
    """These files come from simulators in which every node is a host on the network."""
    if local := np.count_nonzero((fabric.servers.domain(src) == fabric.servers.domain(dst)) & (src != dst)):
        message = f"{local:,} of the file's {len(src):,} flows stay in a scale-up domain, and never reach the network."
        keys = {"cluster.server": "bare"}
        fix = f"To give each of the file's nodes a host of its own, set {spelled(keys)}."
        yield Note("trace-local-flows", "info", message, fix, keys)


def _host_numbers(fabric: Fabric) -> Ints | None:
    """Per rank. HPCC numbers hosts and switches together, so the hosts of its topologies have gaps."""
    numbers = []
    for nic in fabric.servers.nic(np.arange(fabric.servers.gpus)).tolist():
        if not (named := _NUMBERED.fullmatch(fabric.backend.graph.name(nic))):
            return None
        numbers.append(int(named[1]))
    return np.array(numbers) if np.all(np.diff(numbers) > 0) else None


def _ranks(file: FlowFile, context: Context, numbers: Ints | None) -> Ints:
    nodes, known = np.stack((file.src, file.dst)), np.arange(len(context.ranks)) if numbers is None else numbers
    unknown = ~np.isin(nodes, known)
    for flow in np.flatnonzero(unknown.any(axis=0))[:1]:
        node = nodes[unknown[:, flow].argmax(), flow]
        have = f"the job's {len(known):,} hosts are numbered from {known[0]} to {known[-1]}"
        raise file.error(flow, f"node {node} is not a host: {have}.")
    return context.ranks[np.searchsorted(known, nodes)]


def _with_triggers(schedule: Schedule, file: FlowFile, triggers: Triggers, context: Context) -> Schedule:
    """After the flows come the acknowledgements that activate triggers, and then the gates that flows wait behind.

    A multishot trigger has a gate for each of its flows, which opens after one activation more than the one before.
    """
    flows, starts = len(file.src), triggers.starts
    delivered, acknowledged = (np.flatnonzero(each != NO_TRIGGER) for each in triggers[2:])
    acknowledgement = flows + np.arange(len(acknowledged))
    activated = np.concatenate((triggers.on_delivery[delivered], triggers.on_acknowledgement[acknowledged]))
    activator = np.concatenate((delivered, acknowledgement))[np.argsort(activated, kind="stable")]
    activations = np.bincount(activated, minlength=len(triggers.needs))

    waiting = np.flatnonzero(starts != NO_TRIGGER)
    waiting = waiting[np.argsort(starts[waiting], kind="stable")]
    trigger, turn = expand(np.bincount(starts[waiting], minlength=len(triggers.needs)))
    multishot = triggers.needs[trigger] == 0
    needed, opens = np.where(multishot, turn + 1, triggers.needs[trigger]), multishot | (turn == 0)
    for at in np.flatnonzero(needed > activations[trigger])[:1]:
        have = f"{needed[at]:,} of its trigger's activations, and the file's flows give {activations[trigger[at]]:,}"
        raise file.error(waiting[at], f"this flow never starts: it waits for {have}.")
    if (inputs := activations[trigger[opens]]).sum() > MAX_OPERATIONS:
        cause = f"the triggers make {inputs.sum():,} dependencies, over the limit of {MAX_OPERATIONS:,}."
        raise file.error(waiting[opens][inputs.argmax()], cause)

    first_gate, (gate, place) = flows + len(acknowledged), expand(inputs)
    into_gates = activator[offsets(activations)[trigger[opens]][gate] + place]
    before = np.concatenate((acknowledged, into_gates, first_gate + np.cumsum(opens) - 1))
    after = np.concatenate((acknowledgement, first_gate + gate, waiting))
    needs = np.concatenate((starts != NO_TRIGGER, np.ones(len(acknowledged), int), needed[opens]))
    duration_s = np.zeros(len(needs))
    for flow in np.flatnonzero(~dry_run(before, after, needs, duration_s, np.full(len(needs), NO_RESOURCE)).starts)[:1]:
        raise file.error(flow, "this flow never starts: its trigger waits for a cycle of flows that start each other.")

    transfers, own, more = schedule.transfers, schedule.operations, (0, len(needs) - flows)
    duration_s[acknowledgement] = _latency_s(context, transfers.dst[acknowledged], transfers.src[acknowledged])
    operations = Operations(
        release_s=np.pad(own.release_s, more),
        duration_s=duration_s,
        transfer_set=np.pad(own.transfer_set, more, constant_values=COMPUTE),
        size_bytes=np.pad(own.size_bytes, more),
        slice_bytes=np.full(len(needs), np.inf),
        steps=np.ones(len(needs), np.int32),
        needs=needs,
        before=before,
        after=after,
    )
    rank_group, label = np.pad(schedule.rank_group, more), np.pad(schedule.label, more, constant_values=1)
    return replace(
        schedule, operations=operations, rank_group=rank_group, labels=(*schedule.labels, "trigger"), label=label
    )


def _latency_s(context: Context, src: Ints, dst: Ints) -> Floats:
    """On an idle fabric."""
    if not len(src):
        return np.zeros(0)
    gpus = context.fabric.servers.gpus
    pairs, pair = np.unique(src.astype(np.int64) * gpus + dst, return_inverse=True)
    start_s = np.arange(len(pairs), dtype=np.float64) * _PROBE_GAP_S
    probes = FlowList(pairs // gpus, pairs % gpus, np.ones(len(pairs)), start_s)
    return context.simulate_alone(probes.schedule(gpus))[pair]
