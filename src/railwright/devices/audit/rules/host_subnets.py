"""NICs of one host in one subnet, where Linux by default answers ARP for any of its addresses on all of them."""

import shlex
from collections.abc import Iterator, Sequence

from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.hosts.model import Address, HostConfig
from railwright.devices.audit.rules.host_context import OtherFiles
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation
from railwright.results.records import Severity

_FIRST_TABLE = 2000
_ARP_FLUX = "Any of them then answers ARP for all, so RoCE arrives on one NIC or the wrong one."


def arp_flux(context: AuditContext) -> Iterator[Verdict]:
    # A file with addresses of its own is another host's.
    others = OtherFiles(
        context.hosts, lambda config: not config.has_addresses and (config.arp or config.has_source_routing)
    )
    for host in context.hosts:
        config, table = host.config, _FIRST_TABLE
        for subnet in config.shared_subnets:
            if _answers_apart(subnet, [config]):
                continue
            files = [config, *others.beside(host)]
            is_shown_off = config.arp.get(("all", "arp_ignore")) == 0
            if _answers_apart(subnet, files) and not is_shown_off:
                yield Unknown(host, "the ARP settings for NICs that share a subnet are left to another file")
            elif any(each.has_source_routing for each in files) and not any(each.arp for each in files):
                yield Unknown(
                    host, "NICs that share a subnet have source routing, but no file shows their ARP settings"
                )
            else:
                network = subnet[0].address.network
                message = f"NICs share the subnet {network} without arp_ignore, or arp_filter with source routing."
                advice = "Let each NIC answer ARP and send only for its own address, or give each rail its own subnet."
                severity: Severity = "error" if is_shown_off else "warning"
                commands = list(_commands(subnet, table))
                yield Violation(host, subnet[1].line, severity, f"{message} {_ARP_FLUX}", advice, commands)
                table += len(subnet)


def _answers_apart(subnet: Sequence[Address], files: list[HostConfig]) -> bool:
    def level(nic: str, name: str) -> int:
        """The kernel takes the larger of the interface's value and that for all."""
        return max(config.arp.get((each, name), 0) for config in files for each in (nic, "all"))

    routes_by_source = any(config.has_source_routing for config in files)
    return all(
        level(nic, "arp_ignore") in (1, 2) or (routes_by_source and level(nic, "arp_filter")) for nic, *_ in subnet
    )


def _commands(subnet: Sequence[Address], first_table: int) -> Iterator[str]:
    """They touch only this subnet. The path filter is loosened first, or a session's replies could be dropped."""

    def for_each_nic(setting: str) -> Iterator[str]:
        # With slashes, a dot in a VLAN interface's name stays a dot.
        return (f"sysctl -w {shlex.quote(f'net/ipv4/conf/{each.nic}/{setting}')}" for each in subnet)

    yield from for_each_nic("rp_filter=2")
    for table, (nic, address, _) in enumerate(subnet, first_table):
        yield f"ip route replace {address.network} dev {shlex.quote(nic)} src {address.ip} table {table}"
        yield f"ip rule add from {address.ip} table {table}"
    yield from for_each_nic("arp_announce=2")
    yield from for_each_nic("arp_ignore=1")
