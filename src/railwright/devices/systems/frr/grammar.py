"""The commands of vtysh. `show running-config` and frr.conf spell them alike."""

from railwright.devices.systems.ios import route_maps
from railwright.devices.systems.ios.grammar import Block, Doubtful, Grammar, Rule, each

BGP_SETTING = "a BGP setting"
LEAVE = "exit-address-family"
"""A rule takes it, so that it leaves no more than a family, even where a command has left that already."""
_AS = r"(\d{1,10}(?:\.\d{1,5})?)"
_REMOTE_AS = r"(\d{1,10}(?:\.\d{1,5})?|external|internal)"
_PREFIX = r"([\d.]+/\d+|[\d.]+ mask [\d.]+|[\d.]+ [\d.]+|[0-9a-fA-F:]+/\d+)"

# A rule whose first group is the whole line is listed for each different line, since none simply replaces another.
_SESSION: dict[str, str | Rule] = {
    "group": each(r"neighbor (\S+) peer-group"),
    "interface": each(rf"neighbor ((\S+) interface(?: v6only)?(?: peer-group (\S+)| remote-as {_REMOTE_AS})?)"),
    "remote_as": each(rf"neighbor ((\S+) remote-as(?: {_REMOTE_AS})?)"),
    "member": each(r"neighbor ((\S+) peer-group (\S+))"),
    "peer": each(r"neighbor (\S+)"),
    "shutdown": each(r"neighbor (\S+) shutdown(?: message .+)?"),
    "passive": each(r"neighbor (\S+) passive"),
    "password": each(r"neighbor (\S+) password(?: (\S+))?"),
    "local_as": each(rf"neighbor (\S+) local-as(?: {_AS}( no-prepend( replace-as)?)?)?"),
    "source": each(r"neighbor (\S+) update-source(?: (\S+))?"),
    "ttl_security": each(r"neighbor (\S+) ttl-security hops #"),
    "extended_nexthop": each(r"neighbor (\S+) capability extended-nexthop"),
}
_SESSION_WORDS = (
    "peer-group|interface|remote-as|shutdown|passive|password|local-as|update-source|"
    "ttl-security|capability extended-nexthop"
)
_HARMLESS_TO_A_SESSION = (
    r"description .+|timers(?: \d+ \d+| connect \d+| delayopen \d+)?|advertisement-interval(?: \d+)?|"
    r"bfd(?: \d+ \d+ \d+| profile \S+| check-control-plane-failure)?|ebgp-multihop(?: \d+)?|disable-connected-check|"
    r"enforce-first-as|solo|capability (?:dynamic|software-version|fqdn)|graceful-restart(?:-helper|-disable)?|"
    r"tcp-mss \d+|extended-optional-parameters|port 179"
)
_HARMLESS_TO_A_FAMILY = r"soft-reconfiguration inbound|send-community (?:extended|large)|attribute-unchanged med"
_BY_FAMILY: dict[str, str | Rule] = {
    "activate": each(r"neighbor (\S+) activate"),
    **{
        f"{kind}_{way}": each(rf"neighbor (\S+) {kind.replace('_', '-')} (\S+) {way}")
        for kind in ("route_map", "prefix_list", "filter_list")
        for way in ("in", "out")
    },
    "allow_own_as": each(r"neighbor (\S+) allowas-in(?: ([1-9]|10))?"),
    "as_override": each(r"neighbor (\S+) as-override"),
    "default": each(r"neighbor (\S+) default-originate"),
    "most_prefixes": each(r"neighbor (\S+) maximum-prefix(?: #(?: \d+)?(?: restart \d+|( warning-only))?(?: force)?)?"),
    "communities": each(r"neighbor (\S+) send-community(?: both| all| standard)?"),
    "client": each(r"neighbor (\S+) route-reflector-client"),
    "next_hop_self": each(r"neighbor (\S+) next-hop-self(?: force)?"),
    "weight": each(r"neighbor (\S+) weight(?: #)?"),
    "network": each(rf"network {_PREFIX}(?: route-map (\S+))?"),
    "aggregate": each(rf"aggregate-address {_PREFIX}((?: summary-only| route-map \S+| origin \w+)*)"),
    "redistribute": each(r"redistribute (connected|static)((?: metric \d{1,10}| route-map \S+)*)"),
    "max_paths": "maximum-paths #",
}
_HARMLESS_IN_A_FAMILY = (
    rf"neighbor \S+ (?:{_HARMLESS_TO_A_FAMILY})|maximum-paths ibgp \d+(?: equal-cluster-length)?|"
    r"bgp dampening(?: \d+)*|distance bgp 20 200 200"
)


def _beyond(*known: str) -> Rule:
    """Any other line about a neighbour, so that its doubt reaches no further than that neighbour."""
    return each(rf"neighbor ((\S+) (?!(?:{'|'.join(known)})$).+)")


_FAMILY = Grammar(
    _HARMLESS_IN_A_FAMILY,
    r"advertise-(?:svi-ip|default-gw|pip)(?: ip \S+(?: mac \S+)?)?|advertise ipv6 unicast(?: route-map \S+)?|rd \S+",
    r"autort rfc8365-compatible|dup-addr-detection ...|flooding head-end-replication|ead-es-frag evi-limit \d+",
    r"disable-ead-evi-(?:rx|tx)|use-es-l3nhg|default-originate ipv6",
    Block(r"vni \d+", Grammar(r"rd \S+|route-target (?:import|export|both) .+|advertise-(?:svi-ip|default-gw|subnet)")),
    "exit-vni",
    doubt=BGP_SETTING,
    **_BY_FAMILY,
    all_vnis="advertise-all-vni",
    advertise="advertise ipv4 unicast",
    target=each(r"route-target ((import|export|both) (.+))"),
    beyond=_beyond(_HARMLESS_TO_A_FAMILY, _HARMLESS_TO_A_SESSION, f"(?:{_SESSION_WORDS})(?: .+)?"),
)
_ROUTER = Grammar(
    _HARMLESS_IN_A_FAMILY,
    rf"neighbor \S+ (?:{_HARMLESS_TO_A_SESSION})",
    r"timers bgp \d+ \d+|(?:coalesce-time|read-quanta|write-quanta) \d+|update-delay \d+(?: \d+)?",
    r"bgp (?:log-neighbor-changes|deterministic-med|fast-external-failover|suppress-duplicates|suppress-fib-pending)",
    r"bgp (?:hard-administrative-reset|bestpath compare-routerid|disable-ebgp-connected-route-check|reject-as-sets)",
    r"bgp (?:listen limit|route-map delay-timer|minimum-holdtime|max-med on-startup|tcp-keepalive)(?: \d+)+",
    r"bgp graceful-restart(?:-disable)? ...|bgp long-lived-graceful-restart stale-time \d+|bgp cluster-id \S+",
    r"bgp default (?:show-hostname|show-nexthop-hostname|local-preference 100|subgroup-pkt-queue-max \d+|ipv6-\S+)",
    r"bgp default (?:software-version-capability|dynamic-capability)|bgp enforce-first-as",
    r"bgp route-reflector allow-outbound-policy|bgp conditional-advertisement timer \d+|bmp mirror buffer-limit \d+",
    r"no bgp (?:always-compare-med|graceful-shutdown|bestpath as-path ignore)",
    Block("segment-routing srv6", Grammar(r"locator \S+")),
    Block(r"bmp targets \S+", Grammar("bmp (?:connect|listener|mirror|monitor|stats) ...")),
    doubt=BGP_SETTING,
    **_SESSION,
    # vtysh takes these outside an address family too, and then they are IPv4's.
    **_BY_FAMILY,
    beyond=_beyond(_HARMLESS_TO_A_FAMILY, _HARMLESS_TO_A_SESSION),
    router_id=r"bgp router-id (\S+)",
    off="bgp shutdown(?: message .+)?",
    requires_policy="bgp ebgp-requires-policy",
    checks_networks="bgp network import-check",
    relax="bgp bestpath as-path multipath-relax(?: as-set| no-as-set)?",
    default_ipv4="bgp default ipv4-unicast",
    default_evpn="bgp default l2vpn-evpn",
    default_shutdown="bgp default shutdown",
    leave=LEAVE,
    listen=each(r"bgp listen range (\S+) peer-group (\S+)"),
    family=Rule(
        r"address-family ((?:ipv4|ipv6|l2vpn)(?: [a-z-]+)?)",
        _FAMILY,
        lambda name: [name if " " in name else f"{name} unicast"],
    ),
)

_IGP = "an IGP"
_INTERFACE = Grammar(
    r"link-detect|multicast(?: enable| disable)?|bandwidth \d+|ptm-enable|ipv6 (?:nd|ospf6|mld|pim|router) ...",
    "ip (?:igmp|pim|mroute|multicast) ...|evpn mh ...",
    Doubtful(_IGP, "ip (?:ospf|rip|router) ...|(?:isis|openfabric|babel) ..."),
    Doubtful("policy-based routing", "pbr-policy ..."),
    doubt="an interface setting",
    description="description (.+)",
    shutdown="shutdown",
    address=each(r"ip address ([\d.]+/\d+)(?: label \S+)?"),
    ipv6=each(r"ipv6 address (\S+)"),
)
_ROUTE = each(r"ip route (.+)")
_HARMLESS_IN_A_VRF = r"ipv6 (?:route|protocol|nht|router-id) ...|ip nht resolve-via-default|ip (?:pim|igmp|msdp) ..."
_VRF = Grammar(
    _HARMLESS_IN_A_VRF,
    r"(?:ip )?router-id \S+",
    doubt="a VRF setting",
    vni="vni #(?: prefix-routes-only)?",
    route=_ROUTE,
    kernel_policy=each(r"ip protocol (\S+)(?: route-map (\S+))?"),
)
_BFD_PEER = Grammar(
    r"(?:detect-multiplier|receive-interval|transmit-interval|echo-interval|minimum-ttl) \d+|echo-mode|passive-mode",
    r"echo (?:receive|transmit)-interval \S+|label \S+|no shutdown|log-session-changes",
    doubt="a BFD setting",
)
_LOCATOR = Grammar("(?:prefix|behavior|format) ...")
_SRV6 = Grammar(
    Block(
        "srv6",
        Grammar(
            Block("locators", Grammar(Block(r"locator \S+", _LOCATOR))),
            Block("encapsulation", Grammar(r"source-address \S+")),
            Block("(?:explicit|static)-sids", Grammar("sid ...")),
        ),
    )
)
"""It steers IPv4 only through the VPN commands of BGP, which are checked there."""


def _instance(words: str) -> list[str]:
    return [words.removesuffix(" vrf default")]


GRAMMAR = Grammar(
    *route_maps.HARMLESS,
    _HARMLESS_IN_A_VRF,
    r"Building configuration\.\.\.|Current configuration:|configure(?: terminal)?|write(?: memory| file)?",
    r"(?:log|debug|domainname|banner motd|password|enable password) ...|agentx|ipv6 forwarding|allow-reserved-ranges",
    r"service (?:integrated-vtysh-config|advanced-vty|password-encryption|cputime-\S+|walltime-\S+)(?: \d+)?",
    r"fpm (?:address .+|use-next-hop-groups|use-route-replace)|zebra nexthop (?:kernel enable|proto only)",
    r"zebra (?:nexthop-group keep|work-queue|dplane limit|zapi-packets) \d+|(?:ipv6 |mac )?access-list ...",
    r"bgp (?:route-map delay-timer \d+|update-delay \d+(?: \d+)?|suppress-fib-pending|send-extra-data zebra)",
    r"bgp graceful-restart(?:-disable)? ...|bgp (?:input|output)-queue-limit \d+|evpn mh ...|username \S+ nopassword",
    Block("segment-routing", _SRV6),
    Block("line vty", Grammar(r"exec-timeout \d+(?: \d+)?|(?:ipv6 )?access-class \S+|login")),
    Block("bfd", Grammar(Block(r"(?:profile|peer) .+", _BFD_PEER))),
    Doubtful(_IGP, "router (?:ospf|isis|rip|eigrp|babel|openfabric) ..."),
    Doubtful("policy-based routing", "(?:pbr-map|pbr|nexthop-group) ..."),
    Doubtful("a routing setting", "ip (?:import-table|nht|protocol|table) ...|mpls ..."),
    Doubtful(BGP_SETTING, "router bgp ..."),
    doubt="",
    version=r"frr version (\S+)",
    profile="frr defaults (traditional|datacenter)",
    hostname=r"hostname (\S+)",
    forwarding="ip forwarding",
    router_id=r"(?:ip )?router-id ([\d.]+)",
    interface=Rule(r"interface ((\S+)(?: vrf (\S+))?)", _INTERFACE, lambda words: words.split()[:1]),
    vrf=each(r"vrf (\S+)", _VRF),
    route=_ROUTE,
    kernel_policy=each(r"ip protocol (\S+)(?: route-map (\S+))?"),
    bgp=Rule(rf"router bgp ({_AS}(?: vrf (\S+))?)", _ROUTER, _instance),
    **route_maps.RULES,
)
