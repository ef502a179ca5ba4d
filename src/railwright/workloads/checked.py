"""The hardware on which a model has been compared with measurements (docs/validation.md)."""

from collections.abc import Iterator
from typing import NamedTuple

from railwright.fabric.network import Fabric


class Checked(NamedTuple):
    gpus: frozenset[str]
    most_gpus: int

    def outside(self, fabric: Fabric, count: int) -> Iterator[str]:
        """In what a job on so many of the fabric's GPUs lies outside it."""
        if (gpu := gpu_name(fabric)) not in self.gpus:
            yield f"the {gpu} GPU" if gpu else "hardware that is no product in the catalog"
        if count > self.most_gpus:
            yield f"more than {self.most_gpus:,} GPUs"


def gpu_name(fabric: Fabric) -> str | None:
    gpu = fabric.servers.server.gpu
    return gpu.base if gpu else None
