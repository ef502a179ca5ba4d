"""A lab of FRR and Linux containers, cabled and addressed as the design is."""

import json

from railwright.caller import setting
from railwright.devices.hosts import host_ports
from railwright.devices.spellings import cumulus_name
from railwright.devices.systems.frr.write import linux_commands, write
from railwright.exporters.base import Export, cannot_express, lines, to_supply
from railwright.exporters.caveats import beyond_configs
from railwright.exporters.nic.routing import SCRIPT_HEAD, routing_commands
from railwright.exporters.switches import networks_of
from railwright.planning.records import Planned

SWITCH_IMAGE, HOST_IMAGE = "quay.io/frrouting/frr:10.5.1", "wbitt/network-multitool:3.22.2"
MANY_CONTAINERS = 200
_DAEMONS = ("bgpd=yes", "vtysh_enable=yes", 'zebra_options="-A 127.0.0.1"', 'bgpd_options="-A 127.0.0.1"')


def export(planned: Planned) -> Export:
    blueprint, design = planned.blueprint, planned.blueprint.design
    configs = [config for network in networks_of(blueprint, "frr") for config in network.configs()]
    machines = host_ports(design, blueprint.fabric)
    files, nodes, links = {"daemons": lines(_DAEMONS)}, [], []
    for config in configs:
        name = str(config.hostname)
        files[f"{name}.conf"] = [write(config, design.site).text]
        files[f"{name}.sh"] = lines([*SCRIPT_HEAD, *linux_commands(config)])
        nodes += _node(name, SWITCH_IMAGE, "daemons:/etc/frr/daemons", f"{name}.conf:/etc/frr/frr.conf")
        links += [
            [f"{name}:{cumulus_name(port.slot)}", f"{peer.device}:{cumulus_name(peer.slot)}"]
            for port in config.ports
            if (peer := port.peer) and port.slot and peer.slot and name < peer.device
        ]
    for name, ports in machines.items():
        commands = (command for number, port in enumerate(ports) for command in routing_commands(number, port))
        files[f"{name}.sh"] = lines([*SCRIPT_HEAD, *commands])
        nodes += _node(name, HOST_IMAGE)
        links += [[f"{name}:{port.name}", f"{port.switch}:{cumulus_name(port.slot)}"] for port in ports]
    cables = (f"    - endpoints: {json.dumps(ends)}" for ends in links)
    files["fabric.clab.yml"] = lines(["name: fabric", "topology:", "  nodes:", *nodes, "  links:", *cables])

    wanted = ["Start it with: containerlab deploy --topo fabric.clab.yml"]
    if design.tenants:
        wanted.append("Tenants need the vrf and vxlan modules in the kernel of the lab's machine.")
    if (containers := len(configs) + len(machines)) > MANY_CONTAINERS:
        wanted.append(f"The lab has {containers:,} containers. For a smaller one, add {setting('cluster.gpus', 64)}.")
    left_out = "The lab has the cabling, addresses and routing. Its links have no speed, PFC, ECN or adaptive routing."
    return Export(files, cannot_express([left_out, *beyond_configs(blueprint)]) + to_supply(wanted))


def _node(name: str, image: str, *binds: str) -> list[str]:
    """JSON is YAML, and keeps a name such as 010 or no as text."""
    fields = {"kind": "linux", "image": image, "binds": [*binds, f"{name}.sh:/setup.sh"], "exec": ["sh /setup.sh"]}
    return [f"    {json.dumps(name)}:", *(f"      {key}: {json.dumps(value)}" for key, value in fields.items())]
