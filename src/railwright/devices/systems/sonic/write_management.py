"""A hardened management plane in SONiC's tables."""

from collections.abc import Iterator, Sequence
from ipaddress import IPv4Network, IPv6Network

from railwright.design.site import ManagementPlane
from railwright.devices.model import Management, Service
from railwright.devices.systems import drafts
from railwright.devices.systems.sonic.draft import TableDraft
from railwright.devices.systems.sonic.read_management import FEATURES
from railwright.devices.systems.sonic.releases import REFUSES_PASSWORDS

CREDENTIALS = "/etc/sonic/credentials"
_DEFAULT_PORTS = {"ssh": 22, "gnmi": 8080}
_IN_EVERY_IMAGE = ("gnmi", "mgmt-framework", "snmp")


def write_management(draft: TableDraft, management: Management, plane: ManagementPlane, release: str) -> None:
    draft.put("MGMT_PORT", "eth0", admin_status="up", alias="eth0")
    draft.put("MGMT_VRF_CONFIG", "vrf_global", mgmtVrfEnabled=True)
    if management.address:
        draft.put("MGMT_INTERFACE", f"eth0|{management.address}", gwaddr=management.gateway)
    for feature in FEATURES.values():
        if feature in _IN_EVERY_IMAGE or feature in draft.tables["FEATURE"]:
            draft.put("FEATURE", feature, state="disabled")
            draft.tables["FEATURE"][feature].pop("status", None)  # What old releases called `state`.
    for service in management.services:
        _write_service(draft, service, plane, release)
    for account in management.accounts:
        draft.cannot_express.append("config_db.json holds no accounts or keys, and every SONiC account has a shell.")
        draft.to_supply.append(
            f"The account `{account.name}` with its SSH keys, and a new password for the factory's account `admin`."
        )
    for server in plane.ntp:
        draft.put("NTP_SERVER", str(server))
        draft.put("NTP", "global", vrf="mgmt")
    for server in plane.syslog:
        draft.put("SYSLOG_SERVER", str(server), vrf="mgmt")


def credentials(certificate: str, authority: str) -> dict[str, object]:
    """The YANG models allow no dot in these files' names."""
    own, trusted = (f"{CREDENTIALS}/{name.replace('.', '_')}" for name in (certificate, authority))
    return {"server_crt": f"{own}.cer", "server_key": f"{own}.key", "ca_crt": f"{trusted}.cer"}


def _write_service(draft: TableDraft, service: Service, plane: ManagementPlane, release: str) -> None:
    if service.kind == "rest":
        draft.cannot_express.append(
            "The REST server stays off. SONiC's YANG models lack the REST_SERVER table, without which that server"
            " would ask for no client certificate."
        )
        return
    if service.kind not in _DEFAULT_PORTS:
        draft.cannot_express.append(f"SONiC has no {service.name} service of its own.")
        return
    port = service.port or _DEFAULT_PORTS[service.kind]
    if service.kind == "ssh":
        draft.put("SSH_SERVER", "POLICIES", ports=port)
        _write_logins(draft, bool(service.passwords), release)
    else:
        files = credentials(service.certificate_name or plane.certificate, plane.authority)
        draft.put("FEATURE", "gnmi", state="enabled")
        draft.to_supply.append(
            f"On each switch, its certificate, key and authority: {', '.join(map(str, files.values()))}."
        )
        draft.put("GNMI", "certs", files)
        draft.put("GNMI", "gnmi", port=port, client_auth=True, user_auth="cert", log_level=2)
        draft.to_supply.append("A row in GNMI_CLIENT_CERT for the common name of each gNMI client's certificate.")
    for table, key, fields in access_list(service.kind, port, drafts.sources([service])):
        draft.put(table, key, fields)


def _write_logins(draft: TableDraft, passwords: bool, release: str) -> None:
    if release >= REFUSES_PASSWORDS:
        draft.put("SSH_SERVER", "POLICIES", password_authentication=passwords, permit_root_login="no")
    elif not passwords:
        draft.cannot_express.append(
            f"SSH still takes passwords, as SONiC {release} has no setting for that. If your switches run"
            f" {REFUSES_PASSWORDS} or later, say so in site.sonic_version. Otherwise set `PasswordAuthentication no`"
            " in /etc/ssh/sshd_config."
        )


def access_list(
    kind: str, port: int | None, sources: Sequence[IPv4Network | IPv6Network]
) -> Iterator[tuple[str, str, dict[str, object]]]:
    """The table, key and fields of each row. caclmgrd takes one port and one IP version from each list."""
    if not sources:
        return
    name, source_field = f"MANAGE_{kind.upper()}_{port}" if port else "MANAGE_ALL", "SRC_IP"
    if sources[0].version == 6:
        name, source_field = f"{name}_V6", "SRC_IPV6"
    built_in = (kind, port) in (("ssh", 22), ("snmp", 161), ("any", None))
    services = [kind.upper() if built_in else "EXTERNAL_CLIENT"]
    yield "ACL_TABLE", name, {"type": "CTRLPLANE", "stage": "ingress", "services": services, "policy_desc": name}
    for number, source in enumerate(sources, 1):
        fields: dict[str, object] = {"PRIORITY": 10_000 - number, source_field: source, "PACKET_ACTION": "ACCEPT"}
        yield "ACL_RULE", f"{name}|RULE_{number}", fields if built_in else fields | {"L4_DST_PORT": port}
