"""NX-OS's management plane: in its own VRF, behind an access list, with keys and certificates."""

from collections.abc import Iterable

from railwright.design.site import ManagementPlane
from railwright.devices.model import Management
from railwright.devices.systems import drafts
from railwright.devices.systems.drafts import Draft
from railwright.devices.systems.ios.guards import numbered

ACCESS_LIST = "MANAGEMENT"


def access_list(name: str, sources: Iterable[object], replies: Iterable[str] = ()) -> list[str]:
    """A list knows no connections, so it must also permit the replies of the switch's own servers."""
    entries = numbered([*(f"permit ip {source} any" for source in sources), *(f"permit {reply}" for reply in replies)])
    return [f"ip access-list {name}", *(f"  {entry}" for entry in entries)]


def write_management(draft: Draft, management: Management, plane: ManagementPlane) -> None:
    draft.add("no feature telnet", "no feature bash-shell", "no snmp-server protocol enable")
    for account in management.accounts:
        draft.add(f"username {account.name} password 5 ! role network-admin")
        draft.add(*(f"username {account.name} sshkey {key}" for key in plane.ssh_keys[:1]))
    if len(plane.ssh_keys) > 1:
        draft.cannot_express.append("NX-OS holds one SSH key for an account, so only the first is written.")
    if not plane.ssh_keys:
        draft.to_supply.append(f"An SSH key, in site.management.ssh_keys. Without one, {plane.user} cannot log in.")
    draft.to_supply.append(
        "A password for NX-OS's own account, which SSH accepts too: username admin password PASSWORD"
    )
    replies = (f"udp {server}/32 eq ntp any" for server in plane.ntp)
    draft.add("!", *access_list(ACCESS_LIST, drafts.sources(management.services), replies), "!")
    draft.add("vrf context management", f"  ip route 0.0.0.0/0 {management.gateway}" if management.gateway else None)
    draft.add("interface mgmt0", "  vrf member management", f"  ip access-group {ACCESS_LIST} in")
    draft.add(f"  ip address {management.address}" if management.address else None)
    draft.add("line vty", f"  access-class {ACCESS_LIST} in", "!")
    draft.add(*(f"ntp server {server} use-vrf management" for server in plane.ntp))
    draft.add(*(f"logging server {server} use-vrf management" for server in plane.syslog))
    if any(service.certificate for service in management.services):
        draft.add(f"crypto ca trustpoint {plane.certificate}", f"crypto ca trustpoint {plane.authority}")
        draft.to_supply.append(
            f"Each switch's certificate and key (crypto ca import {plane.certificate} pkcs12 FILE PASSWORD) and the "
            f"clients' authority (crypto ca authenticate {plane.authority}), before the lines that name them."
        )
    services = {service.kind: service for service in management.services}
    if gnmi := services.get("gnmi"):
        draft.add("feature grpc", f"grpc port {gnmi.port}" if gnmi.port else None)
        draft.add(f"grpc certificate {plane.certificate}", f"grpc client root certificate {plane.authority}")
    if "netconf" in services:
        draft.add("feature netconf")
        draft.cannot_express.append("NX-OS keeps NETCONF on port 830, and cannot keep data ports from reaching it.")
    if web := services.get("rest") or services.get("restconf"):
        draft.add("feature nxapi", "no nxapi http", f"nxapi https port {web.port or 443}", "nxapi use-vrf management")
        draft.add(f"nxapi certificate trustpoint {plane.certificate}", "nxapi client certificate authentication strict")
    if "restconf" in services:
        draft.add("feature restconf")
        draft.cannot_express.append("NX-OS serves RESTCONF through NX-API, so both are on and share a port.")
    draft.add("!")
