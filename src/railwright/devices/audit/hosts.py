"""A server's RoCE settings, from the scripts and NCCL files that make them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

_Value = TypeVar("_Value")

_SIGN = re.compile(r"\b(?:NCCL_[A-Z_0-9]{1,60}[\"']?[ \t]?[=:]|name: *\"?NCCL_|mlnx_qos +-|cma_roce_tos +-)")
_ASSIGNED = re.compile(r"(?<![\w$-])([A-Za-z_]\w{0,60})=([\w,.]{1,80})(?!\S)")
_USED = re.compile(r"\$\{?([A-Za-z_]\w{0,60})\}?")
_NAME_THEN_VALUE = re.compile(r"name: *(NCCL_\w{1,60})$")
_WORD = r"([^\s;&|]{1,80})"
_PATTERNS = {
    "nccl_class": re.compile(rf"\bNCCL_IB_TC ?[=:] ?{_WORD}"),
    "forced_class": re.compile(rf"\becho +{_WORD} *(?:>|\| *(?:sudo +)?tee) *\S{{0,200}}/traffic_class\b"),
    "cm_class": re.compile(rf"\bcma_roce_tos\b.{{0,200}}?-t *{_WORD}"),
    "mtu": re.compile(rf"\b(?:ip +l(?:ink)? +set|ifconfig)\b.{{0,200}}?\bmtu +{_WORD}"),
}
_TRUST = re.compile(r"--trust[= ]+(dscp|pcp)\b")
_PFC = re.compile(rf"(?:--pfc| -f)[= ]+{_WORD}")
_MAPPED = re.compile(r"--dscp2prio[= ]+set,([0-9]{1,2}),([0-7])\b")
_PAUSE = re.compile(r"\bethtool +(?:-A|--pause)\b.{0,200}?\b[rt]x +on\b")
_DCQCN_OFF = re.compile(r"\becho +0 *> *\S{0,200}/ecn/roce_[nr]p/enable/([0-7])\b")


class Setting(NamedTuple, Generic[_Value]):
    value: _Value
    line: int


@dataclass
class HostConfig:
    """Each list has the distinct values that the file gives, as NICs may differ."""

    nccl_line: int = 0
    """Of the first NCCL setting for RDMA, or 0 if it has none."""
    nccl_class: list[Setting[int]] = field(default_factory=list)
    """NCCL_IB_TC. This and the next two are whole traffic class bytes, of which DSCP is the top six bits."""
    forced_class: list[Setting[int]] = field(default_factory=list)
    """Set in the driver, for every queue pair whatever it asks for."""
    cm_class: list[Setting[int]] = field(default_factory=list)
    """For programs that connect with RDMA-CM, which NCCL does not."""
    mtu: list[Setting[int]] = field(default_factory=list)
    trust: list[Setting[str]] = field(default_factory=list)
    lossless: list[Setting[frozenset[int]]] = field(default_factory=list)
    global_pause: list[Setting[bool]] = field(default_factory=list)
    dcqcn_off: list[Setting[int]] = field(default_factory=list)
    """Priorities."""
    dscp_priority: dict[int, int] = field(default_factory=dict)
    not_understood: list[int] = field(default_factory=list)

    def priority_of(self, dscp: int) -> int:
        return self.dscp_priority.get(dscp, dscp // 8)


def resembles_host(text: str) -> bool:
    return any(word in text for word in ("NCCL_", "mlnx_qos", "cma_roce_tos")) and any(
        _SIGN.search(line) for _, line in _statements(text)
    )


def read_host(text: str) -> HostConfig:
    host = HostConfig()
    for number, line in _with_values(_statements(text)):
        if not host.nccl_line and re.search(r"\bNCCL_IB_(?!DISABLE)", line):
            host.nccl_line = number
        try:
            for name, value in _settings(line):
                known: list[Setting[object]] = getattr(host, name)
                if len(known) < 64 and all(each.value != value for each in known):
                    known.append(Setting(value, number))
        except ValueError:
            host.not_understood.append(number)
        host.dscp_priority |= {int(dscp): int(priority) for dscp, priority in _MAPPED.findall(line)}
    return host


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Without comments and empty lines, and with continued lines joined."""
    parts: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        code = f" {line}".replace("\t", " ").partition(" #")[0].strip()
        parts.append(code.removesuffix("\\"))
        if not code.endswith("\\"):
            if any(parts):
                yield number - len(parts) + 1, " ".join(parts)
            parts = []


def _with_values(statements: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Without quotes, with plain shell variables filled in, and with Kubernetes' name and value on one line."""
    variables: dict[str, str] = {}
    named = None

    def value(used: re.Match[str]) -> str:
        return variables.get(used[1], used[0])

    for number, statement in statements:
        line = _USED.sub(value, statement.replace('"', "").replace("'", ""))
        variables |= dict(_ASSIGNED.findall(line))
        yield number, f"{named[1]}={line[6:].strip()}" if named and line.startswith("value:") else line
        named = _NAME_THEN_VALUE.search(line)


def _settings(line: str) -> Iterator[tuple[str, object]]:
    for name, pattern in _PATTERNS.items():
        if match := pattern.search(line):
            value = int(match[1].rstrip(","), 0)
            if not 0 <= value <= (65535 if name == "mtu" else 255):
                raise ValueError
            yield name, value
    if "mlnx_qos" in line:
        yield from (("trust", trust) for trust in _TRUST.findall(line))
        for flags in _PFC.findall(line):
            if not re.fullmatch(r"[01](,[01]){7}", flags):
                raise ValueError
            yield "lossless", frozenset(priority for priority, flag in enumerate(flags.split(",")) if flag == "1")
    if _PAUSE.search(line):
        yield "global_pause", True
    yield from (("dcqcn_off", int(priority)) for priority in _DCQCN_OFF.findall(line))
