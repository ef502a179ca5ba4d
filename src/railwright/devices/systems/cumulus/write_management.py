"""A hardened management plane in NVUE."""

from collections.abc import Sequence

from railwright.design.site import ManagementPlane
from railwright.devices.filters import ANYWHERE, TCP
from railwright.devices.model import Management, Service
from railwright.devices.systems import drafts
from railwright.devices.systems.cumulus.commands_firewall import own_list
from railwright.devices.systems.cumulus.firewall import DOS, WHITELIST
from railwright.devices.systems.cumulus.read_management import API_PORT, FACTORY_USER, GNMI_PORT
from railwright.devices.systems.cumulus.script import Script

SERVERS = {"ssh": "system ssh-server", "rest": "system api", "gnmi": "system gnmi-server"}
_DEFAULT_PORTS = {"ssh": 22, "rest": API_PORT, "gnmi": GNMI_PORT}


def write_management(script: Script, management: Management, plane: ManagementPlane) -> None:
    release = script.release
    script.section("Management")
    script.set("interface eth0", "type eth", f"{release.vrf} mgmt")
    if management.address:
        script.lines.append(f"nv unset interface eth0 {'ipv4 dhcp-client' if release.minor >= 15 else 'ip address'}")
        script.set(f"interface eth0 {release.ip}", f"address {management.address}")
    if management.gateway:
        script.set(f"interface eth0 {release.ip}", f"gateway {management.gateway}")
    for account in management.accounts:
        _write_account(script, account.name, "system-admin" if account.shell else "nvue-admin", plane.ssh_keys)
    script.to_supply.append(f"A new password for the factory's account `{FACTORY_USER}`, which has sudo.")
    if release.has_firewall:
        script.set("system control-plane acl", f"{DOS} inbound", f"{WHITELIST} inbound")
    if script.has("SSH and API settings"):
        if all(service.kind != "rest" for service in management.services):
            script.set("system api", "state disabled")
        for service in management.services:
            _write_service(script, service, management, plane)
    for server in plane.ntp:
        if release.minor >= 15:
            script.set("system ntp", f"server {server} iburst enabled")
        else:
            script.set("service ntp mgmt", f"server {server} iburst on")
    if plane.ntp and release.minor >= 15:
        script.set("system ntp", "vrf mgmt")
    for server in plane.syslog:
        if release.minor >= 13:
            script.set("system syslog", f"server {server} vrf mgmt")
        else:
            script.set("service syslog mgmt", f"server {server} port 514")


def _write_account(script: Script, name: str, role: str, keys: Sequence[str]) -> None:
    path = f"system aaa user {name}"
    if name != FACTORY_USER:
        script.set(path, f"role {role}")
    for number, key in enumerate(keys, 1):
        kind, data, *_ = key.split()
        script.set(f"{path} ssh authorized-key key{number}", f"type {kind}", f"key {data}")
    if not keys:
        script.to_supply.append(
            "An SSH key in site.management.ssh_keys. SSH refuses passwords, so without one only the console gets in."
        )


def _write_service(script: Script, service: Service, management: Management, plane: ManagementPlane) -> None:
    if service.kind not in SERVERS:
        script.cannot_express.append(f"Cumulus Linux has no {service.name} server.")
        return
    if service.kind == "gnmi" and not script.has("the gNMI server"):
        return
    path, port = SERVERS[service.kind], service.port or _DEFAULT_PORTS[service.kind]
    script.set(path, "state enabled", f"port {port}")
    if service.kind == "ssh":
        script.set(path, "vrf mgmt", "permit-root-login disabled")
        if not service.passwords and script.has("key-only SSH"):
            script.set(path, "pka-only enabled")
    else:
        if management.address:
            script.set(path, f"listening-address {management.address.ip}")
        if service.certificate_name and script.has("API certificates"):
            script.set(path, f"certificate {service.certificate_name}")
            script.to_supply.append(
                "Each switch's certificate and key, before applying: "
                f"`nv action import system security certificate {service.certificate_name} uri-bundle URL`."
            )
        if not service.passwords and script.has("client certificates"):
            script.set(path, f"mtls ca-certificate {plane.authority}")
            script.to_supply.append(
                "The authority that signs clients' certificates, before applying: "
                f"`nv action import system security ca-certificate {plane.authority} uri URL`."
            )
    if script.has("access lists by TCP port"):
        script.lines += own_list(service.kind, TCP, port, drafts.sources([service]) or [ANYWHERE])
