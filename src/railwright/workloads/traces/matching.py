"""Which nodes of a Chakra trace, on different ranks, are the same collective or the two ends of one message."""

from typing import NamedTuple

import numpy as np

from railwright.arrays import Ints, expand, first_alike, run_starts
from railwright.formats.traces.chakra._wire import ABSENT
from railwright.formats.traces.chakra.reader import ChakraTrace
from railwright.formats.traces.chakra.schema import CommType


class Messages(NamedTuple):
    """One value per send."""

    dst: Ints
    receive: Ints
    """Its node, or ABSENT."""


def group_members(trace: ChakraTrace, world: int) -> list[Ints]:
    """Of each named group, and last of the default one. A group that no node lists holds the ranks that use it."""
    nodes, everyone = trace.nodes, np.arange(world)
    named = nodes.group != ABSENT
    group, rank = np.divmod(np.unique(nodes.group[named] * world + nodes.rank[named]), world)
    users = np.split(rank, run_starts(group)[1:])
    members = []
    for name, used_by in zip(trace.group_names, users, strict=False):
        listed = trace.declared.get(name, used_by.tolist() if len(trace.files) > 1 else [])
        members.append(np.array(listed) if listed else everyone)
    return [*members, everyone]


def match_collectives(trace: ChakraTrace, collectives: Ints, members: list[Ints]) -> Ints:
    """For each of these nodes, the first that is the same collective: the n-th of its group in each file."""
    group, rank = trace.nodes.group[collectives] % len(members), trace.nodes.rank[collectives]
    order = np.lexsort((rank, group))
    traced = np.array(list(trace.files))
    if len(order):
        for own in np.split(order, run_starts(group[order])[1:]):
            _check_attendance(trace, collectives[own], np.intersect1d(members[group[own[0]]], traced))
    leader = collectives[first_alike(group * len(collectives) + _turns(group, rank))]
    types = trace.nodes.comm_type
    for at in np.flatnonzero(types[collectives] != types[leader])[:1]:
        node, other = collectives[at], leader[at]
        theirs = f"node {trace.nodes.id[other]} of rank {trace.nodes.rank[other]} is {CommType(types[other]).name}"
        raise trace.error(node, f"is {CommType(types[node]).name}, but at the same place in its group {theirs}.")
    return leader


def _check_attendance(trace: ChakraTrace, nodes: Ints, expected: Ints) -> None:
    """Of one group's nodes, rank by rank."""
    rank, group = trace.nodes.rank[nodes], trace.nodes.group[nodes[0]]
    name = "the default group" if group == ABSENT else f"group {trace.group_names[group][:40]!r}"
    for at in np.flatnonzero(~np.isin(rank, expected))[:1]:
        raise trace.error(nodes[at], f"is a collective of {name}, which does not hold rank {rank[at]}.")
    counts = np.bincount(np.searchsorted(expected, rank), minlength=len(expected))
    if (fewest := counts.min()) < counts.max():
        node = nodes[rank == expected[counts.argmax()]][fewest]
        absent = f"rank {expected[counts.argmin()]} has {fewest:,}"
        raise trace.error(node, f"would wait forever: it is collective {fewest + 1:,} of {name}, and {absent}.")


def match_messages(trace: ChakraTrace, sends: Ints, receives: Ints, members: list[Ints], world: int) -> Messages:
    """Messages with the same ends and tag are received in the order in which they are sent."""
    nodes, both = trace.nodes, np.concatenate((sends, receives))
    dst = _peers(trace, sends, "comm_dst", members, world)
    src = _peers(trace, receives, "comm_src", members, world)
    ends = np.concatenate((nodes.rank[sends] * world + dst, src * world + nodes.rank[receives]))
    tag = np.where(nodes.comm_tag[both] == ABSENT, 0, nodes.comm_tag[both])
    channel = first_alike(first_alike(ends).astype(np.int64) * len(both) + first_alike(tag)).astype(np.int64)
    send = first_alike(channel * len(both) + _turns(channel, np.repeat([0, 1], [len(sends), len(receives)])))
    send = send[len(sends) :]
    for at in np.flatnonzero(send >= len(sends))[:1]:
        lack = "has no send left for it" if src[at] in trace.files else "has no file"
        raise trace.error(receives[at], f"receives tag {tag[len(sends) + at]} from rank {src[at]}, which {lack}.")
    receive = np.full(len(sends), ABSENT)
    receive[send] = receives
    return Messages(dst, receive)


def _peers(trace: ChakraTrace, nodes: Ints, key: str, members: list[Ints], world: int) -> Ints:
    """PyTorch's converter names no peer, but a group of two leaves no choice."""
    peer, rank = getattr(trace.nodes, key)[nodes], trace.nodes.rank[nodes]
    sum_of_pair = np.array([each.sum() if len(each) == 2 else ABSENT for each in members])[trace.nodes.group[nodes]]
    for at in np.flatnonzero((peer == ABSENT) & (sum_of_pair == ABSENT))[:1]:
        raise trace.error(nodes[at], f"has no {key}, and its group is not a pair, so its peer is unknown.")
    peer = np.where(peer == ABSENT, sum_of_pair - rank, peer)
    for at in np.flatnonzero((peer < 0) | (peer >= world))[:1]:
        raise trace.error(nodes[at], f"has {key} {peer[at]}, and the trace has ranks 0 to {world - 1}.")
    return np.asarray(peer)


def _turns(major: Ints, minor: Ints) -> Ints:
    """How many items with the same two keys come before each."""
    keys = major * (minor.max(initial=0) + 1) + minor
    order, turns = np.argsort(keys, kind="stable"), np.zeros(len(keys), np.int64)
    turns[order] = expand(np.diff(run_starts(keys[order]), append=len(keys)))[1]
    return turns
