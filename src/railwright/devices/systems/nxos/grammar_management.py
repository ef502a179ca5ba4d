"""The NX-OS commands of the management plane: logins, APIs, SNMP and accounts."""

from railwright.devices.systems.ios.grammar import Block, Grammar, Rule, each

HARMLESS: tuple[str | Block, ...] = (
    "(?:aaa|copp|fips|grpc|login|netconf|nxapi (?:ssl|idle-timeout|sandbox)|password|radius-server|snmp-server|ssh|"
    "tacacs-server|user|userpassphrase|xml) ...",
    Block("(?:aaa group server|control-plane|crypto|line|role|(?:class|policy)-map type control-plane) ..."),
)
RULES: dict[str, str | Rule] = {
    "user": each("username (.+)"),
    "remote_login": "aaa authentication login default (group .*|local)",
    "vty": Rule("line vty", Grammar(Block(".*"), access=r"access-class (\S+) in")),
    "ssh_port": "ssh port #",
    "http": "nxapi http(?: port #)?",
    "https": "nxapi https(?: port #)?",
    "nxapi_vrf": r"nxapi use-vrf (\S+)",
    "nxapi_certificate": r"nxapi certificate (?:trustpoint (\S+)|httpscrt certfile (\S+))",
    "nxapi_clients": "nxapi client certificate authentication(?: (.+))?",
    "grpc_port": "grpc port #",
    "grpc_vrf": r"grpc use-vrf (\S+)",
    "grpc_certificate": r"grpc certificate (\S+)",
    "grpc_clients": r"grpc client root certificate (\S+)",
    "snmp": "snmp-server protocol enable",
    "community_access": each(r"snmp-server community (\S+) use-(?:ipv4)?acl (\S+).*"),
    "community": each(r"snmp-server community (\S+).*"),
    "snmp_user": each(r"snmp-server user (\S+) (?:\S+ )?auth (.*)"),
    "snmp_user_access": each(r"snmp-server user (\S+) use-ipv4acl (\S+).*"),
}
