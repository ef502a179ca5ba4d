"""EOS's management plane: in its own VRF, behind an access list, with keys and certificates."""

from collections.abc import Iterable

from railwright.design.site import ManagementPlane
from railwright.devices.model import Management, Service
from railwright.devices.systems import drafts
from railwright.devices.systems.drafts import Draft
from railwright.devices.systems.eos import control_plane
from railwright.devices.systems.ios.guards import numbered

ACCESS_LIST = SSL_PROFILE = "MANAGEMENT"
ROLE = "no-shell"
DENY_SHELL = r"deny mode exec command bash|python-shell|\||>|>>"
EXEC_AUTHORIZATION = "aaa authorization exec default local"
COMMAND_AUTHORIZATION = "aaa authorization commands all default local"
_TRANSPORTS = {"gnmi": "grpc", "netconf": "ssh", "restconf": "https"}


def role_lines(name: str) -> list[str]:
    """An administrator's rights, less the shell."""
    return [f"role {name}", f"   10 {DENY_SHELL}", "   20 permit command .*"]


def access_list(name: str, sources: Iterable[object]) -> list[str]:
    entries = numbered(f"permit {source}" for source in sources)
    return [f"ip access-list standard {name}", *(f"   {entry}" for entry in entries)]


def write_management(draft: Draft, management: Management, plane: ManagementPlane) -> None:
    vrf = management.vrf or "mgmt"
    draft.add("no aaa root", *role_lines(ROLE), "!")
    for account in management.accounts:
        draft.add(f"username {account.name} privilege 15 role {ROLE} secret *")
        for key, place in zip(plane.ssh_keys, ("ssh-key", "ssh-key secondary"), strict=False):
            draft.add(f"username {account.name} {place} {key}")
    draft.add(EXEC_AUTHORIZATION, COMMAND_AUTHORIZATION)
    if len(plane.ssh_keys) > 2:
        draft.cannot_express.append("EOS holds two SSH keys for an account, so only the first two are written.")
    if not plane.ssh_keys:
        draft.to_supply.append("An SSH key, in site.management.ssh_keys. Without one, only the console lets anyone in.")
    draft.to_supply.append("A console password for EOS's own account: username admin secret PASSWORD")
    draft.add("!", f"vrf instance {vrf}", "!", "interface Management1", f"   vrf {vrf}")
    draft.add(f"   ip address {management.address}" if management.address else None, "!")
    draft.add(f"ip route vrf {vrf} 0.0.0.0/0 {management.gateway}" if management.gateway else None)
    draft.add(*(f"ntp server vrf {vrf} {server} iburst" for server in plane.ntp))
    draft.add(*(f"logging vrf {vrf} host {server}" for server in plane.syslog), "!")
    draft.add(*access_list(ACCESS_LIST, drafts.sources(management.services)), "!")
    ports = [service.port for service in management.services if service.port]
    if dropped := [port for port in ports if not control_plane.factory_passes(port)]:
        draft.add(*control_plane.own_list("CONTROL-PLANE", control_plane.MANAGEMENT_ENTRIES, dropped, [vrf]), "!")
    if any(service.certificate for service in management.services):
        files = f"{plane.certificate}.crt", f"{plane.certificate}.key", f"{plane.authority}.crt"
        draft.add("management security", f"   ssl profile {SSL_PROFILE}", "      tls versions 1.2 1.3")
        draft.add(f"      certificate {files[0]} key {files[1]}", f"      trust certificate {files[2]}", "!")
        draft.to_supply.append(
            f"Each switch's certificate and key, and the clients' authority, copied to certificate:{files[0]}, "
            f"sslkey:{files[1]} and certificate:{files[2]}."
        )
    for service in management.services:
        draft.add(*_service(service, vrf), "!")


def _service(service: Service, vrf: str) -> list[str]:
    if service.kind == "ssh":
        return [
            "management ssh",
            f"   ip access-group {ACCESS_LIST} vrf {vrf} in",
            "   authentication protocol public-key",
            "   shutdown",
            f"   vrf {vrf}",
            "      no shutdown",
        ]
    if service.kind == "rest":
        return [
            "management api http-commands",
            f"   protocol https port {service.port}" if service.port else "",
            f"   protocol https ssl profile {SSL_PROFILE}",
            "   no shutdown",
            f"   vrf {vrf}",
            "      no shutdown",
            f"      ip access-group {ACCESS_LIST}",
        ]
    return [
        f"management api {service.kind}",
        f"   transport {_TRANSPORTS[service.kind]} {vrf}",
        f"      ssl profile {SSL_PROFILE}" if service.certificate else "",
        f"      port {service.port}" if service.port else "",
        f"      vrf {vrf}",
        f"      ip access-group {ACCESS_LIST}",
    ]
