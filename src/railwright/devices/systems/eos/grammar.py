"""The EOS commands that the audit reads, and those that it knows to have no bearing."""

from railwright.devices.systems.eos import grammar_management
from railwright.devices.systems.ios import access_lists, classes, interfaces
from railwright.devices.systems.ios.grammar import Block, Grammar, Rule, each

_SECONDS = r"(\d{1,4}(?:\.\d{1,4})?)"

_QUEUE = Grammar(
    Block("(?:random-detect (?:drop|ecn count|non-ect)|bandwidth guaranteed|shape|latency|banner) ..."),
    ecn=r"random-detect ecn (?:minimum-threshold # (\w+) maximum-threshold # (\w+)(?: max-mark-probability #)?)"
    r"(?: weight \d+)?",
    strict="priority (strict)",
    weight="bandwidth percent #",
)
_QOS: dict[str, str | Rule] = {
    "trust": "qos trust (cos|dscp)",
    "policy": r"service-policy type qos input (\S+)",
    "pfc": "priority-flow-control(?: on| mode(?: on)?)?",
    "priority": each("priority-flow-control priority ([0-7])(?: (no-drop|drop))?"),
    "watchdog": "priority-flow-control pause watchdog",
    "timeout": f"priority-flow-control pause watchdog port timer (?:timeout {_SECONDS}.*)",
    "action": r"priority-flow-control pause watchdog port action (\S+)",
    "queue": each("tx-queue ([0-7])", _QUEUE),
    "unicast_queue": each("uc-tx-queue ([0-7])", _QUEUE),
}
_QOS_IGNORED = "qos (?:cos|dscp)|shape|mc-tx-queue|banner"
_INTERFACE = Grammar(
    Block(
        "(?:"
        f"{_QOS_IGNORED}|switchport|spanning-tree|ipv6|ip|lldp|lacp|logging|load-interval|phy|mlag|evpn|sflow|ptp|bfd|isis|"
        "pim|mpls|vxlan|storm-control|link|transceiver|snmp|dcbx|encapsulation|vrrp|arp|mac|dot1x|poe|flow|autostate|"
        "port-channel|queue-monitor|traffic-loopback|error-correction|node-segment|link-debounce|multicast|dhcp|tcp|sync-e|tunnel|pvlan|mac-address|"
        "vmtracer|l2-protocol"
        ") ..."
    ),
    **interfaces.SETTINGS,
    **_QOS,
    profile=r"service-profile (\S+)",
    frame="l2 mtu #",
    speed=r"speed (?:forced |auto )?(\S+)",
    fec="error-correction encoding(?: (reed-solomon|fire-code))?",
    vrf=r"vrf (?:forwarding )?(\S+)",
)

_NETWORK = each(r"network ([\d./]+)(?: route-map \S+)?")
_BGP = Grammar(
    Block(
        "(?:"
        "neighbor|bgp|redistribute|address-family|vrf|vlan|vlan-aware-bundle|distance|graceful-restart|timers|update|"
        "graceful-restart-helper|aggregate-address|vpws|ucmp|maximum-paths"
        ") ..."
    ),
    router_id=r"router-id (\S+)",
    paths=r"maximum-paths #(?: ecmp \d+)?",
    asn=each(r"neighbor (\S+) remote-as (\S+)"),
    group=each(r"neighbor (\S+) peer[ -]group (\S+)"),
    unnumbered=Rule(r"neighbor interface (\S+) peer-group (\S+)(?: remote-as (\S+)| .*)?", keys=interfaces.names),
    network=_NETWORK,
    ipv4=Rule("address-family ipv4", Grammar(Block("(?:neighbor|bgp|redistribute|next-hop) ..."), network=_NETWORK)),
    evpn=Rule("address-family evpn", Grammar(Block(".*"), active=each(r"neighbor (\S+) activate"))),
)
_BUFFERS = Grammar(
    Block("(?:egress|ingress (?:reserved|resume|priority-group)) ..."),
    headroom="ingress headroom (?:(bytes|cells) )?#",
    alpha=r"ingress threshold ([1248]|1/[1-9]\d{0,2})",
)
_CLASS = Grammar(Block("(?:set|police) ..."), target="set traffic-class ([0-7])")

GRAMMAR = Grammar(
    *grammar_management.HARMLESS,
    Block(
        "(?:"
        "agent|alias|arp|banner|boot|clock|configure|cvx|dhcp|dns|dot1x|errdisable|event-handler|"
        "event-monitor|hardware|ip|ipv6|lacp|link|lldp|load-balance|load-interval|logging|mac|"
        "maintenance|mcs|mlag|monitor|mpls|ntp|"
        "peer-filter|platform|policy-map type (?:copp|pbr)|class-map type (?:copp|pbr)|port-channel|prompt|ptp|"
        "priority-flow-control pause watchdog (?:default (?:recovery-time|polling-interval)|override|hardware)|"
        "qos (?:rewrite|random-detect|map (?:cos|exp|traffic-class))|queue-monitor|redundancy|route-map|"
        "router|schedule|service|sflow|spanning-tree|switchport|system l1|terminal|transceiver|"
        "vlan|vrf|write|flow|stun|application|dynamic|match-list|patch|vmtracer|group|tap|track|poe|sync-e"
        ") ..."
    ),
    hostname=r"hostname (\S+)",
    defaults=Rule("interface defaults", Grammar("ethernet ...", mtu="mtu #")),
    interface=Rule("interface (.+)", _INTERFACE, interfaces.names),
    routed="switchport default mode routed",
    profile=each(r"qos profile (\S+)", Grammar(Block(f"(?:{_QOS_IGNORED}) ..."), **_QOS)),
    dscp=Rule("qos map dscp (.+?) to traffic-class ([0-7])(?: .*)?", keys=classes.code_points),
    queue=Rule("qos map traffic-class (.+?) to (?:uc-)?tx-queue ([0-7])", keys=classes.code_points),
    class_map=each(r"class-map (?:type qos )?match-any (\S+)", classes.CLASS_MAP),
    policy=each(
        r"policy-map (?:type (?:qos|quality-of-service) )?(\S+)", Grammar(classes=each(r"class (\S+)", _CLASS))
    ),
    pfc_off="priority-flow-control all off",
    timeout=f"priority-flow-control pause watchdog default timeout {_SECONDS}",
    action=r"priority-flow-control pause watchdog action (\S+)",
    active_buffers=r"platform trident mmu queue profile (\S+) apply",
    buffers=each(r"platform trident mmu queue profile (\S+)", _BUFFERS),
    dlb="ip hardware fib load-balance distribution dynamic",
    access_list=each(r"ip access-list (?:standard )?(\S+)", access_lists.ENTRIES),
    gateway=each(r"ip route ((?:vrf \S+ )?)0\.0\.0\.0/0 ([\d.]+)"),
    bgp=Rule(r"router bgp (\S+)", _BGP),
    **grammar_management.RULES,
)
