"""Phrases for what a run uses, by which it is matched with measured cases."""

from collections.abc import Iterator, Mapping

from railwright.catalog.model import Model
from railwright.fabric.network import Fabric


def gpu_trait(fabric: Fabric) -> str:
    gpu = fabric.servers.server.gpu
    return f"the {gpu.base} GPU" if gpu and gpu.base else "hardware from outside the catalog"


def network_traits(fabric: Fabric, gpus: int) -> Iterator[str]:
    """Of the way between scale-up domains, if the run needs one."""
    server = fabric.servers.server
    if gpus <= fabric.servers.domain_size:
        yield "one scale-up domain"
        return
    yield f"the transport {fabric.backend.transport.kind}"
    if server.nic and server.nic.software_latency:
        yield f"the {server.nic.base} NIC"


def model_traits(model: Model) -> Iterator[str]:
    yield "experts" if model.experts else "dense layers"
    kinds = {layer.attention.kind for layer in model.layer_counts if layer.attention}
    yield from (f"{kind.replace('_', '-')} attention" for kind in sorted(kinds))


def shape_of(model: Model) -> str:
    return f"{model.layers}x{model.hidden}"


def used(features: Mapping[str, object]) -> Iterator[str]:
    return (feature for feature, is_used in features.items() if is_used)
