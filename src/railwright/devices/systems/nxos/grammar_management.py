"""The NX-OS commands of the management plane: logins, APIs, SNMP and accounts."""

from railwright.devices.systems.ios import snmp
from railwright.devices.systems.ios.grammar import Block, Grammar, Rule, each

_TERMINAL = "(?:exec-timeout|absolute-timeout|logout-warning|session-limit|terminal (?:length|width)) #"
_CONSOLE = Grammar(_TERMINAL, r"(?:speed|databits|stopbits) #|parity \w+|modem ...")
_VTY = Grammar(_TERMINAL, r"access-class \S+ out|ipv6 access-class \S+ (?:in|out)", access=r"access-class (\S+) in")
_SERVER_GROUP = Grammar(r"server \S+|use-vrf \S+|source-interface(?: \S+)?|deadtime #")
_TRUSTPOINT = Grammar("(?:rsakeypair|eckeypair|revocation-check|enrollment) ...")
# Only network-admin and dev-ops reach the shell, whatever another role's rules say.
_ROLE = Grammar(r"description ...|rule # (?:permit|deny) ...|feature \S+")

HARMLESS: tuple[str | Block, ...] = (
    "aaa accounting default ...|aaa authorization (?:commands|config-commands) ...|aaa user default-role",
    "aaa authentication login (?:console ...|(?:error-enable|ascii-authentication|invalid-username-log))",
    "aaa authentication (?:login (?:default fallback error local|(?:chap|mschap|mschapv2) enable)|rejected ...)",
    Block(r"aaa group server \S+ \S+", _SERVER_GROUP),
    "(?:radius|tacacs|ldap)-server (?:host|key|timeout|retransmit|deadtime|test|directed-request) ...",
    r"ip (?:radius|tacacs|ssh) source-interface \S+(?: vrf \S+)?",
    "login (?:on-(?:success|failure) log|block-for ...)|user max-logins #",
    r"userpassphrase (?:min-length|max-length|default-\w+) ...",
    "password (?:strength-check|secure-mode|prompt username)|fips mode enable",
    "ssh (?:key|kexalgos|macs|ciphers|keytypes|cipher-mode|rekey|idle-timeout|login-attempts|login-gracetime) ...",
    "nxapi (?:ssl (?:protocols|ciphers) ...|idle-timeout #|sandbox)|netconf (?:idle-timeout|sessions) #",
    "grpc gnmi (?:max-concurrent-calls|keepalive-timeout|minimum-sample-interval) #",
    r"xml server (?:timeout #|max-session #|validate \w+)|snmp-server user \S+ use-ipv6acl \S+",
    "snmp-server (?:contact|location|enable traps|source-interface|context|mib|packetsize|counter cache|engineID) ...",
    r"snmp-server (?:globalEnforcePriv|tcp-session(?: auth)?|aaa-user cache-timeout #|user \S+ [\w-]+)",
    r"snmp-server host \S+ (?:use-vrf|filter-vrf|source-interface) ...|snmp-server community \S+ use-ipv6acl \S+",
    r"crypto key param ...|crypto ca (?:import|authenticate) ...",
    Block(r"crypto ca trustpoint \S+", _TRUSTPOINT),
    Block("line console", _CONSOLE),
    Block(r"role (?:feature-group )?name \S+", _ROLE),
    # Cisco's own policies only limit rates. The site's may drop, so the line that applies one is not understood.
    "copp profile (?:strict|moderate|lenient|dense)",
    Block("control-plane", Grammar(r"service-policy input copp-system-(?:p-)?policy\S*")),
    Block("(?:class|policy)-map type control-plane ..."),
)
RULES: dict[str, str | Rule] = {
    "user": each("username (.+)"),
    "remote_login": r"aaa authentication login default (group(?: (?!none\b)\S+)+|local)",
    "vty": Rule("line vty", _VTY),
    "ssh_port": "ssh port #",
    "http": "nxapi http(?: port #)?",
    "https": "nxapi https(?: port #)?",
    "nxapi_vrf": r"nxapi use-vrf (\S+)",
    "nxapi_certificate": r"nxapi certificate (?:trustpoint (\S+)|httpscrt certfile (\S+))",
    "nxapi_clients": "nxapi client certificate authentication(?: (optional|strict|two-step))?",
    "grpc_port": "grpc port #",
    "grpc_vrf": r"grpc use-vrf (\S+)",
    "grpc_certificate": r"grpc certificate (\S+)",
    "grpc_clients": r"grpc client root certificate (\S+)",
    "snmp": "snmp-server protocol enable",
    "community_access": each(r"snmp-server community (\S+) use-(?:ipv4)?acl (\S+)(?: use-ipv6acl \S+)?"),
    "community": each(r"snmp-server community (\S+)(?: ro| rw| group \S+)?"),
    "snmp_user": each(r"snmp-server user (\S+) (?:\S+ )?auth (.*)"),
    "snmp_user_access": each(r"snmp-server user (\S+) use-ipv4acl (\S+)(?: use-ipv6acl \S+)?"),
    "snmp_target": snmp.TARGET,
}
