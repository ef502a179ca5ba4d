"""Says what the default engine ran as packets, and how sure the rest is."""

from railwright.engine.trace import Fidelity, Trace, critical_path
from railwright.results.records import Accuracy
from railwright.wording import counted

SETTLED = 0.1
"""The largest error with which one figure is still given."""
AS_A_FACTOR = 0.5
"""An error from here on reads wrongly as a percentage, since times cannot fall by as much."""
LEAST_ERROR = 0.02
"""Of a result from samples. They measure a few operations, at one moment of the run."""


def accuracy_of(trace: Trace, time_s: float) -> Accuracy | None:
    if (fidelity := trace.fidelity) is None:
        return None
    error = _error(trace, fidelity)
    return Accuracy(
        summary=_summary(trace, fidelity, error),
        packet_hops=round(fidelity.hops),
        simulated_hops=round(fidelity.simulated_hops),
        error=error,
        low_s=time_s / (1 + error),
        high_s=time_s * (1 + error),
        settled=error <= SETTLED,
    )


def _summary(trace: Trace, fidelity: Fidelity, error: float) -> str:
    if fidelity.refusal:
        return f"Traffic queues here, but no packets could be simulated: {fidelity.refusal}"
    if trace.packets is None:
        return "No packets were simulated, since no queue builds up that could change the answer."
    if not trace.packets.samples:
        return "Every packet was simulated."
    samples = counted(len(trace.packets.samples), "sample")
    amount = f"about {error:.0%}" if error < AS_A_FACTOR else f"a factor of about {1 + error:.1f}"
    return (
        f"{samples} ran as packets, {fidelity.simulated_hops:.2g} of {fidelity.hops:.2g} packet-hops. "
        f"Running every packet may change the times by {amount}."
    )


def _error(trace: Trace, fidelity: Fidelity) -> float:
    """The larger of that of the run's end, and that of all operations together."""
    if fidelity.error_s is None:
        return 0.0
    time_s = trace.delivered_s - trace.start_s
    error_s = fidelity.error_s
    if (trace.cause >= 0).any():
        path = critical_path(trace)
        of_end = error_s[path].sum() / max(time_s[path].sum(), 1e-30)
    else:  # Any one operation may turn out to be the last.
        ended_s = trace.delivered_s - trace.start_s.min()
        of_end = (ended_s + error_s).max() / max(ended_s.max(), 1e-30) - 1
    least = LEAST_ERROR if error_s.any() else 0.0
    return float(max(of_end, error_s.sum() / max(time_s.sum(), 1e-30), least))
