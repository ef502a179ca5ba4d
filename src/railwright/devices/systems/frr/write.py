"""FRR on Linux. It routes, and leaves the making of interfaces to commands that the file holds as comments."""

from collections.abc import Iterator, Sequence
from ipaddress import IPv4Network

from railwright.design.site import Site
from railwright.devices.intended import VXLAN_BYTES
from railwright.devices.model import Bgp, DeviceConfig, Port, Tenant
from railwright.devices.spellings import cumulus_name
from railwright.devices.system import Written
from railwright.devices.systems.drafts import description, port_name

MOST_PATHS = 128  # A limit that is set when FRR is built. Debian's is 256.
COMMAND = "!$ "
_PREPARE = "sed -n 's/^![$] //p' /etc/frr/frr.conf | sh -e"
_TARGET_AS = 64512  # Any private one, as long as all switches agree. Their own differ.
_FIRST_TABLE = 1000


def write(config: DeviceConfig, site: Site) -> Written:
    assert config.bgp is not None
    rows = ["! Before FRR starts, run the commands below:", f"!   {_PREPARE}"]
    rows += [COMMAND + command for command in linux_commands(config)]
    rows += ["!", "frr defaults datacenter", f"hostname {config.hostname}", "log syslog informational", "!"]
    rows += vrf_rows(config.tenants)
    rows += ["interface lo", f" ip address {config.loopback}/32", "exit", "!"]
    rows += [row for port in config.ports for row in _interface(port)]
    rows += bgp_rows(config.bgp, config.tenants, MOST_PATHS)
    left_out = ["FRR only routes. It sets no speed, breakout, FEC, DSCP trust, PFC, ECN, buffers or management plane."]
    if config.balancing != "ecmp":
        left_out.append(f"Linux hashes flows, and has no {config.balancing} load balancing.")
    if (config.bgp.max_paths or 0) > MOST_PATHS:
        left_out.append(f"Routes use at most {MOST_PATHS} equal-cost paths, though a switch has more.")
    wanted = f"Turn bgpd on in /etc/frr/daemons, name ports as in swp1 or swp1s0, and at each boot run: {_PREPARE}"
    return Written("\n".join(rows) + "\n", left_out, [wanted])


def linux_commands(config: DeviceConfig) -> Iterator[str]:
    yield "echo 1 > /proc/sys/net/ipv4/ip_forward"
    yield "echo 1 > /proc/sys/net/ipv4/fib_multipath_hash_policy"  # Hash ports too, which tell queue pairs apart.
    yield "echo 2 > /proc/sys/net/ipv4/conf/all/rp_filter"
    for tenant in config.tenants:
        vrf, bridge, tunnel = tenant.vrf, f"br{tenant.vni}", f"vni{tenant.vni}"
        mtu = min(port.mtu or 0 for port in config.ports) - VXLAN_BYTES
        yield f"ip link add name {vrf} up type vrf table {_FIRST_TABLE + tenant.vni}"
        # Without this, a lookup that fails in a VRF goes on to the main table.
        yield f"ip route add unreachable default metric 4278198272 table {_FIRST_TABLE + tenant.vni}"
        ends = f"local {config.loopback} dstport 4789"
        yield f"ip link add name {tunnel} mtu {mtu} type vxlan id {tenant.vni} {ends} tos inherit nolearning"
        yield f"ip link add name {bridge} master {vrf} up type bridge"
        yield f"ip link set dev {tunnel} master {bridge} up"
    for port in config.ports:
        master = f" master {port.vrf}" if port.vrf else ""
        yield f"ip link set dev {port_name(port, cumulus_name)} mtu {port.mtu}{master} up"


def vrf_rows(tenants: Sequence[Tenant]) -> list[str]:
    return [row for tenant in tenants for row in (f"vrf {tenant.vrf}", f" vni {tenant.vni}", "exit-vrf", "!")]


def bgp_rows(bgp: Bgp, tenants: Sequence[Tenant], most_paths: int) -> list[str]:
    """They need the profile `datacenter`, under which eBGP passes routes without a policy."""
    return _underlay(bgp, most_paths) + [row for tenant in tenants for row in _overlay(bgp, tenant)]


def _interface(port: Port) -> list[str]:
    head = f"interface {port_name(port, cumulus_name)}" + (f" vrf {port.vrf}" if port.vrf else "")
    return [head, f" description {description(port, cumulus_name)}", f" ip address {port.address}", "exit", "!"]


def _underlay(bgp: Bgp, most_paths: int) -> list[str]:
    rows = [f"router bgp {bgp.asn}", f" bgp router-id {bgp.router_id}", " bgp bestpath as-path multipath-relax"]
    rows.append(" neighbor FABRIC peer-group")
    for each in bgp.neighbours:
        rows += [f" neighbor {each.address} remote-as {each.asn}", f" neighbor {each.address} peer-group FABRIC"]
    rows += _family("ipv4 unicast", *_announced(bgp.networks), f"maximum-paths {min(bgp.max_paths or 1, most_paths)}")
    if bgp.evpn:
        rows += _family("l2vpn evpn", "neighbor FABRIC activate", "advertise-all-vni")
    return [*rows, "exit", "!"]


def _overlay(bgp: Bgp, tenant: Tenant) -> list[str]:
    targets = (f"route-target {way} {_TARGET_AS}:{tenant.vni}" for way in ("import", "export"))
    return [
        f"router bgp {bgp.asn} vrf {tenant.vrf}",
        f" bgp router-id {bgp.router_id}",
        *_family("ipv4 unicast", *_announced(tenant.networks)),
        *_family("l2vpn evpn", "advertise ipv4 unicast", f"rd {bgp.router_id}:{tenant.vni}", *targets),
        "exit",
        "!",
    ]


def _announced(networks: tuple[IPv4Network, ...]) -> Iterator[str]:
    return (f"network {network}" for network in networks)


def _family(name: str, *rows: str) -> list[str]:
    return [f" address-family {name}", *(f"  {row}" for row in rows), " exit-address-family"]
