"""Cumulus Linux from 5.9 on: the site's control-plane lists, and then the factory's, which drop unusual ports."""

import copy
import shlex
from ipaddress import IPv4Network

from support.gates import KEY, PLACEHOLDER, Gate, management_port, port_answers, some
from support.gates.paths import Tree

FACTORY = "acl-default-whitelist"
WHITELIST = {22, 8765, 9339}
_APIS = {"rest": ("system api", 8765), "gnmi": ("system gnmi-server", 9339)}


class Switch(Gate):
    def __init__(self, text):
        self._pending = Tree()
        for _ in self.paste([*text.splitlines(), "nv config apply"]):
            pass
        self._certificates = {api: self._certificates_of(path) for api, (path, _) in _APIS.items()}

    def paste(self, lines):
        for line in lines:
            words = [] if PLACEHOLDER.search(line) else shlex.split(line, comments=True)
            if words[:2] == ["nv", "set"]:
                if " ".join(words[:-1]).endswith(
                    ("state", "role", "source-ip", "pka-only", "api port", "gnmi-server port")
                ):
                    self._pending.remove(words[2:-1])
                self._pending.put(words[2:])
            elif words[:2] == ["nv", "unset"]:
                self._pending.remove(words[2:])
            elif words[:3] == ["nv", "config", "apply"]:
                self._root = copy.deepcopy(self._pending)
                yield line

    def ways_in(self, source):
        eth0 = self._root.at("interface eth0")
        settings = eth0.at("ip") or eth0.at("ipv4")
        address = settings.value("address", "dhcp")
        ways = set(self._ways_in(source, "default", "10.0.0.0"))
        if not eth0.has("link state down") and port_answers(address, settings.value("gateway"), source):
            ways |= set(self._ways_in(source, "mgmt", address.partition("/")[0]))
        return ways

    def _ways_in(self, source, vrf, address):
        ssh = self._root.at("system ssh-server")
        is_on = ssh.value("state") != "disabled" and vrf in (ssh.at("vrf") or [vrf])
        if is_on and any(self._passes(source, int(port)) for port in ssh.at("port") or [22]):
            yield from self._accounts(ssh)
        for api, (path, default_port) in _APIS.items():
            server = self._root.at(path)
            is_on = server.value("state") == "enabled" and address in (server.at("listening-address") or [address])
            is_usable = self._certificates_of(path) <= self._certificates[api]
            if is_on and is_usable and self._passes(source, int(server.value("port", default_port))):
                yield api

    def _certificates_of(self, path):
        return {*self._root.at(path, "certificate"), *self._root.at(path, "mtls ca-certificate")}

    def _accounts(self, ssh):
        users, passwords = self._root.at("system aaa user"), ssh.value("pka-only") != "enabled"
        if passwords and self._root.has("system aaa tacacs"):
            yield from ("login remote", "configure remote")
        for name in {*users, "cumulus"} - set(ssh.at("deny-users")):
            user = users.at(name)
            if "ssh" in user or (passwords and (name == "cumulus" or "hashed-password" in user)):
                yield f"login {name}"
                if name == "cumulus" or user.value("role") in ("system-admin", "nvue-admin"):
                    yield f"configure {name}"

    def _passes(self, source, port):
        for name in [*sorted(set(self._root.at("system control-plane acl")) - {FACTORY}), FACTORY]:
            rules = self._root.at(f"acl {name} rule")
            for number in sorted(rules, key=int):
                action = rules[number].at("action")
                if _matches(rules[number].at("match ip"), source, port) and {"permit", "deny"} & set(action):
                    return "deny" not in action
        return port in WHITELIST


def _matches(match, source, port):
    ports, origin = match.at("tcp dest-port"), match.value("source-ip", "ANY")
    return (
        match.value("protocol", "tcp") == "tcp"
        and (not ports or str(port) in ports or (port == 22 and "ssh" in ports))
        and (origin == "ANY" or source in IPv4Network(origin))
    )


def _list(name, port, *rules, step=10):
    yield f"acl {name} type ipv4"
    for number, (action, source) in enumerate(rules, 1):
        rule = f"acl {name} rule {step * number}"
        yield from (f"{rule} match ip protocol tcp", f"{rule} action {action}")
        if port and (source or port != "ssh"):
            yield f"{rule} match ip tcp dest-port {port}"
        if source:
            yield f"{rule} match ip source-ip {source}"
    yield f"system control-plane acl {name} inbound"


def varied(rng):
    address, gateway = management_port(rng)
    wide = ("permit", "172.0.0.0/8"), ("permit", "203.0.113.0/24"), ("permit", "198.51.100.0/24"), ("deny", None)
    lists = [
        _list("guard", 22, *wide),
        _list("all-tcp", "ssh", *wide),
        _list("site", None, *wide),
        _list("api", 8765, *wide[1:]),
        _list("crowded", None, *wide, step=1),
        [*_list("guard", 22, *wide), *_list("everyone", None, ("permit", None))],
    ]
    lines = [
        "system hostname leaf0",
        "interface swp1 ip address 10.0.0.0/31",
        "interface eth0 ip vrf mgmt",
        f"interface eth0 ip address {address}"
        if address
        else rng.choice(["interface eth0 link state down", "interface eth0 ip address dhcp"]),
        gateway and f"interface eth0 ip gateway {gateway}",
        *rng.choice(
            [
                [],
                ["system aaa user ops role system-admin", "system aaa user ops hashed-password HASH"],
                ["system aaa user ops role system-admin", f"system aaa user ops ssh authorized-key one key {KEY}"],
            ]
        ),
        *some(rng, f"system aaa user cumulus ssh authorized-key one key {KEY}", "system ssh-server vrf mgmt"),
        *some(rng, "system ssh-server deny-users cumulus", "system aaa tacacs server 1 host 192.0.2.49", share=0.15),
        *some(rng, "system ssh-server port 22", "system ssh-server port 2222", share=0.2),
        *some(rng, "system api state enabled", "system gnmi-server state enabled", share=0.6),
        *rng.choice([[], [], [], *lists]),
    ]
    return "".join(f"nv set {line}\n" for line in lines if line)
