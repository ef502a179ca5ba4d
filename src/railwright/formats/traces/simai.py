"""AICB's workload files, as `Workload::initialize_workload` in SimAI reads them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from railwright.errors import InputError, nearest
from railwright.files import display
from railwright.formats.flow_sizes import MAX_SIZE_BYTES
from railwright.formats.traces.base import MAX_SECONDS, Line, Note, counted_lines, lines_of
from railwright.wording import listed

TICK_S = 1e-9

Group = Literal["tp", "dp", "ep", "dp_ep"]
Op = Literal["all_reduce", "all_gather", "reduce_scatter", "all_to_all"]

_POLICIES = ("HYBRID_TRANSFORMER_FWD_IN_BCKWD", "HYBRID_TRANSFORMER")
_DEGREES = ("model_parallel_npu_group", "ep", "pp", "vpp", "ga", "all_gpus")
_LISTS = ("checkpoints", "checkpoint_initiates")
_OPS: dict[str, Op] = {
    "ALLREDUCE": "all_reduce",
    "ALLGATHER": "all_gather",
    "REDUCESCATTER": "reduce_scatter",
    "ALLTOALL": "all_to_all",
}
_SUFFIXES: dict[str, Group | None] = {"": None, "_EP": "ep", "_DP_EP": "dp_ep"}
_COLLECTIVES = {name + suffix: (op, group) for name, op in _OPS.items() for suffix, group in _SUFFIXES.items()}


class Phase(NamedTuple):
    compute_s: float
    op: Op | None
    group: Group
    size_bytes: int


class Row(NamedTuple):
    name: str
    forward: Phase
    input_gradient: Phase
    weight_gradient: Phase
    update_s: float
    """Follows each of its collectives."""


@dataclass(frozen=True)
class SimaiFile:
    header: Line
    notes: list[Note]
    rows: list[Row]
    """All that one pipeline stage does in a step, with every micro-batch written out."""
    tp: int
    ep: int
    pp: int
    virtual_stages: int
    microbatches: int
    gpus: int | None
    pp_bytes: int
    recomputed: dict[int, range]
    """The rows whose forward phase runs again before a row's backward phases."""


def read_simai(path: Path) -> SimaiFile:
    lines = lines_of(path)
    notes = list[Note]()
    header = next(lines)
    values = _header(header)
    if (count := next(lines, None)) is None:
        raise InputError("ends after its header. The number of rows should follow.", place=display(path))
    rows = [_row(line) for line in counted_lines(count, lines, "rows", notes)]
    tp, ep, pp, virtual_stages, microbatches, gpus = (values.get(key, [0])[0] for key in _DEGREES)
    if not tp:
        raise header.error("the header has no model_parallel_NPU_group, the tensor-parallel degree.")
    degrees = (tp, ep or 1, pp or 1, virtual_stages or 1, microbatches or 1, gpus or None)
    recomputed = _recomputed(header, len(rows), *(set(values.get(key, ())) for key in _LISTS))
    return SimaiFile(header, notes, rows, *degrees, values.get("pp_comm", [0])[0], recomputed)


def _header(line: Line) -> dict[str, list[int]]:
    policy, *rest = " ".join(line.words).replace(":", " ").split() or [""]
    if policy.upper() not in _POLICIES:
        raise line.unexpected(f"a header that begins with {listed(_POLICIES, 'or')}")
    values = {}
    words = iter(rest)
    for key in map(str.lower, words):
        if key in _LISTS:
            count = line.whole(next(words, ""), key, 0, len(rest))
            values[key] = [line.whole(next(words, ""), f"a row of {key}") for _ in range(count)]
        elif key == "pp_comm":
            values[key] = [round(line.real(next(words, ""), key, 0, MAX_SIZE_BYTES))]
        elif key in _DEGREES:
            values[key] = [line.whole(next(words, ""), key)]
        else:
            raise line.error(f"there is no key {key[:30]!r}. {nearest(key[:30], [*_DEGREES, *_LISTS, 'pp_comm'])}")
    return values


def _recomputed(header: Line, rows: int, checkpoints: set[int], initiators: set[int]) -> dict[int, range]:
    if (last := max(checkpoints | initiators, default=0)) >= rows:
        raise header.error(f"the checkpoints name row {last}, and the rows are numbered 0 to {rows - 1}.")
    recomputed = {}
    kept = None
    for row in sorted(checkpoints | initiators):
        kept = row if row in checkpoints else kept
        if kept is None:
            raise header.error(f"row {row} starts a recomputation, but no checkpoint comes before it.")
        if row in initiators:
            recomputed[row] = range(kept, row)
    return recomputed


def _row(line: Line) -> Row:
    words = line.words
    if len(words) != 12:
        raise line.unexpected("12 columns: name, -1, three times (compute, collective, bytes), and an update time")
    phases = _phase(line, words[2:5], "tp"), _phase(line, words[5:8], "tp"), _phase(line, words[8:11], "dp")
    return Row(words[0], *phases, _seconds(line, words[11]))


def _phase(line: Line, words: list[str], default_group: Group) -> Phase:
    compute, name, size = words
    compute_s = _seconds(line, compute)
    size_bytes = round(line.real(size, "a size", 0, MAX_SIZE_BYTES))
    if name.upper() == "NONE":
        return Phase(compute_s, None, default_group, 0)
    if name.upper() not in _COLLECTIVES:
        raise line.error(f"there is no collective {name[:30]!r}. {nearest(name[:30], ['NONE', *_COLLECTIVES])}")
    op, group = _COLLECTIVES[name.upper()]
    return Phase(compute_s, op if size_bytes else None, group or default_group, size_bytes)


def _seconds(line: Line, word: str) -> float:
    return line.real(word, "a time in nanoseconds", 0, MAX_SECONDS / TICK_S) * TICK_S
