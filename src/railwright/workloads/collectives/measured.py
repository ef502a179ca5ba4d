"""A collective among the measured sweeps."""

from collections.abc import Iterator

from railwright.fabric.network import Fabric
from railwright.results.uncertainty.records import Conditions, Headline
from railwright.workloads.collectives.result import CollectiveResult
from railwright.workloads.collectives.settings import Collective
from railwright.workloads.traits import gpu_trait, network_traits, used


def conditions(settings: Collective, fabric: Fabric, gpus: int) -> Conditions:
    chosen = used({f"the algorithm {settings.algorithm}": settings.algorithm != "auto"})
    library = fabric.servers.server.library
    software = (library and library.base) or "a library from outside the catalog"
    network = tuple(network_traits(fabric, gpus))
    return Conditions(gpus, (gpu_trait(fabric), settings.op, *chosen), software, network=network)


def headlines(result: CollectiveResult) -> Iterator[Headline]:
    largest = max(result.points, key=lambda point: point.size_bytes)
    yield Headline("time_s", result.time_s, "collective", size_bytes=largest.size_bytes)
    label = "GB/s of bus bandwidth at the largest size"
    yield Headline("busbw_GBps", largest.busbw_GBps, "collective", label, is_rate=True, size_bytes=largest.size_bytes)
    for point in result.points:
        yield Headline("points", point.time_s, "collective", size_bytes=point.size_bytes, is_listed=True)
