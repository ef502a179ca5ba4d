"""What each table and field of config_db.json is to the audit. The names are those of SONiC's YANG models."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

Scope = Literal["switch", "interface", "vrf", "neighbour"]


class Schema(NamedTuple):
    """A field that is not named here is not understood."""

    modelled: frozenset[str] = frozenset()
    harmless: frozenset[str] = frozenset()
    defaults: Mapping[str, str] = {}
    """Fields that are harmless with this value, and not understood with any other."""
    keys: str = ""
    """A pattern for its rows' keys, unless they are free names or the reader checks them."""
    doubt: str = ""
    """What a thing that is not understood here is called, if it may change where packets go."""
    scope: Scope = "switch"
    """What a row's key names, and so how far such a doubt reaches."""


def _table(
    modelled: str = "", harmless: str = "", *, keys: str = "", doubt: str = "", scope: Scope = "switch", **defaults: str
) -> Schema:
    return Schema(frozenset(modelled.split()), frozenset(harmless.split()), defaults, keys, doubt, scope)


def _numbers(count: int) -> str:
    return " ".join(map(str, range(count)))


NO_BEARING = frozenset(
    """ASIC_SENSORS AUTO_TECHSUPPORT AUTO_TECHSUPPORT_FEATURE BANNER_MESSAGE BMP CONSOLE_PORT CONSOLE_SWITCH CRM
    COREDUMP DEBUG_COUNTER DEBUG_COUNTER_DROP_REASON DEBUG_DROP_MONITOR DHCP_RELAY DHCP_SERVER DHCP_SERVER_IPV4
    DHCP_SERVER_IPV4_CUSTOMIZED_OPTIONS DHCP_SERVER_IPV4_PORT DHCP_SERVER_IPV4_RANGE DHCPV4_RELAY DNS_NAMESERVER
    DNS_OPTIONS FABRIC_MONITOR FIPS FLEX_COUNTER_TABLE FLOW_COUNTER_ROUTE_PATTERN HEARTBEAT
    HIGH_FREQUENCY_TELEMETRY_GROUP HIGH_FREQUENCY_TELEMETRY_PROFILE KDUMP KUBERNETES_MASTER LLDP LLDP_PORT LOGGER
    MEMORY_STATISTICS MIRROR_SESSION NTP NTP_KEY NTP_SERVER PASSW_HARDENING SERIAL_CONSOLE SFLOW SFLOW_COLLECTOR
    SFLOW_SESSION STORMOND_CONFIG SUPPRESS_ASIC_SDK_HEALTH_EVENT SYSLOG_CONFIG SYSLOG_CONFIG_FEATURE SYSLOG_SERVER
    TELEMETRY_CLIENT VERSIONS WARM_RESTART WJH WJH_CHANNEL XCVRD_LOG ZTP""".split()  # noqa: SIM905
)
"""Tables in which nothing can bear on forwarding, QoS or management access."""
DEFINITIONS = frozenset(
    """ACL_TABLE_TYPE DSCP_TO_FC_MAP EXP_TO_FC_MAP EXTENDED_COMMUNITY_SET MACSEC_PROFILE MPLS_TC_TO_TC_MAP NAT_POOL
    PBH_HASH PBH_HASH_FIELD TC_TO_DSCP_MAP CLASSIFIER_TABLE POLICY_TABLE POLICY_SECTIONS_TABLE""".split()  # noqa: SIM905
)
"""Tables that do nothing until a field elsewhere names a row. That field is checked instead."""

_BEYOND_THE_MODEL = {
    "an IGP": "OSPF|ISIS|^RIP",
    "a BGP setting": "BGP|^PREFIX",
    "NAT": r"(^|_)NAP?T(_|$)",
    "policy-based forwarding": "^PB[HRF]|^FG_NHG|POLICY|CLASSIFIER|ACL",
    "a routing setting": "ROUT|^NEIGH$|^MUX_CABLE|^SUBNET_DECAP|^VRRP|URPF|MAINTENANCE|^LINK_STATE|^INTF_TRACKING",
}


def doubt_about(table: str) -> str:
    """For a table without a schema. Vendors' editions have many, so they are told by their names."""
    return next((what for what, pattern in _BEYOND_THE_MODEL.items() if re.search(pattern, table)), "")


_PORT, _ROUTED, _BGP = "a port setting", "an interface setting", "a BGP setting"
_INTERFACE = "scope family ipv6_use_link_local_only mac_addr mpls loopback_action nat_zone description"
_PORTS = {
    "PORT": _table(
        "admin_status speed autoneg adv_speeds fec mtu description",
        "alias index lanes subport mode link_training interface_type adv_interface_types dom_polling dhcp_rate_limit "
        "asic_port_name role core_id core_port_id num_voq tx_power laser_freq fast_linkup mux_cable valid_speeds "
        "parent_port learn_mode override_unreliable_los",
        pfc_asym="off",
        tpid="0x8100",
        doubt=_PORT,
        scope="interface",
    ),
    "PORTCHANNEL": _table(
        "admin_status mtu min_links members",
        "description mode lacp_key fallback fast_rate system_mac learn_mode",
        tpid="0x8100",
        doubt=_PORT,
        scope="interface",
    ),
    "PORTCHANNEL_MEMBER": _table(keys=r"[^|]+\|[^|]+", doubt=_PORT, scope="interface"),
    "INTERFACE": _table("vrf_name", _INTERFACE, doubt=_ROUTED, scope="interface"),
    "PORTCHANNEL_INTERFACE": _table("vrf_name", _INTERFACE, doubt=_ROUTED, scope="interface"),
    "LOOPBACK_INTERFACE": _table("vrf_name admin_status", _INTERFACE, doubt=_ROUTED, scope="interface"),
    "VLAN_SUB_INTERFACE": _table("vrf_name admin_status", f"{_INTERFACE} vlan", doubt=_ROUTED, scope="interface"),
    "VLAN_INTERFACE": _table(
        "vrf_name",
        f"{_INTERFACE} secondary grat_arp proxy_arp static_anycast_gateway",
        doubt=_ROUTED,
        scope="interface",
    ),
    "VLAN": _table(
        "admin_status mtu members",
        "vlanid alias description mac dhcp_servers dhcpv6_servers",
        doubt=_ROUTED,
        scope="interface",
    ),
    "VLAN_MEMBER": _table("", "tagging_mode", keys=r"[^|]+\|[^|]+", doubt=_ROUTED, scope="interface"),
    "LOOPBACK": _table(),
    "SWITCH": _table("", "fdb_aging_time"),
    "BREAKOUT_CFG": _table("", "brkout_mode"),
    "DEVICE_NEIGHBOR": _table("name port", "mgmt_addr local_port type"),
    "DEVICE_NEIGHBOR_METADATA": _table(
        "type", "cluster hwsku lo_addr lo_addr_v6 mgmt_addr mgmt_addr_v6 deployment_id slice_type resource_type"
    ),
    "PORT_STORM_CONTROL": _table("", "kbps", keys=r".*\|(broadcast|unknown-unicast|unknown-multicast)"),
    "SAG": _table("", "gateway_mac"),
    "MCLAG_DOMAIN": _table("", "source_ip peer_ip peer_link keepalive_interval session_timeout"),
    "MCLAG_INTERFACE": _table("", "if_type"),
    "MCLAG_UNIQUE_IP": _table("", "unique_ip"),
    "STP": _table("", "mode rootguard_timeout forward_delay hello_time max_age priority"),
    "STP_VLAN": _table("", "vlanid enabled forward_delay hello_time max_age priority"),
    "STP_VLAN_PORT": _table("", "path_cost priority"),
    "STP_PORT": _table(
        "",
        "enabled root_guard bpdu_guard bpdu_guard_do_disable uplink_fast portfast edge_port link_type path_cost "
        "priority",
    ),
}

_COLOURS = ("green", "yellow", "red")
_WRED = ("wred_{}_enable", "{}_min_threshold", "{}_max_threshold", "{}_drop_probability")
_QOS = {
    "PORT_QOS_MAP": _table(
        "pfc_enable pfcwd_sw_enable dscp_to_tc_map dot1p_to_tc_map tc_to_pg_map tc_to_queue_map pfc_to_queue_map "
        "pfc_to_pg_map scheduler",
        "tc_to_dot1p_map mpls_tc_to_tc_map",
        doubt="a QoS map",
        scope="interface",
    ),
    "DSCP_TO_TC_MAP": _table(_numbers(64)),
    "DOT1P_TO_TC_MAP": _table("", _numbers(8)),
    "TC_TO_PRIORITY_GROUP_MAP": _table(_numbers(16)),
    "TC_TO_QUEUE_MAP": _table(_numbers(16)),
    "MAP_PFC_PRIORITY_TO_QUEUE": _table(_numbers(8)),
    "PFC_PRIORITY_TO_PRIORITY_GROUP_MAP": _table(_numbers(8)),
    "QUEUE": _table("scheduler wred_profile"),
    "SCHEDULER": _table("type weight pir meter_type", "priority cir cbs pbs"),
    # No meter colours RoCE, so its packets are green.
    "WRED_PROFILE": _table(
        "ecn " + " ".join(field.format("green") for field in _WRED),
        " ".join(field.format(colour) for field in _WRED for colour in _COLOURS[1:]),
    ),
    "PFC_WD": _table("action detection_time", "restoration_time pfc_stat_history POLL_INTERVAL BIG_RED_SWITCH"),
    "BUFFER_POOL": _table("size", "type mode xoff percentage"),
    "BUFFER_PROFILE": _table(
        "pool xoff dynamic_th static_th headroom_type", "size xon xon_offset", packet_discard_action="drop"
    ),
    "BUFFER_PG": _table("profile"),
    "BUFFER_QUEUE": _table("", "profile"),
    "BUFFER_PORT_INGRESS_PROFILE_LIST": _table("", "profile_list"),
    "BUFFER_PORT_EGRESS_PROFILE_LIST": _table("", "profile_list"),
    "DEFAULT_LOSSLESS_BUFFER_PARAMETER": _table("", "default_dynamic_th over_subscribe_ratio"),
    "LOSSLESS_TRAFFIC_PATTERN": _table("", "mtu small_packet_percentage"),
}
_QOS["PFC_WD_TABLE"] = _QOS["PFC_WD"]
QOS_TABLES = tuple(name for name, schema in _QOS.items() if schema.modelled)

_FILTERS = {
    "ACL_TABLE": _table("type stage ports services", "policy_desc", doubt="an ACL setting"),
    "ACL_RULE": _table(
        "PRIORITY PACKET_ACTION POLICER_ACTION IN_PORTS OUT_PORTS OUT_PORT IP_TYPE ETHER_TYPE IP_PROTOCOL SRC_IP "
        "DST_IP SRC_IPV6 DST_IPV6 NEXT_HEADER L4_SRC_PORT L4_SRC_PORT_RANGE L4_DST_PORT L4_DST_PORT_RANGE DSCP "
        "TCP_FLAGS ICMP_TYPE ICMP_CODE ICMPV6_TYPE ICMPV6_CODE",
        "MIRROR_ACTION MIRROR_INGRESS_ACTION MIRROR_EGRESS_ACTION DESCRIPTION",
        keys=r"[^|]+\|.+",
    ),
    "POLICER": _table(
        "meter_type mode cir pir " + " ".join(f"{each}_packet_action" for each in _COLOURS), "cbs pbs color"
    ),
    "COPP_GROUP": _table(
        "",
        "queue trap_priority trap_action meter_type mode color cir cbs pir pbs green_action yellow_action red_action",
    ),
    "POLICY_BINDING_TABLE": _table(doubt="policy-based forwarding", scope="interface"),
    "COPP_TRAP": _table("trap_ids", "trap_group always_enabled"),
}

_SESSION = _table(
    "asn peer_type peer_group_name admin_status local_asn local_as_no_prepend local_as_replace_as local_addr "
    "auth_password ttl_security_hops passive_mode capability_ext_nexthop rrclient nhopself",
    "name shutdown_message keepalive holdtime conn_retry min_adv_interval bfd bfd_check_ctrl_plane_failure "
    "ebgp_multihop ebgp_multihop_ttl enforce_multihop disable_ebgp_connected_route_check enforce_first_as solo_peer "
    "capability_dynamic",
    peer_port="179",
    dont_negotiate_capability="false",
    override_capability="false",
    strict_capability_match="false",
    doubt=_BGP,
    scope="neighbour",
)
_SESSION_FAMILY = _table(
    "admin_status route_map_in route_map_out prefix_list_in prefix_list_out filter_list_in filter_list_out weight "
    "send_default_route max_prefix_limit max_prefix_warning_only rrclient nhself as_override "
    "send_community allow_as_in allow_as_count",
    "afi_safi soft_reconfiguration_in max_prefix_warning_threshold max_prefix_restart_interval nexthop_self_force "
    "cap_orf unchanged_med",
    allow_as_origin="false",
    unchanged_as_path="false",
    unchanged_nexthop="false",
    remove_private_as_enabled="false",
    remove_private_as_all="false",
    replace_private_as="false",
    route_server_client="false",
    doubt=_BGP,
    scope="neighbour",
)
_ROUTING = {
    "BGP_GLOBALS": _table(
        "local_asn router_id load_balance_mp_relax default_ipv4_unicast default_shutdown network_import_check",
        "keepalive holdtime log_nbr_state_changes graceful_restart_enable gr_preserve_fw_state gr_restart_time "
        "gr_stale_routes_time fast_external_failover max_dynamic_neighbors read_quanta write_quanta coalesce_time "
        "route_map_process_delay deterministic_med external_compare_router_id as_path_mp_as_set rr_cluster_id "
        "rr_allow_out_policy default_show_hostname default_subgroup_pkt_queue_max max_med_time max_med_val max_delay "
        "establish_wait disable_ebgp_connected_rt_check med_confed compare_confed_as_path max_med_admin_val",
        always_compare_med="false",
        ignore_as_path_length="false",
        graceful_shutdown="false",
        med_missing_as_worst="false",
        max_med_admin="false",
        rr_clnt_to_clnt_reflection="true",
        default_local_preference="100",
        doubt=_BGP,
        scope="vrf",
    ),
    "BGP_GLOBALS_AF": _table(
        "max_ebgp_paths redistribute_connected redistribute_static_rmap advertise-all-vni advertise-ipv4-unicast "
        "import-rts export-rts",
        "max_ibgp_paths ibgp_equal_cluster_length route_flap_dampen route_flap_dampen_half_life "
        "route_flap_dampen_reuse_threshold route_flap_dampen_suppress_threshold route_flap_dampen_max_suppress "
        "advertise-svi-ip advertise-default-gw advertise-ipv6-unicast autort route-distinguisher",
        ebgp_route_distance="20",
        ibgp_route_distance="200",
        local_route_distance="200",
        doubt=_BGP,
        scope="vrf",
    ),
    "BGP_GLOBALS_AF_NETWORK": _table("policy", backdoor="false", doubt=_BGP, scope="vrf"),
    "BGP_GLOBALS_AF_AGGREGATE_ADDR": _table("summary_only policy", as_set="false", doubt=_BGP, scope="vrf"),
    "BGP_GLOBALS_LISTEN_PREFIX": _table("peer_group", doubt=_BGP, scope="vrf"),
    "ROUTE_REDISTRIBUTE": _table("route_map metric", doubt=_BGP, scope="vrf"),
    "BGP_NEIGHBOR": _SESSION,
    "BGP_NEIGHBOR_AF": _SESSION_FAMILY,
    "BGP_PEER_GROUP": _SESSION._replace(scope="vrf"),
    "BGP_PEER_GROUP_AF": _SESSION_FAMILY._replace(scope="vrf"),
    "BGP_PEER_RANGE": _table("ip_range peer_asn", "name src_address", doubt=_BGP, scope="vrf"),
    # Monitors are sent routes, and none is taken from them.
    "BGP_MONITORS": _table("", "name asn admin_status local_addr keepalive holdtime rrclient nhopself", doubt=_BGP),
    "BGP_DEVICE_GLOBAL": _table(
        "tsa_enabled",
        "chassis_tsa_supported",
        wcmp_enabled="false",
        idf_isolation_state="unisolated",
        doubt=_BGP,
    ),
    "BGP_BBR": _table("status", doubt=_BGP),
    "BGP_AGGREGATE_ADDRESS": _table("summary-only bbr-required", doubt=_BGP)._replace(defaults={"as-set": "false"}),
    "ROUTE_MAP_SET": _table(),
    "ROUTE_MAP": _table(
        "route_operation match_prefix_set match_ipv6_prefix_set match_community match_as_path call_route_map "
        "match_protocol match_interface match_tag "
        "set_local_pref set_med set_metric set_metric_action set_asn set_repeat_asn set_asn_list set_community_inline",
        "set_ipv6_next_hop_global set_ipv6_next_hop_prefer_global set_origin set_tag set_ext_community_inline "
        "set_ext_community_ref description",
    ),
    "PREFIX_SET": _table("mode", "description"),
    "PREFIX": _table("action"),
    "COMMUNITY_SET": _table("set_type match_action community_member", action="permit"),
    "AS_PATH_SET": _table("as_path_set_member", action="permit"),
    "STATIC_ROUTE": _table(
        "nexthop ifname blackhole distance nexthop-vrf advertise", "bfd", doubt="a static route", scope="vrf"
    ),
    "VRF": _table("vni", fallback="false", enabled="true", doubt="a VRF setting", scope="vrf"),
    "VXLAN_TUNNEL": _table("src_ip", "ttl_mode"),
    "VXLAN_TUNNEL_MAP": _table("vlan vni"),
    "VXLAN_EVPN_NVO": _table("source_vtep"),
    "NAT_GLOBAL": _table("", "nat_timeout nat_tcp_timeout nat_udp_timeout", admin_mode="disabled", doubt="NAT"),
}

_CERTIFICATES = "server_crt server_key ca_crt"
_GNMI = _table(
    f"{_CERTIFICATES} port client_auth user_auth vrf",
    "log_level save_on_set enable_crl crl_expire_duration",
    keys="gnmi|certs",
)
_LOGIN_SERVER = "priority timeout auth_type passkey key_encrypt vrf src_intf"
_FEATURE = _table(
    "state status",
    "auto_restart delayed has_timer has_global_scope has_per_asic_scope has_per_dpu_scope high_mem_alert set_owner "
    "check_up_status support_syslog_rate_limit",
)
_SYSTEM = {
    "DEVICE_METADATA": _table(
        "hostname type bgp_asn bgp_router_id default_bgp_status docker_routing_config_mode buffer_model "
        f"frr_mgmt_framework_config {_CERTIFICATES}",
        "platform mac asic_id asic_name default_pfcwd_status deployment_id synchronous_mode yang_config_validation "
        "hwsku cloudtype region resource_type mgmt_type cluster storage_device dhcp_server bgp_adv_lo_prefix_as_128 "
        "suppress-fib-pending rack_mgmt_map timezone create_only_config_db_buffers supporting_bulk_counter_groups "
        "chassis_hostname slice_type location_type nexthop_group zebra_nexthop ring_thread_enabled syslog_counter "
        "syslog_with_osversion has_sonic_dhcpv4_relay use_template_render_for_restore dpu_auto_recovery "
        "orch_northbond_dash_zmq_enabled orch_northbond_route_zmq_enabled default_config_profile",
        switch_type="npu",
        keys="localhost|x509",
    ),
    "FEATURE": _FEATURE,
    "CONTAINER_FEATURE": _table("", "auto_restart high_mem_alert"),
    "SYSTEM_DEFAULTS": _table("", "status"),
    "MGMT_INTERFACE": _table("gwaddr", "forced_mgmt_routes"),
    "MGMT_PORT": _table("admin_status", "alias description speed autoneg mtu"),
    "MGMT_VRF_CONFIG": _table("mgmtVrfEnabled", keys="vrf_global"),
    "SSH_SERVER": _table(
        "ports password_authentication",
        "authentication_retries login_timeout inactivity_timeout max_sessions permit_root_login ciphers "
        "kex_algorithms macs",
        keys="POLICIES",
    ),
    "GNMI": _GNMI,
    "TELEMETRY": _GNMI,
    "GNMI_CLIENT_CERT": _table("", "role"),
    "REST_SERVER": _table(f"{_CERTIFICATES} port client_auth", "log_level", keys="default"),
    "RESTAPI": _table(f"{_CERTIFICATES} allow_insecure", "client_auth client_crt_cname log_level", keys="config|certs"),
    "SNMP": _table("", "Contact Location"),
    "SNMP_COMMUNITY": _table("TYPE"),
    "SNMP_USER": _table(
        "SNMP_USER_TYPE",
        "SNMP_USER_PERMISSION SNMP_USER_AUTH_TYPE SNMP_USER_AUTH_PASSWORD SNMP_USER_ENCRYPTION_TYPE "
        "SNMP_USER_ENCRYPTION_PASSWORD",
    ),
    "SNMP_AGENT_ADDRESS_CONFIG": _table(),
    "SNMP_TRAP_CONFIG": _table("DestIp", "DestPort vrf Community", keys="v[123]TrapDest"),
    "AAA": _table("login", "failthrough fallback debug trace"),
    "TACPLUS": _table("", _LOGIN_SERVER),
    "TACPLUS_SERVER": _table("", f"{_LOGIN_SERVER} tcp_port"),
    "RADIUS": _table("", f"{_LOGIN_SERVER} src_ip nas_ip statistics retransmit"),
    "RADIUS_SERVER": _table("", f"{_LOGIN_SERVER} auth_port retransmit"),
    "LDAP": _table("", "bind_dn bind_password bind_timeout version base_dn port timeout"),
    "LDAP_SERVER": _table("", "priority"),
}

SCHEMAS = _PORTS | _QOS | _FILTERS | _ROUTING | _SYSTEM
