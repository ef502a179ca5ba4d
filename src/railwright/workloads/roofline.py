"""How long a kernel takes on a GPU, by its arithmetic and its memory traffic."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from railwright.catalog import Framework, Gpu, Runtime
from railwright.errors import InputError
from railwright.workloads.base import Context

VALUE_BYTES = 2

Precision = Literal["bf16", "fp8"]
Software = TypeVar("Software", Framework, Runtime)


def gpu_for(context: Context, workload: str, precision: Precision) -> Gpu:
    gpu = context.fabric.servers.server.gpu
    if gpu is None:
        raise InputError(
            f"{workload} needs a GPU's speed, and this server has none. "
            f"Set cluster.server to dgx-h100, or cluster.server.gpu to one of {', '.join(Gpu.names())}."
        )
    if precision == "fp8" and gpu.fp8_matmul_flops is None:
        cause = f"{gpu.base or 'this GPU'} has no fp8 rate. Use bf16, or set cluster.server.gpu.fp8_matmul_flops."
        raise InputError(cause, key=("precision",))
    return gpu


@dataclass(frozen=True)
class Roofline(Generic[Software]):
    gpu: Gpu
    software: Software

    def product_s(self, flops: float, read_bytes: float, written_bytes: float, fp8: bool) -> float:
        """Of matrices. Reading overlaps the arithmetic, but a tile is written only once it is done."""
        gpu = self.gpu
        arithmetic_s = flops / (self._sustained_flops(fp8) * self.software.matmul_efficiency)
        read_s, written_s = read_bytes / gpu.memory_bandwidth, written_bytes / gpu.memory_bandwidth
        return gpu.kernel_latency + max(arithmetic_s, read_s) + written_s

    def attention_s(self, flops: float, fp8: bool = False) -> float:
        return flops / (self._sustained_flops(fp8) * self.software.attention_efficiency)

    def memory_s(self, moved_bytes: float) -> float:
        return moved_bytes / (self.gpu.memory_bandwidth * self.software.memory_efficiency)

    def _sustained_flops(self, fp8: bool) -> float:
        gpu = self.gpu
        return gpu.sustained * (gpu.fp8_matmul_flops if fp8 and gpu.fp8_matmul_flops else gpu.matmul_flops)
