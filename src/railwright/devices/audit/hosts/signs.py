"""What tells a host's file from others, and a statement about the network from one that is not."""

import re

from railwright.devices.audit.hosts.environment import NAME

_HINTS = (
    *("NCCL_", "NVSHMEM_", "UCX_", "mlnx_qos", "cma_roce", "bnxt", "niccli", "nicctl", "dcb ", "lldptool", "arp_"),
    *("trust state", "PFC", "prio-pfc", "dscp-prio", "GID", "fe80:0000", "0000:ffff:", "traffic_class", "tclass"),
    *("ethernets", "ip a", "ip rule", " mtu ", " UP "),
)
_SETTINGS = re.compile(
    r"(?<![\w$])(?<!\$\{)(?:NCCL|NVSHMEM|UCX)_[A-Z_0-9]{1,60}[\"']?\]?[ \t]?[=:]"
    r"|(?:name[\"']?: *[\"']?|ENV +|setenv +|-genv +)(?:NCCL|NVSHMEM|UCX)_"
    r"|\b(?:mlnx_qos|cma_roce_tos|cma_roce_mode|bnxt_setupcc\.sh|bnxtqos|niccli(?:\.\w+)?|lldptool) +-"
    r"|\bnicctl +update|\bdcb +(?:pfc|app|ets) |/config/bnxt_re/|/tc/\w+/traffic_class"
    r"|\bip +(?:a|addr|address) +(?:add|replace) +[0-9$\"]|\bip +rule +add +from "
    r"|(?:[./]arp_(?:ignore|announce|filter)\b|\barp_ignore=)|(?:^\s*|[{,] *)[\"']?ethernets[\"']?:"
)
OUTPUT = re.compile(
    r"^(?:[\w.-]{1,64}: )?[ \t]*+(?:Priority trust state: |PFC configuration:|prio-pfc [0-7]:|dscp-prio \w+:"
    r"|IEEE 8021QAZ |PFC no-drop priorities +:|Global tclass=|\S++\s++\d++\s++\d++\s++(?:[0-9a-f]{4}:){7}"
    r"|[0-9]{1,6}: \S++ <[A-Z_,-]++> mtu |\S++ ++UP ++[0-9]{1,3}\.[0-9.]++/)",
    re.MULTILINE,
)
"""A line that only one of the tools prints."""
NETWORKING = re.compile(
    rf"(?<![\w$])(?<!\$\{{)(?:{NAME})|mlnx_|mlx(?:config|reg|link)|cma_roce|bnxt|niccli|nicctl|lldptool|/sys/class/(?:net|infiniband)"
    r"|\b(?:dcb|ethtool|ifconfig|sysctl|iptables|nmcli|devlink|ethernets)\b|\bip +(?:a|addr|address|l|link|route|rule) "
    r"|\bnet[./]ipv4|(?i:(?<![a-z])(?:roce(?:v[12])?|rdma|pfc|dscp|dcqcn|mtu)(?![a-z]))"
)
POLLARA = re.compile(r"\bionic|(?<![a-z])ainic|librccl-anp", re.IGNORECASE)
"""Its driver, its name in AMD's scripts, and its plugin for RCCL."""


def resembles_host(text: str) -> bool:
    if not any(hint in text for hint in _HINTS):
        return False
    codes = (line if line.startswith("#SBATCH") else f" {line}".partition(" #")[0] for line in text.split("\n"))
    return any(map(_SETTINGS.search, codes)) or bool(OUTPUT.search(text))
