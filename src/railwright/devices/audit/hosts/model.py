"""What one file shows of a server's RoCE settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Interface
from typing import Generic, Literal, NamedTuple, TypeVar

_Value = TypeVar("_Value")

Library = Literal["NCCL", "NVSHMEM", "UCX"]
Tool = Literal["mlnx_qos", "dcb", "lldptool", "bnxt_setupcc.sh", "bnxtqos", "niccli", "niccli qos", "bnxt_re", "nicctl"]
"""`niccli qos` is the newer syntax of `niccli`, and `bnxt_re` that driver's configfs."""
Vendor = Literal["NVIDIA", "Broadcom", "AMD"]


class Setting(NamedTuple, Generic[_Value]):
    value: _Value
    line: int


class Queues(NamedTuple):
    """How a NIC sorts packets into priorities, and which of those it pauses."""

    paused: frozenset[int]
    line: int
    """Of `paused`."""
    mapped: Mapping[int, Setting[int]]
    """By DSCP, the priorities that the file gives."""
    has_default_map: bool
    """Other values go by their top three bits, as on NVIDIA's NICs."""

    def priority_of(self, dscp: int) -> int | None:
        if dscp in self.mapped:
            return self.mapped[dscp].value
        return dscp // 8 if self.has_default_map else None


class Gid(NamedTuple):
    device: str
    number: int
    """Its index in the device's table."""
    version: int
    is_link_local: bool
    line: int

    @property
    def is_routable(self) -> bool:
        return self.version == 2 and not self.is_link_local


class Address(NamedTuple):
    nic: str
    address: IPv4Interface
    line: int


@dataclass
class HostConfig:
    """Each list has the distinct values that the file leaves in force, as NICs and a script's branches may differ."""

    variables: dict[str, list[Setting[int]]] = field(default_factory=dict)
    """The libraries' numeric variables that rules look at."""
    unresolved: set[str] = field(default_factory=set)
    """Variables that are set, to a value that the file does not show."""
    includes_files: bool = False
    """It takes more variables from elsewhere, by `source`, `envFrom` or the like."""
    launches: bool = False
    """It starts a job, so its variables hold for no other file's."""
    libraries: dict[Library, int] = field(default_factory=dict)
    """The line of each one's first variable."""
    over_rdma: dict[Library, int] = field(default_factory=dict)
    """The line of each one's first setting for RDMA."""
    gpu_initiated: set[Library] = field(default_factory=set)
    rdma_off: list[Setting[str]] = field(default_factory=list)
    """The names of variables that keep their library off RDMA."""
    rdma_devices: list[Setting[str]] = field(default_factory=list)
    """NCCL_IB_HCA."""

    forced_class: list[Setting[int]] = field(default_factory=list)
    """Set in the driver. Like all classes, it is the whole byte, of which DSCP is the top six bits."""
    cm_class: list[Setting[int]] = field(default_factory=list)
    """For programs that connect with RDMA-CM, which NCCL does not."""
    cm_version: list[Setting[int]] = field(default_factory=list)
    """Their version of RoCE."""
    trust: list[Setting[str]] = field(default_factory=list)
    lossless: list[Setting[frozenset[int]]] = field(default_factory=list)
    unpaused: list[Setting[frozenset[int]]] = field(default_factory=list)
    """Priorities whose PFC is turned off, on a NIC whose other priorities are not shown."""
    queues: list[Queues] = field(default_factory=list)
    global_pause: list[Setting[bool]] = field(default_factory=list)
    dcqcn_off: list[Setting[int | None]] = field(default_factory=list)
    """Priorities, or None for all."""
    cnp: tuple[int, int] | None = None
    """The DSCP and priority that Broadcom's script was given for CNPs."""
    gids: list[Gid] = field(default_factory=list)

    mtu: list[Setting[int]] = field(default_factory=list)
    shared_subnets: list[tuple[Address, ...]] = field(default_factory=list)
    has_addresses: bool = False
    arp: dict[tuple[str, str], int] = field(default_factory=dict)
    """By interface, or `all`, and the name of the sysctl."""
    has_source_routing: bool = False
    tunes_tcp: bool = False
    """Its routes choose TCP's congestion control, as on a fabric without RDMA."""

    vendors: set[Vendor] = field(default_factory=set)
    tools: dict[int, Tool] = field(default_factory=dict)
    """By line, the tool that makes a NIC's setting."""
    conditional: set[int] = field(default_factory=set)
    """Lines of settings that only one branch of a script makes."""
    not_understood: list[int] = field(default_factory=list)

    @property
    def nccl_class(self) -> list[Setting[int]]:
        return self.variables.get("NCCL_IB_TC", [])

    @property
    def shows_infiniband(self) -> bool:
        """udev names InfiniBand devices ibp…, and RoCE's rocep…."""
        return bool(self.rdma_devices) and all(each.value.lstrip("=").startswith("ibp") for each in self.rdma_devices)

    @property
    def shows_roce(self) -> bool:
        """As opposed to InfiniBand, or no RDMA at all."""
        return bool(self.nccl_class or self.forced_class or self.cm_class or self.trust or self.lossless or self.gids)
