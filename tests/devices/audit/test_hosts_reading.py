"""Hosts' files as the audit reads them. Printouts follow their tools' source, and bash is the oracle for scripts."""

import json
import pickle
import random
import subprocess

import pytest

from railwright.devices.audit.hosts import host_lines, read_host, resembles_host


def mlnx_qos(trust="dscp", paused=(3,), moved=()):
    priority_of = {dscp: dscp // 8 for dscp in range(64)} | dict(moved)
    rows = ["DCBX mode: OS controlled", f"Priority trust state: {trust}"]
    if trust == "dscp":
        rows.append("dscp2prio mapping:")
        for priority in range(8):
            dscps = [f"{dscp:02}," for dscp in reversed(range(64)) if priority_of[dscp] == priority]
            rows += [f"\tprio:{priority} dscp:{''.join(dscps[at : at + 8])}" for at in range(0, len(dscps), 8)]
    rows += [
        "Receive buffer size (bytes): 20016,156096,0,0,0,0,0,0,max_buffer_size=4151520",
        "Cable len: 7",
        "PFC configuration:",
        "\tpriority    0   1   2   3   4   5   6   7",
        "\tenabled     " + "".join(f"{int(priority in paused)}   " for priority in range(8)),
        "\tbuffer      0   0   0   1   0   0   0   0   ",
        "tc: 0 ratelimit: unlimited, tsa: ets, bw: 50%",
        "\t priority:  1",
    ]
    return "\n".join(rows) + "\n"


def values(settings):
    return [each.value for each in settings]


def read(text):
    assert resembles_host(text)
    host = read_host(text)
    assert pickle.loads(pickle.dumps(host)) == host
    assert host.not_understood == sorted({line.number for line in host_lines(text) if line.status == "not understood"})
    return host


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("NCCL_IB_TC=104", 1),
        ("NCCL_IB_TC=0150", 1),
        ("#!/bin/bash\n#SBATCH --export=ALL,NCCL_IB_TC=104,A=b\nsrun job", 2),
        ("srun --export=NCCL_IB_TC=104,ALL job", 1),
        ("mpirun -np 2 \\\n -x NCCL_IB_TC=104 -x PATH job", 2),
        ("command:\n- mpirun\n- -x\n- NCCL_IB_TC=104", 4),
        ("srun bash -c '\n  run ${A[@]}\n  export NCCL_IB_TC=104'", 3),
        ("env NCCL_IB_TC=104 ip link", 1),
        ("mpiexec -genv NCCL_IB_TC 104 job", 1),
        ("docker run --rm -e NCCL_IB_TC=104 image", 1),
        ("docker run --env=NCCL_IB_TC='104' image", 1),
        ("ARGS='-x NCCL_IB_TC=104 -x A=b'\nmpirun $ARGS job", 1),
        ("NCCL_IB_TC=104 torchrun train.py", 1),
        ("srun bash -c '\n  export NCCL_IB_TC=104\n  python train.py'", 2),
        ("DSCP=26\nexport NCCL_IB_TC=$((DSCP << 2))", 2),
        ("export NCCL_IB_TC=${NCCL_IB_TC:-104}", 1),
        ("export NCCL_IB_TC=0\nexport NCCL_IB_TC=104 # later wins\nsrun job", 2),
        ('echo "NCCL_IB_TC=104" | sudo tee -a /etc/nccl.conf', 1),
        ("cat > /etc/nccl.conf <<EOF\nNCCL_DEBUG=WARN\nNCCL_IB_TC=104\nEOF", 3),
        ("FROM base\nENV A=b \\\n# the class\n    NCCL_IB_TC=104", 4),
        ("FROM base\nENV NCCL_IB_TC 104", 2),
        ('[Service]\nEnvironment="NCCL_IB_TC=104" "A=b"', 2),
        ("env: [{value: '104', name: NCCL_IB_TC}]", 1),
        ("env:\n- value: '0'\n  name: OTHER\n- value: 104\n  name: NCCL_IB_TC\n- name: EMPTY", 4),
        (json.dumps({"env": [{"name": "NCCL_IB_TC", "value": "104"}]}, indent="\t"), 5),
        ("kind: Service\n---\nkind: ConfigMap\ndata:\n  NCCL_IB_TC: '104'", 5),
        ("kind: ConfigMap\ndata:\n  nccl.conf: |\n    NCCL_DEBUG=WARN\n    NCCL_IB_TC=104\n", 5),
        ("class: &class '104'\nenv:\n- name: NCCL_IB_TC\n  value: *class", 4),
        ("env:\n- {name: TC, value: '104'}\n- {name: NCCL_IB_TC, value: $(TC)}", 3),
        ("command: [bash, -c]\nargs:\n- |\n  set -e\n  export NCCL_IB_TC=104\n  torchrun a.py", 5),
        ("command: [mpirun, -x, NCCL_IB_TC=104, job]", 1),
        ("services:\n  a:\n    environment:\n      - NCCL_IB_TC=104", 4),
        ("image: {{ .Values.image }}\nenv:\n- name: NCCL_IB_TC\n  value: '104'", 4),
        ("me@gpu1:~$ cat /etc/nccl.conf\nNCCL_IB_TC=104\nme@gpu1:~$ ", 2),
    ],
)
def test_a_variable_is_read_however_it_is_set(text, line):
    host = read(text)
    assert (host.nccl_class, host.not_understood) == ([(104, line)], [])


@pytest.mark.parametrize(
    "text",
    [
        "export NCCL_IB_TC=$TOS",
        "export NCCL_IB_TC=$(cat tos)",
        "export NCCL_IB_TC={{ tos }}",
        "export NCCL_IB_TC=256",
        "TC=106; if test -f a; then TC=26; fi; export NCCL_IB_TC=$TC",
        "env: [{name: NCCL_IB_TC, valueFrom: {secretKeyRef: {name: a, key: b}}}]",
        "{kind: Secret, data: {NCCL_IB_TC: '1064'}}",
        "env: [{name: NCCL_IB_TC, value: '{{ .Values.tos }}'}]",
        "env: [{name: NCCL_IB_TC, ]",
    ],
)
def test_a_value_that_the_file_does_not_show_is_not_guessed(text):
    host = read(text)
    assert (host.nccl_class, host.not_understood) == ([], [1])
    assert "NCCL_IB_TC" in host.unresolved


def test_values_that_a_job_saw_or_a_branch_may_give_are_all_kept():
    assert values(read("export NCCL_IB_TC=0\nsrun a\nexport NCCL_IB_TC=106\nsrun b").nccl_class) == [0, 106]
    text = "case $1 in\n  a|b) export NCCL_IB_TC=0 ;;\n  *) export NCCL_IB_TC=106 ;;\nesac\n"
    assert (values(read(text).nccl_class), read(text).conditional) == ([0, 106], {2, 3})
    assert values(read(text + "export NCCL_IB_TC=96").nccl_class) == [96]


@pytest.mark.parametrize(
    "text",
    [
        "mlnx_qos -i a --trust dscp\nmlnx_qos -i a --pfc=0,0,0,0,0,1,0,0 --dscp2prio set,26,5",
        "mlnx_qos -i a -f 0,0,0,1,0,0,0,0 --dscp2prio=set,26,5\nmlnx_qos -i a -F x,x,x,0,x,1,x,x",
        "dcb pfc set dev a prio-pfc all:on\ndcb pfc set dev a prio-pfc all:off 5:on delay 0x1000\n"
        "dcb app replace dev a dscp-prio AF31:5 CS6:6\ndcb ets set dev a tc-tsa 0:ets 1:ets tc-bw 0:10 1:90",
        "lldptool -T -i a -V PFC enabled=5 willing=no\nlldptool -Ti a -V APP app=5,5,26",
        "sudo ./bnxt_setupcc.sh -d bnxt_re0 -i a -m 3 -s 0x1a -r 5 -p 48 -c 7",
        "bnxtqos -dev=a set_pfc enabled=5\nbnxtqos -dev=a set_apptlv app=5,5,26\n"
        "bnxtqos -dev=a set_apptlv app=5,3,4791",
        "niccli.x86_64 -i 1 set_pfc enabled=5\nniccli.x86_64 -i 1 set_apptlv app=5,5,26",
        "niccli --dev 1 qos --pfc --enable 5\nniccli --dev 1 qos --apptlv --add --app 5,5,26",
        "nicctl update qos pfc --priority 0 --no-drop disable\n"
        "nicctl update qos dscp-to-priority --dscp 0-63 --priority 0"
        "\nnicctl update qos dscp-to-priority --dscp 24-26,30 --priority 5\n"
        "nicctl update qos pfc --priority 5 --no-drop enable",
        mlnx_qos(paused=[5], moved={26: 5}),
        "# dcb pfc show dev a\npfc-cap 8 macsec-bypass off delay 0\n"
        "prio-pfc 0:off 1:off 2:off 3:off 4:off 5:on 6:off 7:off"
        "\n# dcb app show dev a\ndgram-port-prio 4791:5\ndscp-prio AF31:5 CS6:6\n"
        "# dcb ets show dev a\nwilling off ets-cap 8 cbs off\ntc-bw 0:50 1:50\nprio-tc 0:0 5:1\n",
        "$ niccli -dev 1 get_qos\nIEEE 8021QAZ PFC TLV:\n   PFC enabled: 5\nIEEE 8021QAZ APP TLV:\n   APP#0:\n"
        "   Priority: 5\n   Sel: 5\n   DSCP: 26\n",
        "$ nicctl show qos\nClassification type  : DSCP\nDSCP    : 26 ==> priority : 5\nPFC no-drop priorities  : 5\n",
    ],
)
def test_every_tool_can_put_dscp_26_on_a_paused_priority_5(text):
    host = read(text)
    (nic,) = host.queues
    assert (nic.paused, nic.priority_of(26), host.not_understood) == ({5}, 5, [])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("[root@gpu1 ~]# mlnx_qos -i a\n", "[root@gpu1 ~]# mlnx_qos -i b\n"),
        ("root@gpu1:~# mlnx_qos -i a\n", "root@gpu2:~# mlnx_qos -i a\n"),
        ("gpu1$ mlnx_qos -i a\n", "gpu2:~ # mlnx_qos -i a\n"),
        ("$ for nic in a b; do mlnx_qos -i $nic; done\n", ""),
        ("$ for nic in $(ls /sys/class/net); do sudo mlnx_qos -i $nic; done\n", ""),
        ("", ""),
    ],
)
def test_one_nics_state_does_not_hide_anothers(first, second):
    host = read(first + mlnx_qos("pcp", []) + second + mlnx_qos())
    assert (values(host.trust), values(host.lossless), host.not_understood) == (["pcp", "dscp"], [set(), {3}], [])


def test_interleaved_output_of_several_hosts_is_taken_apart():
    one, other = mlnx_qos(paused=[4]).splitlines(), mlnx_qos().splitlines()
    host = read("".join(f"gpu1: {a}\ngpu2: {b}\n" for a, b in zip(one, other, strict=True)))
    assert (values(host.lossless), host.not_understood) == ([{4}, {3}], [])


def test_a_log_that_fixes_a_nic_shows_the_fixed_state():
    log = f"$ mlnx_qos -i a\n{mlnx_qos('pcp')}$ sudo mlnx_qos -i a --trust dscp\n{mlnx_qos()}"
    assert values(read(log).trust) == ["dscp"]


def test_management_interfaces_mtus_are_not_roces():
    listing = "".join(
        f"{at}: {name}: <BROADCAST,UP,LOWER_UP> mtu {mtu} qdisc mq state UP\n    link/ether 02:00:00:00:00:01\n"
        for at, (name, mtu) in enumerate([("lo", 65536), ("eno1", 1500), ("rail0", 9000), ("rail1", 2000)], 1)
    )
    assert values(read(listing).mtu) == [9000, 2000]


def random_script(rng):
    def flags():
        return ",".join(rng.choice("01") for _ in range(8))

    statements = [
        lambda: f"FLAGS={flags()}",
        lambda: f"NICS=(rail{rng.randrange(3)} 'rail{rng.randrange(3)}')",
        lambda: f"mlnx_qos -i rail{rng.randrange(3)} \\\n --pfc {flags()} >/dev/null 2>&1",
        lambda: 'for nic in "${NICS[@]}"; do mlnx_qos -i "$nic" --pfc "${FLAGS}"; done',
        lambda: f"for n in {{0..{rng.randrange(3)}}}\ndo\n  pause rail$n {flags()}\ndone",
        lambda: "for n in $(seq 1 2); do pause rail$((n - 1)); done",
        lambda: f"# mlnx_qos -i rail0 --pfc {flags()}",
        lambda: f'echo "it\'s mlnx_qos -i rail0 --pfc {flags()}" >/dev/null',
        lambda: f"cat <<EOF >/dev/null\nmlnx_qos -i rail1 --pfc {flags()}\nEOF",
    ]
    head = [f"FLAGS={flags()}; NICS=(rail0)", 'pause() {\n mlnx_qos -i "$1" --pfc ${2:-$FLAGS}\n}', "pause rail0"]
    return "\n".join(head + [rng.choice(statements)() for _ in range(8)]) + "\n"


@pytest.mark.parametrize("seed", range(30))
def test_a_script_leaves_the_settings_that_bash_would(seed):
    script = random_script(random.Random(seed))
    stand_in = 'exec 3>&1; mlnx_qos() { echo "$2 $4" >&3; }\n'
    calls = subprocess.run(["bash", "-c", stand_in + script], capture_output=True, text=True, check=True).stdout
    last = dict(line.split() for line in calls.splitlines())
    expected = {frozenset(at for at, flag in enumerate(each.split(",")) if flag == "1") for each in last.values()}
    host = read(script)
    assert (set(values(host.lossless)), host.not_understood) == (expected, [])


@pytest.mark.parametrize(
    "line",
    [
        "mlnx_qos -i a --some-knob 1",
        "mlnx_qos -i a --ratelimit 0,0,0,10,0,0,0,0",
        "mlnx_qos -i a --trust dscp --dscp2prio set,26,3",
        "dcb maxrate set dev a tc-maxrate 3:1G",
        "nicctl update qos some-knob --value 1",
        "niccli -i 1 setoption -name pcie_relaxed_ordering -value 1",
        "ethtool -s a speed 100000",
        "ip link set dev a down",
        "ip route add blackhole 10.0.0.0/8",
        "ip addr add $ADDRESS dev a",
        "sudo tc qdisc add dev a root netem loss 1%",
        "sudo iptables -A INPUT -p udp --dport 4791 -j DROP",
        "mlxconfig -d a set ROCE_CC_PRIO_MASK_P1=0",
        "sysctl -w net.ipv4.some_knob=1",
        "echo 1 > /sys/class/net/a/some_knob",
        "export NCCL_SOME_KNOB=1",
        "export FI_PROVIDER=tcp",
        "source site.env",
        "./set-up-roce.sh a",
    ],
)
def test_a_line_about_the_network_that_is_not_understood_is_counted(line):
    rng = random.Random(line)
    for _ in range(5):
        before = rng.choice(
            [
                "",
                "if true; then\n",
                "f() {\n",
                "function f {\n",
                "function f() {\n",
                "for n in 1 2; do\n",
                "case $1 in\na)\n",
                "bash -c '\n",
            ]
        )
        text = f"{random_script(rng)}{before}{line}\n" + ("'" if before.endswith("'\n") else "")
        assert read(text).not_understood == [text.count("\n")]


def test_unknown_output_of_a_tool_is_counted():
    assert read(f"$ mlnx_qos -i a\nSome knob: on\n{mlnx_qos()}").not_understood == [2]


def test_a_traced_script_is_read_with_its_output():
    host = read(f"+ mlnx_qos -i a --trust dscp\n{mlnx_qos()}+ sudo cma_roce_tos -d mlx5_0 -t 104\n104\n")
    assert (values(host.cm_class), host.not_understood) == ([104], [])


def test_netplans_common_settings_are_understood_and_a_blackhole_is_not():
    host = read(
        "network:\n  version: 2\n  ethernets:\n    eno1: {dhcp4: true}\n    rail0:\n      mtu: 9000\n"
        "      routing-policy: [{from: 10.8.0.1, table: 1}]\n      routes:\n      - {to: 10.8.0.0/24, table: 1}\n"
        "      - {to: 10.0.0.0/8, type: blackhole}\n"
    )
    assert (values(host.mtu), host.has_source_routing, host.not_understood) == ([9000], True, [10])


def test_two_styles_of_a_manifest_have_the_same_lines():
    block = "kind: Pod\nspec:\n  containers:\n  - name: a\n    env:\n    - name: NCCL_IB_TC\n      value: '106'\n"
    flow = '{"spec": {"containers": [{"env": [{"value": "106", "name": "NCCL_IB_TC"}], "name": "a"}]}, "kind": "Pod"}'
    assert {line[:2] for line in host_lines(block)} == {line[:2] for line in host_lines(flow)}


@pytest.mark.parametrize(
    "text",
    [
        "f() { f; f; }\nf",
        "A=ab\n" + "A=$A$A\n" * 200,
        "for a in {1..60}; do " * 20 + "true",
        "$(" * 5000,
        "${a:-" * 5000,
        "if a; then " * 500,
        "function a { " * 2000,
        "echo $((9**9**9)) $((1<<99999999)) $((1/0))",
    ],
    ids=lambda text: text[:12],
)
def test_a_script_that_would_never_end_is_read(text):
    assert values(read(f"NCCL_IB_TC=106\n{text}").nccl_class) == [106]


@pytest.mark.parametrize("text", ["# export NCCL_IB_TC=106", "echo $NCCL_IB_TC: x", "ip address 10.0.0.1/31", "PFC"])
def test_a_mention_is_no_hosts_file(text):
    assert not resembles_host(text)


@pytest.mark.parametrize(
    "entry",
    [
        "- name: >-\n    NCCL_IB_TC\n  value: >-\n    104\n",
        "- name:\n    # The class\n    NCCL_IB_TC\n  value:\n    '104'\n",
        "- ? name\n  : !!str NCCL_IB_TC\n  value: '104'\n",
        "- {note: &class NCCL_IB_TC, name: *class, value: '104'}\n",
        '[{"name" : "NCCL_IB_TC", "value" : "104"}]',
    ],
)
def test_a_manifest_is_recognised_in_any_style(entry):
    assert values(read(entry).variables["NCCL_IB_TC"]) == [104]


@pytest.mark.parametrize("prefix", [" 0: ", "127: ", "10.1.0.7: ", "Mar  3 10:11:12 gpu1 roce.sh[912]: "])
def test_output_is_read_behind_a_label(prefix):
    host = read("".join(f"{prefix}{line}\n" for line in mlnx_qos("pcp", paused=(4,)).splitlines()))
    assert (values(host.trust), values(host.lossless), host.not_understood) == (["pcp"], [{4}], [])


def test_dcb_is_read_as_json():
    flags = json.dumps([priority == 4 for priority in range(8)])
    assert values(read(f'{{"pfc_cap":8,"prio_pfc":{flags}}}').lossless) == [{4}]
    assert read('{"prio_pfc":[true]}').not_understood == [1]


def test_a_default_that_is_assigned_is_set():
    host = read('#!/bin/sh\n: "${NCCL_IB_TC:=104}"\nexport NCCL_IB_TC\n')
    assert [(each.value, each.line) for each in host.variables["NCCL_IB_TC"]] == [(104, 2)]


@pytest.mark.parametrize(
    "form", ["ip -4 address add dev eth{n} 10.0.0.{n}/24", "{n}: eth{n}    inet 10.0.0.{n}/24 scope global"]
)
def test_addresses_are_read_in_other_forms(form):
    (subnet,) = read("".join(form.format(n=n) + "\n" for n in (1, 2))).shared_subnets
    assert len(subnet) == 2
