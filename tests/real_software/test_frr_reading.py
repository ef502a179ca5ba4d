"""The FRR reader against bgpd itself, on seeded random commands."""

import json
import random

import pytest
from support.namespaces import Machine, real_software, settles

from railwright.devices.audit.reachability.policies import Policies, Tags
from railwright.devices.systems.frr import SYSTEM

pytestmark = real_software

PEERS, GROUPS = [f"10.0.0.{host}" for host in (2, 3, 4)], ["A", "B"]
NETWORKS = [(10 << 24 | second << 16, length) for second in (1, 2, 3) for length in (16, 24)]


@pytest.fixture(scope="module")
def machine():
    with Machine() as machine:
        machine.run("""
            for folder in /etc/frr /var/tmp; do mount -t tmpfs none $folder; done
            install -d -o frr /run/frr; touch /etc/frr/{vtysh,frr}.conf
            zebra -d -P 0 &>/run/zebra.log""")
        yield machine


def boot(machine, text):
    """A fresh bgpd, which goes on after a line that it refuses."""
    machine.run(f"""
        if [ -e /run/frr/bgpd.pid ]; then kill -9 $(cat /run/frr/bgpd.pid); rm /run/frr/bgpd.pid; fi
        cat > /etc/frr/frr.conf <<'END'\n{text}\nEND
        bgpd -d -P 0 -p 0 &>/run/bgpd.log
        vtysh --boot &>/dev/null || true""")


def show(machine, what):
    return json.loads(machine.run(f"vtysh -c 'show {what} json'"))


def session_command(rng):
    peer, anyone, no = rng.choice(PEERS), rng.choice(PEERS + GROUPS), rng.choice(["", "", "no "])
    return rng.choice(
        [
            f"neighbor {anyone} remote-as {rng.choice([65002, 65003, 'external'])}",
            f"neighbor {peer} remote-as {rng.choice([65001, 65002])}",
            f"neighbor {peer} peer-group {rng.choice(GROUPS)}",
            f"neighbor {peer} peer-group {rng.choice(GROUPS)}",
            f"{no}neighbor {anyone} shutdown",
            f"{no}neighbor {anyone} activate",
            f"{no}neighbor {anyone} as-override",
            f"{no}bgp default ipv4-unicast",
            rng.choice([f"no neighbor {peer}", "bgp default shutdown", "!", "!"]),
        ]
    )


@pytest.mark.parametrize("seed", range(15))
def test_peers_and_groups_end_up_as_in_bgpd(machine, seed):
    rng = random.Random(seed)
    rows = ["router bgp 65001", *(f"neighbor {group} peer-group" for group in GROUPS)]
    text = "\n".join(rows + [session_command(rng) for _ in range(16)])
    boot(machine, text)
    real = {}
    for address, peer in show(machine, "bgp neighbors").items():
        family = peer.get("addressFamilyInfo", {}).get("ipv4Unicast")
        has_as = bool(peer["remoteAs"] or peer.get("nbrExternalLink"))
        overrides = family is not None and "overrideASNsInOutboundUpdates" in family
        real[address] = peer["remoteAs"], has_as and not peer.get("adminShutDown"), family is not None, overrides
    read = {
        str(each.address): (each.asn or 0, each.enabled, each.ipv4, each.ipv4 and each.as_override)
        for each in SYSTEM.read(text, "frr.conf").bgp.neighbours
    }
    assert read == real, text


def route_map(rng, name, callees):
    for number in range(10, 10 * rng.randint(2, 5), 10):
        action = rng.choice(["permit", "permit", "deny"])
        yield f"route-map {name} {action} {number}"
        for share, choices in (
            (0.7, [f"match ip address prefix-list {each}" for each in ("P", "Q", "P", "Q", "MISSING")]),
            (0.1, ["match ipv6 address prefix-list SIX", "match community MISSING", "match as-path MISSING"]),
            (0.6, [f"set weight {rng.randint(1, 999)}"]),
            (0.4, [f"call {each}" for each in callees]),
            (0.5 if action == "permit" else 0, ["on-match next", f"on-match goto {number + rng.choice([5, 15, 20])}"]),
        ):
            if rng.random() < share:
                yield rng.choice(choices)
        yield "exit"


@pytest.mark.parametrize("seed", range(15))
def test_route_maps_decide_as_in_bgpd(machine, seed):
    rng = random.Random(seed)
    rows = ["ipv6 prefix-list SIX permit any"]
    for name in "PPQQ":
        action, bounds = rng.choice(["permit", "permit", "deny"]), rng.choice(["", " le 24", " ge 20"])
        rows.append(
            f"ip prefix-list {name} {action} {rng.choice(['10.1.0.0/16', '10.2.0.0/16', '10.0.0.0/8'])}{bounds}"
        )
    rows += [*route_map(rng, "INNER", ["MISSING"]), *route_map(rng, "OUTER", ["INNER", "INNER", "MISSING"])]
    rows += ["router bgp 65001", "bgp router-id 1.1.1.1", "no bgp network import-check"]
    names = [f"10.{address >> 16 & 255}.0.0/{length}" for address, length in NETWORKS]
    text = "\n".join(rows + [f"network {name} route-map OUTER" for name in names])
    boot(machine, text)
    device, policies = SYSTEM.read(text, "frr.conf"), Policies()
    number = policies.number(device.bgp.origins[0].policy)
    policies.classify(NETWORKS)
    decisions = (policies.decide(place, number, Tags("connected"), ()) for place in range(len(names)))
    expected = {name: each.weight or 32768 for name, each in zip(names, decisions, strict=True) if each.permit}

    def announced():
        return {name: paths[0]["weight"] for name, paths in show(machine, "ip bgp").get("routes", {}).items()}

    settles(announced, expected, 3)


def test_zebra_brings_up_a_port_that_it_gives_an_address(machine):
    command = "ip link set dev swp1 down"
    machine.run(f"ip link add swp1 type veth peer name swp2; {command}")
    text = f"!$ {command}\ninterface swp1\n ip address 10.9.0.0/31\nexit"
    boot(machine, text)
    assert SYSTEM.read(text, "frr.conf").ports[0].enabled
    settles(lambda: "UP" in json.loads(machine.run("ip -json link show swp1"))[0]["flags"], True, 3)
