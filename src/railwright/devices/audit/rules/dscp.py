"""Whether the label that hosts put on RoCE leads it to the lossless priority."""

from collections.abc import Iterator

from railwright.devices.audit.inventory import Host, Switch
from railwright.devices.audit.scene import Scene, commonest, kinds_of_dscp, lossless_dscps
from railwright.devices.audit.verdicts import (
    Objection,
    Unknown,
    Verdict,
    dscp_line,
    grouped,
    line_of,
    ports_text,
    priorities_text,
)
from railwright.devices.model import Port
from railwright.devices.queueing import traffic_class
from railwright.devices.remedies import MapDscp
from railwright.devices.systems.ranges import condense

_LOSSY = "RoCE is then dropped under congestion, and resends all that followed each drop."


def mismatch(scene: Scene) -> Iterator[Verdict]:
    """Where the switches agree and only hosts differ from them, the hosts are at fault."""
    accepted = {switch: _accepted(ports) for switch, ports in scene.roce_ports.items()}
    accepted_by_most: set[int] = set()
    for fabric in scene.fabrics:
        sets = [accepted[switch] for switch in fabric if accepted[switch]]
        usual = commonest(sets, lambda each: scene.dscp in each) if sets else frozenset()
        accepted_by_most |= usual
        trusts_switches = scene.dscp_source == "hosts" or (scene.dscp_source is None and len(fabric) > 1)
        dscp = _pick(scene, usual) if usual and trusts_switches else scene.dscp
        certain = scene.dscp_source is not None or dscp in usual
        for switch in fabric:
            yield from _on_switch(scene, switch, dscp, certain)
    wanted = {scene.dscp} if scene.dscp_source == "site" else accepted_by_most
    for host in scene.hosts:
        yield from _on_host(scene, host, frozenset(wanted))


def _pick(scene: Scene, choices: frozenset[int]) -> int:
    return next(dscp for dscp in (scene.dscp, scene.site.dscp.roce, min(choices)) if dscp in choices)


def _accepted(ports: tuple[Port, ...]) -> frozenset[int]:
    """The labels that most of a switch's lossless ports keep lossless."""
    kinds = kinds_of_dscp(port for port in ports if port.qos.lossless)
    return max(kinds, key=kinds.__getitem__, default=frozenset())


def _on_switch(scene: Scene, switch: Switch, dscp: int, certain: bool) -> Iterator[Verdict]:
    def fate(port: Port) -> str | None:
        qos = port.qos
        if qos.trust in ("cos", "none"):
            return "DSCP is not trusted" + (", only CoS, which a routed hop loses," if qos.trust == "cos" else "")
        if qos.dscp_priority is None or qos.dscp_priority.get(dscp) in scene.mended_lossless(switch, qos):
            return None
        priority = qos.dscp_priority.get(dscp)
        return f"DSCP {dscp} goes to " + ("a lossy queue" if priority is None else f"priority {priority}, not RoCE's,")

    ports = [port for port in scene.roce_ports[switch] if port.qos.lossless]
    if any(port.qos.dscp_priority is None and fate(port) is None for port in ports):
        yield Unknown(switch, "the config does not show where DSCP values go")
    for found, chosen in grouped(ports, fate).items():
        if found is None:
            continue
        qos = chosen[0].qos
        lossless = scene.mended_lossless(switch, qos)
        priority = scene.priority(switch) if scene.priority(switch) in lossless else min(lossless)
        others = f" Only DSCP {condense(lossless_dscps(qos))} is lossless." if lossless_dscps(qos) else ""
        message = f"{found} on {ports_text(chosen)}.{others} " + (
            _LOSSY if certain else f"If hosts send {dscp}, {_LOSSY}"
        )
        advice = f"Send DSCP {dscp} to priority {priority}"
        advice += "." if certain else ", or give the hosts' label as site.dscp.roce in --design."
        line = line_of(chosen[0], "trust") if qos.trust in ("cos", "none") else dscp_line(chosen[0], dscp)
        remedy = MapDscp(chosen, dscp, priority)
        yield Objection(switch, line, "error" if certain else "warning", message, advice, remedy, "dscp")


def _on_host(scene: Scene, host: Host, wanted: frozenset[int]) -> Iterator[Verdict]:
    """`wanted` is empty if neither the site nor any switch tells."""
    config = host.config
    paused = frozenset().union(*(each.value for each in config.lossless))
    right = _pick(scene, wanted) if wanted else scene.site.dscp.roce
    byte = traffic_class(right)
    forcing = f'echo {byte} > "/sys/class/infiniband/$HCA/tc/1/traffic_class"'
    labels = [("The driver's traffic class", config.forced_class, forcing)]
    if not config.forced_class:
        labels.append(("NCCL_IB_TC", config.nccl_class, f"NCCL_IB_TC={byte}"))
        labels.append(("The RDMA-CM type of service", config.cm_class, f'cma_roce_tos -d "$HCA" -t {byte}'))
    advice = f"Send {byte}, which is DSCP {right} and the bit that allows ECN."
    for what, settings, command in labels:
        for value, line in settings:
            dscp, priority = value // 4, config.priority_of(value // 4)
            found = f"{what} is {value}, which means DSCP {dscp}"
            if wanted and dscp not in wanted:
                message = f"{found}, and the fabric keeps DSCP {condense(wanted)} lossless. {_LOSSY}"
            elif paused and priority not in paused:
                message = f"{found} and priority {priority}, and the NIC pauses {priorities_text(paused)}. {_LOSSY}"
            elif not wanted and value == scene.site.dscp.roce:
                message = f"{found}: it takes the whole byte, not the DSCP. {_LOSSY}"
            else:
                continue
            yield Objection(host, line, "error", message, advice, [command], "dscp")
    forced = any(each.config.forced_class for each in scene.hosts)
    if config.nccl_line and not (config.nccl_class or forced or config.not_understood) and (wanted or paused):
        message = f"NCCL_IB_TC is not set here, so NCCL sends DSCP 0 unless another file sets it. {_LOSSY}"
        if 0 not in wanted:
            yield Objection(host, config.nccl_line, "warning", message, advice, [f"NCCL_IB_TC={byte}"], "dscp")
    for line in (each.line for each in config.trust if each.value != "dscp"):
        message = f"The NIC trusts PCP, so it ignores DSCP when it picks the priority to pause. {_LOSSY}"
        yield Objection(host, line, "warning", message, "Trust DSCP.", ['mlnx_qos -i "$NIC" --trust dscp'], "dscp")
    if not wanted:
        yield Unknown(host, "no switch's config, nor site.dscp.roce, tells which DSCP is lossless")
