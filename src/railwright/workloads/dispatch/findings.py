"""What holds a dispatch back, and the changes that might help."""

from collections.abc import Iterator

from railwright.fabric.network import Fabric
from railwright.results.findings.gains import WORTH_A_WARNING, Suggestion, gain_text, tried_change
from railwright.results.fixes import advice, gainful
from railwright.results.records import Finding
from railwright.workloads.dispatch.result import DispatchResult
from railwright.workloads.dispatch.settings import ExpertDispatch

UNEVEN = 1.2
"""The busiest GPU's load over the mean."""
_MODES = {"normal": "Use DeepEP's normal mode", "low_latency": "Use DeepEP's low-latency mode"}
DECODE_TOKENS = 256
"""Up to so many, tokens are taken to be decode's, whose CUDA graphs cannot wait for the normal mode's counts. Beyond,
the low-latency mode's buffers grow too large."""


def what_ifs(settings: ExpertDispatch, result: DispatchResult, fabric: Fabric) -> Iterator[Suggestion]:
    if (mode := _mode_for(settings)) != settings.mode:
        yield Suggestion("mode", _MODES[mode], own={"mode": mode})
    server = fabric.servers.server
    if result.bound == "sms" and server.gpu and (sms := 2 * result.sms) <= (server.gpu.sms or 0):
        yield Suggestion("sms", f"Give the kernels {sms} SMs", design={"cluster.server.expert_library.sms": sms})
    if _is_uneven(settings, result):
        held = (settings.model.experts + settings.redundant_experts) // result.ep + 1
        more = held * result.ep - settings.model.experts
        yield Suggestion("redundant", f"Hold {more} redundant experts", own={"redundant_experts": more})


def findings(settings: ExpertDispatch, result: DispatchResult, fabric: Fabric) -> Iterator[Finding]:
    if (tried := tried_change(result, "mode")) and tried.speedup >= WORTH_A_WARNING:
        yield Finding(
            rule="dispatch-mode",
            severity="warning",
            message=f"With {settings.tokens:,} tokens on each GPU, {settings.mode} is not the fastest mode.",
            **advice("Set ", {"mode": _mode_for(settings)}, f"{gain_text(result, 'mode')}."),
        )
    if result.bound == "sms":
        yield Finding(
            rule="dispatch-sms",
            severity="info",
            message=f"The kernels' {result.sms} SMs copy more slowly than the links could carry.",
            fix=f"Double cluster.server.expert_library.sms{gain_text(result, 'sms')}. Compute then has fewer.",
            remedies=gainful(tried_change(result, "sms")),
        )
    if _is_uneven(settings, result):
        yield Finding(
            rule="expert-load",
            severity="warning",
            message=f"The busiest GPU's experts get {result.busiest_load:.2f} times the mean load.",
            fix=f"Raise redundant_experts{gain_text(result, 'redundant')}.",
            remedies=gainful(tried_change(result, "redundant")),
        )


def _mode_for(settings: ExpertDispatch) -> str:
    return "low_latency" if settings.tokens <= DECODE_TOKENS else "normal"


def _is_uneven(settings: ExpertDispatch, result: DispatchResult) -> bool:
    """Copies cannot even out what chance does to a few tokens."""
    return settings.expert_skew > 0 and result.busiest_load >= UNEVEN
