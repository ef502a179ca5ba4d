"""Remedies for SONiC's management services. Each command takes effect at once, so a way in opens before one closes."""

from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv4Network
from itertools import groupby
from typing import assert_never

from railwright.devices import remedies
from railwright.devices.filters import ANYWHERE
from railwright.devices.model import TRAPS, Management, Service
from railwright.devices.systems import drafts
from railwright.devices.systems.shell import BY_HAND, word
from railwright.devices.systems.sonic.read_management import FEATURES, GNMI, REST_SERVER, RESTAPI, TELEMETRY
from railwright.devices.systems.sonic.releases import REFUSES_PASSWORDS, VALIDATES
from railwright.devices.systems.sonic.write_management import CREDENTIALS, access_list, credentials

_SETTINGS = {GNMI: "GNMI|gnmi", TELEMETRY: "TELEMETRY|gnmi", REST_SERVER: "REST_SERVER|default"}
_CERTIFICATES = {GNMI: "GNMI|certs", TELEMETRY: "TELEMETRY|certs", REST_SERVER: "REST_SERVER|default"}
_SSH = "SSH_SERVER|POLICIES"
_HIGHEST_PRIORITY = 999_999


def put(key: str, fields: Mapping[str, object]) -> str:
    words = (
        f"{name}@ {','.join(value)}" if isinstance(value, list) else f"{name} {value}" for name, value in fields.items()
    )
    return f'sonic-db-cli CONFIG_DB hset "{key}" {" ".join(words)}'


def _delete(key: str) -> str:
    return f'sonic-db-cli CONFIG_DB del "{key}"'


def service_commands(plane: Management, remedy: remedies.ServiceRemedy) -> list[str]:
    """A key that the release's YANG models lack would make the next `config reload FILE` fail."""
    lines, release = list(_commands(plane, remedy)), plane.names.get("release")
    if "has REST_SERVER" in plane.names or not any(_SETTINGS[REST_SERVER] in line for line in lines):
        return lines
    if not release:
        return drafts.held("#", f"see that the switch is older than {VALIDATES}, which refuses this table", lines)
    if release >= VALIDATES:
        return [
            f"# SONiC {release} has no valid setting for this. Turn the server off, and use gNMI:",
            f"# sudo config feature state {FEATURES[REST_SERVER]} disabled",
        ]
    return lines


def _commands(plane: Management, remedy: remedies.ServiceRemedy) -> Iterator[str]:
    service = remedy.service
    name = service.name
    match remedy:
        case remedies.StopService() if name == TRAPS:
            yield from (_delete(f"SNMP_TRAP_CONFIG|{key}") for key in service.names)
            yield "sudo systemctl restart snmp"
        case remedies.StopService() | remedies.UseCertificate() if name == RESTAPI and not service.encrypted:
            yield put("RESTAPI|config", {"allow_insecure": "false"})
        case remedies.StopService() if name in FEATURES:
            yield f"sudo config feature state {FEATURES[name]} disabled"
            return
        case remedies.MoveService(_, port, sources) if port == service.port:
            yield from _open(plane, service, port, sources)
            return
        case remedies.MoveService(_, port, sources) if name in _SETTINGS or service.kind == "ssh":
            lines = [*_open(plane, service, port, sources), _move(plane, service, port)]
            if "drops on all ports" in plane.names and "guarded on all ports" not in service.names:
                yield from drafts.held("#", f"see that no rule of a list for ANY service drops port {port}", lines)
                return
            yield from lines
        case remedies.UseCertificate() | remedies.RefusePasswords() if service.kind == "snmp":
            yield "# Add a user with `sudo config snmp user add NAME Priv RO SHA PASSWORD AES PASSWORD`,"
            yield "# and then remove each community with `sudo config snmp community del`."
            return
        case remedies.RefusePasswords() if service.kind == "ssh":
            yield from _refuse_ssh_passwords(plane)
        case remedies.UseCertificate() | remedies.RefusePasswords() if name in _CERTIFICATES:
            yield from _use_certificates(service, is_for_clients=isinstance(remedy, remedies.RefusePasswords))
        case remedies.ConfineService(_, sources):
            yield from _confine(plane, service, sources)
            return
        case remedies.StopService() | remedies.MoveService() | remedies.UseCertificate() | remedies.RefusePasswords():
            yield f"# config_db.json has no setting that does this for {name}."
            return
        case _:
            assert_never(remedy)
    if name in FEATURES:
        yield f"sudo systemctl restart {FEATURES[name]}"


def _move(plane: Management, service: Service, port: int) -> str:
    if service.kind == "ssh":
        ports = (port if each.port == service.port else each.port for each in plane.services if each.kind == "ssh")
        return put(_SSH, {"ports": ",".join(map(str, ports))})
    if service.kind == "gnmi" and "port" not in service.lines:
        # With a row that lacks this field, the server would begin to ask for certificates.
        return put(_SETTINGS[service.name], {"port": port, "client_auth": "false"})
    return put(_SETTINGS[service.name], {"port": port})


def _open(plane: Management, service: Service, port: int, given: Sequence[IPv4Network]) -> Iterator[str]:
    """Lets those who reach the service reach this port. One that nobody reaches is opened to the management subnet."""
    if not plane.names.get("priorities") or ("guarded on all ports" in service.names and not service.blocked):
        return
    if service.blocked and not plane.address:
        yield "# Add a control-plane ACL rule that accepts its port from the management network."
        return
    sources = list(service.allowed or (ANYWHERE,))
    if given:
        sources = [*given, *(each for each in sources if each.version == 6)]
    elif service.blocked and plane.address:
        sources = [plane.address.network]
    for version in (4, 6):
        listed = access_list(service.kind, port, [each for each in sources if each.version == version])
        yield from (put(f"{table}|{key}", fields) for table, key, fields in listed)


def _refuse_ssh_passwords(plane: Management) -> Iterator[str]:
    line, release = put(_SSH, {"password_authentication": "false"}), plane.names.get("release", "")
    if "has password_authentication" in plane.names or release >= REFUSES_PASSWORDS:
        yield line
        return
    yield "# Set `PasswordAuthentication no` in /etc/ssh/sshd_config, and run `sudo systemctl reload ssh`."
    if not release:
        yield f"# From SONiC {REFUSES_PASSWORDS} on, and on no earlier release, run this instead:"
        yield f"# {line}"


def _use_certificates(service: Service, is_for_clients: bool) -> Iterator[str]:
    files = credentials("switch", "site-ca")
    if not is_for_clients:
        del files["ca_crt"]
    elif service.certificate == "named":
        files = {"ca_crt": files["ca_crt"]}
    yield f"# The site's files go in {CREDENTIALS}, under the names below."
    yield put(_CERTIFICATES[service.name], files)
    if is_for_clients and service.name == REST_SERVER:
        yield put(_SETTINGS[REST_SERVER], {"client_auth": "cert"})
    elif is_for_clients:
        # The server does not start with a row that lacks a port. One that an earlier fix has set must stay.
        if "port" not in service.lines:
            yield f'sonic-db-cli CONFIG_DB hsetnx "{_SETTINGS[service.name]}" port {service.port}'
        yield put(_SETTINGS[service.name], {"client_auth": "true", "user_auth": "cert"})


def _confine(plane: Management, service: Service, sources: Sequence[IPv4Network]) -> Iterator[str]:
    if not sources:
        yield "# Name the management network in the site block, to get the control-plane ACL that confines this."
    elif not plane.names.get("priorities"):
        yield "# The first control-plane rule drops all that none accepts, so this one is for every service."
        yield from _first_list(sources)
    else:
        taken, too_wide = set(plane.names["priorities"].split()), drafts.too_wide(service, sources)
        for _, rules in groupby(too_wide, lambda key: key.partition("|")[0]):
            yield from _narrow(service, list(rules), sources, taken)
        shared = (IPv4Network(source) for name, source in service.names.items() if name.startswith("shared "))
        if not too_wide or any(not any(map(network.subnet_of, sources)) for network in shared):
            yield BY_HAND


def _first_list(sources: Sequence[IPv4Network]) -> Iterator[str]:
    """Its rules count only once the list is there, so they all take effect together."""
    (_, name, fields), *rules = access_list("any", None, sources)
    yield from (put(f"{table}|{key}", rule) for table, key, rule in rules)
    yield put(f"ACL_TABLE|{name}", fields)


def _narrow(service: Service, rules: list[str], sources: Sequence[IPv4Network], taken: set[str]) -> Iterator[str]:
    """The sources take the place of a list's first rule that is too wide, above any that drops. The others go."""
    first, *others = ("ACL_RULE|" + "|".join(map(word, rule.split("|"))) for rule in rules)
    # caclmgrd sorts priorities as text, so one more digit puts a rule just above this one.
    stem = service.names[f"priority {rules[0]}"]
    longer = (f"{stem}{digits}" for digits in range(100) if stem.isascii() and stem.isdecimal() and len(stem) < 6)
    free = [each for each in longer if each not in taken and int(each) <= _HIGHEST_PRIORITY]
    if len(free) < len(sources) - 1:
        yield BY_HAND
        return
    port = {} if service.port in (22, 161) else {"L4_DST_PORT": service.port}
    for priority, source in zip(free, sources[1:], strict=False):
        fields = {"PRIORITY": priority, "SRC_IP": source, "PACKET_ACTION": "ACCEPT"}
        yield put(f"{first.rpartition('|')[0]}|MANAGE_{priority}", fields | port)
    yield put(first, {"SRC_IP": sources[0]} | port)
    yield from map(_delete, others)
