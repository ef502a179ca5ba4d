"""A training step."""

from collections.abc import Iterator
from functools import partial

from railwright.results.page.blocks import Bar, Bars, Block, Chart, Figure, Figures
from railwright.results.traffic.names import TRAFFIC
from railwright.results.words import dollars, large, number, percent
from railwright.schedule import HOST
from railwright.units import format_bytes, format_seconds
from railwright.wording import counted
from railwright.workloads.kinds import ViewContext
from railwright.workloads.training.result import TrainingResult
from railwright.workloads.training.timeline import timeline_note, timeline_plot

_PARTS = {key: f"{name} traffic" for key, name in TRAFFIC.items()} | {
    "bubble": "pipeline bubble",
    HOST: "launching kernels",
    "overlap": "slowed by overlap",
    "imbalance": "uneven expert load",
}
_SCHEDULES = {"zero_bubble": "a zero-bubble schedule", "dualpipe": "DualPipe"}
_MEMORY = {"weights": "compute", "gradients": "dp", "optimizer": "optimizer", "activations": "tp", "free": "bubble"}


def describe(result: TrainingResult) -> str:
    degrees = dict(result.parallel)
    chunks, ep, etp = degrees.pop("virtual_stages"), degrees.pop("ep"), degrees.pop("etp")
    active = f", {large(result.active_parameters)} active" if result.active_parameters < result.parameters else ""
    layout = " × ".join(f"{name} {degree:,}" for name, degree in degrees.items() if name != "cp" or degree > 1)
    if etp != degrees["tp"]:
        layout += f" (ep {ep}, etp {etp})"
    elif ep > 1:
        layout += f" (ep {ep})"
    if result.schedule != "1f1b":
        layout += f", {_SCHEDULES[result.schedule]}"
    return (
        f"Training {result.model or 'a model'} ({large(result.parameters)} parameters{active}) with {layout}"
        f"{f', {chunks} virtual stages' if chunks > 1 else ''} and {counted(result.global_batch, 'sequence')} per step"
    )


def step_bars(result: TrainingResult, title: str) -> Bars:
    return Bars(
        [
            Bar(_PARTS.get(part, part), format_seconds(time_s), time_s / result.step_s, part)
            for part, time_s in result.breakdown_s.items()
            if time_s > 1e-9 * result.step_s
        ],
        title=title,
        note="For the mean GPU. Traffic counts only while compute waits for it, and as the network's only if it "
        "leaves the scale-up domain.",
    )


def blocks(result: TrainingResult, context: ViewContext) -> Iterator[Block]:
    yield Figures(
        [
            Figure(format_seconds(result.step_s), "per step"),
            Figure(percent(result.mfu), "MFU"),
            Figure(number(result.tflops_per_gpu), "TFLOP/s per GPU"),
            Figure(large(result.tokens_per_s), "tokens/s"),
            Figure(percent(result.network_wait_s / result.step_s), "waiting on the network"),
        ]
    )
    yield step_bars(result, "Where the time goes")
    yield Figures(
        [
            Figure(format_seconds(result.time_to_train_s), f"for {large(result.tokens)} tokens"),
            Figure(large(result.gpu_hours), "GPU hours"),
            Figure(large(result.network_wait_gpu_hours), "of them waiting"),
            Figure(dollars(result.network_wait_usd), f"at ${result.gpu_hour_usd:,.2f} an hour"),
        ],
        title="Time to train, and the cost of waiting on the network",
        note=""
        if result.whole_run
        else "Without checkpoints and restarts. `reliability: true` in the design adds them.",
    )
    total, room = result.memory_bytes["total"], result.gpu_memory_bytes
    offloaded = result.offloaded_bytes
    parts = {part: size for part, size in result.memory_bytes.items() if part != "total"} | {"free": room - total}
    yield Bars(
        [
            Bar(part, format_bytes(size), size / max(total, room), _MEMORY[part])
            for part, size in parts.items()
            if size > 0
        ],
        title=f"Memory: about {format_bytes(total)} of {format_bytes(room)} on the fullest GPU",
        note=f"{format_bytes(offloaded)} of activations are offloaded to the CPU's memory." if offloaded else "",
    )
    plot = partial(timeline_plot, result.timeline, result.step_s)
    yield Chart(plot, title="Pipeline timeline", note=timeline_note(result.timeline))
