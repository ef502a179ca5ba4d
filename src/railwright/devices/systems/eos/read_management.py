"""The management services and accounts of an EOS config."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from railwright.devices.model import Account, Management, Service, ServiceKind
from railwright.devices.systems import values
from railwright.devices.systems.ios import access_lists, interfaces, users
from railwright.devices.systems.ios.snmp import WayIn, snmp_services
from railwright.devices.systems.ios.statements import Statement
from railwright.devices.systems.limits import Budget

_APIS: dict[str, tuple[ServiceKind, str, int]] = {
    "gnmi": ("gnmi", "gNMI", 6030),
    "netconf": ("netconf", "NETCONF", 830),
    "restconf": ("restconf", "RESTCONF", 6020),
    "gribi": ("other", "gRIBI", 9340),
}
_GRPC_ADDRESS = re.compile(r"-grpcaddr[= ](?:([\w-]+)/)?([\d.]*):(\d{1,5})", re.ASCII)


def management(root: Statement, budget: Budget) -> Management | None:
    ports = [one for name, one in root.each("interface").items() if name.startswith("Management")]
    if not (
        ports or root.all("user") or root.all("api") or any(root[key] for key in ("hostname", "ssh", "telnet", "eapi"))
    ):
        return None
    port = next((one for one in ports if one["address"]), ports[0] if ports else Statement())
    vrf = port["vrf"].value
    route = root.named("gateway", f"vrf {vrf} " if vrf else "")
    return Management(
        services=tuple(_Services(root, budget).all()),
        accounts=tuple(_accounts(root, budget)),
        address=interfaces.address(port),
        gateway=values.address(route.arguments[1]) if route else None,
        vrf=vrf or None,
        line=port.line,
    )


class _Services:
    def __init__(self, root: Statement, budget: Budget) -> None:
        self._root, self._budget = root, budget
        self._data_vrfs, self._vrfs = {"default"}, {"default"}
        for name, one in root.each("interface").items():
            self._vrfs.add(vrf := one["vrf"].value or "default")
            if not name.startswith(("Management", "Loopback")):
                self._data_vrfs.add(vrf)

    def all(self) -> Iterator[Service]:
        yield from self._logins()
        yield from self._eapi()
        yield from self._transports()
        yield from self._snmp()
        daemon = self._root["terminattr"]
        match = _GRPC_ADDRESS.search(command := daemon["command"].value)
        if match and daemon["shutdown"].negated and not match[2].startswith("127."):
            encrypted = "-certfile" in command
            service = Service(
                kind="gnmi",
                name="TerminAttr",
                port=int(match[3]),
                usual_port=6042,
                encrypted=encrypted,
                certificate="named" if encrypted else None,
                line=daemon["command"].line,
            )
            yield self._reached(service, {match[1] or "default": ""})

    def _logins(self) -> Iterator[Service]:
        ssh, telnet = self._root["ssh"], self._root["telnet"]
        if vrfs := self._login_vrfs(ssh, on=not ssh["shutdown"]):
            service = Service(
                kind="ssh",
                name="SSH",
                port=int(ssh["port"].value or 22),
                usual_port=22,
                encrypted=True,
                passwords=self._ssh_passwords(),
                alternative="SSH keys",
                line=ssh.line,
                lines=values.set_lines(port=ssh["port"].line, passwords=ssh["methods"].line),
            )
            yield self._reached(service, vrfs)
        if vrfs := self._login_vrfs(telnet, on=telnet["shutdown"].negated):
            service = Service(
                kind="telnet", name="Telnet", port=23, usual_port=23, encrypted=False, passwords=True, line=telnet.line
            )
            yield self._reached(service, vrfs)

    def _ssh_passwords(self) -> bool:
        """Methods joined by a comma must all succeed."""
        methods = self._root["ssh"]["methods"].value.split() or ["password"]
        return any("public-key" not in method for method in methods if method != "multi-factor")

    def _login_vrfs(self, section: Statement, on: bool) -> dict[str, str]:
        """Where it listens, with the access list there. A VRF follows the whole service unless it says otherwise."""
        lists = {"default": section["access"].value} | _vrf_lists(section)
        own = section.each("vrf")
        return {
            vrf: section.named("vrf", vrf)["access"].value or lists.get(vrf, "")
            for vrf in sorted(self._vrfs | set(own))
            if (own[vrf]["shutdown"].negated if vrf in own and own[vrf]["shutdown"].line else on)
        }

    def _eapi(self) -> Iterator[Service]:
        api = self._root["eapi"]
        if not api["shutdown"].negated:
            return
        vrfs = {name: one["access"].value for name, one in api.each("vrf").items() if one["shutdown"].negated}
        plain = Service(kind="rest", name="eAPI", passwords=True, alternative="client certificates", line=api.line)
        if http := api["http"]:
            service = replace(plain, port=int(http.value or 80), usual_port=80, encrypted=False, line=http.line)
            yield self._reached(service, vrfs or {"default": ""})
        if not api["https"].negated:
            port = int(api["https"].value or api["ssl"].value or 443)
            service = replace(plain, port=port, usual_port=443, lines=values.set_lines(port=api["https"].line))
            yield self._reached(self._with_tls(service, api["ssl"]), vrfs or {"default": ""})

    def _transports(self) -> Iterator[Service]:
        for api, section in self._root.each("api").items():
            kind, name, usual_port = _APIS[api]
            for transport, one in section.each("transport").items():
                if one["shutdown"]:
                    continue
                service = Service(
                    kind=kind,
                    name=name,
                    port=int(one["port"].value or usual_port),
                    usual_port=usual_port,
                    encrypted=api == "netconf",
                    passwords=api != "netconf" or self._ssh_passwords(),
                    alternative="SSH keys" if api == "netconf" else "client certificates",
                    line=one.line,
                    lines=values.set_lines(port=one["port"].line),
                    names={"api": api, "transport": transport},
                )
                if one["ssl"] or api == "restconf":
                    service = self._with_tls(service, one["ssl"])
                yield self._reached(service, {one["vrf"].value or "default": one["access"].value})

    def _snmp(self) -> Iterator[Service]:
        root = self._root
        lists = {one.arguments[2] or "default": one.arguments[1] for one in root.each("snmp_access").values()}
        vrfs = [*root.each("snmp_vrf"), *([] if root.named("snmp_vrf", "default").line else ["default"])]
        ways = [WayIn(one.line, False, one.arguments[1]) for one in root.each("community").values()]
        ways += [WayIn(one.line, " priv " in one.arguments[1], "") for one in root.each("snmp_user").values()]
        if vrfs:
            yield from snmp_services(
                ways, lambda service, own: self._reached(service, {vrf: lists.get(vrf, own) for vrf in vrfs})
            )

    def _with_tls(self, service: Service, binding: Statement) -> Service:
        name = binding.arguments[-1] if binding else ""
        profile = self._root["security"].named("ssl", name)
        certificate = profile["certificate"]
        factory = not binding or name.startswith("ARISTA_DEFAULT")
        return replace(
            service,
            encrypted=True,
            certificate="self-signed" if factory else "named" if certificate else None,
            certificate_name=certificate.value,
            passwords=not profile.each("trust"),
            lines={**service.lines, **values.set_lines(certificate=certificate.line or binding.line)},
            names={**service.names, "ssl": name if profile else ""},
        )

    def _reached(self, service: Service, vrfs: Mapping[str, str]) -> Service:
        root, plane = self._root, self._root["control_plane"]
        guards = {"default": plane["access"].value} | _vrf_lists(plane)
        self._budget.spend(len(guards))
        admitted = {
            name: access_lists.admitted(root.named("access_list", name), service, self._budget)
            for name in {"", *vrfs.values(), *guards.values()}
        }
        confined, allowed = True, dict[values.Network, None]()
        for vrf, own in vrfs.items():
            sources = admitted[guards.get(vrf, "")] if admitted[own] is None else admitted[own]
            confined &= sources is not None or vrf not in self._data_vrfs
            allowed |= dict.fromkeys(sources or ())
        return replace(
            service, confined=confined, allowed=tuple(allowed), names={**service.names, "vrfs": " ".join(vrfs)}
        )


def _vrf_lists(section: Statement) -> dict[str, str]:
    return {one.arguments[2]: one.arguments[1] for one in section.each("vrf_access").values()}


def _accounts(root: Statement, budget: Budget) -> Iterator[Account]:
    if enabled := root["root"]:
        yield Account(
            name="root", shell=True, login="password" if enabled.value == "secret" else "open", line=enabled.line
        )
    shells = {name: _role_has_shell(role, budget) for name, role in root.each("role").items()}
    enforced = root["authorization"].value not in ("", "none")
    for name, user in users.read(root).items():
        role = user.roles[-1] if user.roles else ""
        if "shell" in user.options or role == "network-admin":
            shell: bool | None = True
        elif enforced:
            shell = False if role in ("", "network-operator") else shells.get(role)
        else:
            shell = user.options.get("privilege") == "15"
        yield Account(name=name, shell=shell, login=user.login, line=user.line)


def _role_has_shell(role: Statement, budget: Budget) -> bool:
    """The rules are regular expressions from the file, so they are looked at and never run."""
    for action, *words in access_lists.entries(role, budget):
        in_exec = words[0] != "mode" or words[1:2] == ["exec"]
        if in_exec and ("bash" in " ".join(words) or words[-2:] == ["command", ".*"]):
            return action == "permit"
    return False
