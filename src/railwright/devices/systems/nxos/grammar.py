"""The NX-OS commands that the audit reads, and those that it knows to have no bearing."""

from railwright.devices.systems.ios import access_lists, classes, interfaces
from railwright.devices.systems.ios.grammar import ANYTHING, Block, Grammar, Rule, each
from railwright.devices.systems.nxos import grammar_management

_POLICIES: dict[str, str | Rule] = {
    "classification": r"service-policy (?:type qos )?input (\S+)(?: no-stats)?",
    "queuing": r"service-policy type queuing output (\S+)(?: no-stats)?",
    "ingress": r"service-policy type queuing input (\S+)(?: no-stats)?",
}
_INTERFACE = Grammar(
    Block(
        "(?:"
        "state|switchport|spanning-tree|ipv6|ip|lldp|cdp|lacp|logging|load-interval|vpc|hsrp|vrrp|bfd|ptp|udld|link|duplex|"
        "negotiate|medium|fabric|member|host-reachability|source-interface|advertise|global|storm-control|snmp|isis|"
        "encapsulation|mac|mac-address|beacon|bandwidth|delay|evpn|port-type|autostate|management|mpls|dfe-tuning-delay"
        ") ..."
    ),
    **interfaces.SETTINGS,
    **_POLICIES,
    speed=r"speed (\S+)(?: .*)?",
    fec=r"fec (\S+)",
    vrf=r"vrf member (\S+)",
    access=r"ip access-group (\S+) in",
    inherited=r"inherit port-profile (\S+)",
    pfc="priority-flow-control mode (on|off|auto)(?: send-tlv)?",
    watchdog="priority-flow-control watch-dog-interval (on|off)(?: (disable-action)| interface-multiplier #)?",
)
_BUFFER = r"buffer-size # pause-threshold # resume-threshold \d+"
_NETWORK_CLASS = Grammar(
    Block("(?:mtu|set|dpp|congestion-control (?:tail-drop|random-detect)|multicast-optimize) ..."),
    pause=rf"pause (?:no-drop)? ?(?:{_BUFFER})? ?(?:pfc-cos ([0-7][0-7,-]*))?(?: receive)?",
    ecn="congestion-control random-detect (?:.* )?ecn",
)
_QUEUE = Grammar(
    Block("(?:queue-limit|shape|bandwidth|set|random-detect non-ecn) ..."),
    wred=r"random-detect (?:minimum-threshold #(?: (\w+))? maximum-threshold #(?: (\w+))?(?: drop-probability #)?"
    r"(?: weight \d+)?(?: cap-average)?|threshold \S+)(?: (ecn))?(?: cap-average)?",
    afd=r"afd (?:queue-desired # (\w+))(?: (ecn))?",
    strict=r"priority(?: level \d)?",
    weight="bandwidth (?:remaining )?percent #",
    pause=f"pause (?:{_BUFFER})",
)
_CLASS = Grammar(Block("(?:set|police) ..."), target="set qos-group ([0-7])")
_PEER = Grammar(
    Block(
        "(?:"
        "address-family|description|update-source|ebgp-multihop|bfd|timers|local-as|log-neighbor-changes|"
        "shutdown|transport|maximum-peers|remove-private-as|peer-type|disable-connected-check|inherit peer-session"
        ") ..."
    ),
    asn=r"remote-as (\S+)",
    template=r"inherit peer (\S+)",
    evpn=Rule("address-family l2vpn evpn", ANYTHING),
)
_FAMILY = Grammar(
    Block(
        "(?:"
        "redistribute|maximum-paths|aggregate-address|distance|nexthop|additional-paths|dampening|table-map|advertise"
        ") ..."
    ),
    network=each(r"network ([\d./]+)(?: route-map \S+)?"),
    paths="maximum-paths #",
)
_BGP = Grammar(
    Block(
        "(?:"
        "address-family|vrf|bestpath|log-neighbor-changes|timers|graceful-restart|graceful-restart-helper|template|"
        "cluster-id|reconnect-interval|event-history|confederation|enforce-first-as"
        ") ..."
    ),
    router_id=r"router-id (\S+)",
    ipv4=Rule("address-family ipv4 unicast", _FAMILY),
    template=each(r"template peer (\S+)", _PEER),
    neighbour=each(r"neighbor (\S+)(?: remote-as (\S+).*)?", _PEER),
)
_DLB = Grammar(
    Block("(?:mac-address|dre-thresholds|static-pinning|decay-factor|sampling-interval|load-awareness) ..."),
    ports="dlb-interface (.+)",
    mode="mode (?:policy-driven )?(flowlet|per-packet|mixed).*",
    gap="flowlet-aging #",
)

GRAMMAR = Grammar(
    *grammar_management.HARMLESS,
    Block(
        "(?:"
        "banner|boot|callhome|cdp|cfs|cli|clock|configure|copy|"
        "errdisable|event|evpn|fabric|hardware|icam|install|interface breakout|ip|ipv6|key|lacp|license|"
        "lldp|logging|mac|monitor|ngoam|ntp|nv|object-group|password|"
        "port-channel|power|ptp|rmon|route-map|router|service|sflow|"
        "priority-flow-control (?:auto-restore|fixed-restore|watch-dog internal-interface-multiplier)|"
        "spanning-tree|switching-mode|system|telemetry|track|udld|vdc|vlan|vpc"
        ") ..."
    ),
    version=r"version (\d\S*)(?: .*)?",
    hostname=r"hostname (\S+)",
    switchname=r"switchname (\S+)",
    feature=each("feature (.+)"),
    interface=Rule("interface (.+)", _INTERFACE, interfaces.names),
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
    system=Rule("system qos", Grammar(**_POLICIES, network=r"service-policy type network-qos (\S+)")),
    pfc_off="priority-flow-control override-interface mode off",
    watchdog="priority-flow-control watch-dog-interval (on|off)",
    interval="priority-flow-control watch-dog interval #",
    multiplier="priority-flow-control watch-dog shutdown-multiplier #",
    dlb=Rule("hardware profile dlb", _DLB),
    bgp=Rule(r"router bgp (\S+)", _BGP),
    vrf=each(r"vrf context (\S+)", Grammar(Block(".*"), gateway=r"ip route 0\.0\.0\.0/0 ([\d.]+).*")),
    access_list=each(r"ip access-list (\S+)", access_lists.ENTRIES),
    **grammar_management.RULES,
)
