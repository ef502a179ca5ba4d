"""Pricing candidates, in two rounds: every kit in two shapes, and then the best kits in every shape."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from operator import le
from typing import Any, NamedTuple

from railwright.design import Design
from railwright.errors import InputError
from railwright.run.workload import ProgressCallback
from railwright.studies.recommending.networks.candidate import Candidate, HardwareChoice, Refitter
from railwright.studies.recommending.networks.limits import Limits
from railwright.studies.recommending.networks.space import Space
from railwright.studies.runs.result import Cost, RunResult
from railwright.studies.runs.runner import Runner

_UNBUILDABLE_WARNINGS = ("port-speed", "port-count")


class Priced(NamedTuple):
    candidate: Candidate | None
    """None for the design as it is."""
    design: Design
    cost: Cost

    @property
    def backend(self) -> dict[str, Any]:
        return self.cost.networks["backend"]

    @property
    def is_flat(self) -> bool:
        """Whether it has at most one switch for each plane."""
        return bool(self.backend["switches"]["total"] <= self.backend["planes"])


def objection(run: RunResult) -> str | None:
    """Why a design that was priced cannot be built."""
    if failure := run.failure or run.unpriced:
        return failure.cause
    findings = run.cost.findings if run.cost else []
    grave = (each for each in findings if each.severity == "error" or each.rule in _UNBUILDABLE_WARNINGS)
    return next((finding.message for finding in grave), None)


class Pricer:
    def __init__(self, design: Design, limits: Limits, runner: Runner, watch: ProgressCallback) -> None:
        self._refitter, self._limits, self._runner, self._watch = Refitter(design), limits, runner, watch
        self._packets = design.simulation.engine == "packet"
        self._known: dict[Candidate, Priced | None] = {}
        self.objections: Counter[str] = Counter()

    @property
    def tried(self) -> int:
        return len(self._known)

    def buildable(self, space: Space, exhaustive: bool) -> list[Priced]:
        """The cheapest first. Shapes that come to the same wiring count once."""
        kits = {kit: space.shapes(kit, pods=False) for kit in space.kits()}
        probes = [Candidate(kit, shape) for kit, shapes in kits.items() for shape in shapes[:1] + shapes[1:][-1:]]
        probed = self._price("Pricing parts", probes)
        with_pods = {each.candidate.kit for each in probed if each.candidate and each.backend["tiers"] > 2}
        kept = set(kits if exhaustive else self._best_kits(probed))
        # Where one switch holds all hosts, no other shape can be cheaper or faster.
        flat = {each.candidate.kit: each.candidate.shape for each in probed[::-1] if each.candidate and each.is_flat}
        wanted = [
            Candidate(kit, shape)
            for kit in filter(kept.__contains__, kits)
            for shape in ([flat[kit]] if kit in flat and not exhaustive else space.shapes(kit, kit in with_pods))
        ]
        distinct: dict[object, Priced] = {}
        for priced in self._price("Pricing shapes", wanted):
            assert priced.candidate is not None
            (kit, shape), backend = priced.candidate, priced.backend
            wiring = () if priced.is_flat else (shape.kind, shape.rails)
            distinct.setdefault((kit, wiring, str(backend["switches"]), backend["links"]), priced)
        return sorted(distinct.values(), key=lambda each: (round(each.cost.cost_usd), each.cost.power_w))

    def _price(self, task: str, candidates: Sequence[Candidate]) -> list[Priced]:
        designs: dict[Candidate, Design] = {}
        for candidate in (each for each in candidates if each not in self._known):
            self._known[candidate] = None
            try:
                designs[candidate] = self._refitter.design(candidate)
            except InputError as error:
                self.objections[error.cause] += 1
        runs = self._runner.run_all(list(designs.values()), partial(self._watch, task), simulate=False)
        for (candidate, design), run in zip(designs.items(), runs, strict=True):
            barred = run.cost and self._limits.barred_medium(run.cost)
            if cause := objection(run) or (barred and f"Its cables need {barred}, which may not be bought."):
                self.objections[cause] += 1
            elif run.cost:
                self._known[candidate] = Priced(candidate, design, run.cost)
        return [priced for candidate in candidates if (priced := self._known[candidate])]

    def _best_kits(self, probed: Sequence[Priced]) -> Iterator[HardwareChoice]:
        """For each speed, transport and shape, the kits that no other matches in all that the search cares about."""
        rivals: dict[object, dict[tuple[float, ...], HardwareChoice]] = {}
        for candidate, _, cost in probed:
            assert candidate is not None
            kit, backend = candidate.kit, cost.networks["backend"]
            flaws: tuple[float, ...] = (
                cost.cost_usd,
                cost.power_w if self._limits.power_w else 0,
                backend["tiers"],
                -backend["bisection_bps"] if backend["oversubscription"] > 1 else -float("inf"),
                -kit.switch.part.buffer if kit.switch and self._packets else 0,
            )
            rivals.setdefault((kit.nic_bps, kit.carriage, candidate.shape), {}).setdefault(flaws, kit)
        for group in rivals.values():
            for flaws, kit in group.items():
                if not any(other != flaws and all(map(le, other, flaws)) for other in group):
                    yield kit
