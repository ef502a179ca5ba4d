"""Which label, tag or column names the device, the port and the queue."""

from collections.abc import Mapping

from railwright.formats.counters.base import Key

DEVICES = (
    *("switch", "device_name", "hostname", "system_name", "sysname", "target", "source", "node", "agent_host"),
    *("host", "instance"),  # These may be the collector's own.
)
PORTS = ("interface_name", "interface_interface_id", "interface", "ifname", "ifdescr", "port_name", "port", "name")
QUEUES = ("queue_name", "queue", "switch_priority_priority", "priority", "tc")
DEVICE_OR_PORT = "device"
"""node_exporter and SONiC's exporters mean a port by it."""


def key_of(labels: Mapping[str, object], metric: str, unnamed: str) -> Key:
    """`unnamed` stands for a device that no label names."""
    plain = {name.lower().replace("-", "_"): str(value) for name, value in labels.items()}
    port = next(filter(None, map(plain.get, PORTS)), "")
    devices = filter(None, map(plain.get, (DEVICE_OR_PORT, *DEVICES) if port else DEVICES))
    queue = next(filter(None, map(plain.get, QUEUES)), "")
    return Key(tuple(devices) or (unnamed,), port or plain.get(DEVICE_OR_PORT, ""), metric, queue)
