"""Switches' configs that no reader takes: other vendors', and other forms of the systems that are read."""

import re
from collections import defaultdict
from typing import NamedTuple


class Other(NamedTuple):
    title: str
    signs: tuple[str, ...]
    """How statements begin that no config of a system that is read has."""
    advice: str = ""


OTHERS = (
    Other(
        "NVIDIA Onyx (MLNX-OS)",
        (
            r"## (?:Running|Active saved) database ",
            r"no cli default prefix-modes ",
            r"interface (?:ethernet|ib) \d+/\d\S* [a-z]",
            r"interface mlag-port-channel ",
            r"dcb priority-flow-control (?:enable|priority)",
            r"roce (?:lossless|lossy|semi-lossless)$",
            r"protocol (?:bgp|mlag|magp|lacp)$",
            r"router bgp \d+ vrf \S+ [a-z]",
        ),
    ),
    Other(
        "Dell OS10",
        (
            r"! Version 10\.\d+\.\d",
            r"interface ethernet ?\d+/\d+/\d+(?::\d+)?$",
            r"interface mgmt ?1/1/1",
            r"interface breakout \d+/\d+/\d+ map ",
            r"system-user linuxadmin ",
            r"vlt-domain \d",
            r"trust(?:-map)? dot1p",
            r"service-policy (?:in|out)put type ",
        ),
    ),
    Other(
        "Dell OS9 (FTOS)",
        (r"! Version [89]\.\d+\(", r"stack-unit \d+ provision ", r"interface ManagementEthernet ", r"vlt domain \d"),
    ),
    Other(
        "Cisco IOS XR",
        (
            r"!! IOS XR Configuration",
            r"interface (?:preconfigure )?MgmtEth",
            r"interface (?:preconfigure )?(?:\w+GigE|GigabitEthernet)\d+/\d+/\d+/\d",
            r"interface Bundle-Ether",
            r"end-policy$",
            r"group root-lr$",
            r"ipv4 address \d\S+ 255\.",
        ),
    ),
    Other(
        "Cisco IOS or IOS XE",
        (
            r"version 1[25-7]\.\d+$",
            r"service timestamps (?:debug|log) ",
            r"boot-start-marker",
            r"(?:no )?ip cef$",
            r"ip forward-protocol nd",
            r"line (?:con|aux) 0$",
            r"line vty \d+ \d+$",
            r"interface (?:\w*GigabitEthernet|FastEthernet|\w+GigE)\d+(?:/\d+){0,2}$",
        ),
    ),
    Other(
        "Aruba CX",
        (r"!Version (?:ArubaOS|AOS)-CX", r"interface (?:1/1/\d+|lag \d+(?: multi-chassis)?)$", r"vlan trunk allowed "),
    ),
    Other("ArubaOS-Switch (ProCurve)", (r"; \w+ Configuration Editor",)),
    Other(
        "H3C or HPE Comware",
        (
            r"version [57]\.[\d.]+, (?:Release|Feature|ESS|Alpha)",
            r"line (?:class \w+|vty 0 63)$",
            r"irf (?:mac-address|member|auto-update) ",
            r"port link-mode (?:bridge|route)",
            r"interface (?:Bridge-Aggregation|Vlan-interface|M-GigabitEthernet|Ten-GigabitEthernet)",
        ),
    ),
    Other(
        "Huawei VRP",
        (r"!Software Version V\d", r"sysname \S+$", r"interface (?:\d+GE\d|Eth-Trunk|Vlanif|MEth)", r"vlan batch "),
    ),
    Other(
        "Nokia SR Linux",
        (r"(?:set / ?)?interface ethernet-\d", r"set / ?(?:network-instance|system) ", r'"srl_nokia-[\w-]+:'),
    ),
    Other(
        "Nokia SR OS",
        (
            r"# TiMOS-",
            r"card-type \w",
            r"mda-type \w",
            r'echo "\w+ Configuration"',
            r"/configure (?:router|port|system|card) ",
        ),
    ),
    Other(
        "Enterprise SONiC's command line",
        (
            r"interface Eth\d+/\d+(?:/\d+)?$(?=\n(?: .*\n){0,8}? (?:speed \d+$|fec |unreliable-los))",
            r"interface (?:Management 0|PortChannel ?\d+)$",
            r"interface-naming (?:standard|native)",
            r"interface breakout port ",
            r"mclag domain \d",
            r"unreliable-los ",
            r"ip anycast-address enable",
        ),
        "Audit its /etc/sonic/config_db.json.",
    ),
    Other(
        "Cumulus Linux in NCLU's commands",
        (r"net add (?:interface|bgp|hostname|bridge|vlan|bond|loopback|routing) ",),
        "Audit what `nv config show` prints.",
    ),
    Other(
        "Cumulus Linux in /etc/network/interfaces",
        (r"iface swp\d", r"auto swp\d"),
        "Audit what `nv config show` prints.",
    ),
    Other(
        "Junos in XML or JSON",
        (r"<configuration\b.*junos:", r"<host-name>", r'"junos:(?:commit|changed)-seconds"', r'"host-name" : '),
        "Audit what `show configuration` prints.",
    ),
    Other("Cisco ASA or Firepower", (r"(?:ASA|NGFW) Version \d", r"nameif \w", r"security-level \d", r": Hardware: ")),
    Other("Ruckus FastIron or NetIron", (r"ver \d+\.\d\S*T\d", r"module \d+ \S+-module$", r"vlan \d+ .*by port$")),
    Other("F5 BIG-IP", (r"#TMSH-VERSION", r"ltm (?:pool|virtual|node) ", r"sys global-settings \{")),
    Other("Palo Alto PAN-OS", (r"set deviceconfig ", r"deviceconfig \{")),
    Other("Extreme EXOS", (r"# Module \w+ configuration\.", r"configure (?:vlan|snmp sysName|ports) ")),
    Other("MikroTik RouterOS", (r"/interface (?:bridge|ethernet|vlan)\b", r"/ip address\b")),
    Other("VyOS", (r"set interfaces ethernet eth\d", r"ethernet eth\d+ \{", r"// vyos-config-version")),
    Other("Fortinet FortiOS", (r"#config-version=F", r"config system (?:global|interface)$")),
    Other("IP Infusion OcNOS", (r"! Software version: .*OcNOS", r"interface [cx]e\d+(?:/\d)?$")),
)

_OWNERS = [(re.compile(sign, re.MULTILINE), other) for other in OTHERS for sign in other.signs]
_ANY_SIGN = re.compile(rf"\n *+(?=(?:{'|'.join(sign.pattern for sign, _ in _OWNERS)}))", re.MULTILINE)
_MOST_SIGNS = 2000
_STATEMENT = re.compile(
    r"^[ \t]{0,8}(?:(?:hostname|switchname|sysname) [\w\"][\w.\"-]*$|interface [A-Za-z-]* ?\d[\w/:.,-]*$"
    r"|router (?:bgp|ospf|isis) \w|vlan \d[\d,-]*$|ip route \d|ip address \d|snmp-server \w|spanning-tree \w"
    r"|switchport \w|no shutdown$|username \S+ (?:pass|priv|secret|role)|nv set \w|- set:"
    r"|set (?:system|interfaces|protocols|groups|class-of-service) |(?:system|interfaces|protocols) \{$)",
    re.MULTILINE,
)


def likeliest_other(text: str) -> tuple[Other | None, int]:
    """With how many of its signs the text shows."""
    text = f"\n{text}"
    shown: dict[Other, set[str]] = defaultdict(set)
    for match, _ in zip(_ANY_SIGN.finditer(text), range(_MOST_SIGNS), strict=False):
        for sign, other in _OWNERS:
            if sign.match(text, match.end()):
                shown[other].add(sign.pattern)
    best = max((other for other in OTHERS if other in shown), key=lambda other: len(shown[other]), default=None)
    return best, len(shown[best]) if best else 0


def kinds_of_statement(text: str) -> int:
    """How many it has of the statements that most switches' command lines share."""
    return len({statement.split()[0] for statement in _STATEMENT.findall(text)})
