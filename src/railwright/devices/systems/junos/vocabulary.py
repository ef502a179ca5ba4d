"""Which Junos statements the audit reads, and which it knows to have no bearing."""

from typing import NamedTuple

from railwright.devices.systems.junos.tree import Node


class _Level(NamedTuple):
    read: frozenset[str]
    ignored: frozenset[str]
    inner: dict[str, "_Level"]
    """`*` stands for any other word."""


def _level(read: str = "", ignored: str = "", inner: dict[str, _Level] | None = None) -> _Level:
    always = "apply-groups apply-groups-except"
    return _Level(frozenset(f"{always} {read}".split()), frozenset(f"apply-macro {ignored}".split()), inner or {})


_PORT = _level(
    "description disable mtu speed unit ether-options gigether-options aggregated-ether-options number-of-sub-ports "
    "vlan-tagging flexible-vlan-tagging member member-range",
    "encapsulation esi hold-time native-vlan-id traps no-traps optics-options unused mac link-mode damping "
    "gratuitous-arp-reply no-gratuitous-arp-request per-unit-scheduler traceoptions",
)
_COS_PORT = _level(
    "congestion-notification-profile scheduler-map classifiers unit forwarding-class-set "
    "output-traffic-control-profile",
    "rewrite-rules shaping-rate dedicated-buffer-profile",
)
_COS = _level(
    "classifiers code-point-aliases congestion-notification-profile drop-profiles forwarding-classes scheduler-maps "
    "schedulers traffic-control-profiles",
    "rewrite-rules shared-buffer dedicated-buffer dedicated-buffer-profile forwarding-class-sets traceoptions "
    "host-outbound-traffic multi-destination dynamic-threshold-profile",
    {"interfaces": _level(inner={"*": _COS_PORT})},
)
_SERVICES = _level(
    "ssh telnet ftp finger netconf xnm-clear-text xnm-ssl rest web-management extension-service http",
    "dhcp-local-server dhcp dns outbound-ssh",
)
_SYSTEM = _level(
    "host-name login root-authentication management-instance",
    "accounting archival arp authentication-order auto-snapshot backup-router commit configuration-database "
    "ddos-protection debugger-on-break debugger-on-panic default-address-selection domain-name domain-search "
    "dump-on-panic extensions internet-options kernel-replication license location max-configurations-on-flash "
    "name-server no-redirects ntp phone-home ports processes radius-options radius-server schema scripts "
    "static-host-mapping syslog tacplus-options tacplus-server time-zone packet-forwarding-options",
    {"services": _SERVICES},
)
_ROOT = _level(
    "version firewall snmp",
    "access accounting-options applications bridge-domains event-options multi-chassis poe security services "
    "switch-options virtual-chassis vlans",
    {
        "system": _SYSTEM,
        "interfaces": _level(inner={"interface-range": _level(inner={"*": _PORT}), "*": _PORT}),
        "class-of-service": _COS,
        "chassis": _level("fpc maximum-ecmp", "*"),
        "forwarding-options": _level("enhanced-hash-key", "*"),
        "policy-options": _level("prefix-list policy-statement", "*"),
        "protocols": _level("bgp", "*"),
        "routing-instances": _level("*"),
        "routing-options": _level("autonomous-system router-id forwarding-table", "*"),
    },
)
_ROOT.inner["groups"] = _level(inner={"*": _ROOT})


def sort_lines(root: Node, inactive: list[Node]) -> tuple[set[int], int]:
    """The lines that are not understood, and how many are ignored."""
    unknown: list[Node] = []
    ignored, waiting = list(inactive), [(root, _ROOT)]
    while waiting:
        node, level = waiting.pop()
        for word, child in node.items():
            if word in level.read or "*" in level.read:
                continue
            if word in level.ignored or "*" in level.ignored:
                ignored.append(child)
            elif inner := level.inner.get(word) or level.inner.get("*"):
                waiting.append((child, inner))
            else:
                unknown.append(child)
    return _lines(unknown), len(_lines(ignored))


def _lines(nodes: list[Node]) -> set[int]:
    return {each.line for node in nodes for each in node.walk()} - {0}
