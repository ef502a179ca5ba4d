import pytest
from support import LINE, cluster, custom, outcome, simulate

import railwright
from railwright.errors import InputError

FLOW_S, ONE_WAY_S = 1e6 / LINE, 2e-6


def saved(folder, name, text, **settings):
    (folder / "flows.txt").write_bytes(text.encode())
    return {"kind": "trace", "format": name, "path": str(folder / "flows.txt"), **settings}


def matrix(folder, flows, triggers=(), **settings):
    lines = ["Nodes 8", f"Connections {len(flows)}", f"Triggers {len(triggers)}", *flows]
    lines += [f"trigger id {number} {kind}" for number, kind in enumerate(triggers, start=1)]
    return saved(folder, "htsim", "\n".join(lines), **settings)


def test_flows_that_never_reach_the_network_are_pointed_out(tmp_path):
    workload = saved(tmp_path, "hpcc", "2\n0 1 3 100 1000 0\n0 8 3 100 1000 0\n")
    for server, messages in (("dgx-h100", ["1 of the file's 2 flows"]), ("bare", [])):
        findings = outcome(cluster(16, server), workload).findings
        assert [each.message[:23] for each in findings if each.rule == "trace-local-flows"] == messages


@pytest.mark.parametrize("engine", ["flow", "packet"])
@pytest.mark.parametrize(("key", "trips"), [("recv_done_trigger", 1), ("send_done_trigger", 2)])
def test_a_trigger_fires_on_delivery_or_on_acknowledgement(tmp_path, engine, key, trips):
    flows = [f"0->1 id 1 start 0 size 1000000 {key} 1", "2->3 id 2 trigger 1 size 1000000"]
    result = simulate(cluster(8), matrix(tmp_path, flows, ["oneshot"]), engine=engine)
    assert result.start_s.tolist() == pytest.approx([0, FLOW_S + trips * ONE_WAY_S], rel=0.01)
    assert (result.kind, result.flows, result.bytes) == ("trace", 2, 2_000_000)


@pytest.mark.parametrize(("kind", "sizes"), [("oneshot", [1, 1]), ("multishot", [1, 3]), ("barrier count 2", [3, 3])])
def test_each_kind_of_trigger(tmp_path, kind, sizes):
    flows = ["0->1 start 0 size 3000000 recv_done_trigger 1", "2->3 start 0 size 1000000 recv_done_trigger 1"]
    flows += ["4->5 trigger 1 size 1000", "6->7 trigger 1 size 1000"]
    starts_s = simulate(cluster(8), matrix(tmp_path, flows, [kind])).start_s[2:]
    assert starts_s.tolist() == pytest.approx([size * FLOW_S + ONE_WAY_S for size in sizes], rel=0.01)


@pytest.mark.parametrize(("settings", "start_s"), [({}, 2.5e-3), ({"start_unit": "ps"}, 2.5e-9)])
def test_the_unit_of_start_is_chosen_and_stated(tmp_path, settings, start_s):
    found = outcome(cluster(8), matrix(tmp_path, ["0->1 start 2500 size 1000 prio 3"], **settings), what_if=False)
    assert found.workloads["w"].start_s[0] == pytest.approx(start_s)
    assert {each.rule for each in found.findings} == {"trace-start-unit", "trace-unused-keys"}


def test_nodes_are_the_ranks_of_the_job(tmp_path):
    result = simulate(cluster(8), matrix(tmp_path, ["0->1 start 0 size 1000"], ranks=[6, 3]))
    assert (result.activity.src[0], result.activity.dst[0]) == (6, 3)


@pytest.mark.parametrize(
    ("flows", "triggers", "message"),
    [
        (["0->1 trigger 4 size 1"], [], ":4: trigger 4 is never declared"),
        (["0->1 trigger 1 size 1 send_done_trigger 1"], ["oneshot"], ":4: this flow never starts.*cycle"),
        (["0->1 start 0 size 1 send_done_trigger 1", "1->0 trigger 1 size 1"], ["barrier count 2"], ":5: .*2 of its"),
        (["0->8 start 0 size 1"], [], ":4: the destination must be a number from 0 to 7"),
        (["0->5 start 0 size 1"], [], ":4: node 5 is not a host"),
        (["0->1 start 0 sise 1"], [], ":4: there is no key 'sise'. Did you mean size"),
        (["0->1 size 1"], [], ":4: .*either a start or a trigger"),
        (["0->1 start nan size 1"], [], ":4: start must be a number"),
        (["0->1 start 0 size 1", ""], [], ":2: declares 2 connections, but the file has 1"),
    ],
)
def test_a_matrix_that_cannot_run_is_refused_with_its_line(tmp_path, flows, triggers, message):
    with pytest.raises(InputError, match=f"flows.txt{message}"):
        simulate(cluster(4), matrix(tmp_path, flows, triggers))


def test_hpcc_is_read_to_its_count_and_finds_hosts_by_their_numbers(tmp_path):
    design = custom(tmp_path, [("h1", "s0", 400), ("h2", "s0", 400), ("h5", "s0", 100)])
    text = "\ufeff1\r\n\r\n5 1 3 100 1000000 2.5\r\n2 1 3 100 1000000 2\r\nsrc dst priority port size start\r\n"
    found = outcome(design, saved(tmp_path, "hpcc", text), what_if=False)
    assert found.workloads["w"].finish_s.tolist() == pytest.approx([2.5 + 4 * FLOW_S + 2 * ONE_WAY_S], abs=1e-6)
    assert [each.message for each in found.findings if each.rule == "trace-unread-lines"] == [
        "flows.txt declares 1 flows, so it is not read from line 4 on."
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3\n0 1 3 100 10 0\n", ":1: declares 3 flows, but the file ends after 1"),
        ("1\n0 1 3 10 0\n", ":2: expected source, destination"),
        ("1\n0 1 9 100 10 0\n", ":2: the priority group must be a number from 0 to 7"),
        ("99999999999\n", ":1: the number of flows must be a number from 1 to 10,000,000"),
        ("\n", ": is empty"),
    ],
)
def test_a_bad_hpcc_file_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=f"flows.txt{message}"):
        simulate(cluster(4), saved(tmp_path, "hpcc", text))


def test_each_flow_is_listed_and_drawn_without_its_triggers(tmp_path):
    flows = ["0->1 start 0 size 1000000 send_done_trigger 1", "2->3 trigger 1 size 1000000"]
    design = cluster(8) | {"workloads": {"w": matrix(tmp_path, flows, ["oneshot"])}}
    assert railwright.load(design).workloads["w"].lists_flows
    result = railwright.simulate(design)
    finish_s = result.to_dict(per_flow=True)["workloads"]["w"]["finish_s"]
    assert finish_s == pytest.approx([FLOW_S + 2 * ONE_WAY_S, 2 * FLOW_S + 4 * ONE_WAY_S], rel=0.01)
    result.save_trace(tmp_path / "trace.json")
    assert (tmp_path / "trace.json").read_text().count("to rank") == 2
