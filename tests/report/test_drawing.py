import numpy as np
import pytest
from plotly.graph_objects import Figure

from railwright.fabric.graph import Graph
from railwright.report.drawing.fabric import GROUPS_PER_ROW, MAX_ROWS, fabric_picture
from railwright.results.page.blocks import Chart
from railwright.results.page.distribution import MAX_POINTS, distribution_plot
from railwright.workloads.training.result import Spans, Timeline
from railwright.workloads.training.timeline import MAX_BARS, timeline_plot


def graph_of(tier, ends):
    return Graph(np.asarray(tier), np.asarray(ends), np.ones(len(ends)), np.ones(len(ends)), "n{}".format, None)


def test_plotly_accepts_every_chart(every_kind):
    blocks = [block for section in every_kind.to_page().sections for block in section.blocks]
    assert [bool(Figure(block.plot()).data) for block in blocks if isinstance(block, Chart)] == [True] * 3


def test_one_hot_link_among_a_million_is_drawn_and_named():
    hosts, leaves = 2**20, 2**13
    ends = np.column_stack((np.arange(hosts), hosts + np.arange(hosts) % leaves))
    graph = graph_of(np.repeat([0, 1], [hosts, leaves]), ends)
    load = np.full(graph.links, 0.01)
    load[777_777] = 0.9
    picture = fabric_picture(graph, load)
    assert [bundle.load for bundle in picture.bundles] == [0.01] * (GROUPS_PER_ROW - 1) + [0.9]
    assert picture.bundles[-1].about.startswith(graph.link_name(777_777))


def test_a_small_graph_shows_every_node_and_cable():
    picture = fabric_picture(graph_of([0, 0, 1, 1], [(0, 2), (1, 3), (2, 3)]), np.arange(6) / 10)
    assert [[group.label for group in row.groups] for row in picture.rows] == [["n0", "n1"], ["n2", "n3"]]
    assert [bundle.load for bundle in picture.bundles] == [0.1, 0.3, 0.5]


def test_a_deep_graph_has_few_rows_and_keeps_a_hot_link_inside_a_group():
    load = np.zeros(2 * 199)
    load[-1] = 1
    picture = fabric_picture(graph_of(np.arange(200), [(node, node + 1) for node in range(199)]), load)
    assert len(picture.rows) == MAX_ROWS
    assert picture.rows[-1].groups[-1].load == 1


def test_a_huge_timeline_is_bounded_and_keeps_its_idle_share():
    stage, start_s = np.divmod(np.arange(128 * 2000), 2000)
    (trace,) = timeline_plot(Timeline(128, {"forward": Spans(stage, start_s, start_s + 0.25)}, np.arange(128)), 2000)[
        "data"
    ]
    assert len(trace["x"]) <= MAX_BARS
    assert sum(trace["x"]) / len(set(trace["y"])) == pytest.approx(500)


def test_a_distribution_is_bounded_and_keeps_its_tail():
    (curve,) = distribution_plot(np.append(np.ones(100_000), [50, 90]), "time", "flows")["data"]
    assert len(curve["x"]) <= MAX_POINTS + 1
    assert (curve["x"][-2:], curve["y"][-1]) == ([50, 90], 100)
