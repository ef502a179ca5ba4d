"""Junos's management plane: in its own routing instance, behind a filter, with keys and certificates."""

from collections.abc import Iterable

from railwright.design.site import ManagementPlane
from railwright.devices.model import Management, Service
from railwright.devices.systems import drafts
from railwright.devices.systems.drafts import Draft
from railwright.devices.systems.junos.read_management import GRPC
from railwright.devices.systems.junos.words import MANAGEMENT_INSTANCE

SERVICES = "set system services"
CLASS = "no-shell"
_DEFAULT_PORTS = {"ssh": 22, "netconf": 830, "rest": 3443, "gnmi": 32767}
_KEY_KINDS = {"ssh-rsa": "ssh-rsa", "ssh-ed25519": "ssh-ed25519", "ecdsa-sha2": "ssh-ecdsa"}


def class_lines(name: str) -> list[str]:
    """A super-user's rights, less the shell."""
    place = f"set system login class {name}"
    return [f"{place} permissions all", f'{place} deny-commands "start shell"']


def term_lines(term: str, sources: Iterable[object], ports: Iterable[int], protocol: str = "tcp") -> list[str]:
    """Two terms: these sources may reach these ports, and no others may. `term` begins their paths."""
    matching = (f"from protocol {protocol}", f"from destination-port [ {' '.join(map(str, ports))} ]")
    allowing = [f"from source-address {source}" for source in sources]
    if allowing:
        allowing += [*matching, "then accept"]
    return [
        *(f"set {term}allowed {line}" for line in allowing),
        *(f"set {term}refused {line}" for line in (*matching, "then discard")),
    ]


def mutual_lines(service: Service, path: str, authority: str) -> list[str]:
    place = f"{SERVICES} {path} mutual-authentication"
    demand = [f"{place} client-certificate-request require-certificate-and-verify"] if service.kind == "gnmi" else []
    return [f"{place} certificate-authority {authority}", *demand]


def write_management(draft: Draft, management: Management, plane: ManagementPlane, is_evolved: bool) -> None:
    port = "re0:mgmt-0" if is_evolved else "em0"
    draft.add("set system management-instance", *class_lines(CLASS))
    for account in management.accounts:
        draft.add(f"set system login user {account.name} class {CLASS}")
        for key in plane.ssh_keys:
            if kind := next((kind for start, kind in _KEY_KINDS.items() if key.startswith(start)), None):
                draft.add(f'set system login user {account.name} authentication {kind} "{key}"')
            else:
                draft.cannot_express.append(f"Junos takes no SSH key of the kind {key.split()[0]}, so it is left out.")
    if not plane.ssh_keys:
        draft.to_supply.append("An SSH key, in site.management.ssh_keys. Without one, only the console lets anyone in.")
    draft.to_supply.append(
        "A root password, or Junos will not commit: set system root-authentication plain-text-password"
    )
    services = [service for service in management.services if service.kind in _DEFAULT_PORTS]
    if len(services) < len(management.services):
        draft.cannot_express.append("RESTCONF is not written for Junos. Its own REST API is `rest`.")
    for service in services:
        draft.add(*_service(service, plane))
    if any(service.certificate for service in services):
        draft.add(f"set security pki ca-profile {plane.authority} ca-identity {plane.authority}")
        draft.to_supply.append(
            f"Each switch's certificate and key (request security pki local-certificate load certificate-id "
            f"{plane.certificate} …) and the clients' authority (request security pki ca-certificate load ca-profile "
            f"{plane.authority} …)."
        )
    draft.add(*(f"set system ntp server {server} routing-instance {MANAGEMENT_INSTANCE}" for server in plane.ntp))
    for server in plane.syslog:
        draft.add(
            *(
                f"set system syslog host {server} {option}"
                for option in ("any notice", f"routing-instance {MANAGEMENT_INSTANCE}")
            )
        )
    term = "firewall family inet filter MANAGEMENT term "
    route = f"set routing-instances {MANAGEMENT_INSTANCE} routing-options static route 0.0.0.0/0"
    draft.add(
        f"set interfaces {port} unit 0 family inet address {management.address}" if management.address else None,
        f"{route} next-hop {management.gateway}" if management.gateway else None,
        *term_lines(term, drafts.sources(services), [one.port or _DEFAULT_PORTS[one.kind] for one in services]),
        f"set {term}rest then accept",
        "set interfaces lo0 unit 0 family inet filter input MANAGEMENT",
        # On Junos OS Evolved the loopback's filter does not cover the management port.
        f"set interfaces {port} unit 0 family inet filter input MANAGEMENT" if is_evolved else None,
    )


def _service(service: Service, plane: ManagementPlane) -> list[str]:
    if service.kind == "ssh":
        return [f"{SERVICES} ssh root-login deny", f"{SERVICES} ssh no-passwords"]
    if service.kind == "netconf":
        return [f"{SERVICES} netconf ssh port {service.port or _DEFAULT_PORTS['netconf']}"]
    if service.kind == "rest":
        certificate = f"{SERVICES} rest https server-certificate {plane.certificate}"
        port = f"{SERVICES} rest https port {service.port or _DEFAULT_PORTS['rest']}"
        return [port, certificate, *mutual_lines(service, "rest https", plane.authority)]
    return [
        f"{SERVICES} {GRPC} ssl port {service.port or _DEFAULT_PORTS['gnmi']}",
        f"{SERVICES} {GRPC} ssl local-certificate {plane.certificate}",
        f"{SERVICES} {GRPC} ssl use-pki",
        *mutual_lines(service, f"{GRPC} ssl", plane.authority),
        f"{SERVICES} {GRPC} routing-instance {MANAGEMENT_INSTANCE}",
    ]
