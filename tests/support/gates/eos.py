"""EOS: the control plane's list in each VRF, each service's own list, and roles."""

import re

from support.gates import KEY, management_port, port_answers, some
from support.gates.command_line import CommandLine

# Those of default-control-plane-acl, as Arista's "Securing Management Services" lists them.
DEFAULT_PORTS = {22, 23, 80, 443, 830, 3333, 6030, 6040, *range(5900, 5911), *range(50_000, 50_101)}
_DEFAULT_PORTS = {"gnmi": 6030, "netconf": 830, "restconf": 6020}
_SSH, _TELNET, _EAPI = ("management ssh",), ("management telnet",), ("management api http-commands",)


class Switch(CommandLine):
    opens = r"(management|interface|role|transport|ip access-list|router|qos profile|daemon) .*|system control-plane"
    opens += r"|vrf \S+|ssl profile \S+"

    def __init__(self, text):
        super().__init__(text)
        self._files = set(re.findall(r"certificate (\S+)", text))

    def _child(self, mode, word):
        """`vrf` and `ssl profile` open a mode in some places, and are settings in others."""
        names = [
            path[-1].split()[-1] for path in self.settings if path[:-1] == mode and path and path[-1].startswith(word)
        ]
        return names[-1] if names else None

    def ways_in(self, source):
        port = ("interface Management1",)
        port_vrf = self._child(port, "vrf ") or "default"
        route = "ip route " + ("" if port_vrf == "default" else f"vrf {port_vrf} ") + r"0.0.0.0/0 (\S+)"
        paths = [("default", self.last(("interface Ethernet1",), r"ip access-group (\S+) in"))]
        if port_answers(self.last(port, r"ip address (\S+)"), self.last((), route), source):
            paths.append((port_vrf, self.last(port, r"ip access-group (\S+) in")))
        ways = set()
        for vrf, entry_list in paths:
            self._entry_list = entry_list
            ways |= {*self._logins(source, vrf), *self._apis(source, vrf)}
        return ways

    def _reaches(self, source, vrf, port, own_list):
        place = "" if vrf == "default" else f" vrf {vrf}"
        guard = self.last(("system control-plane",), rf"ip access-group (\S+){place} in")
        lists = (guard, self._entry_list, own_list)
        return (guard or port in DEFAULT_PORTS) and all(self.passes(name, source, port) for name in lists)

    def _logins(self, source, vrf):
        for mode, port in ((_SSH, int(self.last(_SSH, r"server-port (\d+)", 22))), (_TELNET, 23)):
            inner, place = (*mode, f"vrf {vrf}"), "" if vrf == "default" else f" vrf {vrf}"
            is_shut = self.last(inner, "shutdown", self.last(mode, "shutdown", mode == _TELNET))
            own_list = self.last(mode, rf"ip access-group (\S+){place} in")
            if not is_shut and self._reaches(source, vrf, port, own_list):
                yield from self._accounts(keys=mode == _SSH, passwords=mode == _TELNET or self._takes_passwords())

    def _takes_passwords(self):
        return self.last(_SSH, "authentication protocol (.*)") != "public-key"

    def _accounts(self, keys, passwords):
        checks = self.last((), "aaa authorization commands all default (.*)")
        starts = self.last((), "aaa authorization exec default (.*)")
        if passwords and self.last((), "aaa root secret .*|aaa root"):
            yield "login root"
        if passwords and self.last((), "aaa authentication login default group .*") and "local" not in (checks, starts):
            yield from ("login remote", "configure remote")
        for name in {line.split()[1] for line in self.settings[()] if line.startswith("username ")}:
            secret = self.last((), rf"username {name}(?: .*)? (secret \S+|nopassword).*", "secret *")
            if (keys and self.last((), f"username {name} ssh-key .*")) or (passwords and secret != "secret *"):
                yield f"login {name}"
                role = self.last((), rf"username {name}(?: .*)? role (\S+).*")
                permits = any(line.endswith("permit command .*") for line in self.settings.get((f"role {role}",), []))
                if not checks or role == "network-admin" or permits:
                    yield f"configure {name}"

    def _is_usable(self, profile, default):
        """Its certificate must be on the switch, and clients must have one from any authority that it trusts."""
        if not profile:
            return default
        lines = self.settings.get(("management security", f"ssl profile {profile}"), [])
        files = {match[1] for line in lines if (match := re.search(r"certificate (\S+)", line))}
        return bool(files) and files <= self._files

    def _apis(self, source, vrf):
        in_vrfs = {path[1][4:] for path in self.settings if path[:-1] == _EAPI and self.last(path, "shutdown") is False}
        if self.last(_EAPI, "shutdown") is False and vrf in (in_vrfs or {"default"}):
            own_list = self.last((*_EAPI, f"vrf {vrf}"), r"ip access-group (\S+)")
            ports = [self.last(_EAPI, "protocol http") and 80]
            if self.last(_EAPI, "protocol https", True) and self._is_usable(
                self.last(_EAPI, r"protocol https ssl profile (\S+)"), True
            ):
                ports.append(int(self.last(_EAPI, r"protocol https port (\d+)", 443)))
            if any(port and self._reaches(source, vrf, port, own_list) for port in ports):
                yield "rest"
        for mode in [path for path in self.settings if len(path) == 2 and path[1].startswith("transport ")]:
            api = mode[0].split()[-1]
            port = int(self.last(mode, r"port (\d+)", _DEFAULT_PORTS[api]))
            is_up = not self.last(mode, "shutdown") and self._is_usable(self._child(mode, "ssl "), True)
            is_here = (self._child(mode, "vrf ") or "default") == vrf
            if is_up and is_here and self._reaches(source, vrf, port, self.last(mode, r"ip access-group (\S+)")):
                yield api


_ACCOUNTS = (
    "username admin privilege 15 role network-admin secret sha512 HASH",
    "username admin privilege 15 secret sha512 HASH",
    "username admin role network-admin nopassword",
    f"username admin privilege 15 role network-admin secret *\nusername admin ssh-key ssh-ed25519 {KEY}",
)
_LISTS = (
    "10 permit ip any any tracked\n   20 permit tcp any any eq ssh telnet www https gnmi netconf-ssh",
    "10 permit tcp 172.16.0.0/12 any eq ssh telnet https\n   20 permit tcp any any eq gnmi\n   30 deny ip any any log",
    "1 permit tcp any any eq ssh gnmi\n   2 deny tcp any any range 1024 65535\n   3 permit ip any any",
    "10 permit tcp any any eq telnet www\n   20 permit tcp any any eq 6020",
)


def varied(rng):
    address, gateway = management_port(rng)
    vrf = rng.choice(["MGMT", "MGMT", "default"])
    place = "" if vrf == "default" else f" vrf {vrf}"
    served = rng.choice(["", f"\n      vrf {vrf}"])
    return "\n".join(
        [
            "! device: leaf0 (DCS-7060X6-64PE, EOS-4.32.1F)\nhostname leaf0",
            rng.choice(_ACCOUNTS),
            *some(rng, "username backup secret sha512 HASH", "aaa root secret sha512 HASH", share=0.25),
            *some(
                rng,
                f"username robot privilege 15 role network-admin secret *\nusername robot ssh-key ssh-ed25519 {KEY}",
            ),
            *some(rng, "aaa authentication login default group tacacs+ local", share=0.2),
            *some(rng, "aaa authorization commands all default local", share=0.2),
            "interface Ethernet1\n   no switchport\n   ip address 10.0.0.0/31\nip routing",
            f"vrf instance MGMT\ninterface Management1\n  {place}\n   {f'ip address {address}' if address else ''}",
            f"ip route{place} 0.0.0.0/0 {gateway}" if gateway else "",
            "ip access-list standard WIDE\n   10 permit 172.0.0.0/8\n   20 permit 203.0.113.0/24",
            "ip access-list standard FEW\n   10 permit host 172.16.0.9",
            f"ip access-list GUARD\n   {rng.choice(_LISTS)}",
            *some(rng, *(f"interface {name}\n   ip access-group GUARD in" for name in _INTERFACES), share=0.25),
            *some(rng, "system control-plane\n   ip access-group GUARD in"),
            *some(rng, "system control-plane\n   ip access-group GUARD vrf MGMT in"),
            *some(
                rng, "management ssh\n   shutdown", "management ssh\n   authentication protocol public-key", share=0.15
            ),
            *some(rng, f"management ssh\n   ip access-group {rng.choice(['WIDE', 'FEW'])}{place} in"),
            *some(rng, "management ssh\n   vrf MGMT\n      no shutdown", "management telnet\n   no shutdown"),
            *some(
                rng,
                "management api http-commands\n   no shutdown",
                "management api http-commands\n   protocol http",
                share=0.6,
            ),
            *some(rng, "management api http-commands\n   no protocol https", share=0.15),
            *some(rng, "management api http-commands\n   vrf MGMT\n      no shutdown"),
            *some(rng, *(f"management api {api}\n   transport {way} own{served}" for api, way in _TRANSPORTS)),
            *some(rng, "snmp-server community hunter2 ro", "snmp-server host 172.16.0.20 version 2c hunter2"),
        ]
    )


_INTERFACES = ("Ethernet1", "Management1")
_TRANSPORTS = (("gnmi", "grpc"), ("netconf", "ssh"), ("restconf", "https"))
