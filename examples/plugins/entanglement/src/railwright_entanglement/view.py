"""The workload's page. Railwright lays the same blocks out for the terminal and as HTML."""

from collections.abc import Callable, Iterator

from railwright.plugin import (
    Block,
    Chart,
    Column,
    Figure,
    Figures,
    Table,
    ViewContext,
    counted,
    format_metres,
    format_seconds,
    line_plot,
    number,
)
from railwright_entanglement.result import EntanglementResult, Point


def describe(result: EntanglementResult) -> str:
    return f"Entangled pairs from {result.route[0]} to {result.route[-1]}, with {counted(result.repeaters, 'repeater')}"


def blocks(result: EntanglementResult, context: ViewContext) -> Iterator[Block]:
    yield Figures(
        [
            Figure(number(result.pairs_per_s), "pairs/s"),
            Figure(f"{result.fidelity:.3f}", "fidelity"),
            Figure(format_metres(result.distance_m), "of fibre"),
            Figure(format_seconds(result.time_s), f"for {counted(result.pairs, 'pair')}"),
        ]
    )
    yield _table(result.by_repeaters, "By the number of repeaters")
    yield _table([point for point in result.by_distance if point.repeaters == result.repeaters], "By distance")

    def curves(figure: Callable[[Point], float]) -> dict[str, tuple[list[float], list[float]]]:
        lines: dict[str, tuple[list[float], list[float]]] = {}
        for point in result.by_distance:
            kilometres, figures = lines.setdefault(counted(point.repeaters, "repeater"), ([], []))
            kilometres.append(point.distance_m / 1000)
            figures.append(figure(point))
        return lines

    rates, fidelities = curves(lambda point: point.pairs_per_s), curves(lambda point: point.fidelity)
    yield Chart(lambda: line_plot(rates, "Distance (km)", "Pairs/s", log_y=True), title="Pair rate against distance")
    yield Chart(
        lambda: line_plot(fidelities, "Distance (km)", "Fidelity"),
        title="Fidelity against distance",
        note="At 0.5 or less, a pair is not entangled.",
    )


def _table(points: list[Point], title: str) -> Table:
    columns = [Column(name, numeric=True) for name in ("Repeaters", "Distance", "Pairs/s", "Fidelity")]
    rows = [
        [str(point.repeaters), format_metres(point.distance_m), number(point.pairs_per_s), f"{point.fidelity:.3f}"]
        for point in points
    ]
    return Table(columns, rows, title=title)
