"""Whom an access list lets through to a service."""

from collections.abc import Sequence
from ipaddress import IPv4Network

from railwright.devices.model import Service
from railwright.devices.systems import values
from railwright.devices.systems.ios.grammar import Command, Grammar, each
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.limits import Budget

_ANY = IPv4Network("0.0.0.0/0")
_SERVICE_PORTS = values.PORT_NAMES | {"netconf-ssh": 830, "gnmi": 6030}


class _Entries(Grammar):
    """An entry may begin with its sequence number."""

    def __init__(self) -> None:
        super().__init__(r"(?:(?:\d+ )?remark|counters|statistics) ...", entry=each(r"entry ((\d{0,10}) ?(.*))"))

    def command(self, text: str) -> Command | None:
        action = text.lstrip("0123456789 ")
        return super().command(f"entry {text}") if action.startswith(("permit ", "deny ")) else super().command(text)


ENTRIES = _Entries()


def entries(access_list: Statement, budget: Budget) -> list[list[str]]:
    """The words of each, in the order in which they are tried."""
    budget.spend(1 + len(access_list.all("entry")))
    numbered, last = {}, 0
    for entry in access_list.each("entry").values():
        sequence = int(entry.arguments[1] or last + 10)
        numbered[sequence], last = entry.arguments[2].split(), max(last, sequence)
    return [numbered[sequence] for sequence in sorted(numbered)]


def admitted(access_list: Statement, service: Service, budget: Budget) -> tuple[values.Network, ...] | None:
    """None if anyone gets through, as with a list that is empty or not defined."""
    if not (listed := entries(access_list, budget)):
        return None
    port, protocols = service.port or 0, ("ip", "udp", "17") if service.kind == "snmp" else ("ip", "tcp", "6")
    sources: list[values.Network] = []
    for action, *words in listed:
        names_protocol = words[0].isalnum() and words[0] not in ("any", "host")
        if names_protocol and words.pop(0) not in protocols:
            continue
        source, rest = _source(words)
        if {"established", "tracked", "ttl", "fragments"} & set(rest) or not _reaches(rest, port):
            continue
        if source == _ANY and action == "permit":
            return None
        if source == _ANY and rest[:1] in ([], ["any"], ["log"]):
            break
        if source and action == "permit":
            sources.append(source)
    return tuple(sources)


def _source(words: list[str]) -> tuple[values.Network | None, list[str]]:
    first, second = [*words, "", ""][:2]
    if first in ("any", "0.0.0.0/0"):
        return _ANY, words[1:]
    if first in ("host", "addrgroup"):
        return values.network(second), words[2:]
    if "/" in first or not (wildcard := values.address(second)):
        return values.network(first), words[1:]
    return values.network(f"{first}/{32 - int(wildcard).bit_length()}"), words[2:]


def _reaches(words: Sequence[str], port: int) -> bool:
    """Whether the words after an entry's source cover new connections to a port."""
    if words and words[0] in ("eq", "range"):
        return False
    ports = [_SERVICE_PORTS.get(word) or values.number(word) or 0 for word in words]
    if "eq" in words:
        return port in ports[words.index("eq") :]
    if "range" in words:
        low, high = [*ports[words.index("range") + 1 :], 0, 0][:2]
        return low <= port <= high
    return True
