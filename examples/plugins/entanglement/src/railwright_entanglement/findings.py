"""What is wrong with a result, what to try, and what the model cannot see."""

from collections.abc import Iterator

from railwright.plugin import Fabric, Finding, Suggestion, counted
from railwright_entanglement.result import EntanglementResult
from railwright_entanglement.settings import Entanglement


def findings(settings: Entanglement, result: EntanglementResult, fabric: Fabric) -> Iterator[Finding]:
    if result.unmet:
        message = f"The pairs have a fidelity of {result.fidelity:.3f}, and need {result.min_fidelity:g}."
        if result.fidelity <= 0.5:
            message += " On average they are not entangled."
        fix = "None of the numbers of repeaters tried reaches it. Use better links or memories, or a shorter route."
        if fastest := result.fastest:
            fix = f"Set `repeaters: {fastest.repeaters}`, which gives {fastest.fidelity:.3f}."
        yield Finding(rule=result.unmet.rule, severity="error", message=message, fix=fix)

    perfect = result.fidelity_with_perfect_memories
    # An error of under 0.001 is not worth a warning, even where all else is ideal.
    if perfect - result.fidelity > max(1 - perfect, 0.001):
        yield Finding(
            rule="memory-decoherence",
            severity="warning",
            message=f"Waiting in memory takes the fidelity from {perfect:.3f} to {result.fidelity:.3f}, "
            "which is more than links and swaps lose together.",
            fix="Use memories with a longer `coherence_time`, or shorten the wait with a higher `efficiency`.",
        )


def what_ifs(settings: Entanglement, result: EntanglementResult, fabric: Fabric) -> Iterator[Suggestion]:
    fastest = result.fastest
    if fastest and fastest.pairs_per_s > result.pairs_per_s:
        words = f"Use {counted(fastest.repeaters, 'repeater')}, for a fidelity of {fastest.fidelity:.3f}"
        yield Suggestion("repeaters", words, own={"repeaters": fastest.repeaters})


def limits(settings: Entanglement, result: EntanglementResult, fabric: Fabric) -> Iterator[str]:
    yield "Photons take a dark fibre of their own beside the cables. Traffic and later failures do not touch them."
    yield "Each link holds one pair at a time. None is purified or discarded, and detectors have no dark counts."
