"""The packet engine: every packet, queue, acknowledgement, mark and pause frame."""

from railwright.engine.packet.core._event_loop import HAS_THREADS
from railwright.engine.packet.engine import PacketEngine, PacketOptions
from railwright.engine.packet.phases import PhaseEngine

__all__ = ["HAS_THREADS", "PacketEngine", "PacketOptions", "PhaseEngine"]
