"""Designs as newcomers type them."""

import pytest
from typer.testing import CliRunner

from railwright import InputError, load, plan
from railwright.cli import app

GOOD = {"cluster": {"gpus": 16}, "workloads": {"w": {"kind": "training", "model": "llama-3-8b"}}}
TYPED = """\
cluster:
  gpus: 1,024
  server: DGX B200
networks:
  backend:
    topology: fat-tree
    oversubscription: 3
workloads:
  job:
    kind: training
    model: llama-3-70b
    sharding: fsdp
"""


def mistakes(*files):
    with pytest.raises(InputError) as raised:
        load(*files)
    return [".".join(map(str, each.key)) for each in (raised.value, *raised.value.others)]


def test_one_run_names_every_slip_in_the_order_of_the_lines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d.yaml").write_text(TYPED)
    done = CliRunner().invoke(app, ["plan", "d.yaml"])
    assert done.exit_code == 2
    assert [line.split(": ")[0] for line in done.stderr.splitlines()] == [f"d.yaml:{n}" for n in (2, 3, 6, 7, 12)]


@pytest.mark.parametrize(
    ("texts", "key"),
    [
        (["cluster: {gpus: many}"], "cluster.gpus"),
        (["cluster: {gpus: 8}\nworkloads: {w: {kind: flow, pattern: incast, size: 1MB}}"], "workloads.w.kind"),
        (
            [
                "cluster: {gpus: 8}\nworkloads: {w: {kind: trainin}, c: {kind: checkpoint, training: w}}",
                "workloads: {w: {seq_len: 8}}",
            ],
            "workloads.w.kind",
        ),
        (
            ["cluster: {gpus: 8}\nparts: {switch: {mine: {base: no-such}}}\nnetworks: {backend: {switch: mine}}"],
            "parts.switch.mine",
        ),
        (["cluster: {gpus: 8}\nfailures: [{kind: nope}, {kind: loss, rate: 0.1}]"], "failures.0.kind"),
    ],
)
def test_one_slip_causes_no_further_errors(tmp_path, texts, key):
    files = [tmp_path / f"{at}.yaml" for at in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text)
    assert mistakes(*files) == [key]


@pytest.mark.parametrize(
    ("assignment", "advice"),
    [
        ("networks.backend.topology=Fat-Tree", "Did you mean clos?"),
        ("networks.backend.transport=dcqcn", "Did you mean {kind: roce, congestion_control: dcqcn}?"),
        ("networks.management=true", "Give its keys, or {} for the defaults."),
        ("workloads.w.kind=incast", "Did you mean {kind: flows, pattern: incast}?"),
        ("workloads.w.kind=all_reduce", "Did you mean {kind: collective, op: all_reduce}?"),
        ("workloads.w.sharding=ZeRO-3", "Did you mean full?"),
        ("workloads.w.batch_size=8", "Did you mean global_batch?"),
        ("workloads.w.parallel.tensor_parallel_size=8", "Did you mean tp?"),
        ("workloads.c={kind: collective, size: 1GB}", "not collective. Did you mean sizes?"),
        ("workloads=[{kind: training}]", "Write each as `NAME:` with its keys below, and no dash."),
        ("workloads.w.recompute=true", "Choose from none, selective, full."),
        ("workloads.w.seq_len=8k", "Did you mean 8000 or 8192?"),
        ("workloads.w.tokens=1.5T", "Did you mean 1500000000000?"),
        ("costing.gpu_hour_usd=$4.50", "Did you mean 4.5?"),
        ("costing.quotes.generic=45,000", "Did you mean 45000?"),
        ("workloads.f={kind: flows, size: 1MB, pattern: {kind: poisson, load: 50%}}", "Did you mean 0.5?"),
        ("failures=[{kind: link_down, link: leaf0-spine1}]", "at least 2 items, written like [a, b], and has 1"),
    ],
)
def test_the_words_of_other_tools_lead_to_ours(assignment, advice):
    with pytest.raises(InputError) as raised:
        load(GOOD, set=[assignment])
    assert str(raised.value).endswith(advice)


def test_a_quote_under_the_makers_name_leads_to_the_part():
    quoted = {"networks": {"backend": {"switch": "spectrum-4"}}, "costing": {"quotes": {"SN5600": 45000}}}
    with pytest.raises(InputError, match=r"Did you mean spectrum-4\?"):
        plan(load(GOOD, quoted))


def test_a_plan_names_the_networks_that_it_has_not_priced():
    planned = plan(load(GOOD, {"networks": {"frontend": None, "storage": {}}}))
    assert "no frontend or management network" in str(planned)
