"""Random small fabrics."""

from math import prod

from hypothesis import reject
from hypothesis import strategies as st

from railwright.errors import InputError
from support import cluster, fabric

SPEEDS = st.sampled_from([100, 200, 400])


@st.composite
def link_tables(draw):
    """A connected mesh of switches with parallel links, mixed speeds and some dual-homed hosts."""
    switches, hosts = draw(st.integers(1, 6)), draw(st.integers(2, 7))
    switch = st.integers(0, switches - 1)
    pairs = [(at, draw(st.integers(0, at - 1))) for at in range(1, switches)]
    pairs += [pair for pair in draw(st.lists(st.tuples(switch, switch), max_size=8)) if pair[0] != pair[1]]
    links = [(f"s{a}", f"s{b}", draw(SPEEDS)) for a, b in pairs]
    for host in range(hosts):
        links += [(f"h{host}", f"s{at}", draw(SPEEDS)) for at in draw(st.lists(switch, min_size=1, max_size=2))]
    return links


@st.composite
def fat_trees(draw, **backend):
    nics = draw(st.sampled_from([1, 2, 4]))
    server = {"base": "dgx-h100", "gpus": 4, "nics": nics}
    topology = {
        "rails": draw(st.sampled_from([rails for rails in (1, 2, 4) if rails <= nics])),
        "oversubscription": draw(st.sampled_from([1, 2, 3])),
    }
    switch = {"ports": draw(st.sampled_from([6, 8, 12]))}
    return cluster(draw(st.integers(2, 36)), server, topology=topology, switch=switch, **backend)


@st.composite
def topologies(draw, kinds=("clos", "sites", "rail_only", "dragonfly_plus", "torus"), **backend):
    """Any built-in topology, with its options."""
    kind = draw(st.sampled_from(kinds))
    if kind == "torus":
        dims = draw(st.lists(st.integers(2, 6), min_size=1, max_size=3).filter(lambda dims: prod(dims) <= 40))
        return cluster(prod(dims), topology={"kind": kind, "dims": dims}, **backend)
    server = {"base": "dgx-h100", "gpus": 2, "nics": draw(st.integers(1, 2)), "domain": draw(st.sampled_from([2, 4]))}
    topology = {
        "kind": "clos" if kind == "sites" else kind,
        "rails": draw(st.sampled_from([1, server["nics"], server["nics"] * server["domain"] // 2])),
        "oversubscription": draw(st.sampled_from([1, 2])),
        "planes": draw(st.integers(1, 2)),
        "dual_homed": draw(st.booleans()),
        "free_ports": draw(st.integers(0, 1)),
        "manager_ports": draw(st.sampled_from([0, 2])),
    }
    if kind != "dragonfly_plus":
        topology["pod_oversubscription"] = draw(st.sampled_from([1, 3]))
    sites = draw(st.integers(2, 3)) if kind == "sites" else 1
    switch = {"ports": draw(st.sampled_from([6, 8, 12]))}
    design = cluster(4 * sites * draw(st.integers(1, 9 // sites)), server, topology=topology, switch=switch, **backend)
    if sites > 1:
        design["cluster"]["sites"] = {"count": sites, "distance": "1km"}
    if kind != "rail_only" and draw(st.booleans()):
        design["networks"]["storage"] = {
            "shared_with": "backend",
            "targets": 3,
            "target_links": draw(st.integers(1, 2)),
        }
    try:
        fabric(design)
    except InputError:
        reject()
    return design


def flow_rows(ranks, sizes=None, starts=None, max_size=25):
    """Few distinct sizes and starts, so that ties are common."""
    sizes = sizes if sizes is not None else st.sampled_from([1e6, 2e6, 3e6]) | st.integers(1, 10**7)
    starts = starts if starts is not None else st.sampled_from([0.0, 2e-5]) | st.floats(0, 2e-4)
    row = st.tuples(st.integers(0, ranks - 1), st.integers(1, ranks - 1), sizes, starts)
    return st.lists(row.map(lambda r: (r[0], (r[0] + r[1]) % ranks, r[2], r[3])), min_size=1, max_size=max_size)
