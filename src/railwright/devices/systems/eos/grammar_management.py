"""The EOS commands of the management plane: logins, APIs, SNMP and accounts."""

from railwright.devices.systems.ios import access_lists
from railwright.devices.systems.ios.grammar import Block, Grammar, Rule, each

_ACCESS = r"ip access-group (\S+)(?: in)?"
_VRF_ACCESS = each(r"ip access-group ((\S+) vrf (\S+))(?: in)?")
_IN_VRF = each(r"vrf (\S+)", Grammar("ipv6 ...", shutdown="shutdown", access=_ACCESS))
_LOGIN = Grammar(
    "(?:idle-timeout|cipher|key-exchange|mac|hostkey|connection|fips|client-alive|log-level|login|ipv6|qos|rekey|"
    "session-limit|authentication empty-passwords|logging|trusted-ca|compression) ...",
    shutdown="shutdown",
    port="server-port #",
    methods="authentication (?:protocol|mode) (.+)",
    access=_ACCESS,
    vrf_access=_VRF_ACCESS,
    vrf=_IN_VRF,
)
_EAPI = Grammar(
    r"(?:protocol (?:unix-socket|http localhost|https (?:certificate|cipher|key-exchange|mac))|default-services|session|"
    "cors|qos|log-level|header|validate-output) ...",
    shutdown="shutdown",
    http="protocol http(?: port #)?",
    https="protocol https(?: port #)?",
    ssl=r"protocol https (?:port # )?ssl profile (\S+)",
    vrf=_IN_VRF,
)
_TRANSPORT = Grammar(
    "(?:authorization|authentication|notification|qos|ipv6|accounting|listen-addresses|connection) ...",
    shutdown="shutdown",
    port="port #",
    ssl=r"ssl profile (\S+)",
    vrf=r"vrf (\S+)",
    access=_ACCESS,
)
_API = Grammar(
    "(?:provider|transport grpc-tunnel|operation) ...",
    transport=each(r"transport ((?:grpc|ssh|https) \S+)", _TRANSPORT),
)
_SSL = Grammar(
    "(?:tls|cipher|cipher-list|fips|chain|crl|trust certificate (?:requirement|policy)|revocation|diffie-hellman) ...",
    certificate=r"certificate (?:auto-certificate )?(\S+)(?: key \S+)?",
    trust=each(r"trust certificate (\S+)"),
)

HARMLESS: tuple[str | Block, ...] = (
    "(?:aaa|enable|radius-server|snmp-server|tacacs-server) ...",
    Block("aaa group server ...|daemon ...|management (?:accounts|api models|console|cvx|defaults|tech-support)"),
)
RULES: dict[str, str | Rule] = {
    "user": each("username (.+)"),
    "root": "aaa root (secret|nopassword)(?: .*)?",
    "authorization": r"aaa authorization commands (?:\S+ default (.+))",
    "role": each(r"role (\S+)", access_lists.ENTRIES),
    "ssh": Rule("management ssh", _LOGIN),
    "telnet": Rule("management telnet", _LOGIN),
    "eapi": Rule("management api http-commands", _EAPI),
    "api": each("management api (gnmi|netconf|restconf|gribi)", _API),
    "security": Rule("management security", Grammar(Block(".*"), ssl=each(r"ssl profile (\S+)", _SSL))),
    "control_plane": Rule("system control-plane", Grammar(Block(".*"), access=_ACCESS, vrf_access=_VRF_ACCESS)),
    "community": each(r"snmp-server community (\S+)(?: view \S+)?(?: r[ow])?(?: ipv6 \S+)?(?: (\S+))?"),
    "snmp_user": each(r"snmp-server user (\S+) \S+ v3(.*)"),
    "snmp_vrf": each(r"snmp-server vrf (\S+)"),
    "snmp_access": each(r"snmp-server ipv4 access-list ((\S+)(?: vrf (\S+))?)"),
    "terminattr": Rule("daemon TerminAttr", Grammar(Block(".*"), command="exec (.+)", shutdown="shutdown")),
}
