"""The EOS commands that the audit reads, and those that it knows to have no bearing."""

from railwright.devices.systems.eos import grammar_bgp, grammar_management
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

_SECONDS = r"(\d{1,4}(?:\.\d{1,4})?)"
_ACTION = "(drop|no-drop|errdisable|notify-only)"
_LIMITS = Doubtful("a shaper or a policer", "(?:shape|police|drop) ...")

_QUEUE = Grammar(
    r"random-detect ecn count|bandwidth guaranteed (?:percent )?\d+(?: kbps)?",
    _LIMITS,
    ecn=r"random-detect ecn (?:minimum-threshold # (\w+) maximum-threshold # (\w+)(?: max-mark-probability #)?)"
    r"(?: weight \d+)?",
    strict="priority (strict)",
    weight="bandwidth percent #",
    shape="shape (rate(?: .+)?)",
)
_QOS: dict[str, str | Rule] = {
    "trust": "qos trust (cos|dscp)",
    "policy": r"service-policy type qos input (\S+)",
    "pfc": "priority-flow-control(?: on| mode(?: on)?)?",
    "priority": each("priority-flow-control priority ([0-7])(?: (no-drop|drop))?"),
    "watchdog": "priority-flow-control pause watchdog",
    "timeout": f"priority-flow-control pause watchdog port timer (?:timeout {_SECONDS}"
    r"(?: (?:polling-interval|recovery-time) \S+)*(?: forced)?)",
    "action": f"priority-flow-control pause watchdog port action {_ACTION}",
    "queue": each("tx-queue ([0-7])", _QUEUE),
    "unicast_queue": each("uc-tx-queue ([0-7])", _QUEUE),
    "shape": "shape (rate(?: .+)?)",
}
_QOS_HARMLESS = (
    "qos (?:cos|dscp) #",
    Block("mc-tx-queue #", Grammar("(?:priority|bandwidth|shape|random-detect) ...")),
)
_INTERFACE = Grammar(
    interfaces.HARMLESS,
    *_QOS_HARMLESS,
    "(?:queue-monitor|flow tracker|poe|arp (?:aging|gratuitous|cache|monitor)|dcbx|vmtracer|multicast|sync-e|vrrp #|"
    "ip (?:virtual-router address|attached-host route export)|port-channel lacp fallback|dhcp (?:server|client)|"
    "transceiver (?:media|frequency|application)|phy (?:link training|media)|switchport phone|tcp mss|"
    "vxlan (?:vlan|flood|udp-port 4789|vrf [^ ]+ multicast|virtual-router|mlag|"
    "learn-restrict|qos|multicast)) ...|mlag #|"
    r"mac-address \S+|link tracking group \S+ upstream|"
    "no (?:traffic-loopback|traffic-policy|dot1x|isis|l2-protocol|switchport (?:vlan|tap|tool|backup)) ...",
    Block("evpn ethernet-segment", Grammar("(?:identifier|route-target|designated-forwarder|redundancy) ...")),
    doubt="an interface setting",
    **interfaces.SETTINGS,
    **_QOS,
    profile=r"service-profile (\S+)",
    frame="l2 mtu #",
    speed=r"speed (?:forced |auto )?(auto|\d{1,6}(?:\.\d)?[mgt]?(?:-\d\d?|full|half)?)",
    fec="error-correction encoding(?: (reed-solomon|fire-code))?",
    vrf=r"vrf (?:forwarding )?(\S+)",
    anycast=r"ip address virtual ([\d.]+)/(\d+)()",
    more_anycast=each(r"ip address virtual (([\d.]+)/(\d+)) secondary()"),
    trunk_group=each(r"switchport trunk group (\S+)"),
    tunnel_source=r"vxlan source-interface (.+)",
    vni=each(r"vxlan vrf (\S+) vni #"),
)
_BUFFERS = Grammar(
    headroom="ingress headroom (?:(bytes|cells) )?#",
    alpha=r"ingress threshold ([1248]|1/[1-9]\d{0,2})",
)
_CLASS = Grammar("set cos #", _LIMITS, target="set traffic-class ([0-7])", **classes.ACTIONS)
_VLAN = Grammar("name ...", state="state (active|suspend)", trunk_group=each(r"trunk group (\S+)"))
_MLAG = Grammar(
    "(?:domain-id|local-interface|peer-address|peer-link|reload-delay|heartbeat-interval|dual-primary|"
    "primary-priority) ...|no shutdown"
)
_MAINTENANCE = Grammar(
    Block(
        r"unit \S+|profile (?:bgp|interface|unit) .+",
        Grammar(
            "(?:group|profile|initiator|rate-monitoring|on-boot) ...",
            Doubtful("maintenance mode", "quiesce"),
        ),
    )
)
_HARMLESS = (
    Block(r"vrf (?:instance|definition) \S+", Grammar("(?:description|rd) ...")),
    Block("mlag(?: configuration)?", _MLAG),
    Block("maintenance", _MAINTENANCE),
    Block(r"group (?:bgp|interface) \S+", Grammar("(?:interface|neighbor|vrf|maintenance profile) ...")),
    Block("spanning-tree mst configuration", Grammar("(?:name|revision|instance) ...")),
    Block("router l2-vpn", Grammar("(?:arp|nd|virtual-router) ...")),
    Block("router general", Grammar(r"router-id ipv[46] \S+", Block("control-functions"), doubt="a routing setting")),
    Block("router bfd", Grammar("(?:interval|multihop|slow-timer|session stats|local-address) ...")),
    Block("system l1", Grammar("unsupported (?:speed|error-correction) action (?:error|warn)")),
    Block("hardware tcam", Grammar(r"system profile \S+")),
    Block("redundancy", Grammar("protocol (?:sso|rpr)")),
    Block(r"(?:ipv6|mac) access-list ...", Grammar(r"(?:\d+ )?(?:permit|deny|remark) ...|counters per-entry")),
    Block(
        r"queue-monitor streaming|monitor (?:connectivity|layer1|telemetry .+)|flow tracking \S+|"
        "router (?:multicast|pim .+|igmp|msdp)|ipv6 router ospf .+|dhcp (?:server|relay) ..."
    ),
    "(?:alias|boot|clock|dns|ntp|logging|lldp|lacp|load-interval|prompt|ptp|sflow|spanning-tree|terminal|errdisable|"
    "queue-monitor length|event-monitor|vlan internal order|service (?:routing protocols model|unsupported-transceiver|"
    "configuration)|transceiver qsfp default-mode|arp (?:aging|persistent)|"
    "mac address-table (?:aging-time|notification)|"
    "ip (?:name-server|domain|domain-name|domain-list|host|igmp|dhcp relay|virtual-router mac-address|icmp|"
    "address virtual source-nat|hardware fib optimize)|"
    "ipv6 (?:route|unicast-routing|host|icmp|nd|neighbor|dhcp|hardware)|"
    "hardware counter|monitor session|schedule tech-support|bfd|write|configure|"
    "qos map (?:exp|traffic-class [\\d ]+ to (?:cos|dscp|exp|mc-tx-queue))|platform sand lag) ...|"
    rf"priority-flow-control pause watchdog default (?:recovery-time|polling-interval) {_SECONDS}(?: forced)?|"
    "no (?:service interface inactive|qos rewrite|monitor|mpls|ip (?:nat|multicast-routing))(?: .*)?",
)
_DOUBTFUL = (
    Doubtful("an IGP", "router (?:ospf|ospfv3|isis|rip) ..."),
    Doubtful("a static route", "(?:ip route|nexthop-group) ...", when_negated=True),
    Doubtful("address translation", "ip nat ..."),
    Doubtful("a static address entry", r"arp (?:vrf|\d\S+) ...|mac address-table static ..."),
    *unknown_forms("router", "ip routing", "ip prefix-list", "route-map", "ip access-list", "interface"),
    Doubtful("tap aggregation", "tap aggregation"),
    Doubtful("a module that is switched off", "no power enable module ...", when_negated=True),
    Doubtful("an agent that is shut down", r"agent (?:Arp|Bgp|IpRib|Rib|Ira|Sand\S*|Strata\S*) shutdown ..."),
    ABBREVIATED,
)

GRAMMAR = Grammar(
    REPLACING,
    *grammar_management.HARMLESS,
    *route_maps.HARMLESS,
    *_HARMLESS,
    *_DOUBTFUL,
    doubt="",
    hostname=r"hostname (\S+)",
    defaults=Rule(
        "interface defaults",
        Grammar(doubt="an interface setting", mtu="mtu #", ethernet=Rule("ethernet", Grammar(shutdown="shutdown"))),
    ),
    interface=Rule("interface (.+)", _INTERFACE, interfaces.names),
    default_mode="switchport default mode (routed|access)",
    vlan=Rule(r"vlan ([\d,-]+)", _VLAN, vlans.numbers),
    profile=each(r"qos profile (\S+)", Grammar(*_QOS_HARMLESS, _LIMITS, doubt="", **_QOS)),
    dscp=Rule("qos map dscp (.+?) to traffic-class ([0-7])(?: drop-precedence [0-2])?", keys=classes.code_points),
    queue=Rule("qos map traffic-class (.+?) to (?:uc-)?tx-queue ([0-7])", keys=classes.code_points),
    class_map=each(r"class-map (?:type qos )?match-any (\S+)", classes.CLASS_MAP),
    policy=each(
        r"policy-map (?:type (?:qos|quality-of-service) )?(\S+)", Grammar(classes=each(r"class (\S+)", _CLASS))
    ),
    pfc_off="priority-flow-control all off",
    timeout=f"priority-flow-control pause watchdog default timeout {_SECONDS}",
    action=f"priority-flow-control pause watchdog action {_ACTION}",
    active_buffers=r"platform trident mmu queue profile (\S+) apply",
    buffers=each(r"platform trident mmu queue profile (\S+)", _BUFFERS),
    dlb="ip hardware fib load-balance distribution dynamic",
    access_list=each(r"ip access-list (?:standard )?(\S+)", access_lists.ENTRIES),
    routing="ip routing",
    routing_over_ipv6="ip routing ipv6 interfaces",
    mirror=each(r"monitor session (\S+ destination ((?i:et|po).+))"),
    vrf_routing=each(r"ip routing (?:ipv6 interfaces )?vrf (\S+)"),
    route=static_routes.RULE,
    bgp=Rule(f"router bgp {ASN}", grammar_bgp.BGP),
    peer_filter=each(r"peer-filter (\S+)", grammar_bgp.PEER_FILTER),
    **route_maps.RULES,
    **grammar_management.RULES,
)
