import gzip
import json
import random
import struct

import pytest
from support import LINE, cluster, outcome, simulate

from railwright.design import load
from railwright.design.origin import files_named
from railwright.errors import InputError
from railwright.formats.traces.chakra import reader, writer
from railwright.formats.traces.chakra.reader import read_chakra
from railwright.formats.traces.chakra.schema import CommType, NodeType
from railwright.studies.runs.digest import run_key
from railwright.studies.runs.request import RunRequest

MB = 1_000_000
ONE_WAY_S = 2e-6


def compute(number, after=(), ms=1.0, **attributes):
    return writer.node(number, "kernel", NodeType.COMPUTE, after, attributes, ms * 1e-3)


def collective(number, kind="all_reduce", size=MB, after=(), **attributes):
    attributes |= {"comm_type": CommType[kind.upper()], "comm_size": size}
    return writer.node(number, kind, NodeType.COLLECTIVE, after, attributes)


def send(number, dst, size=MB, after=(), tag=0):
    return writer.node(number, "send", NodeType.SEND, after, {"comm_dst": dst, "comm_size": size, "comm_tag": tag})


def receive(number, src, after=(), tag=0):
    return writer.node(number, "receive", NodeType.RECEIVE, after, {"comm_src": src, "comm_tag": tag})


def framed(*fields):
    content = b"".join(fields)
    assert len(content) < 128
    return bytes([len(content)]) + content


def attribute(name, value):
    """Spelled out by hand, so that the reader is not checked against the writer alone."""
    return b"\x52" + framed(b"\x0a", framed(name.encode()), value)


def trace(folder, *ranks, header=b"\x00"):
    folder.mkdir(exist_ok=True)
    for rank, nodes in enumerate(ranks):
        (folder / f"run.{rank}.et").write_bytes(header + b"".join(nodes))
    return {"kind": "trace", "format": "chakra", "path": str(folder)}


def messages(design, workload):
    return {each.rule: each.message for each in outcome(design, workload, what_if=False).findings}


@pytest.mark.parametrize(
    "value",
    [
        b"\x19" + struct.pack("<d", 300),
        b"\x2d" + struct.pack("<f", 300),
        b"\x38\xac\x02",  # int32
        b"\x68\xac\x02",  # uint64
        b"\x88\x01\xd8\x04",  # sint64
        b"\x9d\x01" + struct.pack("<I", 300),
        b"\xc9\x01" + struct.pack("<q", 300),
    ],
)
def test_a_number_is_read_from_any_field_that_can_hold_it(tmp_path, value):
    # id 7, compute, 5 µs, a data dependency that is not packed, and a field of a later schema
    node = framed(b"\x08\x07\x18\x04\x38\x05\x28\x02\x78\x01", attribute("num_ops", value))
    trace(tmp_path, [node, compute(2)])
    found = read_chakra(tmp_path)
    assert (found.nodes.id[0], found.nodes.duration_micros[0], found.nodes.num_ops[0]) == (7, 5, 300)
    assert (found.before.tolist(), found.after.tolist()) == ([1], [0])


@pytest.mark.parametrize("engine", ["flow", "packet"])
def test_a_receive_waits_for_its_own_tag(tmp_path, engine):
    sender = [send(0, 1, tag=5), compute(1, [0]), send(2, 1, 2 * MB, [1], tag=9)]
    workload = trace(tmp_path, sender, [receive(0, 0, tag=9), compute(1, [0], ms=3), receive(2, 0, tag=5)])
    result = simulate(cluster(2), workload, engine=engine)
    assert result.time_s == pytest.approx(4e-3 + 3 * MB / LINE + 2 * ONE_WAY_S, rel=1e-3)
    assert result.bytes == 3 * MB
    assert result.breakdown_s["compute"] == pytest.approx(2e-3)
    assert result.breakdown_s["send"] == pytest.approx(3 * MB / LINE + 2 * ONE_WAY_S, rel=0.02)
    assert sum(result.breakdown_s.values()) == pytest.approx(result.time_s)


@pytest.mark.parametrize(
    ("kind", "op", "size"),
    [
        ("all_reduce", "all_reduce", MB),
        ("all_gather", "all_gather", 16 * MB),
        ("reduce_scatter_block", "reduce_scatter", MB),
        ("all_to_all", "all_to_all", MB),
        ("broadcast", "broadcast", MB),
        ("barrier", "all_reduce", 4),
    ],
)
def test_a_collective_starts_with_its_last_rank_and_runs_as_the_library_would(tmp_path, kind, op, size):
    design = cluster(16, "dgx-h100")
    workload = trace(tmp_path, *([compute(0, ms=rank), collective(1, kind, after=[0])] for rank in range(16)))
    alone = simulate(design, {"kind": "collective", "op": op, "sizes": [size]})
    assert simulate(design, workload).time_s == pytest.approx(15e-3 + alone.time_s)


@pytest.mark.parametrize(("kind", "moved"), [("gather", 3 * MB), ("scatter", 3 * MB / 4)])
def test_gather_and_scatter_are_bound_by_the_root(tmp_path, kind, moved):
    result = simulate(cluster(4), trace(tmp_path, *[[collective(0, kind)]] * 4))
    assert (result.bytes, result.time_s) == (moved, pytest.approx(moved / LINE + ONE_WAY_S, rel=0.02))


def test_a_group_holds_the_ranks_that_use_it_or_those_listed(tmp_path):
    used = trace(tmp_path / "used", *([collective(0, pg_name=str(rank % 2))] for rank in range(6)))
    assert simulate(cluster(6), used).bytes == 2 * 4 * MB

    listing = json.dumps([{"pg_name": "1", "ranks": [0, 2, 3, 4]}]).encode()
    groups = framed(b"\x08\x09\x18\x01\x42", framed(b"\x0a", framed(b"['", listing, b"']")))
    listed = trace(tmp_path / "listed", [groups, collective(0, pg_name="1")])
    assert simulate(cluster(6), listed).bytes == 6 * MB
    assert "Only 1 of the trace's 5 ranks" in messages(cluster(6), listed)["trace-missing-ranks"]


def test_a_stream_runs_one_kernel_at_a_time_in_the_order_of_readiness(tmp_path):
    late = [compute(0, [3], tid=7), compute(1, tid=7), compute(2, tid=7), compute(3, ms=2, is_cpu_op=True, tid=7)]
    result = simulate(cluster(2), trace(tmp_path, [*late, compute(4, ms=2.5, tid=8)]))
    assert (result.time_s, result.breakdown_s["compute"]) == pytest.approx((3e-3, 3e-3))


def test_what_a_converted_pytorch_trace_lacks_is_handled_and_said(tmp_path):
    header = framed(b"\x12", attribute("start_ts", b"\x68\x01")[1:])
    on_cpu = attribute("is_cpu_op", b"\xd8\x01\x01")
    # A launch of 100 µs that names itself and a missing node as its callers.
    launch = framed(b"\x08\x01\x18\x07\x22\x02\x01\x63\x38\x64", on_cpu)
    workload = trace(tmp_path, [launch, collective(2, after=[1])], header=header)
    result, said = simulate(cluster(4), workload), messages(cluster(4), workload)
    assert (result.bytes, result.breakdown_s["cpu"]) == (6 * MB, pytest.approx(100e-6))
    assert said["trace-missing-nodes"].startswith("1 of 2 control dependencies")
    assert said["trace-untyped-collectives"].startswith("1 collective")
    assert "4 GPUs" in said["trace-one-rank"]


def test_other_traces_follow_control_dependencies(tmp_path):
    second = framed(b"\x08\x01\x18\x04\x22\x02\x00\x63\x38\x64", attribute("tid", b"\x48\x02"))
    workload = trace(tmp_path, [compute(0), second])
    assert simulate(cluster(2), workload).time_s == pytest.approx(1.1e-3)
    assert messages(cluster(2), workload)["trace-missing-nodes"].startswith("1 of the trace's")


def test_nodes_without_a_duration_are_timed_by_the_gpu(tmp_path):
    workload, design = trace(tmp_path, [compute(0, ms=0, tensor_size=10**9)]), cluster(8, "dgx-h100")
    assert simulate(design, workload).time_s == pytest.approx(1e9 / load(design).cluster.server.gpu.memory_bandwidth)


def test_a_straggler_stretches_its_own_rank(tmp_path):
    design = cluster(2) | {"failures": [{"kind": "slow_gpu", "rank": 1, "factor": 3}]}
    assert simulate(design, trace(tmp_path, [compute(0, ms=2)], [compute(0)])).time_s == pytest.approx(3e-3)


@pytest.mark.parametrize("seed", range(10))
def test_a_random_graph_takes_its_longest_path(tmp_path, seed):
    rng, ends_ms, nodes = random.Random(seed), {}, []
    for stream, number in enumerate(rng.sample(range(2**40), 40)):
        after, ms = rng.sample(list(ends_ms), min(len(ends_ms), rng.randrange(4))), rng.randrange(1, 9)
        ends_ms[number] = max((ends_ms[each] for each in after), default=0) + ms
        nodes.append(compute(number, after, ms, stream=stream))
    rng.shuffle(nodes)
    assert simulate(cluster(2), trace(tmp_path, nodes)).time_s == pytest.approx(max(ends_ms.values()) * 1e-3)


@pytest.mark.parametrize(
    ("ranks", "message"),
    [
        ([[compute(1, [2]), compute(2, [3]), compute(3, [2])]], r"0.et: node 2 is in a cycle: it waits for node 3 of"),
        ([[receive(1, 1), send(2, 1, after=[1])], [receive(1, 0), send(2, 0, after=[1])]], r"cycle.*node 2 of rank 1"),
        ([[send(1, 1)], [receive(4, 0), receive(5, 0)]], r"1.et: node 5 receives tag 0 from rank 0, which has no send"),
        ([[collective(1), collective(2)], [collective(1)]], r"0.et: node 2 would wait forever.*rank 1 has 1"),
        ([[collective(1)], [collective(3, "broadcast")]], r"1.et: node 3 is BROADCAST.*ALL_REDUCE"),
        ([[send(1, 7)], []], r"node 1 has comm_dst 7, and the trace has ranks 0 to 1"),
        ([[collective(1, size=2**60)]], r"node 1 needs a comm_size"),
        ([[compute(1), compute(1)]], r"two nodes have the id 1"),
        ([[compute(1)[:-3]]], r"0.et: .*at byte 1, a message declares \d+ bytes, but the file ends"),
        ([[compute(1)]] * 3, r"ranks 0 to 2, and the job has 2 GPUs"),
        ([[compute(1, ms=0)]], r"nothing that takes time"),
        ([[]], r"has no nodes"),
        ([], r"holds no files named like NAME.0.et"),
    ],
)
def test_a_trace_that_cannot_run_is_refused_with_its_place(tmp_path, ranks, message):
    with pytest.raises(InputError, match=message):
        simulate(cluster(2), trace(tmp_path, *ranks))


def test_damaged_files_are_read_or_refused(tmp_path):
    rng, refused = random.Random(1), 0
    whole = writer.header() + compute(1) + collective(2, after=[1], pg_name="1") + send(3, 1, after=[1, 2])
    for _ in range(150):
        damaged = bytearray(whole)
        for _ in range(2):
            damaged[rng.randrange(len(whole))] = rng.randrange(256)
        try:
            simulate(cluster(2), trace(tmp_path, [damaged], header=b""))
        except InputError:
            refused += 1
    assert 50 < refused < 150


def test_limits_hold(tmp_path, monkeypatch):
    packed = tmp_path / "run.0.et.gz"
    packed.write_bytes(gzip.compress(bytes(17_000_000), 6))
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read_chakra(packed)
    packed.write_bytes(gzip.compress(b"\x00" + compute(1) + compute(2))[:-12])
    with pytest.raises(InputError, match="damaged gzip"):
        read_chakra(packed)
    packed.write_bytes(gzip.compress(b"\x00" + compute(1) + compute(2)))
    assert read_chakra(packed).nodes.id.tolist() == [1, 2]
    monkeypatch.setattr(reader, "MAX_OPERATIONS", 1)
    with pytest.raises(InputError, match="past the limit of 1 nodes"):
        read_chakra(packed)


@pytest.mark.parametrize("prefix", ["", "run"])
def test_a_folder_or_prefix_travels_with_a_run_and_keys_it(tmp_path, prefix):
    def design(folder, ms):
        workload = trace(tmp_path / folder, [compute(0)], [compute(0, ms=ms)])
        return load(cluster(2), {"workloads": {"w": workload | {"path": str(tmp_path / folder / prefix)}}})

    assert run_key(design("a", 1)) == run_key(design("b", 1)) != run_key(design("c", 2))
    order = RunRequest.of(design("a", 1))
    moved = order.with_files_at({path: path.replace("/a/run", "/c/run") for path in order.files})
    assert files_named(load(moved.design)) == [tmp_path / "c" / f"run.{rank}.et" for rank in (0, 1)]
