"""The packet engine: every packet, queue, acknowledgement, mark and pause frame."""

from railwright.engine.packet.core._windows import HAS_THREADS
from railwright.engine.packet.engine import PacketEngine
from railwright.engine.packet.options import PacketOptions
from railwright.engine.packet.phases import PhaseEngine

__all__ = ["HAS_THREADS", "PacketEngine", "PacketOptions", "PhaseEngine"]
