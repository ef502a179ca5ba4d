"""Traces, SARIF logs and EOS configs, beside the libraries of those who define them."""

import json

import pytest
from support import cluster
from support.validators import module

import railwright

SMALL = cluster(8, switch={"base": "generic", "ports": 4}, transport="roce")


def chakra_traces(folder, workload):
    """Each rank's nodes, as MLCommons' decoder reads them."""
    schema, protolib = module("chakra.schema.protobuf.et_def_pb2"), module("chakra.src.third_party.utils.protolib")
    railwright.plan(cluster(8, "dgx-h100") | {"workloads": {"w": workload}}).export("chakra", folder)
    traces = []
    for rank in range(8):
        with (folder / f"w.{rank}.et").open("rb") as stream:
            metadata, nodes = schema.GlobalMetadata(), []
            assert protolib.decodeMessage(stream, metadata)
            assert metadata.version
            while protolib.decodeMessage(stream, node := schema.Node()):
                nodes.append(node)
        traces.append(nodes)
    return schema, traces


def attributes(node):
    return {each.name: getattr(each, each.WhichOneof("value")) for each in node.attr}


@pytest.mark.parametrize("op", ["all_reduce", "reduce_scatter", "all_to_all"])
def test_chakra_reads_a_collective(tmp_path, op):
    schema, traces = chakra_traces(tmp_path, {"kind": "collective", "op": op, "sizes": [8_000_000_000]})
    for (node,) in traces:
        assert node.type == schema.COMM_COLL_NODE
        assert attributes(node).items() >= {"comm_type": getattr(schema, op.upper()), "comm_size": 8e9}.items()


def test_chakra_reads_a_pipeline_whose_sends_are_all_received(tmp_path):
    training = {"kind": "training", "model": {"base": "llama-3-8b", "layers": 4}, "global_batch": 8, "seq_len": 2048}
    schema, traces = chakra_traces(tmp_path, training | {"parallel": {"tp": 2, "pp": 2}})
    for nodes in traces:
        assert {each for node in nodes for each in node.data_deps} <= {node.id for node in nodes}
        assert any(node.type == schema.COMP_NODE and node.duration_micros for node in nodes)
    sent, received = (
        sorted(sorted(attributes(node).items()) for nodes in traces for node in nodes if node.type == kind)
        for kind in (schema.COMM_SEND_NODE, schema.COMM_RECV_NODE)
    )
    assert sent == received != []


@pytest.mark.parametrize("baseline", [False, True])
def test_the_sarif_log_fits_its_object_model(tmp_path, baseline):
    sarif = module("sarif_pydantic")
    for name in ("before", "after"):
        railwright.plan(SMALL).export("eos", tmp_path / name)
    config = tmp_path / "after/leaf0.cfg"
    config.write_text(config.read_text().replace("priority 3 no-drop", "priority 4 no-drop"))
    options = {"baseline": tmp_path / "before"} if baseline else {"design": SMALL}
    railwright.audit(tmp_path / "after", simulate=False, **options).save_sarif(tmp_path / "audit.sarif")
    (run,) = sarif.Sarif.model_validate(json.loads((tmp_path / "audit.sarif").read_text())).runs
    assert {result.rule_id for result in run.results} <= {rule.id for rule in run.tool.driver.rules}
    errors = [result.locations[0].physical_location for result in run.results if result.level == "error"]
    assert any(place.artifact_location.uri.endswith("leaf0.cfg") and place.region.start_line for place in errors)


def statements(text):
    """Each line, with those of the blocks around it."""
    found, path = set(), []
    for line in (line for line in text.splitlines() if line.strip() not in ("", "!")):
        path[(len(line) - len(line.lstrip())) // 3 :] = [line.strip()]
        found.add(tuple(path))
    return found


def test_eos_lines_are_spelt_as_pyavd_renders_them(tmp_path):
    """The QoS lines are compared in the tests of EOS."""
    pyavd = module("pyavd")
    plane = {"apis": ["gnmi", "rest"], "ntp": ["172.16.9.9"], "syslog": ["172.16.9.8"]}
    railwright.plan(SMALL | {"site": {"management": plane}}).export("eos", tmp_path)
    port = {"name": "Ethernet1/1", "shutdown": False, "mtu": 4200, "speed": "400g-8", "service_profile": "ROCE"}
    port |= {"switchport": {"enabled": False}, "ip_address": "10.0.0.0/31"}
    certificate = {"file": "switch.crt", "key": "switch.key"}
    gnmi = {"name": "mgmt", "ssl_profile": "MANAGEMENT", "port": 50123, "vrf": "mgmt", "ip_access_group": "MANAGEMENT"}
    structured = {
        "hostname": "leaf0",
        "service_routing_protocols_model": "multi-agent",
        "ip_routing": True,
        "vrfs": [{"name": "mgmt"}],
        "management_interfaces": [{"name": "Management1", "vrf": "mgmt", "ip_address": "172.16.0.2/16"}],
        "static_routes": [{"vrf": "mgmt", "prefix": "0.0.0.0/0", "next_hop": "172.16.0.1"}],
        "ntp": {"vrf": "mgmt", "servers": [{"name": "172.16.9.9", "iburst": True}]},
        "logging": {"vrfs": [{"name": "mgmt", "hosts": [{"name": "172.16.9.8"}]}]},
        "management_security": {
            "ssl_profiles": [{"name": "MANAGEMENT", "tls_versions": "1.2 1.3", "certificate": certificate}]
        },
        "management_api_gnmi": {"transport": {"grpc": [gnmi]}},
        "management_api_http": {
            "https_ssl_profile": "MANAGEMENT",
            "enable_vrfs": [{"name": "mgmt", "access_group": "MANAGEMENT"}],
        },
        "ethernet_interfaces": [port | {"error_correction_encoding": {"reed_solomon": True}}],
        "loopback_interfaces": [{"name": "Loopback0", "ip_address": "10.128.0.1/32"}],
        "router_bgp": {
            "as": "4200000001",
            "router_id": "10.128.0.1",
            "maximum_paths": {"paths": 2},
            "peer_groups": [{"name": "FABRIC", "maximum_routes": 0}],
            "neighbors": [{"ip_address": "10.64.0.0", "peer_group": "FABRIC", "remote_as": "4200000000"}],
            "address_family_ipv4": {
                "peer_groups": [{"name": "FABRIC", "activate": True}],
                "networks": [{"prefix": "10.0.0.0/31"}],
            },
        },
    }
    validated = pyavd.validate_structured_config(structured)
    assert validated.validated_data, validated.validation_result.violations
    theirs = statements(pyavd.get_device_config(validated.validated_data))
    assert len(theirs) > 40
    assert theirs - statements((tmp_path / "leaf0.cfg").read_text()) == set()
