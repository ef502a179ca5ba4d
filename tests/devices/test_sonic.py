import json
from ipaddress import IPv4Network

import pytest
from support import cluster
from support.pasting import applied

from railwright.design.design import load
from railwright.devices import remedies
from railwright.devices.intended import intended_configs
from railwright.devices.model import TRAPS, Ecn, Peer
from railwright.devices.systems.sonic import SYSTEM
from railwright.errors import InputError
from railwright.run.workload import fabric_of

SWITCH = {
    "DEVICE_METADATA": {"localhost": {"hostname": "tor7", "hwsku": "Example-32", "bgp_asn": "65007"}},
    "PORT": {
        "Ethernet0": {"admin_status": "up", "speed": "100000", "mtu": "4200", "fec": "rs"},
        "Ethernet4": {"admin_status": "up", "speed": "100000"},
        "Ethernet8": {"speed": "100000"},
    },
    "PORTCHANNEL": {"PortChannel1": {"mtu": "9000"}},
    "PORTCHANNEL_MEMBER": {"PortChannel1|Ethernet4": {}},
    "PORTCHANNEL_INTERFACE": {"PortChannel1|10.1.0.0/31": {}},
    "BGP_NEIGHBOR": {"10.1.0.1": {"asn": "65100"}},
    "DEVICE_NEIGHBOR": {"Ethernet0": {"name": "gpu1", "port": "eth2"}},
    "PORT_QOS_MAP": {
        "global": {"dscp_to_tc_map": "[DSCP_TO_TC_MAP|M]"},
        "Ethernet0,Ethernet4": {
            "pfc_enable": "3",
            "tc_to_pg_map": "[TC_TO_PRIORITY_GROUP_MAP|M]",
            "tc_to_queue_map": "[TC_TO_QUEUE_MAP|M]",
        },
    },
    "DSCP_TO_TC_MAP": {"M": {"26": "5", "10": "1", "48": "6"}},
    "TC_TO_PRIORITY_GROUP_MAP": {"M": {"0": "0", "1": "0", "5": "3", "6": "0"}},
    "TC_TO_QUEUE_MAP": {"M": {"0": "0", "1": "3", "5": "4", "6": "6"}},
    "QUEUE": {"Ethernet0,Ethernet4|4-5": {"wred_profile": "[WRED_PROFILE|MARK]"}},
    "WRED_PROFILE": {
        "MARK": {
            "ecn": "ecn_all",
            "wred_green_enable": "true",
            "green_min_threshold": "1000",
            "green_max_threshold": "4000",
            "green_drop_probability": "20",
        },
        "UNUSED_ROCE": {"ecn": "ecn_none"},
    },
    "BUFFER_POOL": {"in": {"type": "ingress", "size": "5000000"}},
    "BUFFER_PROFILE": {"room": {"pool": "[BUFFER_POOL|in]", "xoff": "30000", "dynamic_th": "-2"}},
    "BUFFER_PG": {"Ethernet0|3-4": {"profile": "[BUFFER_PROFILE|room]"}},
    "PFC_WD": {"GLOBAL": {"POLL_INTERVAL": "100"}, "Ethernet0": {"action": "drop", "detection_time": "400"}},
}


def read(**tables):
    return SYSTEM.read(json.dumps(SWITCH | tables, indent=2), "tor7.json")


def services(**tables):
    return {service.name: service for service in read(**tables).management.services}


def test_old_references_lists_and_ranges_resolve():
    device = read()
    host, uplink, spare = device.ports
    assert (host.mtu, uplink.mtu, spare.mtu, spare.enabled) == (4200, 9000, 9100, False)
    assert (host.speed_bps, host.peer) == (100e9, Peer("gpu1", "eth2"))
    assert [(n.port, n.asn) for n in device.bgp.neighbours] == [("Ethernet4", 65100)]
    assert (host.qos.lossless, host.qos.watchdog_s, uplink.qos.watchdog_s) == ({3}, 0.4, 0)
    assert (host.qos.headroom_bytes, uplink.qos.headroom_bytes) == (30_000, None)
    assert host.qos.pause_bytes == 1_000_000  # It holds a quarter of the 4 MB that it leaves free.
    assert not device.declares_roce


def test_a_class_counts_as_its_priority_group_whatever_its_queue():
    qos = read().ports[0].qos
    assert [qos.dscp_priority.get(dscp) for dscp in (26, 48, 0, 10)] == [3, 6, 0, None]
    assert qos.ecn[3] == Ecn(kmin=1000, kmax=4000, pmax=0.2)


@pytest.mark.parametrize("change", [{"ecn": "ecn_none"}, {"ecn": "ecn_red"}, {"wred_green_enable": "false"}])
def test_wred_that_does_not_mark_green_packets_is_no_ecn(change):
    assert read(WRED_PROFILE={"MARK": SWITCH["WRED_PROFILE"]["MARK"] | change}).ports[0].qos.ecn == {}


def test_a_watchdog_that_only_alerts_breaks_no_pause():
    assert read(PFC_WD={"Ethernet0": {"action": "alert", "detection_time": "400"}}).ports[0].qos.watchdog_s == 0


def test_a_lossless_group_with_a_lossy_profile_has_no_headroom():
    assert read(BUFFER_PROFILE={"room": {"size": "0"}}).ports[0].qos.headroom_bytes == 0
    assert read(BUFFER_PROFILE={"room": {"headroom_type": "dynamic"}}).ports[0].qos.headroom_bytes is None


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff\n\n", "\r\n")])
def test_lines_point_at_the_settings(start, end):
    extra = {"NTP_SERVER": {"10.0.0.1": {}}, "NOVEL": {}, "CABLE_LENGTH": {"A": {"Ethernet0": "far"}}}
    text = start + json.dumps(SWITCH | extra, indent=2).replace("\n", end)
    assert SYSTEM.resemblance(text)
    device, lines = SYSTEM.read(text, "tor7.json"), ["", *text.split("\n")]
    port = device.ports[0]
    assert '"mtu": "4200"' in lines[port.line_of("mtu")]
    assert "pfc_enable" in lines[port.qos.line_of("lossless")]
    assert "xoff" in lines[port.qos.line_of("headroom_bytes")]
    assert "green_max_threshold" in lines[port.qos.ecn[3].line_of("kmax")]
    assert [lines[line].strip() for line in device.not_understood] == ['"NOVEL": {},', '"Ethernet0": "far"']
    assert device.ignored == 3


def test_a_status_that_is_neither_up_nor_down_is_not_understood():
    device = read(PORT={"Ethernet0": {"admin_status": "UP"}, "Ethernet4": {"admin_status": "on"}})
    assert ([port.enabled for port in device.ports], len(device.not_understood)) == ([True, False], 1)


def test_a_flat_dump_reads_like_the_nested_file():
    flat = {f"{table}|{key}": {"value": row} for table, rows in SWITCH.items() for key, row in rows.items()}
    assert SYSTEM.read(json.dumps(flat), "dump.json") == read()


def test_a_fragment_has_no_management():
    device = SYSTEM.read(json.dumps({"PORT_QOS_MAP": SWITCH["PORT_QOS_MAP"]}), "qos.json")
    assert device.management is None
    assert [(port.enabled, port.mtu, port.qos.lossless) for port in device.ports] == [(True, None, {3})] * 2


def test_services_without_a_feature_table_are_unknown():
    management = read().management
    assert [(s.kind, s.passwords, s.confined) for s in management.services] == [("ssh", True, False)]
    assert management.unknown == ("gNMI", "REST server", "SNMP")


def test_services_take_the_defaults_of_their_start_up_scripts():
    features = {name: {"state": "enabled"} for name in ("gnmi", "mgmt-framework", "snmp")}
    found = services(FEATURE=features, SNMP_COMMUNITY={"hunter2": {"TYPE": "RO"}})
    assert (found["gNMI"].port, found["gNMI"].encrypted) == (8080, False)
    assert (found["REST server"].port, found["REST server"].certificate) == (443, "self-signed")
    assert found["SNMP"].encrypted is False
    assert "hunter2" not in repr([vars(service) for service in found.values()])


@pytest.mark.parametrize(("source", "confined"), [("10.9.0.0/24", True), ("0.0.0.0/0", False), (None, False)])
def test_only_a_list_with_narrow_rules_confines(source, confined):
    rules = {"IN|1": {"PRIORITY": "9", "PACKET_ACTION": "ACCEPT", "src_ip": source}} if source else {}
    found = services(ACL_TABLE={"IN": {"type": "CTRLPLANE", "services": ["SSH"]}}, ACL_RULE=rules)
    assert found["SSH"].confined is confined


def guarded(*rules, service="SSH", **tables):
    """Each rule is its priority, action and source."""
    fields = ("PRIORITY", "PACKET_ACTION", "SRC_IP", "L4_DST_PORT")
    rows = {f"IN|{number}": dict(zip(fields, rule.split(), strict=False)) for number, rule in enumerate(rules)}
    return {"ACL_TABLE": {"IN": {"type": "CTRLPLANE", "services": [service]}}, "ACL_RULE": rows} | tables


@pytest.mark.parametrize(
    ("tables", "allowed"),
    [
        (guarded("9 ACCEPT 10.9.0.0/24", "8 DROP 0.0.0.0/0", "7 ACCEPT 0.0.0.0/0"), ["10.9.0.0/24"]),
        (guarded("7 ACCEPT 10.9.0.0/24", "8 DROP 0.0.0.0/0", "9 ACCEPT 0.0.0.0/0"), "all"),
        (guarded("8 ACCEPT 10.9.0.0/24", "9 DROP 10.9.0.0/25"), ["10.9.0.128/25"]),
        (guarded("10 ACCEPT 10.9.0.0/24", "9 DROP 0.0.0.0/0"), []),  # caclmgrd sorts priorities as text,
        (guarded("9 ACCEPT 10.9.0.0/24", "9 ACCEPT 10.8.0.0/24"), ["10.8.0.0/24"]),  # keeps one rule for each,
        (guarded("9 DROP"), "all"),  # and skips a list that names no address.
        (guarded("9 ACCEPT 0.0.0.0/1", "8 ACCEPT 128.0.0.0/1"), "all"),
        (guarded("9 ACCEPT 10.9.0.0/24", service="SNMP"), []),
        (guarded("9 ACCEPT 10.9.0.0/24", SSH_SERVER={"POLICIES": {"ports": "2222"}}), []),
        (guarded("9 ACCEPT 10.9.0.0/24 22", "8 ACCEPT 10.8.0.0/24 23", service="EXTERNAL_CLIENT"), []),
    ],
)
def test_control_plane_rules_count_in_caclmgrds_order(tables, allowed):
    ssh = services(**tables)["SSH"]
    assert ([str(each) for each in ssh.allowed] if ssh.confined else "all") == allowed
    assert ssh.blocked == (allowed == [])


def fixed(tables, remedy):
    text = applied("sonic", json.dumps(SWITCH | tables), SYSTEM.commands(read(**tables), remedy))
    return {service.name: service for service in SYSTEM.read(text, "fixed").management.services}


def test_a_narrowed_list_lets_every_source_past_its_last_rule():
    tables = guarded("9999 ACCEPT 0.0.0.0/0", "9998 ACCEPT 10.0.0.0/8", "1 DROP 0.0.0.0/0")
    sources = (IPv4Network("10.9.0.0/24"), IPv4Network("192.0.2.0/24"))
    assert set(fixed(tables, remedies.ConfineService(services(**tables)["SSH"], sources))["SSH"].allowed) == {*sources}


def test_a_blocked_service_is_opened_to_the_management_subnet():
    tables = guarded("9 ACCEPT 10.9.0.0/24", service="SNMP", MGMT_INTERFACE={"eth0|192.0.2.7/24": {}})
    ssh = fixed(tables, remedies.MoveService(services(**tables)["SSH"], 22))["SSH"]
    assert ssh.allowed == (IPv4Network("192.0.2.0/24"),)


def test_traps_with_a_community_are_in_the_clear():
    tables = {"SNMP_TRAP_CONFIG": {"v2TrapDest": {"DestIp": "192.0.2.9", "Community": "hunter2"}}}
    traps = services(**tables)[TRAPS]
    assert traps.encrypted is False
    assert "hunter2" not in repr(vars(traps))
    assert TRAPS not in fixed(tables, remedies.StopService(traps))


@pytest.mark.parametrize(
    "tables",
    [
        {"FEATURE": {"gnmi": {"state": "sometimes"}}},
        {"GNMI": {"gnmi": {"port": "50051", "user_auth": "novel"}}},
        {"REST_SERVER": {"default": {"client_auth": "cert,novel"}}},
        {"SNMP_USER": {"ops": {"SNMP_USER_TYPE": "Novel"}}},
        guarded("9 NOVEL 10.9.0.0/24"),
        guarded("9 ACCEPT 10.9.0.0/24", service="NOVEL"),
    ],
)
def test_a_management_value_that_is_not_known_is_not_understood(tables):
    assert len(read(**tables).not_understood) == len(read().not_understood) + 1


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"PORT": {\n"hunter2" 1}}', "x:2: this is not valid JSON"), ("[" * 99_999, "too deeply"), ("[]", "one JSON")],
    ids=["syntax", "nesting", "list"],
)
def test_bad_json_is_refused_without_quoting_it(text, message):
    with pytest.raises(InputError, match=message) as caught:
        SYSTEM.read(text, "x")
    assert "hunter2" not in str(caught.value)


def factory(cages=64, **tables):
    """Its lanes run backwards, and its cages count from 0."""
    ports = {
        f"Ethernet{8 * cage}": {"index": str(cage), "lanes": ",".join(str(999 - 8 * cage - n) for n in range(8))}
        for cage in range(cages)
    }
    metadata = {"localhost": {"hwsku": "Example-64", "mac": "02:00:00:00:00:01"}}
    return {"DEVICE_METADATA": metadata, "PORT": ports, "CRM": {"Config": {"polling_interval": "300"}}} | tables


def merged(folder, config):
    (folder / "factory.json").write_text(json.dumps(config))
    site = {"factory_configs": {"leaf": str(folder / "factory.json")}}
    design = load(cluster(4, switch="tomahawk-5", transport="roce"), {"site": site})
    (device,) = intended_configs(design, fabric_of(design), "sonic")
    return json.loads(SYSTEM.write(device, design.site).text)


def test_a_merge_splits_the_factorys_lanes_and_drops_its_sample_network(tmp_path):
    tables = merged(tmp_path, factory(BGP_NEIGHBOR={"10.0.0.1": {}}, BREAKOUT_CFG={"Ethernet0": {}, "Ethernet80": {}}))
    up = {name: row["lanes"] for name, row in tables["PORT"].items() if row["admin_status"] == "up"}
    assert list(up) == ["Ethernet0", "Ethernet4", "Ethernet8", "Ethernet12"]
    assert (up["Ethernet0"], up["Ethernet4"]) == ("999,998,997,996", "995,994,993,992")
    assert (len(tables["PORT"]), list(tables["BREAKOUT_CFG"])) == (66, ["Ethernet80"])
    assert tables["CRM"] == factory()["CRM"]
    assert "BGP_NEIGHBOR" not in tables
    assert "mac" not in tables["DEVICE_METADATA"]["localhost"]


def test_a_merge_takes_the_factorys_profile_for_the_next_longer_cable(tmp_path):
    profiles = {
        f"pg_lossless_{speed}_{metres}m_profile": {"pool": "[BUFFER_POOL|in]", "xoff": "900000"}
        for speed, metres in ((400000, 300), (400000, 40), (400000, 0), (100000, 30))
    }
    tables = merged(tmp_path, factory(BUFFER_POOL=SWITCH["BUFFER_POOL"], BUFFER_PROFILE=profiles))
    assert tables["BUFFER_PG"]["Ethernet4|3"] == {"profile": "pg_lossless_400000_40m_profile"}
    assert tables["BUFFER_PROFILE"]["pg_lossless_400000_40m_profile"]["pool"] == "in"
    assert tables["CABLE_LENGTH"]["AZURE"]["Ethernet4"] == "40m"
    assert tables["BUFFER_POOL"] == SWITCH["BUFFER_POOL"]


@pytest.mark.parametrize(
    ("name", "size", "wanted"),
    [
        ("pg_lossless_400000_1m_profile", "20000", {"xoff": "900000", "size": "20000"}),
        ("pg_lossless_800000_300m_profile", "20000", {"xoff": "450000", "size": "20000"}),
        ("tuned", "910000", {"xoff": "450000", "size": "460000"}),
    ],
)
def test_a_merge_never_gives_a_cage_less_headroom_than_the_factory(tmp_path, name, size, wanted):
    profile = {"pool": "in", "xoff": "900000", "size": size, "xon": "0", "xon_offset": "3556"}
    config = factory(BUFFER_POOL=SWITCH["BUFFER_POOL"], BUFFER_PROFILE={name: profile})
    config["PORT"]["Ethernet0"]["speed"] = "800000"
    tables = merged(tmp_path, config | {"BUFFER_PG": {"Ethernet0|3-4": {"profile": name}}})
    made = tables["BUFFER_PROFILE"][tables["BUFFER_PG"]["Ethernet4|3"]["profile"]]
    assert made == profile | wanted | {"dynamic_th": "-3"}


def test_a_merge_keeps_text_that_looks_like_json(tmp_path):
    odd = {"a},\t": {"text": '},\t}, "\n', "list": ["x}", "y"]}, "empty": {}}
    assert merged(tmp_path, factory(BANNER=odd))["BANNER"] == odd


def test_a_merge_leaves_dynamic_headroom_to_the_switch(tmp_path):
    tables = merged(tmp_path, factory(DEVICE_METADATA={"localhost": {"buffer_model": "dynamic"}}))
    assert tables["BUFFER_PG"]["Ethernet0|3"] == {"profile": "NULL"}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (factory(cages=1), "it has 1 cages, and the design uses cage 2"),
        (factory(PORT={"Ethernet0": {"lanes": "1"}}), "cannot be split into 2"),
        (factory(PORT={f"Ethernet{n}": {"index": "1", "lanes": str(n)} for n in range(4)}), "cannot be joined"),
        (factory(PORT={"Ethernet0": {}}), "lanes"),
        (factory(CRM=[]), "not a table"),
    ],
)
def test_a_factory_config_that_does_not_fit_is_refused(tmp_path, config, message):
    with pytest.raises(InputError, match=rf"factory\.json: .*{message}"):
        merged(tmp_path, config)
