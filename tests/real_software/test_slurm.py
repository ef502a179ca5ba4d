"""Slurm's controller reads the `slurm` export."""

import re

from support.namespaces import Machine, real_software, settles

import railwright

pytestmark = real_software

SETTINGS = """
ClusterName=lab
SlurmctldHost=control(127.0.0.1)
SlurmUser=root
AuthInfo=socket=/run/munge.socket
StateSaveLocation=/run/state
SelectType=select/cons_tres
TopologyPlugin=topology/tree
NodeName=gpu[001-064] NodeAddr=127.0.0.[1-64] CPUs=1
PartitionName=all Nodes=ALL
"""


def test_slurm_sees_the_units_and_pods_of_a_rail_optimised_fabric(tmp_path):
    # A leaf of 8 ports serves 4 servers, and a pod has 4 leaves: 2 units of 2 rails.
    design = {
        "cluster": {"gpus": 128, "server": {"base": "dgx-h100", "gpus": 2, "nics": 2}},
        "networks": {"backend": {"switch": {"base": "generic", "ports": 8}}},
        "site": {"names": {"servers": "gpu{n:03}", "first": 1}},
    }
    railwright.plan(design).export("slurm", tmp_path)
    (tmp_path / "slurm.conf").write_text(SETTINGS)
    here = f"export SLURM_CONF={tmp_path}/slurm.conf; cd /run"
    with Machine() as machine:
        # Name lookup fails on a machine that has only its loopback.
        machine.run(f"""{here}
            hostname control; mkdir state
            ip link add one type veth peer name other; ip address add 192.0.2.1/24 dev one; ip link set one up
            mungekey --create --keyfile=/run/key
            munged --force --key-file=/run/key --socket=/run/munge.socket --{{pid,log,seed}}-file=/run/munge.state
            slurmctld -D -i -c &>{tmp_path}/log &""")
        settles(lambda: "is UP" in machine.run(f"{here}; scontrol ping || true"), True, 30)
        tree = re.findall(r"Level=(\d+) .*?Nodes=(\S+)", machine.run(f"{here}; scontrol show topology"))
    spans = [(level, size, first) for level, size in enumerate((4, 8, 64)) for first in range(1, 65, size)]
    assert tree == [(str(level), f"gpu[{first:03}-{first + size - 1:03}]") for level, size, first in spans]
    assert not re.search("(error|warning).*(topology|switch)", (tmp_path / "log").read_text(), re.IGNORECASE)
