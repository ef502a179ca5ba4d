"""Tests of perftest, in the layout of its source."""

import pytest
from support.nccl_logs import cluster, rules

import railwright

DESIGN = cluster(16)


def printed(rate, unit="Gb", title="RDMA_Write", device="mlx5_0", size=65536):
    return (
        f"   {title} BW Test\n Dual-port       : OFF\t\tDevice         : {device}\n"
        f" #bytes     #iterations    BW peak[{unit}/sec]    BW average[{unit}/sec]   MsgRate[Mpps]\n"
        f" {size}      5000             0.00             {rate:.2f}\t\t   0.744247\n"
    )


@pytest.fixture
def diagnose(tmp_path):
    def run(text, design=None):
        (tmp_path / "bw.log").write_text(text)
        return railwright.diagnose(tmp_path / "bw.log", design=design)

    return run


@pytest.mark.parametrize(
    "text", [printed(390), printed(390e9 / 8 / 2**20, "MB"), printed(780, title="RDMA_Write Bidirectional")]
)
def test_every_unit_gives_the_rate_of_one_direction(diagnose, text):
    found = diagnose(text, DESIGN)
    assert (found.tests[0].efficiency, rules(found)) == (pytest.approx(390 / 400, rel=1e-4), ["no-fault-seen"])


def test_without_a_design_tests_are_compared_with_each_other(diagnose):
    assert rules(diagnose(printed(190))) == ["not-compared"]
    (finding,) = diagnose(printed(390) + printed(190, device="mlx5_1")).findings
    assert (finding.rule, finding.severity, finding.evidence[0].text) == (
        "slow-nic",
        "error",
        "mlx5_1 reaches 190 Gb/s",
    )


def test_small_messages_and_failures_do_not_clear_the_network(diagnose):
    assert rules(diagnose(printed(20, size=512), DESIGN)) == ["not-compared"]
    failed = printed(390) + printed(0).partition(" 65536")[0] + " Failed status 12: wr_id 0 syndrom 0x81\n"
    assert rules(diagnose(failed, DESIGN)) == ["test-failed"]
