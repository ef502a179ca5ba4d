"""What the writers of command lines share."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from ipaddress import IPv4Network
from itertools import count

from railwright.devices.model import PRIORITIES, DeviceConfig, Port, Qos, Service
from railwright.devices.peers import describe
from railwright.devices.spellings import Spelling
from railwright.devices.system import Written
from railwright.wording import listed

_PLAIN = re.compile(r"\w[\w.:/@*-]{0,127}", re.ASCII)


@dataclass
class Draft:
    lines: list[str] = field(default_factory=list)
    cannot_express: list[str] = field(default_factory=list)
    to_supply: list[str] = field(default_factory=list)

    def add(self, *lines: str | None) -> None:
        """Leaves out those that are empty."""
        self.lines += filter(None, lines)

    def written(self) -> Written:
        cannot_express, to_supply = (tuple(dict.fromkeys(each)) for each in (self.cannot_express, self.to_supply))
        return Written("\n".join(self.lines) + "\n", cannot_express, to_supply)


def plain(name: str, stand_in: str) -> str:
    """A name from an audited file, or a stand-in if it could change the meaning of a command."""
    return name if _PLAIN.fullmatch(name) else f"<{stand_in}>"


def unused_name(stem: str, taken: Collection[str]) -> str:
    """Typing a list or a role that exists would add to it, and change all that uses it."""
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def held(comment: str, first: str, lines: Iterable[str]) -> list[str]:
    """A fix as comments, under what must be done before it is safe to paste."""
    notes, commands = [], []
    for line in lines:
        if is_note(comment, line):
            notes.append(line.removesuffix(" Then:"))
        else:
            commands.append(line if line.startswith(comment) else f"{comment}   {line}")
    return [*notes, f"{comment} First {first}. Then:", *commands]


def is_note(comment: str, line: str) -> bool:
    """A command that is held back is indented behind its comment sign, and a note is not."""
    return line.startswith(comment) and not line.startswith(f"{comment}   ")


def port_name(port: Port, spell: Spelling) -> str:
    return spell(port.slot, port.speed_bps or 0) if port.slot else port.name


def description(port: Port, spell: Spelling) -> str:
    """With the peer's port as this system calls it."""
    peer = port.peer
    return describe(peer.device, spell(peer.slot, port.speed_bps or 0)) if peer and peer.slot else port.description


def speed_word(speed_bps: float) -> str:
    return f"{speed_bps / 1e12:g}t" if speed_bps >= 1e12 else f"{speed_bps / 1e9:g}g"


def profiles(device: DeviceConfig) -> tuple[dict[str, Qos], list[str]]:
    """By name, the ports' settings that differ in more than their buffers, and each port's name for its own."""
    found: list[Qos] = []
    numbers: dict[int, int] = {}
    for port in device.ports:
        if id(port.qos) not in numbers:
            if (value := replace(port.qos, headroom_bytes=None, pause_bytes=None)) not in found:
                found.append(value)
            numbers[id(port.qos)] = found.index(value)
    stem = "ROCE" if device.declares_roce else "FABRIC"
    names = [f"{stem}-{number + 1}" if number else stem for number in range(len(found))]
    return dict(zip(names, found, strict=True)), [names[numbers[id(port.qos)]] for port in device.ports]


def shares(draft: Draft, title: str, qos: Qos, shared: Sequence[int]) -> dict[int, int]:
    """Whole percentages of at least 1 for the priorities that take turns, with a sum of at most 100."""
    weights = {priority: qos.weights.get(priority, 1) for priority in shared}
    total = sum(weights.values()) or 1
    percent = {priority: max(1, 100 * weight // total) for priority, weight in weights.items()}
    if (excess := sum(percent.values()) - 100) > 0:
        percent[max(percent, key=percent.__getitem__)] -= excess
    if any(percent[key] * total != weight * sum(percent.values()) for key, weight in weights.items()):
        draft.cannot_express.append(f"{title} takes whole percentages, so the scheduling weights are rounded.")
    return percent


def strict_from_the_top(draft: Draft, title: str, qos: Qos, ranked: Sequence[int]) -> list[int]:
    """The strict priorities of a system on which every queue above a strict one is strict. `ranked` falls."""
    strict = list(ranked[: max((ranked.index(priority) + 1 for priority in qos.strict), default=0)])
    if extra := sorted(set(strict) - qos.strict - {max(PRIORITIES)}):
        also = listed(extra)
        draft.cannot_express.append(f"On {title} every queue above a strict one is strict too, here also {also}.")
    return strict


def whole_percent(draft: Draft, title: str, pmax: float | None) -> int:
    percent = min(max(round(100 * (1 if pmax is None else pmax)), 1), 100)
    if pmax is not None and abs(percent - 100 * pmax) > 1e-9:
        draft.cannot_express.append(f"{title} takes whole percentages, so ECN's pmax of {pmax:g} is {percent}%.")
    return percent


def fitted_mtu(draft: Draft, title: str, mtu: int, largest: int) -> int:
    if mtu > largest:
        draft.cannot_express.append(f"The MTU of {mtu} is cut to {largest}, the most that {title} takes.")
    return min(mtu, largest)


def watchdog_timeout_s(draft: Draft, title: str, profiles: Collection[Qos]) -> float:
    """For a whole switch, or 0 for none."""
    if any(qos.global_pause and qos.watchdog_s for qos in profiles):
        draft.cannot_express.append(f"{title}'s watchdog guards PFC alone, so link-level pause has none.")
    return max((qos.watchdog_s or 0 for qos in profiles if qos.lossless), default=0)


def note_tenants(draft: Draft, title: str, device: DeviceConfig) -> None:
    if device.tenants or (device.bgp and device.bgp.evpn):
        draft.cannot_express.append(
            f"Tenants are not written for {title}: all servers share the default VRF and can reach each other."
        )


def announced(device: DeviceConfig) -> list[IPv4Network]:
    """Tenants' networks join the default VRF."""
    own = device.bgp.networks if device.bgp else ()
    return [*own, *(network for tenant in device.tenants for network in tenant.networks)]


def sources(services: Iterable[Service]) -> list[IPv4Network]:
    allowed = dict.fromkeys(network for service in services for network in service.allowed)
    return [network for network in allowed if isinstance(network, IPv4Network)]


def sources_or_own(device: DeviceConfig, given: Sequence[IPv4Network]) -> list[str]:
    """Failing any, the subnet of the management port."""
    own = device.management and device.management.address
    return [str(network) for network in given] or [str(own.network) if own else "<management-network>"]


def too_wide(service: Service, sources: Sequence[IPv4Network]) -> list[str]:
    """The rules that let others in, of those that the reader noted as `rule PATH`, with their source."""
    rules = {name.removeprefix("rule "): source for name, source in service.names.items() if name.startswith("rule ")}
    return [rule for rule, source in rules.items() if not any(map(IPv4Network(source).subnet_of, sources))]


def flowlet_gap_us(draft: Draft, title: str, gap_s: float, allowed: range) -> int:
    gap_us = min(max(round(gap_s * 1e6), allowed[0]), allowed[-1])
    if abs(gap_us - gap_s * 1e6) > 1e-6:
        limits = f"whole microseconds from {allowed[0]} to {allowed[-1]:,}"
        draft.cannot_express.append(f"{title} takes {limits} as the flowlet gap: it is {gap_us}.")
    return gap_us
