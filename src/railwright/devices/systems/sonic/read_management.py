"""The management services of a SONiC switch, as its start-up scripts derive them from the tables."""

import re
from collections.abc import Iterator
from dataclasses import replace
from ipaddress import IPv4Address
from pathlib import PurePosixPath

from railwright.devices.model import TRAPS, Management, Service
from railwright.devices.systems.ranges import expand
from railwright.devices.systems.sonic.control_plane import ControlPlane
from railwright.devices.systems.sonic.read_interfaces import addresses
from railwright.devices.systems.sonic.tables import ABSENT, Row, Tables

REST_SERVER, RESTAPI, GNMI, TELEMETRY, SNMP = "REST server", "restapi", "gNMI", "telemetry", "SNMP"
FEATURES = {REST_SERVER: "mgmt-framework", RESTAPI: "restapi", GNMI: "gnmi", TELEMETRY: "telemetry", SNMP: "snmp"}
"""The container that runs each service."""
_GNMI_PORTS = (8080, 50051, 50052)
"""The start-up script's default, and those that a config made from a minigraph gets."""
_SIGNS = ("MGMT_INTERFACE", "MGMT_PORT", "MGMT_VRF_CONFIG", "FEATURE", "SSH_SERVER", "GNMI", "TELEMETRY", "REST_SERVER")
_IS_ON = {"enabled": True, "always_enabled": True, "disabled": False, "always_disabled": False}
_PRIVACY = {"priv": True, "authnopriv": False, "noauthnopriv": False}
_LOGINS = {"cert": False, "jwt": False, "password": True, "user": True, "none": True}
"""Whether a way to log in to an API asks for no more than a password."""
_TRAP_TARGETS = ("v1TrapDest", "v2TrapDest", "v3TrapDest")
"""Despite its name, the last is also written as a `trapsink` with a community."""
_RELEASE = re.compile(r"version_(20\d{4})_\d+", re.ASCII)


def read_management(tables: Tables) -> Management | None:
    whole_switch = "PORT" in tables and tables["DEVICE_METADATA"]["localhost"].text("hostname")
    if not whole_switch and not any(sign in tables for sign in _SIGNS):
        return None
    vrf = tables["MGMT_VRF_CONFIG"]["vrf_global"].is_true("mgmtVrfEnabled")
    services, unknown = list(_ssh(tables)), []
    for name, configured, found in (
        (GNMI, tables["GNMI"]["gnmi"], _gnmi(tables, GNMI, "GNMI")),
        (TELEMETRY, tables["TELEMETRY"]["gnmi"], _gnmi(tables, TELEMETRY, "TELEMETRY")),
        (REST_SERVER, tables["REST_SERVER"]["default"], _rest_server(tables)),
        (RESTAPI, None, _restapi(tables)),
        (SNMP, any(tables[table] for table in ("SNMP_COMMUNITY", "SNMP_USER", "SNMP_TRAP_CONFIG")), _snmp(tables)),
    ):
        feature = tables["FEATURE"][FEATURES[name]]
        is_on = feature.choice("state" if "state" in feature.fields else "status", _IS_ON)
        if is_on or (configured and is_on is None):
            services += (replace(service, line=service.line or feature.line) for service in found)
        elif is_on is None and (feature or ("FEATURE" not in tables and name in (GNMI, REST_SERVER, SNMP))):
            unknown.append(name)
    if any(service.kind == "gnmi" for service in services) and GNMI in unknown:
        unknown.remove(GNMI)
    is_up = tables["MGMT_PORT"]["eth0"].choice("admin_status", {"up": True, "down": False}) is not False
    address, row = addresses(tables["MGMT_INTERFACE"]).get("eth0", [(None, ABSENT)])[0]
    control_plane = ControlPlane(tables)
    return Management(
        services=tuple(control_plane.filtered(service, vrf) for service in services),
        address=address if is_up else None,
        gateway=row.parsed("gwaddr", IPv4Address),
        vrf="mgmt" if vrf else None,
        unknown=tuple(unknown),
        remote_accounts=any(way != "local" for way in tables["AAA"]["authentication"].items("login")),
        names=control_plane.names | _release_names(tables),
        line=row.line,
    )


def _takes_passwords(row: Row, field: str) -> bool:
    return row.parsed(field, lambda ways: max(_LOGINS[way] for way in ways.split(","))) is not False


def _ssh(tables: Tables) -> Iterator[Service]:
    row = tables["SSH_SERVER"]["POLICIES"]
    for port in row.parsed("ports", lambda text: expand(text, 16)) or [22]:
        yield Service(
            kind="ssh",
            name="SSH",
            port=port,
            default_port=22,
            encrypted=True,
            passwords=row.is_true("password_authentication", default=True),
            alternative="SSH keys",
            line=row.line,
            lines={"port": row.line_of("ports"), "passwords": row.line_of("password_authentication")},
        )


def _with_certificate(service: Service, certificates: Row) -> Service:
    """A server with no certificate of its own makes a temporary one."""
    path = certificates.text("server_crt") if certificates.text("server_key") else ""
    return replace(
        service,
        encrypted=True,
        certificate="named" if path else "self-signed",
        certificate_name=PurePosixPath(path).stem,
        lines={**service.lines, "certificate": certificates.line_of("server_crt") or service.line},
    )


def _gnmi(tables: Tables, name: str, table: str) -> Iterator[Service]:
    row, certificates = tables[table]["gnmi"], tables[table]["certs"] or tables["DEVICE_METADATA"]["x509"]
    port = row.number("port") if row else _GNMI_PORTS[0]
    needs_certificate = row.is_true("client_auth") and bool(certificates.text("ca_crt"))
    service = Service(
        kind="gnmi",
        name=name,
        port=port,
        default_port=port if port in _GNMI_PORTS else _GNMI_PORTS[0],
        encrypted=False,
        confined=bool(row.choice("vrf", {"mgmt": True, "default": False})),
        passwords=_takes_passwords(row, "user_auth") and not needs_certificate,
        alternative="client certificates",
        line=row.line,
        lines={"port": row.line_of("port"), "passwords": row.line_of("client_auth")} if row else {},
    )
    yield _with_certificate(service, certificates) if certificates else service


def _rest_server(tables: Tables) -> Iterator[Service]:
    row = tables["REST_SERVER"]["default"]
    service = Service(
        kind="rest",
        name=REST_SERVER,
        port=row.number("port") or 443,
        default_port=443,
        passwords=_takes_passwords(row, "client_auth"),
        alternative="client certificates",
        line=row.line,
        lines={"port": row.line_of("port"), "passwords": row.line_of("client_auth")} if row else {},
    )
    service = _with_certificate(service, row if row.text("server_crt") else tables["DEVICE_METADATA"]["x509"])
    yield replace(service, lines={name: line for name, line in service.lines.items() if line})


def _restapi(tables: Tables) -> Iterator[Service]:
    row, certificates = tables["RESTAPI"]["config"], tables["RESTAPI"]["certs"]
    service = Service(kind="rest", name=RESTAPI, port=8081, default_port=8081, passwords=False, line=row.line)
    if certificates:
        yield _with_certificate(service, certificates)
    if row.is_true("allow_insecure"):
        yield replace(service, port=8090, default_port=8090, encrypted=False, line=row.line_of("allow_insecure"))


def _snmp(tables: Tables) -> Iterator[Service]:
    """With neither table, the communities are in snmp.yml, which the file does not show."""
    users = list(tables["SNMP_USER"].values())
    clear = [*tables["SNMP_COMMUNITY"].values(), *(row for row in users if not row.choice("SNMP_USER_TYPE", _PRIVACY))]
    listeners = tables["SNMP_AGENT_ADDRESS_CONFIG"]
    for key, row in listeners.items():
        if key.split("|")[1:2] not in ([], [""], ["161"]):
            row.reject()
    yield Service(
        kind="snmp",
        name=SNMP,
        port=161,
        default_port=161,
        encrypted=not clear if clear or users else None,
        confined=bool(listeners) and all(key.endswith("|mgmt") for key in listeners),
        line=next((row.line for row in clear + users), 0),
    )
    targets = {key: row for key, row in tables["SNMP_TRAP_CONFIG"].items() if key in _TRAP_TARGETS}
    if targets:
        line, names = min(row.line for row in targets.values()), dict.fromkeys(targets, "")
        yield Service(kind="snmp", name=TRAPS, encrypted=False, confined=True, line=line, names=names)


def _release_names(tables: Tables) -> dict[str, str]:
    """What tells which keys a fix may add. A saved config names its release only as its database's version."""
    names = {}
    if match := _RELEASE.fullmatch(tables["VERSIONS"]["DATABASE"].text("VERSION")):
        names["release"] = match[1]
    if "REST_SERVER" in tables:
        names["has REST_SERVER"] = "yes"
    if "password_authentication" in tables["SSH_SERVER"]["POLICIES"].fields:
        names["has password_authentication"] = "yes"
    return names
