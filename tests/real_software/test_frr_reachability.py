"""FRR is the oracle for the audit's reachability: both get the same randomly edited configs."""

import json
import os
import re
import time
from contextlib import ExitStack
from ipaddress import IPv4Address, IPv4Network

import numpy as np
import pytest
from support.frr_lab import Lab, design, start_daemons
from support.namespaces import real_software, settles
from support.routing_edits import EDITS, edited

from railwright.design.site import Site
from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import take_inventory
from railwright.devices.audit.reachability.forwarding import forwarding_to
from railwright.devices.audit.reachability.hosts import members

pytestmark = real_software

FIRST_SEED = int(os.environ.get("RAILWRIGHT_FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("RAILWRIGHT_SEEDS", len(EDITS))))
QUIET_S = 1.5
STOP = """
for pid in $(cat /run/frr/*.pid); do
    kill -KILL $pid
    while [ -e /proc/$pid/exe ]; do sleep 0.02; done
done
ip nexthop flush >/dev/null
ip route flush type blackhole
for port in /sys/class/net/swp*; do ip address flush dev ${port##*/}; done
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with ExitStack() as stack:
        lab = Lab(design(8), folder, stack)
        lab.texts = {path.stem: path.read_text() for path in sorted((folder / "frr").glob("*.conf"))}
        lab.hosts = {f"{server}:{port.replace('rail', 'nic')}": own for (server, port), own in lab.addresses.items()}
        yield lab


def restart(lab, folder):
    for name in lab.texts:
        lab.machines[name].run(STOP)
    for name in lab.texts:
        text = (folder / f"{name}.conf").read_text()
        lab.machines[name].run("\n".join(re.findall(r"^![$] (.*)", text, re.MULTILINE)))
        start_daemons(lab.machines[name], folder / f"{name}.conf")


class Kernels:
    """The tables that FRR has given to Linux."""

    def __init__(self, lab):
        self.lab = lab
        self.routes = {name: json.loads(lab.machines[name].run("ip -json route")) for name in lab.texts}

    def ports(self, switch, host):
        address = IPv4Address(self.lab.hosts[host])
        networks = {IPv4Network(each["dst"].replace("default", "0.0.0.0/0")): each for each in self.routes[switch]}
        longest = max((each for each in networks if address in each), key=lambda each: each.prefixlen, default=None)
        route = networks.get(longest, {})
        return {hop["dev"] for hop in route.get("nexthops", [route]) if "dev" in hop and "type" not in route}

    def always_arrives(self, switch, host, passed=()):
        ends = [self.lab.peer[switch, port] for port in self.ports(switch, host)]
        return bool(ends) and all(
            f"{far}:{port.replace('rail', 'nic')}" == host
            or (far in self.routes and far not in passed and self.always_arrives(far, host, (*passed, switch)))
            for far, port in ends
        )

    def lost_pairs(self):
        leaves = {host: self.lab.peer[tuple(host.replace("nic", "rail").split(":"))] for host in self.lab.hosts}
        is_up = {
            host: any(each.get("dev") == port for each in self.routes[leaf]) for host, (leaf, port) in leaves.items()
        }
        return {
            (src, dst)
            for src, (leaf, _) in leaves.items()
            for dst in leaves
            if src != dst and not (is_up[src] and self.always_arrives(leaf, dst))
        }


class Model:
    def __init__(self, folder):
        context = AuditContext(take_inventory([folder], lambda done: None), Site())
        reach = context.reachability
        assert not [each.name for each in context.switches if each.config.not_understood]
        self.unknown = [fault.cause.sentence for fault in reach.outcome if fault.cause.kind == "unknown"]

        def names(hosts):
            return [next(reach.numbers.names(1 << number)) for number in members(hosts)]

        lost = [
            pair for pairs in (reach.outcome.cut_off, *(each.lost for each in reach.outcome)) for pair in pairs.items()
        ]
        self.lost = {(src, dst) for srcs, dsts in lost for src in names(srcs) for dst in names(dsts) if src != dst}
        self.ports, self.chance = {}, False
        graph = reach.graph
        for target, tables in reach.targets():
            forwarding = forwarding_to(graph, target, tables)
            self.chance |= bool(forwarding.spare.any())
            for node, switch in enumerate(context.switches):
                edges = graph.first[node] + np.flatnonzero(forwarding.used[graph.first[node] : graph.first[node + 1]])
                for host in names(target.hosts):
                    ports = {graph.end(edge).name for edge in edges}
                    self.ports[switch.name, host] = ports, len(ports) - int(forwarding.spare[edges].sum())

    def disagreements(self, kernels):
        """Where a switch may pick any of several paths, it must pick as many of them."""
        found = []
        for (switch, host), (ports, count) in self.ports.items():
            real = {port for port in kernels.ports(switch, host) if kernels.lab.peer[switch, port][0] in kernels.routes}
            if not (real <= ports and len(real) == count):
                found.append(f"{switch} sends to {host} by {sorted(real)}, not {count} of {sorted(ports)}")
        lost = kernels.lost_pairs()
        found += [f"{src} does not reach {dst}" for src, dst in sorted(lost - self.lost)]
        return found + [f"{src} reaches {dst}" for src, dst in sorted(self.lost - lost) if not self.chance]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_audit_finds_the_paths_that_frr_takes_and_the_hosts_that_it_loses(lab, seed, tmp_path):
    texts, edits = edited(lab.texts, seed)
    print(edits)
    for name, text in texts.items():
        quick = text.replace(
            " neighbor FABRIC peer-group\n", " neighbor FABRIC peer-group\n neighbor FABRIC timers connect 1\n"
        )
        (tmp_path / f"{name}.conf").write_text(quick)
    model = Model(tmp_path)
    assert not model.unknown
    restart(lab, tmp_path)

    def disagreements_for_a_while():
        """BGP may pass through the expected state on its way to another."""
        if found := model.disagreements(Kernels(lab)):
            return found
        time.sleep(QUIET_S)
        return model.disagreements(Kernels(lab))

    settles(disagreements_for_a_while, [], 40)
