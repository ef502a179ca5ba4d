import numpy as np
import pytest
from support import LINE, cluster, fabric, run

from railwright.errors import InputError
from railwright.schedule import Pattern, ScheduleBuilder, Transfers

IDEAL = {"transport": "ideal"}


def with_networks(**networks):
    design = cluster(128, "dgx-h100")
    design["networks"] |= networks
    return fabric(design)


def seconds(built, *sets):
    """Each is a network's role, sources and destinations. Every transfer has a terabyte."""
    builder = ScheduleBuilder()
    for role, src, dst in sets:
        transfers = Transfers.of(Pattern.TOGETHER, np.array(src), np.array(dst), network=role)
        builder.add(builder.add_rank_group(np.arange(1)), role, [], 0, builder.add_set(transfers), 1e12)
    return run(built, builder.build()).delivered_s


@pytest.mark.parametrize(
    ("storage", "bytes_per_s"),
    [
        ({}, LINE),
        ({"target_links": 2}, 2 * LINE),
        ({"target_links": 2, "target_bandwidth": "30GB/s"}, 30e9),
        ({"target_bandwidth": "30GB/s", "transport": "roce"}, 30e9),
    ],
)
def test_a_target_is_bound_by_its_links_or_its_own_limit(storage, bytes_per_s):
    built = with_networks(storage=IDEAL | {"targets": 3} | storage)
    assert built.targets.tolist() == [128, 129, 130]
    assert seconds(built, ("storage", [0, 8, 16, 24], [130] * 4)) == pytest.approx(4e12 / bytes_per_s)


@pytest.mark.parametrize(("storage", "slowdown"), [(IDEAL, 1), ({"shared_with": "backend"}, 2)])
def test_traffic_competes_only_on_a_shared_network(storage, slowdown):
    built = with_networks(storage=storage)
    assert (built.network("storage") is built.backend) == (slowdown == 2)
    times = seconds(built, ("backend", [0], [8]), ("storage", [0], [128]))
    assert times == pytest.approx(slowdown * 1e12 / LINE)


def test_the_gpus_of_a_server_share_its_frontend_nic():
    built = with_networks(frontend=IDEAL | {"link": {"speed": "100G"}})
    assert seconds(built, ("frontend", [0, 7], [8, 16])) == pytest.approx(2e12 / 12.5e9)


@pytest.mark.parametrize(
    ("networks", "message"),
    [
        ({"storage": {"shared_with": "backend", "nics": 2}}, "storage.nics: this network is shared with backend"),
        ({"storage": {"shared_with": "frontend"}}, "there is no frontend network"),
        ({"storage": {"topology": "rail_only"}}, "rail_only cannot carry storage"),
        ({"frontend": {"nics": 9}}, "frontend.nics: 9 NICs are too many"),
    ],
)
def test_networks_that_make_no_sense_are_refused(networks, message):
    with pytest.raises(InputError, match=message):
        with_networks(**networks)
