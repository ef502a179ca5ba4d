"""NX-OS: the lists on mgmt0, which know no connections, and on the terminal lines."""

import re
from ipaddress import IPv4Address

from support.gates import KEY, management_port, port_answers, some
from support.gates.command_line import CommandLine

_PORT = ("interface mgmt0",)
_TACACS = IPv4Address("192.0.2.49")


class Switch(CommandLine):
    opens = r"(interface|ip access-list|router|vrf context|policy-map|class-map|line) .*|system qos"

    def __init__(self, text):
        super().__init__(text)
        self._certificates = set(re.findall(r"(?m)^(?:grpc|nxapi) .*certificate.*", text))

    def _add_entry(self, entries, words):
        """A sequence number that is taken is refused."""
        if not (words[0].isdigit() and int(words.split()[0]) in entries):
            super()._add_entry(entries, words)

    def takes(self, words):
        """The port of SSH is set only while it is off."""
        return not (words.startswith("ssh port") and self.last((), "feature ssh", True))

    def ways_in(self, source):
        gateway = self.last(("vrf context management",), r"ip route 0.0.0.0/0 (\S+)")
        vrfs = (
            ["default", "management"]
            if port_answers(self.last(_PORT, r"ip address (\S+)"), gateway, source)
            else ["default"]
        )
        return {way for vrf in vrfs for way in self._ways_in(source, vrf)}

    def _ways_in(self, source, vrf):
        guard = self.last(_PORT, r"ip access-group (\S+) in")

        def reaches(feature, port):
            is_on = self.last((), f"feature {feature}", feature == "ssh")
            return is_on and (vrf == "default" or self.passes(guard, source, int(port)))

        users = {line.split()[1] for line in self.settings[()] if line.startswith("username ")}
        with_password = {name for name in users if self.last((), rf"username {name} password 5 (\S+).*", "!") != "!"}
        with_key = {name for name in users if self.last((), f"username {name} sshkey .*")}
        if self.last((), "aaa authentication login default group .*") and self.passes(
            guard, _TACACS, 40_000, is_reply=True
        ):
            with_password.add("remote")
        if not self.last((), "feature bash-shell"):
            in_bash = {name for name in users if self.last((), rf"username {name} shelltype (\S+)") == "bash"}
            with_password, with_key = with_password - in_bash, with_key - in_bash
        terminal = self.last(("line vty",), r"access-class (\S+) in")
        for feature, port, names in (
            ("ssh", self.last((), r"ssh port (\d+)", 22), with_password | with_key),
            ("telnet", 23, with_password),
        ):
            if reaches(feature, port) and self.passes(terminal, source, int(port)):
                yield from (f"{right} {name}" for name in names for right in ("login", "configure"))
        if reaches("netconf", 830):
            yield "netconf"
        in_vrf = vrf in ("management", self.last((), r"grpc use-vrf (\S+)"))
        if (
            in_vrf
            and reaches("grpc", self.last((), r"grpc port (\d+)", 50051))
            and self._takes_clients("grpc", with_password)
        ):
            yield "gnmi"
        ports = [self.last((), r"nxapi http(?: port (\d+))?")]
        if self._takes_clients("nxapi", with_password):
            ports.append(self.last((), r"nxapi https(?: port (\d+))?", 443))
        if self.last((), r"nxapi use-vrf (\S+)", vrf) == vrf and any(port and reaches("nxapi", port) for port in ports):
            yield "rest"
            if self.last((), "feature restconf"):
                yield "restconf"

    def _takes_clients(self, server, with_password):
        named = {line for line in self.settings[()] if line.startswith(server) and "certificate" in line}
        return named <= self._certificates and bool(with_password or any("client" in line for line in named))


def varied(rng):
    address, gateway = management_port(rng)
    return "\n".join(
        [
            "!Command: show running-config\nversion 10.4(3) Bios:version 05.47\nhostname leaf0",
            *some(rng, "no feature ssh", share=0.15),
            *some(
                rng, *(f"feature {name}" for name in ("telnet", "nxapi", "grpc", "netconf", "restconf", "bash-shell"))
            ),
            "username admin password 5 HASH role network-admin",
            *some(rng, f"username admin sshkey ssh-ed25519 {KEY}", "nxapi http port 80", share=0.5),
            *some(rng, "feature bash-shell\nusername admin shelltype bash", share=0.15),
            *some(rng, "username backup password 5 HASH role network-operator", "no nxapi https", share=0.2),
            *some(
                rng, "aaa authentication login default group TACACS", "nxapi use-vrf management", "grpc use-vrf default"
            ),
            *some(
                rng,
                "snmp-server community hunter2 group network-operator",
                "snmp-server host 172.16.0.20 traps version 2c hunter2",
            ),
            "ip access-list WIDE\n  10 permit ip 172.0.0.0/8 any",
            "  20 permit ip 203.0.113.0/24 any\n  30 permit ip 192.0.2.0/24 any",
            "ip access-list PORTS\n  10 permit tcp any any eq 22",
            "  20 permit tcp any any eq 443\n  30 permit tcp any any eq 50051",
            "  40 permit tcp any any established",
            *some(rng, "  50 deny ip any any log"),
            "ip access-list FEW\n  10 permit tcp any any eq telnet\n  20 permit tcp 172.16.0.9/32 any eq 22",
            f"vrf context management\n  ip route 0.0.0.0/0 {gateway}" if gateway else "",
            "interface Ethernet1/1\n  no switchport\n  ip address 10.0.0.0/31\n  no shutdown",
            "interface mgmt0\n  vrf member management",
            f"  ip address {address}" if address else "",
            *some(rng, f"  ip access-group {rng.choice(['WIDE', 'PORTS'])} in"),
            *some(rng, f"line vty\n  access-class {rng.choice(['WIDE', 'PORTS', 'FEW'])} in"),
        ]
    )
