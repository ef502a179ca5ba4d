"""The commands of NX-OS's `router bgp`."""

from railwright.devices.systems.ios import bgp
from railwright.devices.systems.ios.bgp import ASN, SETTING
from railwright.devices.systems.ios.grammar import Block, Grammar, Rule, each

_REMOTE_AS = rf"remote-as ({ASN[1:-1]}|external|internal|route-map \S+)"
_POLICY_HARMLESS = "(?:soft-reconfiguration inbound|advertisement-interval|capability additional-paths) ..."
_POLICY_RULES: dict[str, str | Rule] = {
    "limit": r"maximum-prefix #(?: \d+)?(?: restart \d+|( warning-only))?",
    "communities": "send-community(?: (standard|both))?",
    "extended": "send-community extended",
    "as_override": "as-override",
    "ignores_peer_as": "disable-peer-as-check",
    "paths_in": r"filter-list (\S+) in",
    "paths_out": r"filter-list (\S+) out",
    "policy": each(r"inherit peer-policy (\S+) #"),
    **bgp.FAMILY,
}
_POLICY = Grammar(_POLICY_HARMLESS, doubt=SETTING, **_POLICY_RULES)
_OVERLAY = Grammar(_POLICY_HARMLESS, doubt="an EVPN setting", rewrite="rewrite-evpn-rt-asn", **_POLICY_RULES)
_OTHER_FAMILY = Block(
    "address-family (?:ipv6 .+|ipv4 (?:multicast|mvpn)|link-state|vpnv6 unicast)",
    Grammar(
        "(?:network|redistribute|aggregate-address|maximum-paths|maximum-prefix|route-map|prefix-list|send-community|"
        "soft-reconfiguration|next-hop-self|route-reflector-client|allowas-in|disable-peer-as-check|default-originate|"
        "inherit|advertise|retain|nexthop|additional-paths|as-override|rewrite-rt-asn) ..."
    ),
)
_PEER = Grammar(
    "(?:description|bfd|timers|log-neighbor-changes|dynamic-capability|low-memory exempt|peer-type) ...",
    r"maximum-peers \d{3,}",
    _OTHER_FAMILY,
    doubt=SETTING,
    asn=_REMOTE_AS,
    template=r"inherit peer (\S+)",
    session=r"inherit peer-session (\S+)",
    ipv4=Rule("address-family ipv4 unicast", _POLICY),
    evpn=Rule("address-family l2vpn evpn", _OVERLAY),
    **bgp.SESSION,
)
_FAMILY = Grammar(
    "maximum-paths (?:ibgp|local) #|(?:additional-paths|nexthop trigger-delay|redistribute (?:hmm|am)) ...|"
    "advertise l2vpn evpn|client-to-client reflection|wait-igp-convergence|export-gateway-ip",
    doubt=SETTING,
    paths="maximum-paths (?:eibgp |mixed )?#",
    distance=r"distance # \d+ \d+",
    default="default-information originate",
    **bgp.ORIGINS,
)
_HARMLESS = (
    "(?:log-neighbor-changes|timers|graceful-restart|graceful-restart-helper|cluster-id|reconnect-interval|"
    "event-history|enforce-first-as|fast-external-fallover|suppress-fib-pending|neighbor-down fib-accelerate|"
    "bestpath (?:compare-routerid|always-compare-med)|no (?:isolate|graceful-shutdown)) ...",
    _OTHER_FAMILY,
)
_IN_ANY_VRF: dict[str, str | Rule] = {
    "router_id": r"router-id (\d+\.\d+\.\d+\.\d+)",
    "relax": "bestpath as-path multipath-relax",
    "ipv4": Rule("address-family ipv4 unicast", _FAMILY),
    "neighbour": each(rf"neighbor (\S+)(?: {_REMOTE_AS})?", _PEER),
}
BGP = Grammar(
    *_HARMLESS,
    Block(
        "address-family l2vpn evpn",
        Grammar(
            "(?:retain route-target|maximum-paths|advertise-pip|additional-paths|nexthop) ...", doubt="an EVPN setting"
        ),
    ),
    doubt=SETTING,
    **_IN_ANY_VRF,
    shutdown="shutdown",
    template=each(r"template peer (\S+)", _PEER),
    session=each(r"template peer-session (\S+)", _PEER),
    policy=each(r"template peer-policy (\S+)", _POLICY),
    vrf=each(r"vrf (\S+)", Grammar(*_HARMLESS, doubt=SETTING, **_IN_ANY_VRF)),
)
