"""The EOS commands of the management plane: logins, APIs, SNMP and accounts."""

from railwright.devices.systems.ios import access_lists, snmp
from railwright.devices.systems.ios.grammar import Block, Grammar, Rule, each

_ACCESS = r"ip access-group (\S+)(?: in)?"
_VRF_ACCESS = each(r"ip access-group ((\S+) vrf (\S+))(?: in)?")
_IPV6_ACCESS = r"ipv6 access-group \S+(?: vrf \S+)?(?: in)?"
_METHOD = "(?:public-key|password|keyboard-interactive|multi-factor)"
_IN_VRF = each(r"vrf (\S+)", Grammar(_IPV6_ACCESS, shutdown="shutdown", access=_ACCESS))
_LOGIN = Grammar(
    _IPV6_ACCESS,
    "(?:cipher|key-exchange|mac|hostkey (?:server|client)|rekey (?:frequency|interval)) ...",
    "(?:idle-timeout|connection (?:limit|per-host)|client-alive (?:interval|count-max)|login timeout|qos dscp) #",
    r"session-limit(?: per-host)? #|log-level \w+|logging target system|compression \w+|fips restrictions",
    "authentication empty-passwords (?:auto|deny)|verify dns|hostkey client strict-checking",
    shutdown="shutdown",
    port="server-port #",
    methods=f"authentication (?:protocol|mode) ({_METHOD}(?:[ ,]{_METHOD})*)",
    access=_ACCESS,
    vrf_access=_VRF_ACCESS,
    vrf=_IN_VRF,
)
_EAPI = Grammar(
    "protocol unix-socket|protocol http localhost(?: port #)?|protocol https (?:cipher|key-exchange|mac) ...",
    r"default-services|validate-output|session timeout #(?: minutes)?|qos dscp #|log-level \w+",
    r"cors allowed-origin \S+|header csp frame-ancestors ...",
    shutdown="shutdown",
    http="protocol http(?: port #)?",
    https="protocol https(?: port #)?",
    ssl=r"protocol https (?:port # )?ssl profile (\S+)",
    vrf=_IN_VRF,
)
_TRANSPORT = Grammar(
    _IPV6_ACCESS,
    r"(?:authorization|accounting) requests|notification timestamp \S+|qos dscp #|connection limit #",
    "authentication username priority ...",
    shutdown="shutdown",
    port="port #",
    ssl=r"ssl profile (\S+)",
    vrf=r"vrf (\S+)",
    access=_ACCESS,
)
_API = Grammar(
    "provider eos-native|operation set persistence",
    transport=each(r"transport ((?:grpc|ssh|https) \S+)", _TRANSPORT),
)
_SSL = Grammar(
    r"tls versions ...|cipher v1\.\d \S+|cipher-list \S+|fips restrictions|crl \S+|revocation (?:crl|ocsp) ...",
    "chain certificate ...|trust certificate (?:requirement|policy) ...|diffie-hellman parameters ...",
    certificate=r"certificate (?:auto-certificate )?(\S+)(?: key \S+)?",
    trust=each(r"trust certificate (\S+)"),
)
_SECURITY = Grammar(
    "entropy source ...|password (?:minimum length #|encryption-key common|encryption reversible ...)",
    Block(r"password policy \S+", Grammar(r"(?:minimum|maximum) \w+ #")),
    Block(r"session shared-secret profile \S+", Grammar("secret ...")),
    ssl=each(r"ssl profile (\S+)", _SSL),
)
_CONTROL_PLANE = Grammar(_IPV6_ACCESS, "tcp mss ceiling ...", access=_ACCESS, vrf_access=_VRF_ACCESS)
_SOURCE = r"(?: vrf \S+)? (?:source|local)-interface \S+(?: vrf \S+)?"

HARMLESS: tuple[str | Block, ...] = (
    "aaa accounting (?:commands|exec|system|dot1x) ...",
    "aaa authentication (?:enable|dot1x|login console) ...",
    "aaa authentication policy (?:on-(?:failure|success) log|lockout ...|local allow-nopassword-remote-login)",
    r"aaa authorization (?:serial-console|config-commands|dynamic ...|(?:exec|commands \S+) console ...)",
    Block(r"aaa group server \S+ \S+", Grammar("server ...")),
    "dot1x (?:system-auth-control|dynamic-authorization|protocol (?:lldp|bpdu) bypass)",
    "enable (?:password|secret) ...",
    "(?:radius|tacacs)-server (?:host|key|timeout|retransmit|deadtime|attribute|qos|tls|policy) ...",
    "radius-server dynamic-authorization ...",
    f"ip (?:ssh client|http client|ftp client|tftp client|telnet client|radius|tacacs){_SOURCE}",
    "snmp-server (?:contact|location|chassis-id|engineID|view|group|enable traps|ifmib|qos dscp|notification) ...",
    rf"snmp-server{_SOURCE}|snmp-server ipv6 access-list ...",
    r"snmp-server user \S+ \S+ remote \S+(?: udp-port #)? v3 ...",
    Block("management console", Grammar("idle-timeout #")),
    Block("management accounts", Grammar(r"password policy \S+")),
    Block("management defaults", Grammar(r"secret hash \w+")),
    Block("management cvx", Grammar(r"shutdown|server host \S+|source-interface \S+|vrf \S+|heartbeat-\w+ #")),
    # These only choose what telemetry and support files hold.
    Block("management (?:api models|tech-support)"),
    # What another daemon runs is not known, and it may listen.
    Block(r"daemon \S+", Grammar("shutdown")),
)
RULES: dict[str, str | Rule] = {
    "user": each("username (.+)"),
    "root": "aaa root (secret|nopassword) ...",
    "authentication": each(r"aaa authentication login (?!console)(\S+) ((?:group \S+|local)(?: group \S+| local)*)"),
    "authorization": r"aaa authorization commands (?:\S+ default (.+))",
    "exec_authorization": "aaa authorization exec default (.+)",
    "default_role": r"aaa authorization policy local default-role (\S+)",
    "role": each(r"role (\S+)", access_lists.ENTRIES),
    "ssh": Rule("management ssh", _LOGIN),
    "telnet": Rule("management telnet", _LOGIN),
    "eapi": Rule("management api http-commands", _EAPI),
    "api": each("management api (gnmi|netconf|restconf|gribi)", _API),
    "security": Rule("management security", _SECURITY),
    "control_plane": Rule("(?:system )?control-plane", _CONTROL_PLANE),
    "community": each(r"snmp-server community (\S+)(?: view \S+)?(?: r[ow])?(?: ipv6 \S+)?(?: (\S+))?"),
    "community_user": each(r"snmp-server user (\S+) \S+ v(?:1|2c)"),
    "snmp_user": each(r"snmp-server user (\S+) \S+ v3((?: localized \S+)?(?: auth .*)?)"),
    "snmp_target": snmp.TARGET,
    "snmp_vrf": each(r"snmp-server vrf (\S+)"),
    "snmp_access": each(r"snmp-server ipv4 access-list ((\S+)(?: vrf (\S+))?)"),
    "terminattr": Rule("daemon TerminAttr", Grammar(command="exec (.+)", shutdown="shutdown")),
}
