"""The tables and fields that exports and fixes write, each with the first release whose YANG check takes it.

From sonic-buildimage's src/sonic-yang-models and src/sonic-yang-mgmt, on the branch of each release. Before you add
one, run that release's `sonic_yang` on a file that has it.
"""

import re

RELEASES = ("202405", "202411", "202505", "202511", "202605")
_CERTIFICATES = "ca_crt server_crt server_key"
_WRED = "wred_{0}_enable {0}_min_threshold {0}_max_threshold {0}_drop_probability"
_SINCE = {
    "202405": {
        "ACL_RULE": "L4_DST_PORT PACKET_ACTION PRIORITY SRC_IP SRC_IPV6",
        "ACL_TABLE": "policy_desc services stage type",
        "AS_PATH_SET": "as_path_set_member",
        "BGP_GLOBALS": "default_ipv4_unicast load_balance_mp_relax local_asn router_id",
        "BGP_GLOBALS_AF": "max_ebgp_paths",
        "BGP_GLOBALS_AF_NETWORK": "",
        "BGP_NEIGHBOR": "admin_status asn holdtime keepalive",
        "BGP_NEIGHBOR_AF": "admin_status filter_list_in filter_list_out",
        "BUFFER_PG": "profile",
        "BUFFER_POOL": "mode size type",
        "BUFFER_PROFILE": "dynamic_th pool size static_th xoff xon xon_offset",
        "BUFFER_QUEUE": "profile",
        "CABLE_LENGTH": r"Ethernet\d+",
        "DEVICE_METADATA": "bgp_asn docker_routing_config_mode frr_mgmt_framework_config hostname hwsku type",
        "DEVICE_NEIGHBOR": "name port",
        "DEVICE_NEIGHBOR_METADATA": "type",
        "DSCP_TO_TC_MAP": r"\d+",
        "FEATURE": "state",
        "GNMI": f"{_CERTIFICATES} client_auth log_level port user_auth",
        "INTERFACE": "vrf_name",
        "LOOPBACK_INTERFACE": "",
        "MAP_PFC_PRIORITY_TO_QUEUE": "[0-7]",
        "MGMT_INTERFACE": "gwaddr",
        "MGMT_PORT": "admin_status alias",
        "MGMT_VRF_CONFIG": "mgmtVrfEnabled",
        "NTP": "vrf",
        "NTP_SERVER": "",
        "PFC_WD": "POLL_INTERVAL action detection_time restoration_time",
        "PORT": "admin_status alias description fec index lanes mtu speed subport",
        "PORTCHANNEL": "mtu",
        "PORT_QOS_MAP": "dscp_to_tc_map pfc_enable pfc_to_queue_map pfcwd_sw_enable tc_to_pg_map tc_to_queue_map",
        "QUEUE": "scheduler wred_profile",
        "RESTAPI": "allow_insecure",
        "ROUTE_MAP": "route_operation",
        "ROUTE_MAP_SET": "",
        "SCHEDULER": "type weight",
        "SSH_SERVER": "ports",
        "SYSLOG_SERVER": "vrf",
        "TC_TO_PRIORITY_GROUP_MAP": "[0-7]",
        "TC_TO_QUEUE_MAP": "[0-7]",
        "TELEMETRY": f"{_CERTIFICATES} client_auth port user_auth",
        "VLAN": "vlanid",
        "VLAN_INTERFACE": "vrf_name",
        "VRF": "vni",
        "VXLAN_EVPN_NVO": "source_vtep",
        "VXLAN_TUNNEL": "src_ip",
        "VXLAN_TUNNEL_MAP": "vlan vni",
        "WRED_PROFILE": " ".join(["ecn", *map(_WRED.format, ("green", "yellow", "red"))]),
    },
    "202505": {"BGP_GLOBALS_AF": "advertise-all-vni"},
    "202511": {
        # The models have these from the start, but the check cannot read a leaf-list in a grouping.
        "BGP_NEIGHBOR_AF": "route_map_in route_map_out",
        "SSH_SERVER": "password_authentication permit_root_login",
    },
    "202605": {"DEVICE_METADATA": "use_template_render_for_restore"},
}


def refused(tables, release):
    """The tables, and fields as `TABLE.field`, that a release's check does not take."""
    found = set()
    for table, rows in tables.items():
        known = [names[table] for since, names in _SINCE.items() if since <= release and table in names]
        pattern = "|".join(" ".join(known).split())
        fields = {field for row in rows.values() for field in row}
        found |= {f"{table}.{field}" for field in fields if not re.fullmatch(pattern, field)} if known else {table}
    return found
