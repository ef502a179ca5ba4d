"""FRR and Linux run the `frr` and `nic` exports, cabled as the `containerlab` export says."""

import json
import re
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from support import fabric, next_links
from support.namespaces import Machine, real_software, settles

import railwright
from railwright.files.yaml import read_yaml

pytestmark = real_software

PING = "ping -nq -c1 -W1 -Mdo -s4172"
# A veth has no QoS, so NVIDIA's tools and files are stood in for.
NVIDIA = """
mlnx_qos() { :; }; cma_roce_tos() { :; }; ethtool() { :; }; modprobe() { :; }
mount -t tmpfs none /sys
mkdir -p /sys/class/net/rail{0,1}/{device/infiniband/mlx5_0,ecn/roce_{n,r}p/enable} /sys/class/infiniband/mlx5_0/tc/1
"""


def design(gpus):
    cluster = {"gpus": gpus, "server": {"base": "dgx-h100", "gpus": 2, "nics": 2}}
    return {"cluster": cluster, "networks": {"backend": {"switch": {"base": "generic", "ports": 4}}}}


class Lab:
    def __init__(self, design, folder, stack):
        plan, self.graph = railwright.plan(design), fabric(design).backend.graph
        for target in ("frr", "nic", "containerlab"):
            plan.export(target, folder / target)
        topology = read_yaml(folder / "containerlab/fabric.clab.yml").data["topology"]
        self.machines = {name: stack.enter_context(Machine()) for name in topology["nodes"]}
        self.peer = {}
        for link in topology["links"]:
            one, other = (tuple(end.split(":")) for end in link["endpoints"])
            self.machines[one[0]].plug(one[1], self.machines[other[0]], other[1])
            self.peer |= {one: other, other: one}
        self.addresses = {}
        for name, machine in self.machines.items():
            if name.startswith("server"):
                machine.run(f"{NVIDIA}\n. {folder}/nic/{name}.sh\n. {folder}/nic/{name}.sh")
                for port in json.loads(machine.run("ip -json -4 address")):
                    if port["ifname"] != "lo":
                        self.addresses[name, port["ifname"]] = port["addr_info"][0]["local"]
            else:
                boot(machine, folder / f"frr/{name}.conf")

    def pings(self, pairs):
        """Those that are answered, with packets as large as RoCE's that may not be split."""
        answered = set()
        for server in {src[0] for src, _ in pairs}:
            own = [pair for pair in pairs if pair[0][0] == server]
            script = "".join(
                f"({PING} -I {self.addresses[src]} {self.addresses[dst]} &>/dev/null && echo {at}) &\n"
                for at, (src, dst) in enumerate(own)
            )
            answered |= {own[int(at)] for at in self.machines[server].run(script + "wait").split()}
        return answered

    def pairs(self):
        return {(src, dst) for src in self.addresses for dst in self.addresses if src[0] != dst[0]}

    def next_hops(self):
        """In the kernels: by switch and host, the machines that a packet may go to next."""
        hosts = {address: (server, port) for (server, port), address in self.addresses.items()}
        hosts = {
            f"{address.rpartition('.')[0]}.{int(address.rpartition('.')[2]) - 1}/31": host
            for address, host in hosts.items()
        }
        return {
            (name, hosts[route["dst"]]): sorted(
                self.peer[name, hop["dev"]][0] for hop in route.get("nexthops", [route])
            )
            for name, machine in self.machines.items()
            if not name.startswith("server")
            for route in json.loads(machine.run("ip -json route"))
            if route["dst"] in hosts
        }

    def simulated_hops(self):
        graph = self.graph
        return {
            (graph.name(node), tuple(graph.name(host).replace("nic", "rail").split(":"))): sorted(
                graph.name(int(graph.link_dst[link])).partition(":")[0] for link in next_links(graph, node, host)
            )
            for node in range(graph.hosts, graph.nodes)
            for host in range(graph.hosts)
        }

    def sent_bytes(self, name):
        ports = json.loads(self.machines[name].run("ip -json -stats link"))
        return {port["ifname"]: port["stats64"]["tx"]["bytes"] for port in ports}


def boot(machine, config):
    commands = "\n".join(re.findall(r"^![$] (.*)", config.read_text(), re.MULTILINE))
    by_namespace = " type vrf " in commands and not machine.run(
        "ip link add probe type vrf table 9 && echo has || true"
    )
    machine.run(with_namespaces_as_vrfs(commands) if by_namespace else commands)
    said = machine.run(f"""
        exec 2>&1
        for folder in /etc/frr /var/tmp; do mount -t tmpfs none $folder; done
        install -d -o frr /run/frr; touch /etc/frr/vtysh.conf; cp {config} /etc/frr/frr.conf
        zebra -d -P 0 -F datacenter {"--vrfwnetns" * by_namespace} &>/run/zebra.log
        bgpd -d -P 0 -F datacenter &>/run/bgpd.log
        vtysh --boot""")
    assert not re.search(r"%|[Uu]nknown|[Ff]ail", said), said


def with_namespaces_as_vrfs(commands):
    """For a kernel without VRF devices. FRR's own config stays as it was exported."""
    vrf_of = dict(re.findall(r"add name br(\d+) master (\w+)", commands))
    for pattern, replacement in (
        (
            r"ip link add name (\w+) up type vrf.*",
            r"ip netns add \1; ip netns exec \1 sh -c 'echo 1 > /proc/sys/net/ipv4/ip_forward'",
        ),
        (r"ip route add unreachable.*", ""),
        (r"ip link add name (\w+) master (\w+)", r"ip -n \2 link add name \1"),
        (
            r"ip link set dev (swp\w+) (mtu \d+) master (\w+)",
            r"ip link set dev \1 netns \3; ip -n \3 link set dev \1 \2",
        ),
        (
            r"ip link set dev (vni(\d+))",
            lambda m: f"ip link set {m[1]} netns {vrf_of[m[2]]}; ip -n {vrf_of[m[2]]} link set {m[1]}",
        ),
    ):
        commands = re.sub(pattern, replacement, commands)
    return commands


@contextmanager
def running(design, folder: Path):
    with ExitStack() as stack:
        yield Lab(design, folder, stack)


@pytest.fixture(scope="module")
def three_tiers(tmp_path_factory):
    with running(design(16), tmp_path_factory.mktemp("lab")) as lab:
        assert lab.graph.tier.max() == 3
        yield lab


def test_every_switch_has_just_the_equal_cost_paths_that_were_simulated(three_tiers):
    settles(three_tiers.next_hops, three_tiers.simulated_hops())


def test_every_nic_reaches_every_other_with_full_packets(three_tiers):
    settles(three_tiers.next_hops, three_tiers.simulated_hops())
    assert len(three_tiers.pairs()) == 16 * 14
    settles(lambda: three_tiers.pings(three_tiers.pairs()), three_tiers.pairs(), 15)


def test_a_packet_leaves_by_the_rail_whose_address_it_bears(three_tiers):
    for rail in ("rail0", "rail1"):
        src, dst = three_tiers.addresses["server0", rail], three_tiers.addresses["server7", "rail0"]
        assert json.loads(three_tiers.machines["server0"].run(f"ip -json route get {dst} from {src}"))[0]["dev"] == rail


def test_flows_between_two_hosts_use_every_uplink(three_tiers):
    lab = three_tiers
    settles(lab.next_hops, lab.simulated_hops())
    before, far = lab.sent_bytes("leaf0"), lab.addresses["server7", "rail0"]
    lab.machines["server0"].run(f"for flow in $(seq 200); do printf %1000s x > /dev/udp/{far}/4791; done")
    after = lab.sent_bytes("leaf0")
    assert all(after[port] - before[port] > 50 * 1000 for port in ("swp3", "swp4"))


def test_with_a_link_down_all_are_reached_over_the_paths_that_are_left(three_tiers):
    lab = three_tiers
    settles(lab.next_hops, lab.simulated_hops())
    others = {
        key: hops for key, hops in lab.next_hops().items() if key[0] == "leaf7" and key[1] == ("server0", "rail0")
    }
    assert [len(hops) for hops in others.values()] == [2]
    lab.machines["leaf0"].run("ip link set swp3 down")
    try:
        settles(lambda: [len(lab.next_hops().get(key, [])) for key in others], [1])
        settles(lambda: lab.pings(lab.pairs()), lab.pairs())
    finally:
        lab.machines["leaf0"].run("ip link set swp3 up")


def test_tenants_reach_their_own_servers_and_no_others(tmp_path):
    tenants = {"red": {"servers": [0, 2]}, "blue": {"servers": [1, 3]}}
    with running(design(8) | {"tenants": tenants}, tmp_path) as lab:
        own = {(src, dst) for src, dst in lab.pairs() if int(src[0][-1]) % 2 == int(dst[0][-1]) % 2}
        assert (len(own), len(lab.pairs())) == (16, 48)
        settles(lambda: lab.pings(own), own, 30)
        assert not lab.pings(lab.pairs() - own)
