"""One switch's settings, in no vendor's words. `export` builds them from a design, and `audit` reads them from text.

None always means unknown. A reader fills in its system's defaults, and leaves out what no port uses. No field holds a
secret.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Network, IPv6Network
from typing import Literal, NamedTuple, Self

from railwright.devices._copies import copy_with
from railwright.devices.addresses import InterfaceAddress
from railwright.devices.filters import Filter
from railwright.devices.policy import Policy, Source

PRIORITIES = frozenset(range(8))

ServiceKind = Literal["ssh", "telnet", "ftp", "snmp", "rest", "restconf", "netconf", "gnmi", "other"]
"""`rest` is the system's own API over HTTP or HTTPS, such as eAPI, NX-API or NVUE's."""
TRAPS = "SNMP notification"
"""The name of the `snmp` service that stands for traps and informs in the clear. It has no port, and is confined."""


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

    def changed(self, **fields: object) -> Self:
        """As `replace`, for readers that make thousands. It does not check the fields' names."""
        return copy_with(self, fields)


@dataclass(frozen=True, kw_only=True)
class Ecn(Located):
    kmin: float | None = None
    kmax: float | None = None
    unit: Literal["bytes", "percent", "segments", "seconds"] = "bytes"
    pmax: float | None = None
    """From 0 to 1."""


class RateLimit(NamedTuple):
    """A shaper or a policer. It has either a rate or a share of the port's speed."""

    bps: float | None = None
    share: float | None = None
    priority: int | None = None
    """None for the whole port."""
    drops: bool = False
    """A policer drops what exceeds the rate, where a shaper delays it."""
    inbound: bool = False
    line: int = 0

    def share_of(self, speed_bps: float | None) -> float | None:
        """None for a rate on a port of unknown speed."""
        return self.bps / speed_bps if self.bps is not None and speed_bps else self.share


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
    limits: tuple[RateLimit, ...] = field(default=(), compare=False)
    lacks_buffers: bool = False
    """The config gives other lossless ports a buffer profile, or headroom, and this one none."""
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
    address: InterfaceAddress | None = None
    vrf: str | None = None
    qos: Qos = field(default_factory=Qos)
    inbound: tuple[Filter, ...] = ()
    """A packet must pass each of them."""
    outbound: tuple[Filter, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Interface(Located):
    """An IPv4 address that is no Port's `address`: of a loopback, a VLAN or a subinterface, or a port's secondary one.

    The management port's is left out.
    """

    name: str
    address: InterfaceAddress
    ports: tuple[str, ...] = ()
    """The names of the front-panel ports that carry it."""
    is_loopback: bool = False
    enabled: bool = True
    vrf: str | None = None
    inbound: tuple[Filter, ...] = ()
    outbound: tuple[Filter, ...] = ()


@dataclass(frozen=True)
class Password:
    """Enough of a session's password to compare it with the far end's."""

    digest: bytes = field(default=b"", repr=False)
    """Of its text in the config. Empty if the config does not show it."""
    is_clear: bool = False

    def matches(self, other: "Password") -> bool | None:
        """None if the configs do not tell: one password has many encrypted forms."""
        if self.digest and self == other:
            return True
        return False if self.is_clear and other.is_clear else None


@dataclass(frozen=True, kw_only=True)
class Neighbour(Located):
    port: str
    """The `name` of the Port or Interface that reaches it, or empty if none does."""
    address: IPv4Address | None = None
    """None for an unnumbered session, and for one that `listens`."""
    asn: int | None = None
    """None where it takes any other AS than its own (`external`), or one of `asns`."""
    asns: tuple[range, ...] = ()
    listens: IPv4Network | None = None
    """It accepts a session from any address in here, and opens none."""
    enabled: bool = True
    """False if it or its group is shut down, or if it lacks what the system needs to start it, such as an AS."""
    passive: bool = False
    password: Password | None = None
    checks_ttl: bool = False
    """TTL security (RFC 5082). It drops the packets of an eBGP neighbour that does not have it too."""
    ipv4: bool = True
    """Whether it carries IPv4 unicast routes."""
    evpn: bool = False
    local_asn: int | None = None
    """The AS that the switch presents on this session, in place of its own."""
    allow_own_as: int = 0
    """How often the switch's own AS may stand in a path that it accepts."""
    as_override: bool = False
    imports: Policy | None = None
    """None lets all routes pass. A prefix list and a route map on one session are joined into one policy."""
    exports: Policy | None = None
    sends_communities: bool = True
    originates_default: bool = False
    most_prefixes: int | None = None
    """The session is closed if it brings more. None too where the limit only warns."""
    is_reflector_client: bool = False
    next_hop_self: bool = False


class Origin(NamedTuple):
    """How routes of the switch's own enter BGP."""

    source: Source
    """For `network`, any route in the table will do, so this is `connected`."""
    network: IPv4Network | None = None
    """Of an aggregate or a `network` statement. None redistributes all of `source`."""
    policy: Policy | None = None
    summary_only: bool = False
    """An aggregate that holds back the routes inside it."""
    line: int = 0


@dataclass(frozen=True, kw_only=True)
class Bgp(Located):
    asn: int
    router_id: IPv4Address | None = None
    neighbours: tuple[Neighbour, ...] = ()
    networks: tuple[IPv4Network, ...] = ()
    """Its `network` statements in the default VRF."""
    origins: tuple[Origin, ...] = ()
    """Redistribution, aggregates, and those of `networks` that have a policy."""
    checks_networks: bool = True
    """Whether a `network` is announced only while the table has that very route."""
    enabled: bool = True
    max_paths: int | None = None
    """Of eBGP. None if the system's limit is too high to matter."""
    multipath_relax: bool = True
    """Whether equal paths may lead through different ASes."""
    checks_peer_as: bool = False
    """Whether it sends no route to a neighbour whose AS is already in the path, whatever that neighbour allows."""
    evpn: bool = False
    """Whether its sessions also carry EVPN routes."""


class StaticRoute(NamedTuple):
    """In the default VRF. With neither a next hop nor a port, it drops."""

    network: IPv4Network
    next_hop: IPv4Address | None = None
    port: str = ""
    """The `name` of a Port or Interface."""
    is_floating: bool = False
    """Its distance is above eBGP's, so it is used only while BGP has no route."""
    line: int = 0


class Doubt(NamedTuple):
    """A line that may change where packets go, in a way that is beyond the model."""

    line: int
    what: str
    """A noun in fixed words, such as `OSPF` or `a BGP setting`. It quotes nothing from the file."""
    port: str = ""
    """The `name` of the one Port or Interface that it bears on, as a neighbour's setting does. Empty for all."""


@dataclass(frozen=True, kw_only=True)
class Tenant(Located):
    """An EVPN VRF, whose tunnels end at a loopback of the switch. Its ports name it in `vrf`."""

    vrf: str
    vni: int
    vlan: int
    networks: tuple[IPv4Network, ...] = ()
    redistributes: bool = False
    """Whether it announces all its connected networks, beside `networks`."""
    enabled: bool = True
    """False if its routes are not exported to EVPN, or its tunnel is down."""
    tunnel_source: IPv4Address | None = None
    """None for the switch's `loopback`."""
    imports: frozenset[str] = field(default=frozenset(), compare=False)
    """Route targets such as `65001:7`, or `*:7` for that of any AS. Empty if they are not known."""
    exports: frozenset[str] = field(default=frozenset(), compare=False)


@dataclass(frozen=True, kw_only=True)
class Service(Located):
    """A management service that is on. One that listens both with and without TLS is two."""

    kind: ServiceKind
    name: str
    """As the vendor calls it, such as `eAPI`."""
    port: int | None = None
    default_port: int | None = None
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
    vrfs: frozenset[str] = field(default=frozenset(), compare=False)
    """Those that it listens in, on a system where each service has its own. The default VRF is `default`."""
    filters: tuple[Filter, ...] = field(default=(), compare=False, repr=False)
    """Those that stand before it, in any of its VRFs."""
    blocked: bool = False
    """Filters drop every new connection to it."""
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
    """`key` if it has an SSH key, `open` if it needs nothing at all, and `locked` too if SSH refuses it by name."""
    is_built_in: bool = False
    """Like root, it can be kept from the shell only by refusing its logins."""


@dataclass(frozen=True, kw_only=True)
class Management(Located):
    services: tuple[Service, ...] = ()
    accounts: tuple[Account, ...] = ()
    address: InterfaceAddress | None = None
    gateway: IPv4Address | None = None
    vrf: str | None = None
    unknown: tuple[str, ...] = ()
    """The names of services of which the file does not tell whether they are on."""
    filters: tuple[Filter, ...] = field(default=(), compare=False, repr=False)
    """The access lists that guard the switch itself, where a system's commands must know their rules."""
    remote_accounts: bool = False
    """Whether logins go to TACACS+, RADIUS or LDAP, whose accounts the file does not show."""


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
    interfaces: tuple[Interface, ...] = ()
    forwards: bool = True
    """False if IPv4 routing is off."""
    bgp: Bgp | None = None
    static_routes: tuple[StaticRoute, ...] = ()
    doubts: tuple[Doubt, ...] = ()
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
