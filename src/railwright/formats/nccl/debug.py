"""What NCCL says about its network under NCCL_DEBUG=INFO, and the variables that a log shows to be set."""

import re
from dataclasses import dataclass, field

_SET = re.compile(r"([NR]CCL_\w+) set by environment to (\S+)")
_ASSIGNED = re.compile(r"\b([NR]CCL_\w{1,60})=[\"']?([^\s\"']+)")
_CONNECTION = re.compile(r"(\[send\] )?via NET/([^/]{1,40})/\d+(\S*)")
_NETWORK = re.compile(r"Using network (.+)")
_PORT = re.compile(r"(?<!\S)([\w.+-]+):[\d:+]+/(?:IB|RoCE)")


@dataclass
class DebugFacts:
    variables: dict[str, str] = field(default_factory=dict)
    networks: dict[str, str] = field(default_factory=dict)
    """Each network in use, such as `IB` or `Socket`, with the first host that named it."""
    ports: dict[str, int] = field(default_factory=dict)
    """How many RDMA ports each host found."""
    direct_hosts: set[str] = field(default_factory=set)
    """Those that receive with GPUDirect RDMA. Sending goes without it on some healthy servers, so it tells nothing."""
    staged_hosts: set[str] = field(default_factory=set)
    """Those with a connection that receives into the host's memory."""
    warning: str | None = None
    """The first."""

    def take(self, host: str, message: str, warning: bool) -> None:
        if warning:
            self.warning = self.warning or message.strip()
        elif connection := _CONNECTION.search(message):
            self.networks.setdefault(connection[2], host)
            if not connection[1] and connection[2] != "Socket":
                (self.direct_hosts if "GDRDMA" in connection[3] else self.staged_hosts).add(host)
        elif network := _NETWORK.match(message):
            self.networks.setdefault(network[1].strip(), host)
        elif message.startswith("NET/IB : Using"):
            # A merged device, such as mlx5_0+mlx5_1, stands for each of its ports.
            if ports := sum(port.count("+") + 1 for port in _PORT.findall(message.replace("]", " "))):
                self.ports[host] = ports
        elif variable := _SET.match(message):
            self.variables[variable[1]] = variable[2].rstrip(".")

    def take_command(self, line: str) -> None:
        """Job scripts often echo their commands."""
        if "CCL_" in line:
            self.variables.update(_ASSIGNED.findall(line))
