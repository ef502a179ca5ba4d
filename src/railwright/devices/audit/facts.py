"""What was read from each device, in short."""

from railwright.devices.audit.context import AuditContext, kinds_of_dscp
from railwright.devices.audit.inventory import Host, Switch
from railwright.devices.audit.record import DeviceFacts

_LINES_LISTED = 100
_OF_A_SERVICE = ("kind", "name", "port", "encrypted", "confined", "passwords")


def switch_facts(context: AuditContext, switch: Switch, unknown: dict[str, str]) -> DeviceFacts:
    config = switch.config
    ports = [port for port in config.ports if port.enabled]
    kinds = {id(port.qos): port.qos for port in ports}.values()
    services = config.management.services if config.management else None
    unread = sorted(line for line in config.not_understood if switch.place(line)[0] == switch.file)
    return DeviceFacts(
        hostname=config.hostname,
        nos=config.nos,
        file=switch.file,
        routing_file=switch.routing_file or None,
        version=config.version,
        model=config.model,
        ports=len(ports),
        carries_roce=switch in context.roce_ports,
        lossless_priorities=sorted({priority for qos in kinds for priority in qos.lossless}),
        lossless_dscp=sorted({dscp for dscps in kinds_of_dscp(ports) for dscp in dscps}),
        global_pause=any(qos.global_pause for qos in kinds),
        ecn_priorities=sorted({priority for qos in kinds for priority in qos.ecn}),
        watchdog_ports=sum(bool(port.qos.lossless) and port.qos.watchdog_s != 0 for port in ports),
        mtu=sorted({port.mtu for port in ports if port.mtu}),
        services=None
        if services is None
        else [{key: getattr(each, key) for key in _OF_A_SERVICE} for each in services],
        lines_not_understood=len(config.not_understood),
        not_understood=unread[:_LINES_LISTED],
        lines_ignored=config.ignored,
        unknown=unknown,
    )


def host_facts(host: Host, unknown: dict[str, str]) -> DeviceFacts:
    config = host.config
    classes = config.forced_class or [*config.nccl_class, *config.cm_class]
    return DeviceFacts(
        hostname=host.name,
        nos="host",
        file=host.file,
        carries_roce=bool(classes or config.lossless),
        lossless_priorities=sorted({priority for each in config.lossless for priority in each.value}),
        lossless_dscp=sorted({each.value // 4 for each in classes}),
        global_pause=bool(config.global_pause),
        mtu=sorted(each.value for each in config.mtu),
        lines_not_understood=len(config.not_understood),
        not_understood=config.not_understood[:_LINES_LISTED],
        unknown=unknown,
    )
