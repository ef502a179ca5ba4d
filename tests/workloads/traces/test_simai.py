import itertools

import pytest
from support import cluster, outcome, simulate

from railwright.design import load
from railwright.errors import InputError
from railwright.run.workload import fabric_of, placed_job

MB, MS = 1_000_000, 1_000_000


def row(name="layer", forward="0 NONE 0", inputs="0 NONE 0", weights="0 NONE 0", update=0):
    return f"{name}\t-1\t{forward}\t{inputs}\t{weights}\t{update}"


def saved(folder, header, rows, tp=1):
    header = f"HYBRID_TRANSFORMER_FWD_IN_BCKWD model_parallel_NPU_group: {tp} {header}"
    (folder / "model.txt").write_text("\n".join([header, str(len(rows)), *rows]))
    return {"kind": "trace", "format": "simai", "path": str(folder / "model.txt")}


def all_reduce_s(gpus, size):
    return simulate(cluster(gpus), {"kind": "collective", "sizes": [size]}).time_s


@pytest.mark.parametrize("engine", ["flow", "packet"])
def test_forward_and_input_collectives_block_and_are_followed_by_the_update(tmp_path, engine):
    layer = row(forward=f"{MS} ALLREDUCE {8 * MB}", inputs=f"{2 * MS} ALLREDUCE {8 * MB}", update=MS)
    result = simulate(cluster(4), saved(tmp_path, "", [layer], tp=4), engine=engine)
    assert result.time_s == pytest.approx(5e-3 + 2 * all_reduce_s(4, 8 * MB), rel=0.005)


def test_weight_gradients_travel_beside_the_backward_pass_of_earlier_rows(tmp_path):
    early, late = row(inputs=f"{5 * MS} NONE 0"), row(weights=f"{MS} ALLREDUCE {8 * MB}")
    assert simulate(cluster(4), saved(tmp_path, "", [early, late])).time_s == pytest.approx(6e-3)
    exposed = simulate(cluster(4), saved(tmp_path, "", [late, early]))
    assert exposed.breakdown_s["dp"] == pytest.approx(all_reduce_s(4, 8 * MB))


@pytest.mark.parametrize("fold", [True, False])
@pytest.mark.parametrize(
    ("phase", "name", "size", "pair"),
    [
        ("forward", "", 2, (0, 1)),
        ("weights", "", 12, (0, 2)),
        ("inputs", "_EP", 3, (0, 2)),
        ("weights", "_DP_EP", 4, (0, 6)),
    ],
)
def test_a_name_and_a_phase_choose_the_group(tmp_path, phase, name, size, pair, fold):
    workload = saved(tmp_path, "ep: 3 all_gpus: 24", [row(**{phase: f"1 ALLGATHER{name} {12 * MB}"})], tp=2)
    result = simulate(cluster(32), workload, fold=fold)
    assert result.bytes == 24 // size * (size - 1) * 12 * MB
    ranks, job = placed_job(design := load(cluster(32), {"workloads": {"w": workload}}), fabric_of(design), "w")
    assert (ranks[0], job.schedule.transfers.dst[job.schedule.transfers.src == 0][0]) == pair


@pytest.mark.parametrize(("stages", "chunks", "batches"), [*itertools.product([2, 4], [1, 2], [4, 8]), (4, 1, 1)])
def test_a_pipeline_has_the_bubble_of_interleaved_1f1b(tmp_path, stages, chunks, batches):
    layer = [row("attention", f"{MS} NONE 0", f"{MS} NONE 0", f"{MS} NONE 0"), row("mlp", f"{MS} NONE 0")]
    rows = [row("gradients"), *[row("embedding"), *layer * chunks] * batches, row("norm")]
    workload = saved(tmp_path, f"pp: {stages} vpp: {chunks} ga: {batches} pp_comm 8", rows)
    result = simulate(cluster(stages), workload)
    assert result.time_s == pytest.approx(4e-3 * (batches * chunks + stages - 1), rel=0.005)
    assert result.bytes == 8 * 2 * batches * (stages * chunks - 1)


@pytest.mark.parametrize(("stages", "chunks", "batches"), [(4, 3, 1), (4, 3, 2), (3, 2, 5), (4, 4, 7)])
def test_any_number_of_micro_batches_gets_through(tmp_path, stages, chunks, batches):
    rows = [row("embedding"), *[row(forward=f"{MS} NONE 0")] * chunks] * batches
    result = simulate(cluster(stages), saved(tmp_path, f"pp: {stages} vpp: {chunks} ga: {batches} pp_comm: 8", rows))
    assert result.breakdown_s["compute"] == pytest.approx(chunks * batches * 1e-3)
    assert result.time_s >= (chunks * batches + stages - 1) * 1e-3


def test_rows_that_hold_no_micro_batches_run_without_a_pipeline_and_say_so(tmp_path):
    found = outcome(cluster(2), saved(tmp_path, "pp: 2 ga: 3", [row(forward=f"{MS} NONE 0")]), what_if=False)
    assert found.workloads["w"].time_s == pytest.approx(1e-3)
    assert [each.rule for each in found.findings] == ["trace-pipeline"]


def test_rows_from_a_checkpoint_on_are_computed_again(tmp_path):
    rows = [row(forward=f"{MS * 2**at} NONE 0") for at in range(4)]
    workload = saved(tmp_path, "checkpoints: 1 1 checkpoint_initiates: 1 3", rows)
    assert simulate(cluster(2), workload).time_s == pytest.approx((15 + 2 + 4) * 1e-3)


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        ("", [row(), ""], ":2: declares 2 rows, but the file ends after 1"),
        ("", [row(forward="1 ALLREDUSE 5")], ":3: there is no collective 'ALLREDUSE'. Did you mean ALLREDUCE"),
        ("", [row(forward="1 NONE")], ":3: expected 12 columns"),
        ("all_gpus: 16", [row()], ":1: all_gpus is 16, and the job has 4 GPUs"),
        ("ep: 3", [row()], ":1: 4 GPUs do not divide"),
        ("checkpoint_initiates: 1 0", [row()], ":1: row 0 starts a recomputation, but no checkpoint"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, header, rows, message):
    with pytest.raises(InputError, match=f"model.txt{message}"):
        simulate(cluster(4), saved(tmp_path, header, rows))
