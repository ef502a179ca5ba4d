"""Remedies as vtysh's commands. FRR only routes, so it can fix little."""

from railwright.devices import remedies
from railwright.devices.model import DeviceConfig
from railwright.devices.systems.drafts import plain


def commands(device: DeviceConfig, remedy: remedies.Remedy) -> list[str]:
    match remedy:
        case remedies.EnablePorts(ports):
            names = (plain(port.name, "port") for port in ports)
            return [
                "configure terminal",
                *(row for name in names for row in (f"interface {name}", " no shutdown")),
                "end",
            ]
        case remedies.SetMtu(ports, mtu):
            in_linux = (f"!   ip link set dev {plain(port.name, 'port')} mtu {mtu}" for port in ports)
            return ["! FRR sets no MTU. In Linux, and in what sets it up at boot:", *in_linux]
    return ["! FRR has no setting for this."]
