"""The management services of a SONiC switch, as its start-up scripts derive them from the tables."""

from collections.abc import Iterator
from dataclasses import replace
from ipaddress import IPv4Address, IPv4Network, IPv6Network
from pathlib import PurePosixPath

from railwright.devices.model import Management, Service
from railwright.devices.systems import values
from railwright.devices.systems.ranges import expand
from railwright.devices.systems.sonic.read_routing import addresses
from railwright.devices.systems.sonic.tables import Row, Tables

REST_SERVER, RESTAPI, GNMI, TELEMETRY, SNMP = "REST server", "restapi", "gNMI", "telemetry", "SNMP"
FEATURES = {REST_SERVER: "mgmt-framework", RESTAPI: "restapi", GNMI: "gnmi", TELEMETRY: "telemetry", SNMP: "snmp"}
"""The container that runs each service."""
_GNMI_PORTS = (8080, 50051, 50052)
"""The start-up script's default, and those that a config made from a minigraph gets."""
_SIGNS = ("MGMT_INTERFACE", "MGMT_PORT", "MGMT_VRF_CONFIG", "FEATURE", "SSH_SERVER", "GNMI", "TELEMETRY", "REST_SERVER")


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
        (SNMP, next(iter((tables["SNMP_COMMUNITY"] or tables["SNMP_USER"]).values()), None), _snmp(tables)),
    ):
        feature = tables["FEATURE"][FEATURES[name]]
        state = feature.text("state") or feature.text("status")
        if state in ("enabled", "always_enabled") or (configured and not state):
            services += (replace(service, line=service.line or feature.line) for service in found)
        elif not state and "FEATURE" not in tables and name in (GNMI, REST_SERVER, SNMP):
            unknown.append(name)
    if any(service.kind == "gnmi" for service in services) and GNMI in unknown:
        unknown.remove(GNMI)
    address, row = addresses(tables["MGMT_INTERFACE"]).get("eth0", (None, None))
    rules = list(_control_plane_rules(tables))
    return Management(
        services=tuple(_filtered(service, rules, vrf) for service in services),
        address=address,
        gateway=row.parsed("gwaddr", IPv4Address) if row else None,
        vrf="mgmt" if vrf else None,
        unknown=tuple(unknown),
        line=row.line if row else 0,
    )


def _ssh(tables: Tables) -> Iterator[Service]:
    row = tables["SSH_SERVER"]["POLICIES"]
    for port in row.parsed("ports", lambda text: expand(text, 16)) or [22]:
        yield Service(
            kind="ssh",
            name="SSH",
            port=port,
            usual_port=22,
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
        usual_port=port if port in _GNMI_PORTS else _GNMI_PORTS[0],
        encrypted=False,
        confined=row.text("vrf") == "mgmt",
        passwords=not needs_certificate and row.text("user_auth") not in ("cert", "jwt"),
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
        usual_port=443,
        passwords=not set(row.text("client_auth", "user").split(",")) <= {"cert", "jwt"},
        alternative="client certificates",
        line=row.line,
        lines={"port": row.line_of("port"), "passwords": row.line_of("client_auth")} if row else {},
    )
    service = _with_certificate(service, row if row.text("server_crt") else tables["DEVICE_METADATA"]["x509"])
    yield replace(service, lines={name: line for name, line in service.lines.items() if line})


def _restapi(tables: Tables) -> Iterator[Service]:
    row, certificates = tables["RESTAPI"]["config"], tables["RESTAPI"]["certs"]
    service = Service(kind="rest", name=RESTAPI, port=8081, usual_port=8081, passwords=False, line=row.line)
    if certificates:
        yield _with_certificate(service, certificates)
    if row.is_true("allow_insecure"):
        yield replace(service, port=8090, usual_port=8090, encrypted=False, line=row.line_of("allow_insecure"))


def _snmp(tables: Tables) -> Iterator[Service]:
    """With neither table, the communities are in snmp.yml, which the file does not show."""
    users = list(tables["SNMP_USER"].values())
    clear = [*tables["SNMP_COMMUNITY"].values(), *(row for row in users if row.text("SNMP_USER_TYPE") != "Priv")]
    listeners = tables["SNMP_AGENT_ADDRESS_CONFIG"]
    yield Service(
        kind="snmp",
        name=SNMP,
        port=161,
        usual_port=161,
        encrypted=not clear if clear or users else None,
        confined=bool(listeners) and all(key.endswith("|mgmt") for key in listeners),
        line=next((row.line for row in clear + users), 0),
    )


def _control_plane_rules(tables: Tables) -> Iterator[tuple[set[str], Row]]:
    """Each rule, with the services that its list guards."""
    for key, row in tables["ACL_RULE"].items():
        acl = tables["ACL_TABLE"][key.partition("|")[0]]
        if acl.text("type").upper() == "CTRLPLANE":
            yield set((acl.text("services") or acl.text("services@")).upper().split(",")), _upper_case(row)


def _upper_case(row: Row) -> Row:
    row.fields |= {name.upper(): value for name, value in row.fields.items()}
    return row


def _filtered(service: Service, rules: list[tuple[set[str], Row]], management_vrf: bool) -> Service:
    """Once there is any rule, caclmgrd drops what none accepts. The VRF alone does not stop a service listening."""
    allowed: list[IPv4Network | IPv6Network] = []
    names = dict(service.names)
    for guarded, rule in rules:
        if rule.text("PACKET_ACTION").upper() == "ACCEPT" and _covers(guarded, rule, service):
            source = rule.parsed("SRC_IP" if "SRC_IP" in rule.fields else "SRC_IPV6", values.network)
            allowed.append(source or IPv4Network("0.0.0.0/0"))
            if allowed[-1].version == 4 and _is_for_one_service(guarded, rule):
                names[f"rule {rule.key}"] = str(allowed[-1])
    service = replace(service, names=names)
    if rules and all(network.prefixlen for network in allowed):
        return replace(service, confined=True, allowed=tuple(dict.fromkeys(allowed)))
    return replace(service, confined=service.confined or (None if management_vrf else False))


def _covers(guarded: set[str], rule: Row, service: Service) -> bool:
    if "ANY" in guarded or service.kind.upper() in guarded:
        return True
    ports = rule.parsed("L4_DST_PORT" if "L4_DST_PORT" in rule.fields else "L4_DST_PORT_RANGE", _span)
    return "EXTERNAL_CLIENT" in guarded and service.port is not None and service.port in (ports or ())


def _is_for_one_service(guarded: set[str], rule: Row) -> bool:
    """A fix must not narrow a rule that other services need."""
    return len(guarded) == 1 and "ANY" not in guarded and "L4_DST_PORT_RANGE" not in rule.fields


def _span(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)
