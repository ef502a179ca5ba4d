"""Pairs each cable of a cabling with a cable of the plan, and lists where the two differ."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from railwright.operations.importing.against_plan.matching import Matching
from railwright.operations.importing.against_plan.plan import Plan
from railwright.operations.importing.result import Difference
from railwright.operations.importing.survey.structure import Survey
from railwright.units import format_speed

_AGREEING_PORTS = 0.75
"""With a smaller share of links on their planned ports, the two are taken to number ports differently."""

_Ends = tuple[tuple[int, str], tuple[int, str]]
"""A node and a port for each end, the lower node first."""


class Pairing:
    def __init__(self, survey: Survey, plan: Plan, matching: Matching) -> None:
        self._survey = survey
        self._plan = plan
        self.matching = matching
        hosts = plan.graph.hosts

        def end(node: int, port: str) -> tuple[int, str]:
            return node, port.casefold() if node >= hosts else ""

        def found_end(device: int, port: str) -> tuple[int, str]:
            return end(matching.node.get(device, -1 - device), port)

        def ordered(one: tuple[int, str], other: tuple[int, str]) -> _Ends:
            return (one, other) if one <= other else (other, one)

        cables = survey.cabling.cables
        ports = plan.ports
        self.found = [ordered(found_end(c.a, c.a_port), found_end(c.b, c.b_port)) for c in cables]
        """The ends of each cable, as the plan's nodes. A device that the plan lacks is below 0."""
        self._planned = [ordered(end(a, ports[2 * c]), end(b, ports[2 * c + 1])) for c, (a, b) in enumerate(plan.ends)]
        self.missing = list(range(len(self._planned)))
        self.unplanned = list(range(len(self.found)))

        # Pairs ever more loosely: both ports, one port, the two devices, and then only one end.
        exact = self._pair(lambda ends: ends)
        other_port = self._pair(lambda ends: (ends[0], ends[1][0])) | self._pair(lambda ends: (ends[0][0], ends[1]))
        other_port |= self._pair(lambda ends: (ends[0][0], ends[1][0]))
        self.ports_compared = bool(exact) and len(exact) >= _AGREEING_PORTS * (len(exact) + len(other_port))
        self.kept = exact | other_port
        """The cable that was found for each of the plan's that joins the right devices."""
        self._other_port = other_port if self.ports_compared else {}
        self.moved: dict[int, int] = {}
        if self.ports_compared:
            self.moved |= self._pair(lambda ends: ends[0]) | self._pair(lambda ends: ends[1])
        self.moved |= self._pair(lambda ends: ends[0][0])
        self.differences = list(self._differences())

    def _pair(self, key: Callable[[_Ends], Hashable]) -> dict[int, int]:
        """Pairs the cables that are left over and have the same key."""
        waiting = defaultdict(list)
        for cable in reversed(self.unplanned):
            waiting[key(self.found[cable])].append(cable)
        pairs = {cable: like.pop() for cable in self.missing if (like := waiting.get(key(self._planned[cable])))}
        taken = set(pairs.values())
        self.missing = [cable for cable in self.missing if cable not in pairs]
        self.unplanned = [cable for cable in self.unplanned if cable not in taken]
        return pairs

    def other_speed(self, planned: int, found: int) -> float | None:
        bps = self._survey.cabling.cables[found].bps
        return bps if bps > 0 and not math.isclose(bps, self._plan.bps[planned], rel_tol=0.01) else None

    def _differences(self) -> Iterator[Difference]:
        for planned in self.missing:
            yield Difference(kind="missing", planned=self._planned_name(planned), found=None)
        for planned, found in sorted(self.moved.items()):
            yield Difference(kind="moved", planned=self._planned_name(planned), found=self._found_name(found))
        for planned, found in (self.kept | self.moved).items():
            if bps := self.other_speed(planned, found):
                intended = f"{self._planned_name(planned)} at {format_speed(self._plan.bps[planned])}"
                yield Difference(
                    kind="speed", planned=intended, found=f"{self._found_name(found)} at {format_speed(bps)}"
                )
        for found in self.unplanned:
            yield Difference(kind="unplanned", planned=None, found=self._found_name(found))
        for planned, found in sorted(self._other_port.items()):
            cable = self._survey.cabling.cables[found]
            has_ports = all(port or not self._survey.is_switch[device] for device, port in (cable[:2], cable[2:4]))
            if has_ports and {cable.a, cable.b} <= self.matching.named:
                yield Difference(kind="port", planned=self._planned_name(planned), found=self._found_name(found))

    def _planned_name(self, cable: int) -> str:
        return " – ".join(self._plan.end_name(link, self.ports_compared) for link in (2 * cable, 2 * cable + 1))

    def _found_name(self, number: int) -> str:
        cabling = self._survey.cabling
        tier = self._survey.tier
        cable = cabling.cables[number]
        ends = sorted((cable[:2], cable[2:4]), key=lambda end: tier[end[0]])
        return " – ".join(cabling.end_name(*end) for end in ends)


def pair_cables(survey: Survey, plan: Plan) -> Pairing:
    """Names may agree by chance, as where the site counts from 1 and the plan from 0. Structure then fits better."""
    named = Pairing(survey, plan, Matching(survey, plan))
    if named.differences and named.matching.by_name and (named.matching.by_structure() or named.unplanned):
        unnamed = Pairing(survey, plan, Matching(survey, plan, trust_names=False))
        unmatched = named.matching.by_structure() or len(named.matching.node) < len(survey.names)
        if unmatched and 4 * len(unnamed.differences) < len(named.differences):
            return unnamed
    return named
