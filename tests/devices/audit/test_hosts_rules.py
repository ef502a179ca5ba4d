"""The rules on hosts, beside an exported leaf that keeps DSCP 26 lossless on priority 3."""

import json
from pathlib import Path

import pytest

import railwright

CLUSTER = {"cluster": {"gpus": 16, "server": "dgx-h100"}}
CLOS = CLUSTER | {"networks": {"backend": {"transport": "roce", "switch": "spectrum-4"}}}
RAIL_ONLY = CLUSTER | {"networks": {"backend": {"transport": "roce", "switch": "spectrum-4", "topology": "rail_only"}}}
CLASS = "export NCCL_IB_TC=106\n"
FORCED = "echo 106 > /sys/class/infiniband/mlx5_0/tc/1/traffic_class\n"
SHARED = "for n in 0 1; do ip addr add 10.9.0.$((11 + n))/24 dev rail$n; done\n"


def show_gids(*entries):
    """Each entry is a version, and whether it has the NIC's address."""
    rows = [
        "DEV\tPORT\tINDEX\tGID\t\t\t\t\tIPv4  \t\tVER\tDEV",
        "---\t----\t-----\t---\t\t\t\t\t------------  \t---\t---",
    ]
    for index, (version, has_address) in enumerate(entries):
        gid = "0000:" * 5 + "ffff:0a00:0001\t10.0.0.1  " if has_address else "fe80:" + "0000:" * 6 + "0001\t\t"
        rows.append(f"mlx5_0\t1\t{index}\t{gid}\tv{version}\trail0")
    return "\n".join([*rows, f"n_gids_found={len(entries)}\n"])


DEFAULT_GIDS = show_gids((1, False), (2, False), (1, True), (2, True))


@pytest.fixture(scope="module")
def leaf(tmp_path_factory):
    return next(iter(railwright.plan(CLOS).export("eos", tmp_path_factory.mktemp("eos")))).read_text()


@pytest.fixture
def audit(tmp_path, leaf):
    def run(files, design=None, switch=True):
        files = {"job.sh": files} if isinstance(files, str) else files
        for name, text in (files | ({"leaf.cfg": leaf} if switch else {})).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return on_hosts(tmp_path, design)

    return run


def on_hosts(folder, design=None):
    options = {"design": design, "simulate": False} if design else {}
    result = railwright.audit(folder, **options).to_dict()
    hosts = [each for each in result["devices"] if each["nos"] == "host"]
    files = {each["file"] for each in hosts}
    return [each for each in result["findings"] if each["file"] in files], hosts


def raised(found):
    return [(each["rule"], each["severity"], each["line"]) for each in found[0]]


@pytest.mark.parametrize(
    ("text", "rule", "severity"),
    [
        ("export NCCL_IB_DISABLE=1", "rdma-off", "error"),
        ("export NCCL_NET=socket", "rdma-off", "error"),
        ("[ -d /dev/infiniband ] || export NCCL_IB_DISABLE=1", "rdma-off", "warning"),
        ("export NVSHMEM_REMOTE_TRANSPORT=none", "rdma-off", "error"),
        ("export UCX_TLS=tcp,cuda_copy,sm", "rdma-off", "info"),
        ("export UCX_TLS=^ib", "rdma-off", "info"),
        ("export NCCL_IB_GID_INDEX=0", "gid-unroutable", "error"),
        ("export NCCL_IB_GID_INDEX=1", "gid-unroutable", "warning"),
        ("export NCCL_IB_GID_INDEX=2 NCCL_IB_HCA=mlx5", "gid-unroutable", "error"),
        ("export UCX_IB_GID_INDEX=0", "gid-unroutable", "error"),
        ("export NVSHMEM_IB_GID_INDEX=0 NVSHMEM_IB_TRAFFIC_CLASS=106", "gid-unroutable", "error"),
        ("export NCCL_IB_ROCE_VERSION_NUM=1", "gid-unroutable", "error"),
        ("cma_roce_mode -d mlx5_0 -p 1 -m 1", "gid-unroutable", "error"),
        ("export NVSHMEM_IB_TRAFFIC_CLASS=64", "dscp-mismatch", "error"),
        ("export NVSHMEM_IB_ENABLE_IBGDA=1", "dscp-mismatch", "warning"),
        ("export UCX_IB_TRAFFIC_CLASS=0", "dscp-mismatch", "error"),
        ("export UCX_RC_MLX5_TRAFFIC_CLASS=26", "dscp-mismatch", "error"),
        ("export NCCL_GIN_IB_TC=0", "dscp-mismatch", "error"),
        ("nicctl update qos --classification-type PCP", "dscp-mismatch", "warning"),
        ("dcb pfc set dev a prio-pfc 3:off", "pfc-mismatch", "error"),
        ("nicctl update port --all --pause-type pfc --rx-pause disable", "pfc-mismatch", "error"),
        ("bnxt_setupcc.sh -i a -m 1 -s 26 -r 3", "ecn-missing", "warning"),
        (SHARED, "arp-flux", "warning"),
    ],
)
def test_each_fault_raises_its_rule_alone(audit, text, rule, severity):
    assert raised(audit(CLASS + text)) == [(rule, severity, 2)]


@pytest.mark.parametrize(
    "text",
    [
        "export NCCL_IB_DISABLE=0 NCCL_NET=IB NCCL_IB_GID_INDEX=3 NCCL_IB_FIFO_TC=192 NCCL_CROSS_NIC=1",
        "export NCCL_IB_GID_INDEX=1 NCCL_IB_HCA=ionic_0",
        "export UCX_TLS=rc_x,sm UCX_NET_DEVICES=mlx5_0:1",
        "export NVSHMEM_REMOTE_TRANSPORT=none NVSHMEM_IB_ENABLE_IBGDA=1 NVSHMEM_IB_TRAFFIC_CLASS=104",
        "nicctl update qos --classification-type pcp\nnicctl update qos --classification-type dscp",
        "nicctl update qos pfc --priority 0 --no-drop disable",
        SHARED + "sysctl -w net.ipv4.conf.all.arp_ignore=1",
        SHARED + "sysctl -w net.ipv4.conf.all.arp_filter=1\nip rule add from 10.9.0.11 table 1",
        SHARED + "ip link set rail0 master vrf0",
        SHARED + "ip addr flush dev rail1",
        "ssh a ip addr add 10.9.0.1/24 dev rail0\nssh b ip addr add 10.9.0.2/24 dev rail1",
    ],
)
def test_sound_settings_raise_nothing(audit, text):
    assert raised(audit(CLASS + text)) == []


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        ("mlnx_qos -i $NIC --pfc 0,0,0,0,0,1,0,0", "mlnx_qos"),
        ("mlnx_qos -i $NIC --pfc 0,0,0,1,0,0,0,0 --dscp2prio set,26,0", "mlnx_qos"),
        ("dcb pfc set dev $NIC prio-pfc 5:on", "dcb"),
        ("dcb pfc set dev $NIC prio-pfc 3:on\ndcb app add dev $NIC dscp-prio 26:4", "dcb"),
        ("lldptool -T -i $NIC -V PFC enabled=none", "lldptool"),
        ("bnxt_setupcc.sh -d $HCA -i $NIC -m 3 -s 40 -r 5 -p 48 -c 7", "bnxt_setupcc.sh"),
        ("bnxt_setupcc.sh -d $HCA -i $NIC -v 1 -s 26 -r 3", "bnxt_setupcc.sh"),
        ("bnxtqos -dev=$NIC set_pfc enabled=3\nbnxtqos -dev=$NIC set_apptlv app=4,5,26", "bnxtqos"),
        ("niccli -i $INDEX set_pfc enabled=5", "niccli"),
        ("niccli -i $INDEX qos --pfc --enable 0xFF", "niccli"),
        ("echo 0x28 > /sys/kernel/config/bnxt_re/$HCA/ports/1/cc/roce_dscp", "bnxt_re"),
        ("nicctl update qos pfc --priority 0 --no-drop enable", "nicctl"),
        ("nicctl update port --all --pause-type link", "nicctl"),
        (CLASS + "mlnx_qos -i $NIC --pfc 0,0,0,1,0,0,0,0 --dscp2prio set,26,0", "mlnx_qos"),
        (CLASS + "bnxt_setupcc.sh -d $HCA -i $NIC -s 40 -r 5", "bnxt_setupcc.sh"),
        ("cma_roce_tos -d $HCA -t 0", "cma_roce_tos"),
        (CLASS + "export NCCL_NET=Socket NCCL_IB_GID_INDEX=0", "NCCL_"),
        (SHARED, "arp_ignore=1"),
    ],
)
def test_a_fix_is_in_the_hosts_own_tool_and_clears_the_finding(audit, text, tool):
    findings, _ = audit(text)
    assert findings
    assert all(tool in each["fix"] for each in findings)
    findings, (host,) = audit("\n".join([text, *(each["fix"] for each in findings)]))
    assert (findings, host["not_understood"]) == ([], [])


@pytest.mark.parametrize(
    ("table", "index", "fix"),
    [
        (DEFAULT_GIDS, 3, None),
        (DEFAULT_GIDS, 1, 3),
        (DEFAULT_GIDS, 2, 3),
        (DEFAULT_GIDS, 5, 3),
        (show_gids((2, False), (2, True)), 1, None),
        (show_gids((1, False), (2, False), (1, False), (2, False), (1, True), (2, True)), 3, 5),
    ],
)
def test_show_gids_decides_which_index_is_right(audit, table, index, fix):
    findings, _ = audit({"job.sh": f"{CLASS}export NCCL_IB_GID_INDEX={index}", "gids.txt": table})
    expected = [("error", f"NCCL_IB_GID_INDEX={fix}")] if fix else []
    assert [(each["severity"], each["fix"]) for each in findings] == expected


def test_gid_0_may_be_infinibands(audit):
    findings, (host,) = audit("export NCCL_IB_GID_INDEX=0", switch=False)
    assert not findings
    assert "gid-unroutable" in host["unknown"]


@pytest.mark.parametrize(("setting", "severity"), [("NCCL_GIN_TYPE=3", "warning"), ("NCCL_IB_HCA=mlx5", "info")])
def test_the_drivers_class_does_not_cover_what_a_gpu_sends(audit, setting, severity):
    assert raised(audit({"job.sh": f"export {setting}\nsrun a", "boot.sh": FORCED})) == [("dscp-mismatch", severity, 1)]


def test_a_shared_file_may_set_a_jobs_class_and_another_job_may_not(audit):
    job = "export NCCL_IB_HCA=mlx5\nsrun a"
    assert raised(audit({"job.sh": job, "other.sh": f"{CLASS}srun b"})) == [("dscp-mismatch", "warning", 1)]
    findings, hosts = audit({"etc/nccl.conf": "NCCL_IB_TC=106"})
    assert not findings
    assert "another file" in next(each for each in hosts if each["hostname"] == "job")["unknown"]["dscp-mismatch"]


def test_arp_settings_count_for_their_own_host_only(audit):
    netplan = (
        "network:\n  ethernets:\n    a: {addresses: [10.9.0.1/24]}\n    b:\n      addresses:\n      - 10.9.0.2/24\n"
    )
    files = {"gpu1/net.yaml": netplan, "gpu2/net.yaml": netplan, "gpu1/arp.conf": "net.ipv4.conf.all.arp_ignore = 1"}
    (finding,), _ = audit(files)
    assert (Path(finding["file"]).parent.name, finding["rule"], finding["line"]) == ("gpu2", "arp-flux", 6)


def test_a_shared_subnet_is_found_in_ip_addrs_output(audit):
    listing = "".join(
        f"{n}: rail{n}: <BROADCAST,UP> mtu 4200 state UP\n    inet 10.9.0.{n}/24 scope global rail{n}\n" for n in (2, 3)
    )
    log = f"$ ip addr show\n{listing}$ sysctl net.ipv4.conf.all.arp_ignore\nnet.ipv4.conf.all.arp_ignore = 0\n"
    assert raised(audit({"gpu1.log": log})) == [("arp-flux", "error", 5)]


@pytest.mark.parametrize(
    ("settings", "severities"),
    [
        ("NCCL_CROSS_NIC=0", []),
        ("NCCL_CROSS_NIC=1", ["error"]),
        ("NCCL_CROSS_NIC=2", ["warning"]),
        ("NCCL_DEBUG=WARN", ["warning"]),
        ("NCCL_CROSS_NIC=0 NCCL_PXN_DISABLE=1", ["error"]),
        ("NCCL_CROSS_NIC=0 NCCL_P2P_PXN_LEVEL=0", ["error"]),
    ],
)
def test_only_a_rail_only_design_forbids_crossing_rails(audit, settings, severities):
    text = f"{CLASS}export {settings}"
    assert [each[:2] for each in raised(audit(text, RAIL_ONLY, False))] == [("cross-rail", each) for each in severities]
    assert raised(audit(text, CLOS, False)) == []


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("NCCL_IB_TC=106\nmlnx_qos -i a --pfc 0,0,0,0,1,0,0,0", 'mlnx_qos -i "$NIC" --dscp2prio set,26,4'),
        ("NCCL_IB_TC=160\nmlnx_qos -i a --pfc 0,0,0,1,0,0,0,0", "NCCL_IB_TC=106"),
    ],
)
def test_without_a_switch_a_class_is_held_to_its_own_nic(audit, text, fix):
    (finding,), _ = audit(text, switch=False)
    assert (finding["severity"], finding["fix"]) == ("error", fix)


def test_a_design_alone_tells_which_priority_pauses(audit):
    assert raised(audit("dcb pfc set dev a prio-pfc 5:on", CLOS, False)) == [("pfc-mismatch", "error", 1)]


@pytest.mark.parametrize(
    ("target", "backend"),
    [
        *((target, {"topology": "rail_only"}) for target in ("sonic", "cumulus", "eos", "nxos", "junos")),
        ("eos", {"transport": {"kind": "roce", "priority": 5}}),
        ("eos", {"transport": {"kind": "roce", "pfc": False}}),
        ("eos", {"transport": "tcp"}),
    ],
)
def test_the_nic_export_audits_clean(tmp_path, target, backend):
    design = json.loads(json.dumps(CLOS))
    design["networks"]["backend"] |= backend
    plan = railwright.plan(design)
    plan.export(target, tmp_path / "switches")
    plan.export("nic", tmp_path / "hosts")
    for given in (None, design):
        findings, hosts = on_hosts(tmp_path, given)
        assert (findings, len(hosts)) == ([], 3)
        assert [each["not_understood"] for each in hosts] == [[], [], []]


def test_the_export_gives_addresses_and_loads_rdma_cm_before_any_qos(tmp_path):
    script = next(path for path in railwright.plan(CLOS).export("nic", tmp_path) if path.suffix == ".sh").read_text()
    assert script.rindex("\nip ") < script.index("\nmodprobe rdma_cm\n") < script.index("\nmlnx_qos")
