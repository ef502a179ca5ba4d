"""Links between switches that slowed a workload, through collisions or for lack of capacity."""

from collections.abc import Iterator

from railwright.fabric.balancers import Ecmp, OnePath
from railwright.fabric.network import Fabric, Network
from railwright.results.capacity import oversubscribed
from railwright.results.findings.evidence import Evidence
from railwright.results.findings.gains import WORTH_A_WARNING, gain_text, tried_change
from railwright.results.findings.nics import spraying
from railwright.results.findings.packets.pairs import has_many_paths
from railwright.results.fixes import Fix, advice
from railwright.results.records import NOTICEABLE, Bottleneck, Finding, WorkloadResult
from railwright.results.traffic.names import TRAFFIC_NAMES
from railwright.wording import counted

SLOWED_BELOW = 0.95
"""Of line rate."""
SLIGHT_LOSS = 0.02
"""Of a workload's time. A large run is not repeated to explain so little."""
MANY_QUEUE_PAIRS = 16  # As in the cluster that trained Llama 3.
MORE_QUEUE_PAIRS = {"networks.backend.load_balancing": f"{{kind: ecmp, queue_pairs: {MANY_QUEUE_PAIRS}}}"}
_EVEN_SHARE = 0.8
_ONE_PATH = {"ecmp": "ECMP", "destination": "Routing by destination", "flowlet": "Flowlet switching"}


def fabric_bottleneck(result: WorkloadResult, network: str = "backend") -> Bottleneck | None:
    """The link between switches that slowed traffic most, if any did."""
    if not result.minds_the_network:
        return None
    slowed = [each for each in result.bottlenecks if each.between_switches and each.share_of_line_rate < SLOWED_BELOW]
    return min(
        (each for each in slowed if each.network == network), key=lambda each: each.share_of_line_rate, default=None
    )


def shared_link_loss(result: WorkloadResult) -> float:
    """About what share of its time went to flows that met between switches."""
    lost = sum(each.lost_share for each in result.bottlenecks if each.collided)
    return lost if result.network_wait_share is None else min(lost, result.network_wait_share)


def hashes_over_paths(fabric: Fabric) -> bool:
    backend = fabric.backend
    return isinstance(backend.balancer, OnePath) and has_many_paths(backend)


def _slowed(bottleneck: Bottleneck) -> str:
    traffic = bottleneck.traffic
    unnamed = "a flow" if traffic == "flows" else traffic
    subject = f"{TRAFFIC_NAMES[traffic]} traffic" if traffic in TRAFFIC_NAMES else unnamed
    return f"{subject} runs at {bottleneck.share_of_line_rate:.0%} of line rate"


def _backing_off(result: WorkloadResult, worst: Bottleneck) -> str:
    """Where sharing the link evenly does not explain so low a rate."""
    is_lower = worst.share_of_line_rate * worst.flows < _EVEN_SHARE
    return ", counting the time that senders back off" if is_lower and result.engine != "flow" else ""


def _collision_cost(evidence: Evidence, result: WorkloadResult, worst: Bottleneck) -> float:
    """The speed-up that spraying gives: as measured, or else from the time that this run lost."""
    if sprayed := tried_change(result, "spray"):
        return sprayed.speedup
    share = worst.lost_share if worst.collided else 0.0
    if evidence.summary.oversubscription > 1 + 1e-9:
        share = min(share, 1 - 1 / worst.imbalance)
    if result.network_wait_share is not None:
        share = min(share, result.network_wait_share)
    return 1 / (1 - min(share, 0.999))


def _against_collisions(backend: Network, result: WorkloadResult) -> Fix:
    if changes := spraying(backend):
        if getattr(backend.transport, "recovery", None) == "go_back_n":
            changes["networks.backend.transport.recovery"] = "selective"
        spray, pairs = tried_change(result, "spray"), tried_change(result, "queue-pairs")
        if spray and not spray.is_free and pairs and pairs.is_gain:
            free = f"{gain_text(result, 'queue-pairs')} and costs nothing."
            return [pairs, free, " Or set ", changes, f"{gain_text(result, 'spray')}."]
        return ["Set ", changes, f"{gain_text(result, 'spray')}."]
    none = "These servers take no NIC that bears sprayed packets. "
    if isinstance(backend.balancer, Ecmp) and backend.balancer.queue_pairs >= MANY_QUEUE_PAIRS:
        return [none, "Raise networks.backend.load_balancing.queue_pairs."]
    return [none, "Set ", MORE_QUEUE_PAIRS, f"{gain_text(result, 'queue-pairs')}."]


def ecmp_collisions(evidence: Evidence) -> Iterator[Finding]:
    backend = evidence.fabric.backend
    for name, result in evidence.workloads.items():
        worst = fabric_bottleneck(result)
        if not (worst and hashes_over_paths(evidence.fabric)):
            continue
        # If spraying gains nothing, the link is short of capacity and the choice of paths is not to blame.
        if (speedup := _collision_cost(evidence, result, worst)) >= NOTICEABLE:
            yield Finding(
                rule="ecmp-collisions",
                severity="info" if speedup < WORTH_A_WARNING else "warning",
                message=f"{_ONE_PATH[backend.balancer.kind]} puts {counted(worst.flows, 'flow')} "
                f"on {worst.link}, so {_slowed(worst)}{_backing_off(result, worst)}.",
                workload=name,
                **advice(*_against_collisions(backend, result)),
            )


def oversubscription_cost(evidence: Evidence) -> Iterator[Finding]:
    if evidence.summary.oversubscription <= 1:
        return
    if not (found := oversubscribed(evidence.fabric.backend, evidence.networks.backend)):
        return
    fact, fix, _ = found
    slowed = {name: worst for name, result in evidence.workloads.items() if (worst := fabric_bottleneck(result))}
    for name, worst in slowed.items():
        result = evidence.workloads[name]
        tried = tried_change(result, "non-blocking")
        yield Finding(
            rule="oversubscribed",
            severity="info" if tried and tried.speedup < WORTH_A_WARNING else "warning",
            message=f"{fact}, and on {worst.link} {_slowed(worst)}.",
            workload=name,
            **advice(*fix, f"{gain_text(result, 'non-blocking')}."),
        )
    if not slowed:
        message = f"{fact}, which slows none of these workloads."
        if_needed = advice(*fix, " if other traffic needs it.")
        yield Finding(rule="oversubscribed", severity="info", message=message, **if_needed)
