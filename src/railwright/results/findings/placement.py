"""Groups that would fit a scale-up domain, and that no placement could keep inside one."""

from collections.abc import Iterator

from railwright.fabric.network import Fabric
from railwright.results.findings.evidence import Evidence
from railwright.results.findings.gains import WORTH_A_WARNING, Suggestion, gain_text, tried_change
from railwright.results.fixes import advice
from railwright.results.records import Finding, WorkloadResult
from railwright.results.traffic.names import TRAFFIC_NAMES


def _even_domain(result: WorkloadResult, fabric: Fabric) -> int | None:
    """The most GPUs for a rack that are whole groups and whole servers, if that needs no further rack."""
    servers = fabric.servers
    if not result.split_groups:
        return None
    even = servers.domain_size // result.split_groups.gpus * result.split_groups.gpus
    as_many = -(-servers.gpus // even) == -(-servers.gpus // servers.domain_size)
    return even if even < servers.domain_size and even % servers.server.gpus == 0 and as_many else None


def refitted_domains(result: WorkloadResult, fabric: Fabric) -> Iterator[Suggestion]:
    if even := _even_domain(result, fabric):
        words = f"Spread the servers over the same racks, {even} GPUs in each"
        yield Suggestion("domain", words, design={"cluster.server.domain": even})


def split_group_findings(evidence: Evidence) -> Iterator[Finding]:
    domain = evidence.fabric.servers.domain_size
    for name, result in evidence.workloads.items():
        if not (result.split_groups and result.minds_the_network):
            continue
        traffic, gpus, split, groups, stages = result.split_groups
        tried = tried_change(result, "domain")
        if even := _even_domain(result, evidence.fabric):
            why = f", for as many GPUs in each rack{gain_text(result, 'domain')}."
            fix = advice("Set ", {"cluster.server.domain": even}, why)
        elif stages > 1:
            fix = advice(
                f"A domain holds {domain // gpus}. Put the stages outermost in parallel.order, or leave the job room "
                "for whole sets, with fewer `gpus` and no listed `ranks`."
            )
        else:
            fix = advice(
                f"A domain holds {domain // gpus}. Leave the job room for whole groups, with fewer `gpus` and no "
                f"listed `ranks`, or choose a degree that divides {domain}."
            )
        what = f"{TRAFFIC_NAMES[traffic]} groups of {gpus:,} GPUs"
        if stages > 1:
            what = f"sets of {gpus:,} GPUs, each with the {TRAFFIC_NAMES[traffic]} groups of {stages} stages,"
        # Replicas exchange little, and mostly behind compute.
        matters = tried.speedup >= WORTH_A_WARNING if tried else traffic not in ("dp", "pp")
        yield Finding(
            rule="split-groups",
            severity="warning" if matters else "info",
            message=f"{split:,} of {groups:,} {what} {'lies' if split == 1 else 'lie'} in several scale-up domains, "
            f"though each would fit one of {domain:,}.",
            workload=name,
            **fix,
        )
