"""Whether the largest packets that hosts send fit every hop."""

from collections.abc import Iterator
from functools import lru_cache

from railwright.devices.audit.context import AuditContext, commonest
from railwright.devices.audit.inventory import Host, Switch
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation, grouped, ports_text
from railwright.devices.model import Port
from railwright.devices.queueing import ROCE_HEADROOM_BYTES
from railwright.devices.remedies import SetMtu
from railwright.results.records import Severity

ROCE_MTUS = (256, 512, 1024, 2048, 4096)
_JUMBO = 9000


@lru_cache(maxsize=64)
def roce_mtu(ip_mtu: int) -> int:
    """The payload that a NIC picks for an interface's MTU."""
    return max((size for size in ROCE_MTUS if size + ROCE_HEADROOM_BYTES <= ip_mtu), default=ROCE_MTUS[0])


def mismatch(context: AuditContext) -> Iterator[Verdict]:
    usuals, needs = [], []
    for fabric in context.fabrics:
        mtus = [port.mtu for switch in fabric for port in context.roce_ports[switch] if port.mtu]
        designed = [port.mtu for each in filter(None, map(context.compared, fabric)) for port in each.intended.ports]
        needs.append(roce_mtu(min(filter(None, designed), default=_JUMBO)))
        if mtus:
            usuals.append(commonest(filter(None, designed or mtus), float))
        for switch in fabric:
            if any(port.mtu is None for port in context.roce_ports[switch]):
                yield Unknown(switch, "the config does not show every port's MTU")
            if mtus:
                yield from _on_switch(context, switch, usuals[-1], needs[-1])
    for host in context.hosts:
        yield from _on_host(host, usuals, min(needs, default=roce_mtu(_JUMBO)))


def _on_host(host: Host, usuals: list[int], needed: int) -> Iterator[Violation]:
    """`usuals` has each fabric's MTU, since a host's file does not tell which it is on."""
    for mtu, line in host.config.mtu:
        if usuals and roce_mtu(mtu) > roce_mtu(max(usuals)):
            wanted, drops = max(usuals), True
            message = f"The MTU is {mtu}, and the switches' is {wanted}, so they drop full RoCE packets."
        elif roce_mtu(mtu) < needed:
            wanted, drops = max(min(usuals, default=_JUMBO), needed + ROCE_HEADROOM_BYTES), False
            message = f"The MTU is {mtu}, so RoCE's packets shrink from {needed} to {roce_mtu(mtu)} bytes."
        else:
            continue
        command = f'ip link set dev "$NIC" mtu {wanted}'
        yield Violation(host, line, _severity(drops), message, f"Use {wanted}.", [command], "mtu")


def _on_switch(context: AuditContext, switch: Switch, fabric_mtu: int, needed: int) -> Iterator[Violation]:
    links, wanted = context.links[switch], fabric_mtu if roce_mtu(fabric_mtu) >= needed else _JUMBO

    def is_odd(port: Port) -> bool:
        far = links[port.name].port.mtu if port.name in links else None
        if port.mtu is None or roce_mtu(port.mtu) < needed:
            return port.mtu is not None
        return far not in (None, port.mtu) and port.mtu != fabric_mtu

    for mtu, ports in grouped(filter(is_odd, context.roce_ports[switch]), lambda port: port.mtu or 0).items():
        drops = roce_mtu(mtu) < roce_mtu(fabric_mtu)
        if drops:
            packet = roce_mtu(fabric_mtu)
            effect = f"the fabric's is {fabric_mtu}. RoCE packets of {packet} bytes are dropped here, and jobs hang."
        elif roce_mtu(mtu) < needed:
            effect = (
                f"RoCE packets of {needed} bytes need {needed + ROCE_HEADROOM_BYTES}. Hosts must send smaller ones."
            )
        else:
            far = links[ports[0].name]
            effect = f"the far end, {far}, has {far.port.mtu}. RoCE fits, but larger packets are dropped one way."
        message, line = f"The MTU is {mtu} on {ports_text(ports)}, and {effect}", ports[0].line_of("mtu")
        yield Violation(switch, line, _severity(drops), message, f"Use {wanted}.", SetMtu(ports, wanted), "mtu")


def _severity(drops: bool) -> Severity:
    return "error" if drops else "warning"
