"""Pricing candidates: each switch in two shapes, the better ones with other parts, and the best on demand."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache, partial
from operator import le
from typing import Any, NamedTuple

from railwright.design import Design
from railwright.run.workload import ProgressCallback
from railwright.studies.recommending.networks.candidate import BackendSwapper, Candidate, HardwareChoice
from railwright.studies.recommending.networks.limits import Limits
from railwright.studies.recommending.networks.price_floor import PriceFloor
from railwright.studies.recommending.networks.space import Space
from railwright.studies.runs.lookahead import Lookahead, Task
from railwright.studies.runs.result import Cost, RunResult

_UNBUILDABLE_WARNINGS = ("port-speed", "port-count")
OTHER_PARTS_WITHIN = 1.03
"""A switch is priced with other optics and transports unless a rival that matches it costs less by this factor."""


class PricedNetwork(NamedTuple):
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

    @property
    def wiring(self) -> Hashable:
        """The same for shapes that come to the same network."""
        assert self.candidate is not None
        hardware, shape = self.candidate
        kind = () if self.is_flat else (shape.kind, shape.rails)
        return hardware, kind, str(self.backend["switches"]), self.backend["links"]


def why_unbuildable(run: RunResult) -> list[str]:
    """Every reason why a design that was priced cannot be built."""
    if failure := run.failure or run.unpriced:
        return [failure.cause]
    findings = run.cost.findings if run.cost else []
    return [each.message for each in findings if each.severity == "error" or each.rule in _UNBUILDABLE_WARNINGS]


class Pricer:
    def __init__(
        self, design: Design, limits: Limits, space: Space, runs: Lookahead, progress: ProgressCallback
    ) -> None:
        self._swapper, self._limits, self._runs, self._progress = BackendSwapper(design), limits, runs, progress
        self._space = space
        self._design_of = cache(self._swapper.design)
        self._packets = design.simulation.engine == "packet"
        self._known: dict[Candidate, PricedNetwork | None] = {}
        self.rejections: Counter[str] = Counter()

        self._probes: list[Candidate] = []
        for hardware in space.hardware_choices():
            shapes = space.shapes(hardware, pods=False)
            fullest_and_thinnest = shapes if len(shapes) <= 2 else [shapes[0], shapes[-1]]
            self._probes += [Candidate(hardware, shape) for shape in fullest_and_thinnest]
        self._stand_ins: dict[Hashable, Candidate] = {}
        for probe in self._probes:
            self._stand_ins.setdefault(_switching(probe), probe)

    @property
    def tried(self) -> int:
        return len(self._known)

    def first_tasks(self) -> Iterator[Task]:
        """Those that `floors_usd` begins with."""
        return map(self.task, self._stand_ins.values())

    def floors_usd(self, exhaustive: bool) -> dict[Candidate, float]:
        """The candidates that are worth a look, each with the least that it can cost."""
        probed = self._price("Pricing parts", self._probes if exhaustive else self._promising())
        with_pods = {each.candidate.hardware for each in probed if each.candidate and each.backend["tiers"] > 2}
        shapes = {each.hardware: self._space.shapes(each.hardware, each.hardware in with_pods) for each in self._probes}
        if exhaustive:
            candidates = [Candidate(hardware, shape) for hardware in shapes for shape in shapes[hardware]]
            self._price("Pricing shapes", candidates)
            return dict.fromkeys(candidates, 0)

        best = set(self._best_hardware(probed))
        of_best = [
            (each.candidate, each) for each in probed[::-1] if each.candidate and each.candidate.hardware in best
        ]
        # Where one switch holds all hosts, no other shape can be cheaper or faster.
        shapes |= {probe.hardware: [probe.shape] for probe, priced in of_best if priced.is_flat}
        one_each = {probe.hardware: priced for probe, priced in reversed(of_best)}
        floors = {hardware: PriceFloor(priced.design, priced.cost) for hardware, priced in one_each.items()}
        candidates = [Candidate(each, shape) for each in shapes if each in best for shape in shapes[each]]
        return {each: floors[each.hardware].usd(self._swapper.topology(each)) for each in candidates}

    def buildable(self, candidates: Sequence[Candidate]) -> list[PricedNetwork]:
        """Shapes that come to the same wiring count once."""
        return list({each.wiring: each for each in reversed(self._price("Pricing shapes", candidates))}.values())

    def task(self, candidate: Candidate) -> Task:
        return Task(("price", candidate), partial(self._design_of, candidate), price=True, simulate=False)

    def priced(self, candidate: Candidate, run: RunResult) -> PricedNetwork | None:
        """From the run of its task. None if it cannot be built or bought."""
        if run.cost is None or self._why_rejected(run):
            return None
        return PricedNetwork(candidate, self._design_of(candidate), run.cost)

    def _why_rejected(self, run: RunResult) -> str | None:
        if causes := why_unbuildable(run):
            return causes[0]
        excluded = run.cost and self._limits.excluded_medium(run.cost)
        return f"Its cables need {excluded}, which may not be bought." if excluded else None

    def _price(self, task: str, candidates: Sequence[Candidate]) -> list[PricedNetwork]:
        """Only these count as tried, and not those that a worker priced on a guess."""
        new = [each for each in candidates if each not in self._known]
        runs = self._runs.results([self.task(each) for each in new], progress=partial(self._progress, task))
        for candidate, run in zip(new, runs, strict=True):
            self._known[candidate] = self.priced(candidate, run)
            if cause := self._why_rejected(run):
                self.rejections[cause] += 1
        return [priced for candidate in candidates if (priced := self._known[candidate])]

    def _promising(self) -> list[Candidate]:
        """The probes whose hardware may be the best. Each switch is priced once, which stands for its other uses."""
        rivals: dict[object, list[Candidate]] = {}
        for probe in self._probes:
            hardware = probe.hardware
            rivals.setdefault((hardware.nic_bps, hardware.transport, hardware.optics, probe.shape), []).append(probe)
        self._price("Pricing switches", list(self._stand_ins.values()))

        kept = {each.hardware for each in self._stand_ins.values()}
        groups = []
        for group in rivals.values():
            stand_ins = {each: self._known[self._stand_ins[_switching(each)]] for each in group}
            drawbacks = {each: self._drawbacks(each.hardware, priced) for each, priced in stand_ins.items() if priced}
            leading = _undominated(drawbacks, OTHER_PARTS_WITHIN)
            groups.append((group, leading))
            kept |= {each.hardware for each in group if each in leading or each not in drawbacks}
        self._price("Pricing parts", [each for _, leading in groups for each in leading])
        for group, leading in groups:
            if not all(self._known[each] for each in leading):  # What cannot be built with these parts beats nothing.
                kept |= {each.hardware for each in group}
        return [each for each in self._probes if each.hardware in kept]

    def _best_hardware(self, probed: Sequence[PricedNetwork]) -> Iterator[HardwareChoice]:
        """For each speed, transport and shape, the hardware that no other dominates."""
        rivals: dict[object, dict[tuple[float, ...], Candidate]] = {}
        for priced in probed:
            assert priced.candidate is not None
            hardware, shape = priced.candidate
            group = rivals.setdefault((hardware.nic_bps, hardware.transport, shape), {})
            group.setdefault(self._drawbacks(hardware, priced), priced.candidate)
        for group in rivals.values():
            yield from (each.hardware for each in _undominated({each: key for key, each in group.items()}))

    def _drawbacks(self, hardware: HardwareChoice, priced: PricedNetwork) -> tuple[float, ...]:
        """Figures in which less is better, the cost first. They are those of `priced`, but with the hardware's NICs."""
        assert priced.candidate is not None
        cost_usd, power_w, backend = priced.cost.cost_usd, priced.cost.power_w, priced.backend
        if hardware.nic and (other := priced.candidate.hardware.nic):
            cost_usd += backend["nics"] * (hardware.nic.price.usd - other.price.usd)
            power_w += backend["nics"] * (hardware.nic.part.power - other.part.power)
        return (
            cost_usd,
            power_w if self._limits.power_w else 0,
            backend["tiers"],
            -backend["bisection_bps"] if backend["oversubscription"] > 1 else -float("inf"),
            -hardware.switch.part.buffer if hardware.switch and self._packets else 0,
        )


def _switching(probe: Candidate) -> Hashable:
    """The same for those that differ only in their NICs, optics and transport."""
    return probe.hardware.nic_bps, probe.hardware.switch, probe.hardware.planes, probe.shape


def _undominated(drawbacks: Mapping[Candidate, tuple[float, ...]], within: float = 1) -> list[Candidate]:
    """Those that no other matches in every figure, with a cost that is less by that factor."""

    def dominates(one: tuple[float, ...], other: tuple[float, ...]) -> bool:
        return one != other and one[0] * within <= other[0] and all(map(le, one[1:], other[1:]))

    return [each for each, own in drawbacks.items() if not any(dominates(rival, own) for rival in drawbacks.values())]
