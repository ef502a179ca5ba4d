"""The NVUE statements that the reader knows, from release 5.4 on. Any other is not understood.

Each line continues the less indented one above it. `a|b` is either word, and `<kind>` any word of that kind. After `=`
comes a value, which replaces the one before it. `~` marks statements that do not bear on the audit, and `...` stands
for all that may follow.
"""

from textwrap import dedent, indent

from railwright.devices.systems.cumulus.keys import compiled

_ON, _OFF = "on|enable|enabled", "off|disable|disabled"
_FLAG = f"{_ON}|{_OFF}"
_STATE = f"enable|state = {_FLAG}"
_IS_OFF = f"enable|state = {_OFF}"


def _under(heading: str, block: str) -> str:
    return f"\n{heading}{indent(dedent(block), '  ')}"


_ADDRESSING = """
    address <prefix>|<ipv4>|<ipv6>|dhcp
    gateway <ipv4>|<ipv6>
    ~ igmp|vrr|vrrp ...
"""
_INTERFACE = f"""
    type = swp|eth|bond|loopback|svi|sub|peerlink
    description = <text>
    vrf|base-interface = <name>
    vlan = <number>
    ip vrf = <name>
    ip ipv4 forward = {_FLAG}
    ipv4 forward = {_FLAG}
    ipv4 dhcp-client {_STATE}
    ipv6 address <ipv6>
    ~ ipv4 arp-timeout = <number>
    ~ ipv4 dhcp-client set-hostname = {_FLAG}
    ~ ip neighbor-discovery ...
    ~ ip ipv6 forward = {_FLAG}
    ip ipv6 enable = {_FLAG}
    ipv6 state = {_FLAG}
    ~ ipv6 autoconf|dhcp-client|forward|gateway|neighbor-discovery|vrr|vrrp ...
    link
      state = up|down
      mtu = <number>
      speed = auto|<speed>
      fec = auto|driver-auto|baser|off|rs
      breakout 1x|2x|4x|8x|disabled|loopback
        ~ lanes-per-port = <number>
      ~ auto-negotiate|fast-linkup = {_FLAG}
      ~ duplex = full
      ~ lanes = <number>
      ~ mac-address = <mac>
      ~ flap-protection {_STATE}
      ~ debounce up|down = <number>
    bond
      member <interfaces>
      ~ mode = lacp|static
      ~ lacp-rate = fast|slow
      ~ lacp-bypass = {_FLAG}
      ~ up-delay|down-delay = <number>
      ~ mlag id = <number>|auto
      ~ mlag {_STATE}
    bridge domain <name>
      access|untagged = <number>|auto|none
      vlan <vlans>|all
      ~ learning = {_FLAG}
      ~ stp ...
    acl <name> inbound|outbound control-plane
    qos
      pfc|link-pause|mapping|congestion-control|egress-scheduler|egress-shaper profile = <name>
      pfc-watchdog {_STATE}
      ~ remark profile = <name>
      ~ headroom lossy extra-threshold = <number>
    router
      adaptive-routing {_STATE}
      ~ adaptive-routing link-utilization-threshold = <number>
      ~ ospf {_IS_OFF}
      ~ pim|ospf6 ...
    ~ evpn multihoming
      uplink = {_FLAG}
      segment {_STATE}
      segment df-preference|identifier|local-id|mac-address = <word>
    ~ port-security {_IS_OFF}
    ~ dot1x eap|mba = {_OFF}
    ~ neighbor ipv6 ...
    ~ storm-control broadcast|multicast|unknown-unicast = <number>
    ~ latency-measurement|lldp|ptp|sflow|synce|telemetry ...
"""
_LAYER_2 = f"""
    bridge domain <name>
      untagged = <number>|none
      vlan <vlans>
        vni <number>|auto
          ~ flooding|mac-learning ...
        ~ multicast|ptp ...
      ~ type = vlan-aware
      ~ encap = 802.1Q
      ~ ageing|mac-address|vlan-vni-offset = <word>
      ~ svi-force-up {_STATE}
      ~ multicast|stp ...
    ~ mlag
      {_STATE}
      debug|init-delay|mac-address|peer-ip|priority = <word>
      backup <word> vrf = <name>
    evpn
      {_STATE}
      ~ route-advertise default-gateway|nexthop-setting|svi-ip = <word>
      ~ mac-vrf-soo = <word>
      ~ vni <word> rd|route-advertise|route-target ...
      ~ dad|multihoming ...
    nve vxlan
      {_STATE}
      source address = <ipv4>|auto
      ~ port = 4789
      ~ mtu = 9216
      ~ encapsulation|decapsulation dscp action = copy|preserve|derive
      ~ ageing|arp-nd-suppress|mac-learning = <word>
      ~ mlag shared-address = <word>
      ~ flooding ...
"""
_QOS = f"""
    roce
      {_STATE}
      mode = lossless|lossless-single-ipool|lossy|lossy-multi-tc
      cable-length = <number>
    pfc-watchdog polling-interval|robustness = <number>
    pfc <name>
      switch-priority <priorities>
      cable-length|port-buffer|xoff-threshold = <number>
    ~ link-pause <name> cable-length|port-buffer|xoff-threshold = <number>
    pfc|link-pause <name>
      rx|tx = {_FLAG}
      ~ xon-threshold = <number>
    mapping <name>
      trust = l2|l3|both|port
      dscp <dscps> switch-priority = <priority>
      ~ pcp <priorities> switch-priority = <priority>
      ~ port-default-sp = <priority>
    congestion-control <name> traffic-class <priorities>
      ecn = {_FLAG}
      min-threshold|max-threshold|probability = <number>
      ~ red = {_OFF}
    egress-queue-mapping default-global switch-priority <priorities> traffic-class = <priority>
    egress-scheduler <name> traffic-class <priorities>
      mode = dwrr|strict
      bw-percent = <number>
    egress-shaper <name>
      mode = kbps|pps
      port-max-rate = <number>
      traffic-class <priorities>
        max-rate = <number>
        ~ min-rate = <number>
    advance-buffer-config default-global
      ingress-lossless-buffer shared-alpha = <alpha>
      ingress-lossless-buffer shared-bytes = <number>
      ~ ingress-mgmt-buffer|egress-mgmt-buffer|ingress-lossy-buffer|egress-lossy-buffer ...
    ~ traffic-pool <name>
      memory-percent = <number>
      switch-priority <priorities>
    ~ remark <name>
      rewrite = l2
      switch-priority <priorities> dscp|pcp = <number>
"""
_ACL = """
    type = ipv4|ipv6|mac
    rule <number>
      ~ remark = <text>
      action
        permit|deny|recent
        police mode = <word>
        police rate = <number>
        ~ police burst|class = <number>
        ~ log|span|erspan ...
      match ip
        protocol|dscp = <word>
        source-ip|dest-ip = <prefix>|<ipv4>|<ipv6>|ANY
        source-port|dest-port <word>
        tcp|udp source-port|dest-port <word>
        tcp state = established
        tcp flags|mask <name>
        tcp mss|all-mss-except = <word>
        connection-state new|established|related|invalid
        icmp-type|icmpv6-type|ttl = <word>
        extension-header|routing-header type = <word>
        hashlimit|recent-list <name> = <word>
        fragment
"""
_ROUTER = f"""
    adaptive-routing
      {_STATE}
      ~ link-utilization-threshold|profile = <word>
    bgp
      {_STATE}
      autonomous-system = <asn>|leaf|spine|none
      router-id = <ipv4>|none
      ~ graceful-shutdown = {_OFF}
      ~ policy-update-timer|wait-for-install = <word>
      ~ convergence-wait time|establish-wait-time = <number>
      ~ graceful-restart mode|path-selection-deferral-time|restart-time|stale-routes-time = <word>
      ~ queue-limit input|output = <number>
    policy
      prefix-list <name>
        type = ipv4|ipv6
        rule <number>
          action = permit|deny
          match <prefix>|<ipv6>|any min-prefix-len|max-prefix-len = <number>
      community-list|as-path-list <name> rule <number> action = permit|deny
      community-list <name> rule <number> community <word>
      as-path-list <name> rule <number> aspath-exp = <text>
      ~ ext-community-list|large-community-list ...
      route-map <name> rule <number>
        ~ description = <text>
        action deny
        action permit exit-policy
          next-rule
          rule = <number>
          exit <number>
        match
          type = ipv4|ipv6
          ip-prefix-list|community-list|as-path-list = <name>
          ip-prefix-len = <number>
          source-protocol = bgp|connected|static
        set
          weight|local-preference|metric = <number>
          as-path-prepend as = <text>
          community <word>
          community-delete-list = <name>
          ~ ext-community-bw|ext-community-soo|large-community-delete-list|tag|atomic-aggregate = <word>
          ~ ipv6-nexthop-global|ipv6-nexthop-local|ipv6-nexthop-prefer-global = <word>
          ~ large-community <word>
    ~ bfd
      {_STATE}
      offload = <word>
      profile <name> detect-multiplier|min-rx-interval|min-tx-interval|minimum-ttl = <number>
      profile <name> shutdown|passive-mode = {_OFF}
    ~ ospf {_IS_OFF}
    ~ pbr|ptm {_STATE}
    ~ password-obfuscation = {_FLAG}
    ~ pbr map ...
    ~ graceful-restart|igmp|nexthop|nexthop-group|ospf6|pim|vrr|vrrp ...
"""
_SESSION = f"""
    {_STATE}
    type = numbered|unnumbered
    peer-group|update-source = <word>
    remote-as = <asn>|internal|external|auto
    shutdown|passive-mode = {_FLAG}
    password = <text>
    capabilities extended-nexthop = {_FLAG}|auto
    local-as {_STATE}
    local-as asn = <asn>
    ~ local-as prepend|replace = {_FLAG}
    ttl-security {_STATE}
    ttl-security hops = <number>
    ~ description = <text>
    ~ graceful-shutdown = {_OFF}
    ~ enforce-first-as|nexthop-connected-check = {_FLAG}
    ~ multihop-ttl = <number>|auto
    ~ graceful-restart mode = <word>
    ~ timers connection-retry|hold|keepalive|route-advertisement = <number>|auto|none
    ~ bfd {_STATE}
    ~ bfd detect-multiplier|min-rx-interval|min-tx-interval|profile = <word>
    address-family
      ~ ipv6-unicast ...
      ipv4-unicast|l2vpn-evpn
        {_STATE}
        policy inbound|outbound route-map = <name>
        ~ soft-reconfiguration = {_FLAG}
        ~ add-path-tx = off|all-paths|best-per-as
      ~ l2vpn-evpn
        route-reflector-client|nexthop-setting = <word>
        attribute-mod aspath|med|nexthop = {_FLAG}
        aspath allow-my-asn ...
        prefix-limits inbound reestablish-wait|warning-only|warning-threshold = <word>
      ipv4-unicast
        policy inbound|outbound prefix-list|aspath-list = <name>
        aspath allow-my-asn {_STATE}
        aspath allow-my-asn occurrences = <number>
        ~ aspath allow-my-asn origin = {_OFF}
        aspath replace-peer-as = {_FLAG}
        ~ aspath private-as = none
        community-advertise regular = {_FLAG}
        ~ community-advertise extended|large = {_FLAG}
        ~ conditional-advertise {_IS_OFF}
        default-route-origination {_STATE}
        ~ default-route-origination policy = none
        nexthop-setting = auto|self|force
        route-reflector-client = {_FLAG}
        weight = <number>
        prefix-limits inbound
          maximum = <number>|none
          warning-only = {_FLAG}
          ~ reestablish-wait|warning-threshold = <number>
"""
_BGP = f"""
    {_STATE}
    autonomous-system = <asn>|auto|leaf|spine
    router-id = <ipv4>|auto
    dynamic-neighbor listen-range <prefix>|<ipv6> peer-group = <name>
    ~ dynamic-neighbor limit = <number>
    path-selection multipath aspath-ignore = {_FLAG}
    ~ path-selection
      multipath bandwidth|generate-asset = <word>
      routerid-compare = {_FLAG}
      aspath compare-lengths = {_ON}
      med compare-deterministic = {_FLAG}
      med compare-always|missing-as-max = {_OFF}
    ~ rd|soo-source = <word>
    ~ advertisement-delay time = <number>
    ~ route-reflection {_STATE}
    ~ route-reflection cluster-id = <word>
    ~ route-reflection reflect-between-clients = {_ON}
    ~ timers conditional-advertise|connection-retry|hold|keepalive|route-advertisement = <number>|none
    route-export to-evpn route-target <word>
    route-import from-evpn route-target <word>
    address-family
      ~ ipv6-unicast ...
      l2vpn-evpn {_STATE}
      ipv4-unicast
        {_STATE}
        network <prefix> route-map = <name>
        multipaths ebgp = <number>
        ~ multipaths ibgp|compare-cluster-length = <word>
        ~ rib-filter = none
        ~ redistribute kernel|ospf {_IS_OFF}
        ~ advertise-origin|nhg-per-origin
        redistribute connected|static
          {_STATE}
          route-map = <name>
          metric = <number>|auto
        aggregate-route <prefix>
          summary-only = {_FLAG}
          route-map = <name>
          ~ as-set = {_OFF}
        route-export to-evpn
          {_STATE}
          route-map = <name>
          ~ default-route-origination = {_FLAG}
"""
_VIA = """
    via <ipv4>|<ipv6>|blackhole|reject|<name>
      interface <name>
      ~ type = interface|ipv4-address|ipv6-address|blackhole|reject
      ~ flag onlink
      ~ vrf = auto
      ~ bfd ...
"""
_VRF = f"""
    ~ table = <number>|auto
    ~ ptp|dhcp-server-v4|dhcp-server-v6 ...
    ~ router ospf {_IS_OFF}
    ~ router ospf6|pim ...
    ~ router rib ipv6 ...
    ~ router nexthop-tracking ipv4|ipv6 resolved-via-default = {_FLAG}
    ~ router static <ipv6> ...
    ~ router static <prefix> address-family = ipv4-unicast
    ~ router static <prefix> tag = <word>
    ~ router static <prefix> distance <number> tag = <word>
"""
_ROUTING = (
    dedent(_VRF)
    + _under("router static <prefix>", _VIA)
    + _under("router static <prefix> distance <number>", _VIA)
    + _under("router bgp", _BGP)
)
_TENANT = f"""
    evpn
      {_STATE}
      vni <number>
      vlan = <number>|auto
      prefix-routes-only = {_FLAG}
    ~ loopback ip|ipv4|ipv6 address <word>
    ~ router bgp address-family ipv4-unicast route-import from-vrf
      {_STATE}
      list <name>
      route-map = <name>
"""
_SNMP = f"""
    {_STATE}
    listening-address <word>
      vrf = <name>
      port = <number>
    readonly-community|readonly-community-v6 <text> access <word> oid|view = <word>
    username <text> auth-none oid|view = <word>
    username <text> auth-md5|auth-sha <text>
      oid|view = <word>
      encrypt-aes|encrypt-des <text> oid|view = <word>
    ~ auto-refresh-interval|system-contact|system-location|system-name = <text>
    ~ mibs|viewname|trap-cpu-load-average|trap-link-down|trap-link-up|trap-snmp-auth-failures ...
"""
_TRAP = """
    community-password <text> version = 1|2c
    username <text> auth-md5|auth-sha <text>
      engine-id <word> inform = <word>
      encrypt-aes|encrypt-des <text> engine-id <word> inform = <word>
"""
_SYSTEM = f"""
    hostname = <word>
    control-plane
      acl <name> inbound|outbound
      ~ policer <name> rate|burst|state = <word>
      ~ trap <name> state = {_ON}
    api|gnmi-server
      {_STATE}
      port = <number>
      certificate = <word>
      listening-address <word>
      mtls ca-certificate = <word>
      ~ mtls crl = <word>
    ~ api token-expiration|compression = <word>
    ssh-server
      {_STATE}
      port <ports>
      vrf|allow-users|deny-users <word>
      pka-only = {_FLAG}
      permit-root-login = enabled|disabled|prohibit-password|forced-commands-only
      ~ authentication-retries|inactive-timeout|login-record-period|login-timeout|max-sessions = <number>
      ~ max-sessions-per-connection|strict = <word>
      ~ max-unauthenticated session-count|throttle-percent|throttle-start = <number>
      ~ ciphers|host-key-algorithms|kex-algorithms|macs|pubkey-accepted-algorithms|trusted-ca-keys ...
    aaa
      role <word> class <word>
      user <word>
        {_STATE}
        role = <word>
        password|hashed-password = <text>
        ssh authorized-key <word> key|type = <text>
        ssh cert-auth {_STATE}
        ~ ssh cert-auth principals <word>
        ~ spiffe-id <word>
        ~ full-name = <text>
      ldap|radius|tacacs {_STATE}
      ldap|radius|tacacs server|hostname <word>
        ~ ...
      ~ ldap base-dn|bind-dn|filter|map|port|referrals|scope|secret|ssl|timeout-bind|timeout-search|version|vrf ...
      ~ radius auth-type|debug|privilege-level|require-message-authenticator|retransmit|source-ipv4|source-ipv6 ...
      ~ radius statistics|nas-identifier|nas-ip-address|nas-ipv6-address = <word>
      ~ tacacs authentication|authorization|debug-level|exclude-user|source-ip ...
      ~ radius|tacacs accounting|port|secret|timeout|vrf ...
      ~ class <word> action = allow|deny
      ~ class <word> command-path <text> permission = ro|rw|act|all
      ~ authentication-order <number> local|ldap|radius|tacacs
      ~ authentication order|failthrough|restrictions ...
    ~ acl mode = atomic|non-atomic
    ~ config auto-save|backup {_STATE}
    ~ config apply overwrite = all|controlled
    ~ forwarding hash-seed|host-route-preference|profile = <word>
    ~ forwarding ecmp-hash|lag-hash <name> = {_ON}
    ~ forwarding ecmp-hash|lag-hash gtp-teid|ingress-interface|ipv6-label|ether-type|vlan = {_OFF}
    ~ forwarding ecmp-weight-normalisation|programming ...
    ~ global anycast-id|anycast-mac|fabric-id|fabric-mac|system-mac = <word>
    ~ global arp|icmp|l3svd|nd|reserved|svi-force-up ...
    ~ link flap-protection ...
    ~ maintenance mode|ports = {_OFF}
    ~ security alerts|encryption|fips|ima|password-hardening ...
    ~ docker {_STATE}
    ~ docker vrf = <name>
    ~ cli|contact|counter|date-time|dns|events|lldp|location|log|message|ntp|packages|port-mirror|reboot ...
    ~ serial-console|sflow|synce|syslog|tech-support|telemetry|timezone|wjh ...
"""
_OTHERS = f"""
    ~ service control|dhcp-relay|dhcp-relay6|dhcp-server|dhcp-server6|dns|lldp|ntp|ptp|synce|syslog|telemetry ...
    ~ platform ps-redundancy|pulse-per-second ...
    ~ platform transceiver <word> temperature setpoint = <number>
    ~ maintenance unit <name>
      mode = {_OFF}
      interfaces|protocols = <word>
"""

GRAMMAR = compiled(
    dedent(_LAYER_2)
    + dedent(_OTHERS)
    + _under("interface <interfaces>", _INTERFACE)
    + _under("interface <interfaces> ip|ipv4", _ADDRESSING)
    + _under("qos", _QOS)
    + _under("acl <name>", _ACL)
    + _under("router", _ROUTER)
    + _under("vrf default|<name>", _ROUTING)
    + _under("vrf default router bgp neighbor <interfaces>", _SESSION)
    + _under("vrf default router bgp peer-group <name>", _SESSION)
    + _under("vrf <name>", _TENANT)
    + _under("~ vrf <name> router bgp neighbor|peer-group <interfaces>", _SESSION)
    + _under("system", _SYSTEM)
    + _under("system|service snmp-server", _SNMP)
    + _under("system|service snmp-server trap-destination <word>", _TRAP)
    + _under("system|service snmp-server trap-destination <word> vrf <name>", _TRAP)
)
