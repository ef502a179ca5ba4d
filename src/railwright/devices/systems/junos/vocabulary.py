"""Which Junos statements the audit reads, and which it knows to have no bearing. Any other is not understood.

Each line is a pattern of words, inside the line that it is indented under.

    a|b       either word. A line that ends in `|` goes on in the next.
    NUMBER    a value of one of `words.KINDS`. A last value replaces an earlier one, unless `+` makes it a list.
    =a|b      words that replace each other
    word?     a last word that may be left out
    ...       any further words
    ~  ^  -   in front: harmless, modelled, or known to be beyond the model. Else as the line above it.
    ! noun    what a statement in here that is not understood may change. Nothing after `!` means no packet's way.
    @name     the lines of one of BLOCKS
"""

from railwright.devices.lines import Status

MARKS: dict[str, Status] = {"~": "harmless", "^": "modelled", "-": "not understood"}

_SYSTEM = """
host-name NAME
management-instance
root-authentication
    @secrets
login
    class NAME
        permissions|deny-commands|deny-commands-regexps NAME+
        ~idle-timeout|login-alarms|login-tip|deny-configuration|deny-configuration-regexps|cli ...
    user NAME
        class|shell NAME
        authentication
            @secrets
        ~uid|full-name NAME
        ~cli ...
    ~message|announcement|retry-options|password|idle-timeout ...
services
    ssh
        port NUMBER
        root-login allow|deny|deny-password
        no-passwords|no-password-authentication|no-challenge-response
        ~protocol-version v2
        ~no-tcp-forwarding|sftp-server|log-key-changes
        ~connection-limit|rate-limit|max-sessions-per-connection|client-alive-interval|client-alive-count-max NUMBER
        ~ciphers|macs|key-exchange|hostkey-algorithm|hostkey-algorithm-list|fingerprint-hash|rekey ...
    telnet|ftp|finger|xnm-clear-text|xnm-ssl
        @server
    netconf
        ssh|tls
            @server
        ~rfc-compliant|yang-compliant|notification|traceoptions|yang-modules|hello-message|netconf-monitoring ...
    rest|web-management
        http|https
            @server
        control allowed-sources NAME+
        routing-instance NAME
        ~control connection-limit NUMBER
        ~enable-explorer|traceoptions|session ...
    extension-service
        request-response grpc
            clear-text|ssl
                @server
            routing-instance NAME
            ~max-connections NUMBER
        ~traceoptions ...
    http servers server NAME
        @server
        tls
            @server
        grpc ...
    ~dhcp-local-server|dhcp|dns ...
processes
    ~routing enable
    -routing disable ! the routing process being off
    ~NAME enable|traceoptions ...
    ~dhcp-service ...
ddos-protection
    ~global ...
    ~protocols NAME ...
    protocols bgp|arp|bfd|lacp ! a limit on control packets
        ~aggregate burst|bandwidth NUMBER
arp ! an ARP setting
    ~aging-timer|gratuitous-arp-delay NUMBER
    ~passive-learning|purging|gratuitous-arp-on-ifup
ports console|auxiliary
    ~log-out-on-disconnect|insecure|disable
    ~type NAME
authentication-order password|radius|tacplus|ldaps+
radius-server|tacplus-server NAME
    ~NAME ...
~packet-forwarding-options forwarding-profile NAME
~accounting|archival|auto-snapshot|backup-router|commit|configuration-database|
debugger-on-break|debugger-on-panic|default-address-selection|domain-name|domain-search|dump-on-panic|extensions|
internet-options|kernel-replication|license|location|max-configurations-on-flash|max-configuration-rollbacks|
name-server|no-redirects|no-redirects-ipv6|no-multicast-echo|no-ping-record-route|no-ping-time-stamp|ntp|phone-home|
radius-options|schema|static-host-mapping|syslog|tacplus-options|time-zone|
compress-configuration-files|saved-core-files|saved-core-context|export-format ...
~scripts language|op|synchronize ...
"""
_SECRETS = """
encrypted-password|plain-text-password|plain-text-password-value NAME?
ssh-rsa|ssh-ecdsa|ssh-ed25519|ssh-dsa ...
"""
_SERVER = """
port NUMBER
routing-instance|local-certificate|server-certificate|pki-local-certificate NAME
system-generated-certificate
mutual-authentication
    certificate-authority|client-certificate-request|authentication-type NAME
~use-pki|hot-reloading
~connection-limit|rate-limit|client-alive-interval|client-alive-count-max NUMBER
~address|addresses|interface|cipher-list NAME+
"""
_SNMP = """
disable
interface NAME+
community NAME
    clients PREFIX|IPV6 restrict?
    client-list-name NAME
    ~authorization read-only|read-write
    ~view NAME
    ~routing-instance NAME?
client-list NAME PREFIX|IPV6 restrict?
trap-group NAME
    version v1|v2|all
    targets NAME+
    ~categories|destination-port|routing-instance ...
v3
    usm local-engine user NAME ...
    snmp-community NAME ...
    target-parameters NAME
        parameters
            message-processing-model|security-model|security-level|security-name NAME
        ~notify-filter NAME
    target-address NAME
        target-parameters NAME
        ~address|address-mask|port|tag-list|timeout|retry-count|routing-instance NAME
    ~vacm|notify|notify-filter ...
    ~usm remote-engine ...
~name|description|location|contact|view|engine-id|trap-options|traceoptions|routing-instance-access|
filter-duplicates|filter-interfaces|health-monitor|rmon|stats-cache-lifetime|nonvolatile ...
"""
_CHASSIS = """
maximum-ecmp NUMBER
fpc NUMBER
    pic NUMBER
        port NUMBER
            speed|channel-speed SPEED
            unused
            number-of-sub-ports NUMBER
            ~channel-speed disable-auto-speed-detection
        port-range NUMBER NUMBER channel-speed|speed SPEED
        ~tunnel-services ...
    ~traffic-manager buffer-monitor-enable
    ~sampling-instance|inline-services|error ...
~aggregated-devices|alarm|dump-on-panic|redundancy|auto-image-upgrade|forwarding-options|routing-engine ...
~network-services enhanced-ip
"""
_PORT = """
description NAME
disable|unused|vlan-tagging|flexible-vlan-tagging
mtu|number-of-sub-ports NUMBER
speed SPEED
ether-options|gigether-options
    802.3ad BUNDLE
    fec none|fec74|fec91|fec108|fec119
    @pause
    ~auto-negotiation|no-auto-negotiation|no-loopback
    ~802.3ad lacp force-up
aggregated-ether-options
    @pause
    ~lacp|mc-ae|link-speed|bfd-liveness-detection|local-bias ...
    ~minimum-links 1
unit NUMBER
    disable
    vlan-id NUMBER
    family inet
        address SUBNET
            ~primary|preferred|master-only
            ~virtual-gateway-address|broadcast ADDRESS
            ~vrrp-group ...
        mtu NUMBER
        @filters
        policer input|output NAME
        ~no-redirects|no-neighbor-learn|primary|targeted-broadcast
        ~sampling|dhcp ...
        ~policer arp NAME
    family inet6
        address IPV6 ...
        ~mtu|filter|dhcpv6-client|dad-disable|no-redirects|sampling|rpf-check|policer|nd6-stale-time ...
    family ethernet-switching
        vlan members NAME+
        @filters
        ~interface-mode|port-mode access|trunk
        ~storm-control|recovery-timeout NAME
    ~family iso|mpls ...
    ~description|mac|bandwidth|virtual-gateway-v4-mac|virtual-gateway-v6-mac NAME
    ~encapsulation vlan-bridge|ethernet-bridge
    ~traps|no-traps|no-dhcp-flood|virtual-gateway-accept-data|proxy-macip-advertisement
    ~esi|virtual-gateway-esi ...
~encapsulation flexible-ethernet-services|extended-vlan-bridge|ethernet-bridge
~native-vlan-id|mac NAME
~link-mode full-duplex|automatic
~traps|no-traps|enable|gratuitous-arp-reply|no-gratuitous-arp-request|no-gratuitous-arp-reply|per-unit-scheduler
~esi|hold-time|damping|traceoptions|multi-chassis-protection ...
~optics-options wavelength|alarm|warning|tca ...
"""
_PAUSE = """
=flow-control|no-flow-control
configured-flow-control
    rx-buffers|tx-buffers on|off
"""
_FILTERS = """
filter
    input|output NAME
    input-list|output-list NAME+
"""
_CLASS_OF_SERVICE = """
classifiers
    dscp|ieee-802.1 NAME
        import NAME
        forwarding-class NAME loss-priority low|medium-low|medium-high|high code-points NAME+
    ~dscp-ipv6|exp ...
code-point-aliases NAME NAME NAME
congestion-notification-profile NAME
    input
        dscp|ieee-802.1 code-point NAME
            pfc
            mru NUMBER
        cable-length NUMBER
    output ieee-802.1 code-point NAME
        ~pfc
        flow-control-queue NUMBER+
    pfc-watchdog
        poll-interval|detection NUMBER
        ~recovery NUMBER
        ~watchdog-action drop
drop-profiles NAME
    interpolate
        fill-level DECIMAL+
        drop-probability NUMBER+
    fill-level DECIMAL drop-probability NUMBER
forwarding-classes
    class NAME
        queue-num|pfc-priority NUMBER
        no-loss
    queue NUMBER NAME
scheduler-maps NAME forwarding-class NAME scheduler NAME
schedulers NAME
    explicit-congestion-notification
    priority low|medium-low|medium-high|high|strict-high
    drop-profile-map loss-priority low|medium-low|medium-high|high|any protocol any drop-profile NAME
    transmit-rate
        @rate
        remainder
        =exact|rate-limit
    shaping-rate
        @rate
    ~buffer-dynamic-threshold NUMBER
    ~excess-rate|excess-priority ...
    ~buffer-size remainder|shared
    ~buffer-size percent NUMBER
traffic-control-profiles NAME
    scheduler-map NAME
    shaping-rate
        @rate
    ~guaranteed-rate ...
forwarding-class-sets NAME class NAME+
shared-buffer ingress|egress
    percent NUMBER
    buffer-partition lossless|lossless-headroom
        percent NUMBER
        ~dynamic-threshold 7|8|9|10
    ~buffer-partition lossy|multicast ...
interfaces NAME
    @bindings
    congestion-notification-profile NAME
    forwarding-class-set NAME output-traffic-control-profile NAME
    unit NAME
        @bindings
~dedicated-buffer ingress|egress percent NUMBER
rewrite-rules
    dscp NAME
        import NAME
        forwarding-class NAME loss-priority low|medium-low|medium-high|high code-point NAME
    ~dscp-ipv6|exp|ieee-802.1|ieee-802.1ad|inet-precedence ...
~dedicated-buffer-profile|dynamic-threshold-profile|traceoptions|host-outbound-traffic|multi-destination ...
"""
_RATE = """
RATE
percent DECIMAL
~burst-size NAME
"""
_BINDINGS = """
scheduler-map|output-traffic-control-profile|forwarding-class NAME
classifiers dscp|ieee-802.1 NAME
shaping-rate
    @rate
rewrite-rules dscp NAME
~classifiers|rewrite-rules dscp-ipv6|exp ...
"""
_FIREWALL = """
@filter
family inet|ethernet-switching
    @filter
policer NAME
    if-exceeding
        bandwidth-limit RATE
        ~burst-size-limit NAME
    then discard
    ~filter-specific|logical-interface-policer
~family inet6|mpls ...
"""
_FILTER = """
filter NAME
    ~interface-specific
    term NAME
        from
            address|source-address|destination-address|ip-source-address|ip-destination-address PREFIX except?
            prefix-list|source-prefix-list|destination-prefix-list NAME except?
            protocol|ip-protocol|port|source-port|destination-port|dscp NAME+
            protocol-except|source-port-except|destination-port-except|dscp-except NAME+
            tcp-established|tcp-initial|is-fragment|first-fragment
            icmp-type|icmp-code|ip-options NAME+
            ttl 0|1+
        then
            =accept|discard|reject|next
            next term
            reject administratively-prohibited|tcp-reset|host-unreachable|network-unreachable|port-unreachable
            policer NAME
            ~count|port-mirror-instance NAME
            ~log|syslog|sample|port-mirror
"""
_POLICY_OPTIONS = """
policy-statement NAME
    @term
    term NAME
        @term
prefix-list NAME
    PREFIX+
    apply-path NAME
    ~IPV6+
route-filter-list NAME
    @route-filter
community NAME
    members NAME+
    invert-match
as-path NAME NAME
as-path-group NAME as-path NAME NAME
as-list NAME members SPAN+
defaults route-filter walkup
"""
_TERM = """
from
    protocol bgp|direct|static|aggregate|local|evpn|ospf|ospf2|ospf3|isis|rip|ldp|rsvp|access|access-internal+
    family inet|inet6|evpn|inet-vpn|inet6-vpn
    route-filter
        @route-filter
    prefix-list|route-filter-list|community|as-path|as-path-group|interface|policy NAME+
    prefix-list-filter NAME exact|longer|orlonger
    nlri-route-type NUMBER+
then
    =accept|reject|next
    next term|policy
    community add|delete|set NAME+
    local-preference|metric NUMBER
    as-path-prepend NAME
    next-hop self
    load-balance per-packet|per-flow|consistent-hash
    ~origin igp
    ~trace
"""
_ROUTE_FILTER = """
PREFIX exact|longer|orlonger
    =accept|reject
PREFIX upto LENGTH
    =accept|reject
PREFIX prefix-length-range LENGTHS
    =accept|reject
~IPV6 ...
"""
_ROUTING_OPTIONS = """
router-id ADDRESS
autonomous-system
    ASN
    loops NUMBER
    ~asdot-notation
@routes
rib inet.0
    @routes
forwarding-table
    export NAME+
    ~ecmp-fast-reroute|indirect-next-hop|no-indirect-next-hop|indirect-next-hop-change-acknowledgements|
    chained-composite-next-hop|dynamic-list-next-hop|traceoptions ...
~rib inet6.0|inet6.3|inet.3|bgp.rtarget.0|bgp.evpn.0 ...
~graceful-restart|nonstop-routing|traceoptions|options|route-distinguisher-id|ipv6-router-id|bmp|multicast|ppm ...
"""
_ROUTES = """
static ! a static route
    route PREFIX
        next-hop ADDRESS|UNIT+
        qualified-next-hop ADDRESS|UNIT
            preference NUMBER
            ~bfd-liveness-detection ...
        =discard|reject
        preference NUMBER
        =readvertise|no-readvertise
        ~next-table mgmt_junos.inet.0
        ~retain|no-retain|install|no-resolve
        ~tag NUMBER
        ~description NAME
        ~bfd-liveness-detection ...
    defaults preference NUMBER
    ~route IPV6 ...
aggregate ! an aggregate route
    route PREFIX
        ~discard
"""
_BGP = """
shutdown
    ~notify-message NAME
disable|passive|as-override
=advertise-peer-as|no-advertise-peer-as
peer-as ASN
peer-as-list NAME
local-as
    ASN
    loops NUMBER
    ~private|no-prepend-global-as
local-address ADDRESS|IPV6
local-interface UNIT
import|export NAME+
authentication-key|authentication-key-chain NAME?
cluster ADDRESS
multipath
    multiple-as|disable
family inet unicast
    loops NUMBER
    extended-nexthop
    prefix-limit|accepted-prefix-limit
        maximum NUMBER
        teardown ...
    ~add-path|graceful-restart|delay-route-advertisements ...
family evpn signaling
    ~loops NUMBER
    ~add-path|graceful-restart|delay-route-advertisements|no-validate ...
family inet6|inet-vpn|inet6-vpn|inet-mvpn|inet6-mvpn|l2vpn|route-target NAME?
    ~NAME ...
~multihop
    ttl NUMBER
    no-nexthop-change
~description|authentication-algorithm NAME
~hold-time|tcp-mss|out-delay|ttl NUMBER
~keep all|none
~log-updown|mtu-discovery|vpn-apply-export|precision-timers|advertise-inactive|enforce-first-as|enable|
tcp-aggressive-transmission|accept-remote-nexthop
~bfd-liveness-detection|graceful-restart|traceoptions|bgp-error-tolerance|bmp ...
"""
_PROTOCOLS = """
bgp ! a BGP setting
    @bgp
    ~path-selection external-router-id
    group NAME
        @bgp
        type external|internal
        allow PREFIX|all+
        ~allow IPV6+
        neighbor ADDRESS|IPV6
            @bgp
        dynamic-neighbor NAME
            allow PREFIX|all+
            ~allow IPV6+
            peer-auto-discovery
                family inet6 ipv6-nd
                interface UNIT+
-ospf ... ! OSPF
-isis ... ! IS-IS
-rip ... ! RIP
-mpls|ldp|rsvp ... ! MPLS
evpn
    @evpn
l2-learning
    ~telemetry|global-mac-table-aging-time|global-mac-ip-table-aging-time|decapsulate-accept-inner-vlan|traceoptions ...
~lldp|lldp-med|sflow|router-advertisement|neighbor-discovery|ospf3|ripng|rstp|mstp|vstp|stp|igmp|igmp-snooping|mld|
mld-snooping|pim|msdp|iccp|lacp|vrrp|ptp|bfd|layer2-control|loop-detect ...
-dcbx ... !
"""
_EVPN = """
~encapsulation vxlan
-interconnect|interconnect-multihoming-peer-gateways ... !
~oism|assisted-replication ...
~default-gateway|duplicate-mac-detection|extended-vni-list|vni-options|multicast-mode|no-core-isolation|traceoptions ...
"""
_VLAN = """
vlan-id NUMBER|none
l3-interface UNIT
interface UNIT+
~description NAME
~vxlan|domain-type|mcae-mac-synchronize|no-arp-suppression|service-id ...
"""
_INSTANCE = """
instance-type vrf|virtual-router|mac-vrf|virtual-switch|evpn|no-forwarding
interface UNIT+
route-distinguisher NAME
vrf-target
    NAME
    import|export NAME
    auto
protocols
    evpn
        @evpn
        ip-prefix-routes
            vni NUMBER
            advertise direct-nexthop
            export NAME+
            ~encapsulation vxlan
            ~reject-asymmetric-vni
        ~irb-symmetric-routing vni NUMBER
    -bgp ... ! BGP in a routing instance
    ~pim|igmp-snooping|mld-snooping ...
routing-options
    ~graceful-restart|multipath|auto-export|router-id ...
    ~rib NAME multipath
vlans NAME
    @vlan
~description|service-type|vtep-source-interface NAME
~vrf-table-label
~multicast-snooping-options ...
~forwarding-options dhcp-relay ...
"""
ROOT = """
~version NAME
system
    @system
snmp
    @snmp
chassis ! a chassis setting
    @chassis
interfaces ! an interface's setting
    interface-range NAME
        member NAME+
        member-range NAME to NAME
        @port
    ~traceoptions ...
    NAME
        @port
vlans NAME ! a VLAN's setting
    @vlan
class-of-service
    @class-of-service
firewall
    @firewall
policy-options
    @policy-options
routing-options ! a routing option
    @routing-options
protocols ! a protocol's setting
    @protocols
routing-instances ! a routing instance's setting
    mgmt_junos !
        routing-options static route NAME ...
        ~routing-options rib|static ...
        ~description NAME
    NAME
        @instance
forwarding-options ! a forwarding option
    enhanced-hash-key !
        ecmp-dlb
            =per-packet|assigned-flow|flowlet
            flowlet
                inactivity-interval NUMBER
                ~flowset-table-size NUMBER
                ~reassignment prob-threshold|quality-delta NUMBER
            ~ether-type ipv4|ipv6|mpls+
            ~sampling-rate NUMBER
            ~egress-quantization ...
        ~ecmp-resilient-hash
        ~hash-seed NUMBER
    hash-key !
        ~family inet|inet6 layer-3|layer-4+
    ~tunnel-termination
    ~multicast-replication ...
    -vxlan-tos-copy-filter ... !
    analyzer NAME
        output interface NAME
        ~output ip-address|vlan|routing-instance ...
        ~input ...
    ~storm-control-profiles|dhcp-relay|helpers|sampling|port-mirroring|evpn-vxlan|vxlan-routing ...
switch-options ! a switching option
    ~vtep-source-interface|route-distinguisher|vrf-target|vrf-import|vrf-export|service-id ...
~security certificates|pki|ssh-known-hosts|authentication-key-chains ...
-security macsec ... !
-security macsec interfaces NAME ... ! MACsec
~services analytics|rpm|flow-monitoring ...
~event-options policy NAME events|within|attributes-match ...
~access|accounting-options|applications|multi-chassis|poe|virtual-chassis ...
-logical-systems|bridge-domains ... ! a logical system or bridge domain
"""
BLOCKS = {
    "bgp": _BGP,
    "bindings": _BINDINGS,
    "chassis": _CHASSIS,
    "class-of-service": _CLASS_OF_SERVICE,
    "evpn": _EVPN,
    "filter": _FILTER,
    "filters": _FILTERS,
    "firewall": _FIREWALL,
    "instance": _INSTANCE,
    "pause": _PAUSE,
    "policy-options": _POLICY_OPTIONS,
    "port": _PORT,
    "protocols": _PROTOCOLS,
    "rate": _RATE,
    "route-filter": _ROUTE_FILTER,
    "routes": _ROUTES,
    "routing-options": _ROUTING_OPTIONS,
    "secrets": _SECRETS,
    "server": _SERVER,
    "snmp": _SNMP,
    "system": _SYSTEM,
    "term": _TERM,
    "vlan": _VLAN,
}
