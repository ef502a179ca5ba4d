"""The commands of EOS's `router bgp`."""

from railwright.devices.systems.ios import bgp, interfaces
from railwright.devices.systems.ios.bgp import ASN, SETTING
from railwright.devices.systems.ios.grammar import Block, Doubtful, Grammar, Rule, each, inline

_PEERS = rf"peer-group (\S+)(?: remote-as {ASN}| peer-filter (\S+))?"
_MISSING = "missing-policy (?:address-family all )?(?:include [a-z -]+? )?direction"
_MISSING_POLICY = {
    "missing_in": f"{_MISSING} in action (permit|deny|deny-in-out)",
    "missing_out": f"{_MISSING} out action (permit|deny|deny-in-out)",
}
_NEIGHBOUR = Grammar(
    "(?:description|bfd|timers|graceful-restart|graceful-restart-helper|rib-in pre-policy|additional-paths|"
    "out-delay|idle-restart-timer|link-bandwidth|enforce-first-as|soft-reconfiguration|monitoring|session tracker) ...|"
    "no (?:remove-private-as|weight|export-localpref|import-localpref|metric-out|ttl|transport|next-hop-peer|"
    "auto-local-addr|local-v[46]-addr|dont-capability-negotiate|as-path prepend-own|route-to-peer|rcf) ...",
    doubt=SETTING,
    group=r"(?:peer group|peer-group)(?: (\S+))?",
    asn=f"remote-as {ASN}",
    active="activate",
    limit=r"maximum-routes #(?: warning-limit \d+(?: percent)?)?( warning-only)?",
    communities=r"send-community((?: standard| extended| large)*)(?: link-bandwidth .*)?",
    as_override="as-path remote-as replace out",
    next_hop_unchanged="next-hop-unchanged",
    next_hop_ipv6="next-hop address-family ipv6(?: originate)?",
    **_MISSING_POLICY,
    **bgp.SESSION,
    **bgp.FAMILY,
)
_OVERLAY_NEIGHBOUR = Grammar(
    "(?:additional-paths|next-hop-unchanged|graceful-restart|domain remote|encapsulation vxlan) ...",
    doubt="an EVPN setting",
    active="activate",
    map_in=bgp.FAMILY["map_in"],
    map_out=bgp.FAMILY["map_out"],
)
_EVERY_FAMILY = (
    "(?:graceful-restart|bgp additional-paths|redistribute attached-host) ...|bgp redistribute-internal|"
    r"network [\da-fA-F]*:\S+ ...|aggregate-address [\da-fA-F]*:\S+ ...|no (?:redistribute|bgp route) ..."
)
_MISSING_BY_DEFAULT = {name: f"bgp {pattern}" for name, pattern in _MISSING_POLICY.items()}
_IPV4 = Grammar(
    _EVERY_FAMILY,
    doubt=SETTING,
    neighbour=inline(r"neighbor (\S+)", _NEIGHBOUR),
    next_hop_ipv6="bgp next-hop address-family ipv6",
    **_MISSING_BY_DEFAULT,
    **bgp.ORIGINS,
)
_EVPN = Grammar(
    "(?:graceful-restart|bgp additional-paths|bgp next-hop-unchanged|host-flap|domain identifier|"
    "route import match-failure|"
    "route (?:type|import|export) ethernet-segment|layer-2 fec) ...",
    doubt="an EVPN setting",
    neighbour=inline(r"neighbor (\S+)", _OVERLAY_NEIGHBOUR),
)
_OF_THE_ROUTER = Doubtful(SETTING, r"shutdown ...|neighbor \S+ (?:shutdown|remote-as|password|peer group) ...")
"""An inner mode lacks these, so they go to `router bgp` itself."""
_OTHER_FAMILY = Grammar(
    _OF_THE_ROUTER,
    "(?:neighbor|network|redistribute|aggregate-address|bgp|graceful-restart|next-hop|domain|mpls|route) ...",
)
_BRIDGED = Grammar(_OF_THE_ROUTER, "(?:rd|route-target|redistribute|vlan) ...")
_HARMLESS = (
    _EVERY_FAMILY,
    "(?:timers bgp|graceful-restart-helper|update wait-(?:install|for-convergence)|monitoring|bgp (?:asn notation|"
    "log-neighbor-changes|convergence|cluster-id|enforce-first-as|advertise-inactive|default ipv6-unicast|"
    "bestpath (?:d-path|tie-break|ecmp-fast)|always-compare-med|peer-mac-resolution-timeout|host-routes fib)) ...|"
    r"bgp listen limit \d{3,}",
    "no (?:bgp (?:confederation|bestpath|transport|aspath-cmp|auto-local-addr|next-hop-unchanged|route-reflector)|"
    "ucmp|default-metric|dynamic peer) ...",
    Block(
        "address-family (?:ipv6(?: .*)?|ipv4 (?:multicast|sr-te)|vpn-ipv6|rt-membership|link-state|flow-spec ipv6)",
        _OTHER_FAMILY,
    ),
)
_IN_ANY_VRF: dict[str, str | Rule] = {
    "unnumbered": Rule(f"neighbor interface (\\S+) {_PEERS}", keys=interfaces.names),
    "neighbour": inline(r"neighbor (?!interface )(\S+)", _NEIGHBOUR),
    "listen": each(rf"bgp listen range (\S+) (?:peer-id include router-id )?{_PEERS}"),
    "shutdown": bgp.SESSION["shutdown"],
    "router_id": r"router-id (\d+\.\d+\.\d+\.\d+)",
    "paths": r"maximum-paths #(?: ecmp #)?",
    "relax": "bgp bestpath as-path multipath-relax",
    "activates": "bgp default ipv4-unicast",
    "activates_ipv6": "bgp default ipv4-unicast transport ipv6",
    "allow_own_as": "bgp allowas-in(?: #)?",
    "distance": r"distance bgp #(?: \d+ \d+)?",
    "ipv4": Rule("address-family ipv4(?: unicast)?", _IPV4),
    **_MISSING_BY_DEFAULT,
    **bgp.ORIGINS,
}
_VRF = Grammar(
    *_HARMLESS,
    "(?:route-target (?:import|export) (?:vpn-ipv[46]|evpn domain remote)|rd evpn domain remote) ...",
    Block("evpn multicast", Grammar(Block("address-family ipv4", Grammar("transit")), "gateway dr election ...")),
    doubt=SETTING,
    rd=r"rd (?:evpn domain all )?(\S+)",
    targets=each(r"route-target ((import|export|both)(?: evpn(?: domain all)?)? ([\d.:]+))"),
    **_IN_ANY_VRF,
)
BGP = Grammar(
    *_HARMLESS,
    Block(r"vlan [\d,-]+|vlan-aware-bundle \S+", _BRIDGED),
    doubt=SETTING,
    **_IN_ANY_VRF,
    evpn=Rule("address-family evpn", _EVPN),
    vrf=each(r"vrf (?!default$)(\S+)", _VRF),
)
PEER_FILTER = Grammar(
    "description ...", doubt=SETTING, entry=each(r"((\d{0,10}) ?(match as-range \S+ result (?:accept|reject)|(?<=\d)))")
)
