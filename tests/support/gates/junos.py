"""Junos: filters on the loopback and the management port. On Evolved, the loopback's do not cover the port."""

import copy
import re
import shlex
from ipaddress import IPv4Network

from support.gates import KEY, PLACEHOLDER, Gate, management_port, port_answers, some
from support.gates.paths import Tree

_PORTS = {"ssh": 22, "telnet": 23, "http": 80, "https": 443}
_BINDINGS = ["input GUARD", "input GUARD", "input-list [ FIRST GUARD ]"]
_GRPC = "extension-service request-response grpc"
_SERVERS = {
    "netconf ssh": ("netconf", 830),
    "rest http": ("rest", 3000),
    "rest https": ("rest", 3443),
    f"{_GRPC} clear-text": ("gnmi", 32767),
    f"{_GRPC} ssl": ("gnmi", 32767),
}


class Switch(Gate):
    def __init__(self, text):
        self._candidate = Tree()
        for _ in self.paste(text.splitlines()):
            pass
        self._certificates = {path: self._certificates_of(path) for path in _SERVERS}

    def paste(self, lines):
        """The operator commits after each fix."""
        for line in [*lines, "commit"]:
            if not line.strip() or line.startswith("#") or PLACEHOLDER.search(line):
                continue
            verb, *words = shlex.split(line)
            if verb == "set":
                path, values = (
                    (words[: words.index("[")], words[words.index("[") + 1 : -1])
                    if "[" in words
                    else (words[:-1], words[-1:])
                )
                for value in values:
                    self._candidate.put([*path, value])
            elif verb == "delete":
                self._candidate.remove(words)
            elif verb == "insert":
                self._insert(words)
            else:
                assert verb == "commit", line
                self._root = copy.deepcopy(self._candidate)
                yield line

    def _insert(self, words):
        side = "before" if "before" in words else "after"
        *path, name = words[: words.index(side)]
        node = self._candidate.at(*path)
        order = [each for each in node if each != name]
        order.insert(order.index(words[-1]) + (side == "after"), name)
        for each in order:
            node[each] = node.pop(each)

    def ways_in(self, source):
        root = self._root
        port = "re0:mgmt-0" if root.has("interfaces re0:mgmt-0") else "em0"
        has_instance = root.has("system management-instance")
        routes = root.at("routing-instances mgmt_junos") if has_instance else root
        gateway = routes.value("routing-options static route 0.0.0.0/0 next-hop")
        ways = set(self._ways_in(source, ["lo0"], "default"))
        if port_answers(root.value(f"interfaces {port} unit 0 family inet address"), gateway, source):
            on_the_way = [port, "lo0"] if port == "em0" else [port]
            ways |= set(self._ways_in(source, on_the_way, "mgmt_junos" if has_instance else "default"))
        return ways

    def _ways_in(self, source, interfaces, instance):
        services = self._root.at("system services")

        def reaches(path, default_port):
            port = int(services.value(f"{path} port", default_port))
            return services.has(path) and all(self._passes(each, source, port) for each in interfaces)

        if reaches("ssh", 22):
            yield from self._accounts(keys=True, passwords=not services.has("ssh no-passwords"))
        if reaches("telnet", 23):
            yield from self._accounts(keys=False, passwords=True)
        for path, (api, default_port) in _SERVERS.items():
            is_here = services.value(f"{path.rpartition(' ')[0]} routing-instance", instance) == instance
            if is_here and reaches(path, default_port) and self._certificates_of(path) <= self._certificates[path]:
                yield api

    def _certificates_of(self, path):
        return {key for key in self._root.at("system services", path) if re.search("certificate|mutual", key)}

    def _accounts(self, keys, passwords):
        system = self._root.at("system")
        root_login = system.value("services ssh root-login", "deny-password") if keys else "deny"
        secrets = system.at("root-authentication")
        if (root_login != "deny" and "ssh-ed25519" in secrets) or (root_login == "allow" and passwords):
            yield "login root"
        if passwords and system.has("tacplus-server"):
            yield from ("login remote", "configure remote")
        for name, user in system.at("login user").items():
            secrets = user.at("authentication")
            if (keys and "ssh-ed25519" in secrets) or (passwords and "encrypted-password" in secrets):
                yield f"login {name}"
                if user.value("class") == "super-user" or system.has(
                    f"login class {user.value('class')} permissions all"
                ):
                    yield f"configure {name}"

    def _passes(self, interface, source, port):
        """What no term accepts is discarded."""
        binding = self._root.at(f"interfaces {interface} unit 0 family inet filter")
        names = list(binding.at("input-list")) or list(binding.at("input"))[-1:]
        for name in names:
            for term in self._root.at(f"firewall family inet filter {name} term").values():
                if _matches(term.at("from"), source, port) and not term.has("then next"):
                    return not (term.has("then discard") or term.has("then reject"))
        return not names


def _matches(match, source, port):
    ports = [_PORTS.get(word) or int(word) for word in match.at("destination-port")]
    sources = [IPv4Network(word) for word in match.at("source-address")]
    return (
        "tcp-established" not in match
        and "tcp" in (match.at("protocol") or ["tcp"])
        and (not ports or port in ports)
        and (not sources or any(source in each for each in sources))
    )


def varied(rng):
    address, gateway = management_port(rng)
    port, has_instance = rng.choice(["re0:mgmt-0", "em0"]), rng.random() < 0.5
    routes = "routing-instances mgmt_junos routing-options" if has_instance else "routing-options"
    refused = rng.choice(["10.0.0.0/8", "172.16.0.0/24"])
    term = "firewall family inet filter GUARD term"
    lines = [
        "version 23.4R2-S3.9-EVO" if port != "em0" else "version 21.4R3.15",
        "system host-name leaf0",
        "system root-authentication encrypted-password HASH",
        "system login user admin class super-user",
        *rng.choice(
            [
                ["system login user admin authentication encrypted-password HASH"],
                [f'system login user admin authentication ssh-ed25519 "ssh-ed25519 {KEY}"'],
                [],
            ]
        ),
        *some(rng, "system services ssh", share=0.85),
        *some(rng, "system services ssh root-login allow", "system tacplus-server 192.0.2.49 secret HASH", share=0.25),
        *some(
            rng, "system services telnet", *(f"system services {path}" for path in _SERVERS if not path.endswith("ssl"))
        ),
        *some(rng, "snmp community hunter2 authorization read-only", "snmp trap-group hunter2 targets 172.16.0.20"),
        "interfaces et-0/0/0 unit 0 family inet address 10.0.0.0/31",
        has_instance and "system management-instance",
        address and f"interfaces {port} unit 0 family inet address {address}",
        gateway and f"{routes} static route 0.0.0.0/0 next-hop {gateway}",
        *some(rng, f"{term} in from source-address 172.0.0.0/8"),
        f"{term} in from protocol tcp",
        f"{term} in from destination-port [ {rng.choice(['ssh telnet 830 3000 3443 32767', 'ssh', 'telnet 3000'])} ]",
        f"{term} in then accept",
        *some(rng, f"{term} rest then discard"),
        "firewall family inet filter FIRST term replies from tcp-established",
        *some(rng, "firewall family inet filter FIRST term high from destination-port 50020"),
        "firewall family inet filter FIRST term high from protocol tcp",
        f"firewall family inet filter FIRST term high from source-address {refused}",
        "firewall family inet filter FIRST term high then discard",
        *some(rng, *(f"interfaces {name} unit 0 family inet filter {rng.choice(_BINDINGS)}" for name in ("lo0", port))),
    ]
    return "".join(f"set {line}\n" for line in lines if line)
