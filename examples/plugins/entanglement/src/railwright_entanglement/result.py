"""From the design's cables to a chain of repeaters, and from that to the result."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from railwright.plugin import Cable, InputError, Job, Record, Run, Unmet, WorkloadResult, counted, format_metres
from railwright_entanglement.chain import Chain, distribute, fidelity_of
from railwright_entanglement.settings import Entanglement

REPEATER_COUNTS = (0, 1, 2, 3, 4, 6, 8, 12, 16)
CURVE_REPEATER_COUNTS = (0, 1, 3, 7)
CURVE_STRETCHES = (0.25, 0.5, 1, 1.5, 2, 3, 4)
LONGEST_WAIT_S = 86_400
"""A link that takes longer for one pair is of no use."""


class Point(Record):
    distance_m: float
    repeaters: int
    pairs_per_s: float
    fidelity: float


class EntanglementResult(WorkloadResult):
    kind: Literal["entanglement"] = "entanglement"
    route: list[str]
    """The NICs at its ends, and the switches between them."""
    distance_m: float
    repeaters: int
    pairs: int
    pairs_per_s: float
    fidelity: float
    """The mean over all pairs."""
    fidelity_with_perfect_memories: float
    min_fidelity: float
    by_repeaters: list[Point]
    """On the same route. Here and below, chains that deliver next to nothing are left out."""
    by_distance: list[Point]
    """With all of the route's cables stretched alike."""

    @property
    def unmet(self) -> Unmet | None:
        if self.fidelity >= self.min_fidelity:
            return None
        reason = f"delivers pairs with a fidelity of {self.fidelity:.3f}, and needs {self.min_fidelity:g}"
        return Unmet("pair-fidelity", reason, 1 - self.fidelity / self.min_fidelity)

    @property
    def fastest(self) -> Point | None:
        """The number of repeaters with the highest rate, among those that reach the fidelity."""
        enough = [point for point in self.by_repeaters if point.fidelity >= self.min_fidelity]
        return max(enough, key=lambda point: point.pairs_per_s, default=None)


def result(settings: Entanglement, run: Run[Job]) -> EntanglementResult:
    cables = run.path(run.ranks[0], run.ranks[-1])
    if not cables:
        cause = (
            "the job's first and last GPU share a NIC, so no fibre joins them. Name two others, as in `ranks: [0, 8]`."
        )
        raise InputError(cause)
    distance_m = sum(cable.length_m for cable in cables)
    chain = chain_along(cables, settings, settings.repeaters)
    if not delivers(chain):
        link = f"a link of {format_metres(chain.link_m)} loses {max(chain.link_loss_db):,.0f} dB"
        cause = f"with {counted(chain.repeaters, 'repeater')}, {link} and takes over a day for one pair."
        raise InputError(f"{cause} Add repeaters, or raise `efficiency`.", key=("repeaters",))

    def points(repeater_counts: Iterable[int], stretches: Iterable[float]) -> list[Point]:
        found = []
        for repeaters in sorted({*repeater_counts, settings.repeaters}):
            for stretch in stretches:
                other = chain_along(cables, settings, repeaters, stretch)
                if delivers(other):
                    time_s, fidelity = distribute(other, settings.pairs, run.seed)
                    rate = settings.pairs / time_s
                    found.append(
                        Point(distance_m=distance_m * stretch, repeaters=repeaters, pairs_per_s=rate, fidelity=fidelity)
                    )
        return found

    time_s, fidelity = distribute(chain, settings.pairs, run.seed)
    return EntanglementResult(
        route=[cables[0].src, *(cable.dst for cable in cables)],
        distance_m=distance_m,
        repeaters=settings.repeaters,
        pairs=settings.pairs,
        pairs_per_s=settings.pairs / time_s,
        fidelity=fidelity,
        fidelity_with_perfect_memories=fidelity_of(chain.fresh_weight),
        min_fidelity=settings.min_fidelity,
        by_repeaters=points(REPEATER_COUNTS, [1]),
        by_distance=points(CURVE_REPEATER_COUNTS, CURVE_STRETCHES),
        **run.common_fields(time_s),
    )


def chain_along(cables: list[Cable], settings: Entanglement, repeaters: int, stretch: float = 1) -> Chain:
    """A fibre runs beside the cables, and each switch's patch counts against the link in which it lies."""
    ends_m = np.cumsum([cable.length_m * stretch for cable in cables])
    link_m = float(ends_m[-1]) / (repeaters + 1)
    repeaters_m = link_m * np.arange(1, repeaters + 1)
    patches = np.bincount(np.searchsorted(repeaters_m, ends_m[:-1]), minlength=repeaters + 1)
    loss_db = settings.loss_db_per_km * link_m / 1000 + settings.patch_loss_db * patches
    return Chain(
        link_m=link_m,
        link_loss_db=tuple(loss_db.tolist()),
        efficiency=settings.efficiency,
        preparation_s=settings.preparation,
        link_fidelity=settings.link_fidelity,
        swap_fidelity=settings.swap_fidelity,
        coherence_s=settings.coherence_time,
    )


def delivers(chain: Chain) -> bool:
    return bool(chain.success.min() * LONGEST_WAIT_S >= chain.attempt_s)
