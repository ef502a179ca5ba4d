"""A fabric of FRR and Linux that runs the `frr` and `nic` exports, cabled as the `containerlab` export says."""

import json
import re

import railwright
from railwright.files.yaml import read_yaml
from support import fabric, next_links
from support.namespaces import Machine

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
    machine.run("for folder in /etc/frr /var/tmp; do mount -t tmpfs none $folder; done")
    start_daemons(machine, config, "--vrfwnetns" if by_namespace else "")


def start_daemons(machine, config, zebra_options=""):
    said = machine.run(f"""
        exec 2>&1
        install -d -o frr /run/frr; touch /etc/frr/vtysh.conf; cp {config} /etc/frr/frr.conf
        zebra -d -P 0 -F datacenter {zebra_options} &>/run/zebra.log
        for daemon in staticd bgpd; do $daemon -d -P 0 -F datacenter &>/run/$daemon.log; done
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
