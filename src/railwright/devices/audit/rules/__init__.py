"""The audit's rules. Each is a function from the AuditContext to verdicts, registered below."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.rules import (
    access,
    apis,
    dscp,
    ecn,
    headroom,
    host_gids,
    host_subnets,
    host_transports,
    lines,
    mtu,
    pfc,
    reachability,
    untried,
    versions,
)
from railwright.devices.audit.verdicts import Verdict


class Rule(NamedTuple):
    title: str
    check: Callable[[AuditContext], Iterable[Verdict]]
    needs_routes: bool = False
    """Or the changed lines, which rules on routes need too. These run in one process, and the others in another."""


RULES = {
    "host-unreachable": Rule("Hosts are cut off", reachability.unreachable, True),
    "roce-dropped": Rule("An access list or a policer drops RoCE", reachability.dropped, True),
    "link-mismatch": Rule("The two ends of a link or a session disagree", reachability.mismatch, True),
    "reachability-unknown": Rule("Routing or filtering is beyond the model", reachability.unknown, True),
    "capacity-lost": Rule("Links, paths or bandwidth are lost", reachability.capacity_lost, True),
    "pfc-all-priorities": Rule("PFC is on for every priority", pfc.all_priorities),
    "global-pause": Rule("Link-level pause is on", pfc.global_pause),
    "pfc-mismatch": Rule("Devices pause different priorities", pfc.mismatch),
    "pfc-watchdog-missing": Rule("Lossless ports have no PFC watchdog", pfc.watchdog_missing),
    "ecn-missing": Rule("RoCE's queue does not mark", ecn.missing),
    "ecn-after-pfc": Rule("Pauses begin before marks", ecn.after_pfc),
    "dscp-mismatch": Rule("RoCE's DSCP does not lead to the lossless priority", dscp.mismatch),
    "mtu-mismatch": Rule("MTUs differ, or are too small for RoCE", mtu.mismatch),
    "headroom-short": Rule("Headroom cannot hold what arrives during a pause", headroom.short),
    "rdma-off": Rule("A job does not use RDMA", host_transports.rdma_off),
    "gid-unroutable": Rule("A job's GID is RoCEv1 or link-local", host_gids.unroutable),
    "cross-rail": Rule("A job crosses rails that are not joined", host_transports.cross_rail),
    "arp-flux": Rule("NICs share a subnet without ARP settings", host_subnets.arp_flux),
    "management-blocked": Rule("Access lists drop every connection to a service", access.blocked),
    "npss-1": Rule("An API is on that the site does not use", apis.unused),
    "npss-2": Rule("An API is on its default port", apis.on_default_port),
    "npss-3": Rule("Accounts can reach the shell", access.shell),
    "npss-4": Rule("Management is not encrypted", access.unencrypted),
    "npss-5": Rule("The software has a known fault", versions.advised_against),
    "npss-6": Rule("No certificate from a trusted authority", apis.untrusted_certificate),
    "npss-7": Rule("Management is reachable outside the management network", access.exposed),
    "npss-8": Rule("An API takes passwords", apis.passwords),
    "npss-9": Rule("SSH takes passwords", access.ssh_passwords),
    "npss-10": Rule("The config is not the one that was simulated", untried.changes),
    "line-changed": Rule("Lines differ from the baseline or the design", lines.differing, True),
    "not-understood": Rule("Lines were not understood", lines.not_understood, True),
}
