"""The NX-OS commands that the audit reads, and those that it knows to have no bearing."""

from railwright.devices.systems.ios import access_lists, classes, interfaces, route_maps, static_routes, vlans
from railwright.devices.systems.ios.bgp import ASN
from railwright.devices.systems.ios.grammar import (
    ABBREVIATED,
    REPLACING,
    Block,
    Doubtful,
    Grammar,
    Rule,
    each,
    unknown_forms,
)
from railwright.devices.systems.nxos import grammar_bgp, grammar_management

_LIMITS = Doubtful("a shaper or a policer", "(?:shape|police|drop) ...")
_POLICIES: dict[str, str | Rule] = {
    "classification": r"service-policy (?:type qos )?input (\S+)(?: no-stats)?",
    "queuing": r"service-policy type queuing output (\S+)(?: no-stats)?",
    "ingress": r"service-policy type queuing input (\S+)(?: no-stats)?",
}
_FIRST_HOP = Grammar(
    "(?:ip|address|priority|preempt|timers|authentication|name|track|follow|mac-address) ...|no shutdown"
)
_INTERFACE = Grammar(
    Block(r"hsrp #(?: ipv[46])?|vrrp #|vrrpv3 # address-family ipv[46]", _FIRST_HOP),
    Block(r"member vni [\d-]+(?: mcast-group \S+)?", Grammar("(?:mcast-group|suppress-arp|ingress-replication) ...")),
    interfaces.HARMLESS,
    "(?:cdp|udld|hsrp (?:version|bfd|delay|use-bia)|vpc|beacon|bandwidth|delay|dfe-tuning-delay|buffer-boost|"
    "global (?:suppress-arp|mcast-group|ingress-replication)|advertise virtual-rmac|source-interface hold-down-time|"
    "evpn multisite|link transmit|port-type) ...|duplex (?:full|auto)|negotiate auto(?: #)?|medium (?:p2p|broadcast)|"
    r"mac-address \S+|fabric forwarding mode anycast-gateway|host-reachability protocol bgp|management|"
    "switchport (?:block (?:multicast|unicast)|host)",
    doubt="an interface setting",
    **interfaces.SETTINGS,
    **_POLICIES,
    speed=r"speed (auto|\d{1,7})(?: \d+)*",
    fec="fec (auto|off|(?:rs|kp|fc)-[a-z0-9-]+)",
    vrf=r"vrf member (\S+)",
    inherited=r"inherit port-profile (\S+)",
    state="state enabled",
    forwards="ip forward",
    pfc="priority-flow-control mode (on|off|auto)(?: send-tlv)?",
    watchdog="priority-flow-control watch-dog-interval (on|off)(?: (disable-action)| interface-multiplier #)?",
    tunnel_source=r"source-interface (\S+)(?: anycast \S+)?",
    vni=each("member vni # associate-vrf", Grammar("(?:mcast-group|multisite) ...")),
)
_BUFFER = r"buffer-size # pause-threshold # resume-threshold \d+"
_NETWORK_CLASS = Grammar(
    "set cos #|congestion-control tail-drop|multicast-optimize",
    mtu="mtu #",
    pause=rf"pause (?:no-drop)? ?(?:{_BUFFER})? ?(?:pfc-cos ([0-7][0-7,-]*))?(?: receive)?",
    ecn="congestion-control random-detect (?:.* )?ecn",
)
_QUEUE = Grammar(
    _LIMITS,
    wred=r"random-detect (?:minimum-threshold #(?: (\w+))? maximum-threshold #(?: (\w+))?(?: drop-probability #)?"
    r"(?: weight \d+)?(?: cap-average)?|threshold \S+)(?: (ecn))?(?: cap-average)?",
    afd=r"afd (?:queue-desired # (\w+))(?: (ecn))?",
    strict=r"priority(?: level \d)?",
    weight="bandwidth (?:remaining )?percent #",
    pause=f"pause (?:{_BUFFER})",
    shape="shape (.+)",
)
_CLASS = Grammar(
    "set (?:cos #|dlb mode (?:flowlet|per-packet))", _LIMITS, target="set qos-group ([0-7])", **classes.ACTIONS
)
_DLB = Grammar(
    "(?:mac-address|dre-thresholds|decay-factor|sampling-interval|load-awareness) ...",
    ports="dlb-interface (.+)",
    mode="mode (?:policy-driven )?(flowlet|per-packet|mixed)(?: default (?:flowlet|per-packet|ecmp))?",
    gap="flowlet-aging #",
)
_VRF = Grammar(
    "(?:description|ip (?:name-server|domain-name|domain-list|pim|igmp)|ipv6 route) ...",
    Block("address-family ipv6 unicast", Grammar("(?:route-target|import|export|maximum) ...")),
    doubt="a VRF's setting",
    route=static_routes.RULE,
    shutdown="shutdown",
    vni="vni #(?: l3)?",
    rd=r"rd (\S+)",
    ipv4=Rule(
        "address-family ipv4 unicast",
        Grammar(
            r"route-target (?:import|export|both) \S+(?: mvpn)?",
            doubt="a VRF's setting",
            targets=each(r"route-target ((import|export|both) (\S+)) evpn"),
        ),
    ),
)
_VLAN = Grammar("name ...|mode ce", state="state (active|suspend)", shutdown="shutdown", vni="vn-segment #")
_VPC = Grammar(
    "(?:role priority|system-priority|system-mac|peer-keepalive|peer-gateway|peer-switch|delay|auto-recovery|"
    "ip arp synchronize|ipv6 nd synchronize|layer3 peer-router|graceful|fast-convergence|virtual peer-link|"
    "dual-active) ...|no shutdown"
)
_MAINTENANCE = Grammar(
    Block(
        "(?:router|interface|vpc domain) .+",
        Grammar("(?:isolate|shutdown|graceful-shutdown|max-metric|set-overload-bit) ..."),
    ),
    "(?:ip pim isolate|system interface shutdown|sleep instance|python instance) ...",
)
"""What runs only once `system mode maintenance` is given or taken back."""
_FEATURES = (
    "analytics|bash-shell|bfd|bgp|dhcp|eigrp|fabric forwarding|grpc|hsrp|icam|interface-vlan|isis|lacp|lldp|netconf|"
    "netflow|ngmvpn|ngoam|ntp|nv overlay|nxapi|openconfig|ospf|ospfv3|pbr|pim|pim6|private-vlan|privilege|ptp|restconf|"
    r"scheduler|scp-server|sflow|sftp-server|sla \w+|ssh|tacacs\+|telemetry|telnet|udld|vn-segment-vlan-based|vpc|vrrp|"
    "vrrpv3|vtp"
)
_HARMLESS = (
    Block(r"vdc \S+ id #", Grammar("(?:limit-resource|allow feature-set|cpu-share) ...")),
    Block("vpc domain #", _VPC),
    Block("configure maintenance profile (?:maintenance|normal)-mode", _MAINTENANCE),
    Block("spanning-tree mst configuration", Grammar("(?:name|revision|instance) ...")),
    Block("evpn", Grammar(Block("vni # l2", Grammar("(?:rd|route-target) ...")))),
    Block("(?:ipv6|mac) access-list ...", Grammar(r"(?:\d+ )?(?:permit|deny|remark) ...|statistics per-entry")),
    Block(r"callhome|telemetry|monitor session .+|key chain \S+|ngoam .+|flow (?:exporter|record|monitor) \S+"),
    "(?:boot|cdp|cfs|cli|clock|configure|copy|errdisable|icam|install feature-set|feature-set|lacp|license|lldp|"
    "logging|ntp|power|ptp|rmon|sflow|spanning-tree|udld|bfd|switching-mode|service (?:dhcp|unsupported-transceiver)|"
    "hardware access-list tcam region|mac address-table (?:aging-time|notification)|system (?:jumbomtu|vlan|cores)|"
    "ip (?:domain-lookup|domain-name|domain-list|name-server|host|dhcp relay|igmp|pim|icmp-errors|arp timeout)|"
    "hardware profile dme load-interval|ipv6 (?:route|dhcp relay|host|switch-packets)|"
    "fabric forwarding anycast-gateway-mac|"
    "ip load-sharing address source-destination port source-destination|"
    "priority-flow-control (?:auto-restore|fixed-restore|watch-dog internal-interface-multiplier)) ...|"
    "no (?:system mode maintenance|ip source-route)",
)
_DOUBTFUL = (
    Doubtful("an IGP", "router (?:ospf|isis|rip|eigrp) ..."),
    Doubtful("a static route", "ip route ...", when_negated=True),
    Doubtful("address translation", "ip nat ..."),
    Doubtful("a VLAN's access list", "vlan (?:filter|configuration) ..."),
    Doubtful("a static address entry", "mac address-table static ..."),
    Doubtful("maintenance mode", "system mode maintenance(?: shutdown| dont-generate-profile| non-interactive)*"),
    Doubtful("a module that is switched off", "poweroff module ...|system interface shutdown ..."),
    *unknown_forms("router bgp", "ip routing", "ip prefix-list", "route-map", "ip access-list", "interface"),
    ABBREVIATED,
)

GRAMMAR = Grammar(
    REPLACING,
    *grammar_management.HARMLESS,
    *route_maps.HARMLESS,
    *_HARMLESS,
    *_DOUBTFUL,
    doubt="",
    version=r"version (\d\S*)(?: .*)?",
    hostname=r"hostname (\S+)",
    switchname=r"switchname (\S+)",
    feature=each(f"feature ({_FEATURES})"),
    breakout=each(r"interface breakout (module (\d{1,3}) port ([\d,-]+) map (\d{1,4}g)-(\d)x(?:-pam4)?)"),
    interface=Rule("interface (.+)", _INTERFACE, interfaces.names),
    evpn="nv overlay evpn",
    switched="system default switchport",
    switched_down="system default switchport shutdown",
    vlan=Rule(r"vlan ([\d,-]+)", _VLAN, vlans.numbers),
    port_profile=each(r"port-profile (?:type \S+ )?(\S+)", _INTERFACE),
    class_map=each(r"class-map (?:type qos )?(?:match-a(?:ny|ll) )?(\S+)", classes.CLASS_MAP),
    group_map=each(r"class-map type (?:network-qos|queuing) (?:match-a(?:ny|ll) )?(\S+)", classes.CLASS_MAP),
    policy=each(
        r"policy-map (?:type qos )?(?:match-first )?(\S+)",
        Grammar("description ...", classes=each(r"class (?:type qos )?(\S+)(?: insert-before (\S+))?", _CLASS)),
    ),
    network_policy=each(
        r"policy-map type network-qos (\S+)",
        Grammar("description ...", classes=each(r"class type network-qos (\S+)", _NETWORK_CLASS)),
    ),
    queuing_policy=each(
        r"policy-map type queuing (\S+)", Grammar("description ...", classes=each(r"class type queuing (\S+)", _QUEUE))
    ),
    system=Rule("system qos", Grammar(doubt="", **_POLICIES, network=r"service-policy type network-qos (\S+)")),
    pfc_off="priority-flow-control override-interface mode off",
    watchdog="priority-flow-control watch-dog-interval (on|off)",
    interval="priority-flow-control watch-dog interval #",
    multiplier="priority-flow-control watch-dog shutdown-multiplier #",
    dlb=Rule("hardware profile dlb", _DLB),
    bgp=Rule(f"router bgp {ASN}", grammar_bgp.BGP),
    vrf=each(r"vrf context (\S+)", _VRF),
    route=static_routes.RULE,
    access_list=each(r"ip access-list (\S+)", access_lists.ENTRIES),
    **access_lists.OBJECT_GROUPS,
    **route_maps.RULES,
    **grammar_management.RULES,
)
