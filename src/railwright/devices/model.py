"""One switch's settings, in no vendor's words. `export` builds them from a design, and `audit` reads them from text.

None always means unknown. A reader fills in its system's defaults, and leaves out what no port uses. No field holds a
secret.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Interface, IPv4Network, IPv6Network
from typing import Literal, NamedTuple, Self

PRIORITIES = frozenset(range(8))

ServiceKind = Literal["ssh", "telnet", "ftp", "snmp", "rest", "restconf", "netconf", "gnmi", "other"]
"""`rest` is the system's own API over HTTP or HTTPS, such as eAPI, NX-API or NVUE's."""


@dataclass(frozen=True, kw_only=True)
class Located:
    line: int = field(default=0, compare=False)
    """Where it begins in the file, from 1. 0 if it is a default, or was not read from a file."""
    lines: Mapping[str, int] = field(default_factory=dict, compare=False, repr=False)
    """By field, the line that sets it, which may be in a profile elsewhere."""
    names: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """What the file calls the profiles and sections behind it, for the commands of its own system."""

    def line_of(self, name: str) -> int:
        return self.lines.get(name, self.line)

    def placed(self, line: int, lines: Mapping[str, int]) -> Self:
        """The same settings on other lines. Readers do this for each port, and `replace` takes ten times as long."""
        moved = object.__new__(type(self))
        vars(moved).update(vars(self), line=line, lines=lines)
        return moved


@dataclass(frozen=True, kw_only=True)
class Ecn(Located):
    kmin: float | None = None
    kmax: float | None = None
    unit: Literal["bytes", "percent", "segments", "seconds"] = "bytes"
    pmax: float | None = None
    """From 0 to 1."""


@dataclass(frozen=True, kw_only=True)
class Qos(Located):
    """What holds on a port, after profiles, wildcards and global switches. Like ports may share one."""

    lossless: frozenset[int] = frozenset()
    """The priorities on which PFC is in effect."""
    lossless_queues: frozenset[int] | None = field(default=None, compare=False)
    """Their queues, in systems where a class has a PFC priority apart from its queue's number."""
    global_pause: bool = False
    """Link-level pause (802.3x), in either direction."""
    watchdog_s: float | None = 0
    """After how long a stuck pause is broken. 0 if never, and None if it is on with an unknown timer."""
    trust: Literal["dscp", "cos", "none"] | None = None
    dscp_priority: Mapping[int, int] | None = None
    """Where arriving packets go. A lossless class counts as its PFC priority whatever its queue, and a lossy class
    whose queue has the number of a lossless priority is left out."""
    ecn: Mapping[int, Ecn] = field(default_factory=dict)
    """By priority. WRED that only drops is left out."""
    headroom_bytes: int | None = None
    """For each lossless priority."""
    pause_alpha: float | None = None
    """A port pauses its neighbour once it holds this multiple of the free pool."""
    pause_bytes: int | None = None
    """What a lone congested port holds when it pauses its neighbour."""
    strict: frozenset[int] = frozenset()
    """Priorities that go before the others."""
    weights: Mapping[int, int] = field(default_factory=dict)
    """How the others share what is left."""
    dscp_lines: Mapping[int, int] = field(default_factory=dict, compare=False, repr=False)
    """By DSCP, the line that classifies it."""
    queue_lines: Mapping[int, int] = field(default_factory=dict, compare=False, repr=False)
    """By priority, the line of its queue's settings."""


class Slot(NamedTuple):
    """A port's place on the front panel."""

    cage: int
    """From 1."""
    lane: int = 0
    """Its place in a cage that is broken out, from 1, or else 0."""
    split: int = 1
    """How many links the cage is broken out into."""


class Peer(NamedTuple):
    device: str
    port: str
    slot: Slot | None = None
    """Given by a design for a switch, so that a writer can name the port in its own way."""
    role: str | None = None
    """Given with `slot`, since names may differ between models."""


@dataclass(frozen=True, kw_only=True)
class Port(Located):
    """A front-panel port. Members of a bundle each have the bundle's settings."""

    name: str
    """As the file spells it. From a design, as the cable list does, and a writer then goes by `slot`."""
    slot: Slot | None = None
    enabled: bool = True
    speed_bps: float | None = None
    fec: Literal["rs", "fc", "none"] | None = None
    mtu: int | None = None
    """The largest IP packet, whatever the system's own figure counts."""
    cable_m: float | None = None
    peer: Peer | None = None
    """From a table of neighbours, or a description in the form of `peers.describe`."""
    description: str = ""
    to_host: bool | None = None
    address: IPv4Interface | None = None
    vrf: str | None = None
    qos: Qos = field(default_factory=Qos)


@dataclass(frozen=True, kw_only=True)
class Neighbour(Located):
    port: str
    """The `name` of the port that reaches it, or empty if unknown."""
    address: IPv4Address | None = None
    """None for an unnumbered session."""
    asn: int | None = None


@dataclass(frozen=True, kw_only=True)
class Bgp(Located):
    asn: int
    router_id: IPv4Address | None = None
    neighbours: tuple[Neighbour, ...] = ()
    networks: tuple[IPv4Network, ...] = ()
    """What it announces in the default VRF."""
    max_paths: int | None = None
    evpn: bool = False
    """Whether its sessions also carry EVPN routes."""


@dataclass(frozen=True, kw_only=True)
class Tenant(Located):
    """An EVPN VRF, whose tunnels end at the switch's loopback. Its ports name it in `vrf`."""

    vrf: str
    vni: int
    vlan: int
    networks: tuple[IPv4Network, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Service(Located):
    """A management service that is on. One that listens both with and without TLS is two."""

    kind: ServiceKind
    name: str
    """As the vendor calls it, such as `eAPI`."""
    port: int | None = None
    usual_port: int | None = None
    """Where the system puts it unless told otherwise."""
    encrypted: bool | None = None
    """False for SNMP with a community."""
    certificate: Literal["self-signed", "named"] | None = None
    """For TLS: the factory's or another self-signed one, or one that is named, whose issuer the file does not show."""
    certificate_name: str = ""
    confined: bool | None = None
    """Whether a management VRF or an access list keeps it from the data ports' hosts."""
    allowed: tuple[IPv4Network | IPv6Network, ...] = ()
    """The sources that an access list lets in, if there is one."""
    passwords: bool | None = None
    """Whether a password alone gets in."""
    alternative: str = ""
    """What the system offers in place of a password here, such as `client certificates`."""


@dataclass(frozen=True, kw_only=True)
class Account(Located):
    name: str
    shell: bool | None = None
    """Whether it can reach the operating system's shell."""
    login: Literal["key", "password", "open", "locked"] | None = None
    """`key` if it has an SSH key, and `open` if it needs nothing at all."""


@dataclass(frozen=True, kw_only=True)
class Management(Located):
    services: tuple[Service, ...] = ()
    accounts: tuple[Account, ...] = ()
    address: IPv4Interface | None = None
    gateway: IPv4Address | None = None
    vrf: str | None = None
    unknown: tuple[str, ...] = ()
    """The names of services of which the file does not tell whether they are on."""


@dataclass(frozen=True, kw_only=True)
class DeviceConfig(Located):
    nos: str
    hostname: str | None = None
    version: str | None = None
    model: str | None = None
    role: str | None = None
    """Such as `leaf` or `spine`. Only a design gives it."""
    network: str | None = None
    """Such as `backend`. Only a design gives it."""
    cages: int | None = None
    """On the front panel. Only a design gives it."""
    ports: tuple[Port, ...] = ()
    loopback: IPv4Address | None = None
    bgp: Bgp | None = None
    tenants: tuple[Tenant, ...] = ()
    balancing: Literal["ecmp", "flowlet", "adaptive", "spray"] | None = None
    flowlet_gap_s: float | None = None
    buffer_bytes: int | None = None
    """The pool that lossless traffic shares."""
    roce_dscp: int | None = None
    """From a design, with the next three. A reader leaves them, and says what holds in each port's `qos`."""
    roce_priority: int | None = None
    cnp_dscp: int | None = None
    cnp_priority: int | None = None
    declares_roce: bool = False
    """Whether the file turns on a RoCE mode, or uses a profile or class with RoCE or RDMA in its name."""
    management: Management | None = None
    """None for a fragment that shows nothing of it."""
    not_understood: tuple[int, ...] = field(default=(), compare=False)
    """Lines that the reader neither read nor knows to have no bearing on the audit."""
    ignored: int = field(default=0, compare=False)
    """How many lines it knows to have none."""
