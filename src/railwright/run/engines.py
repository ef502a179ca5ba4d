"""Where engines are made."""

import numpy as np

from railwright.arrays import Floats, Ints
from railwright.caller import option, setting
from railwright.design.design import Design
from railwright.design.origin import locating
from railwright.engine.base import Engine, Progress, run_to_end
from railwright.engine.flow import FlowEngine
from railwright.engine.trace import Trace
from railwright.errors import InputError
from railwright.fabric.failures.naming import node_named
from railwright.fabric.network import Fabric
from railwright.schedule import Schedule, Transfers

MAX_THREADS = 256


def make_engine(design: Design, fabric: Fabric, threads: int, progress: Progress, transfers: Transfers) -> Engine:
    simulation = design.simulation
    if simulation.engine == "flow":
        return FlowEngine(fabric, transfers, simulation.seed)
    from railwright.engine.packet import PacketEngine, PacketOptions, PhaseEngine

    poll_s = 0.0 if simulation.poll_interval == "auto" else simulation.poll_interval
    options = PacketOptions(simulation.max_packet_hops, threads, progress, poll_s)
    if simulation.phases:
        return PhaseEngine(fabric, transfers, simulation.seed, options, simulation.phases, _switches(design, fabric))
    return PacketEngine(fabric, transfers, simulation.seed, options)


def _switches(design: Design, fabric: Fabric) -> Ints:
    with locating(design, "simulation", "phases_around"):
        try:
            names = design.simulation.phases_around or ()
            return np.array([node_named(fabric.backend.graph, name, "switch") for name in names], np.int32)
        except InputError as error:
            raise InputError(error.cause) from None


def check_engine(design: Design, threads: int) -> None:
    """Refuses what would be ignored."""
    simulation = design.simulation
    with locating(design, "simulation"):
        for key in ("phases", "poll_interval"):
            if simulation.engine == "flow" and getattr(simulation, key):
                raise InputError(
                    f"applies to the packet engine. Add {setting('simulation.engine', 'packet')}.", key=(key,)
                )
        if simulation.phases_around and not simulation.phases:
            raise InputError("narrows the phases. Set simulation.phases too.", key=("phases_around",))
        if simulation.phases and simulation.poll_interval:
            raise InputError("needs the whole run as packets. Leave out simulation.phases.", key=("poll_interval",))
    if threads == 1:
        return
    from railwright.engine.packet import HAS_THREADS

    if not 1 <= threads <= MAX_THREADS:
        raise InputError(f"must be from 1 to {MAX_THREADS}.", place=option("threads"))
    if simulation.engine == "flow":
        raise InputError(
            f"applies to the packet engine. Add {setting('simulation.engine', 'packet')}.", place=option("threads")
        )
    if not HAS_THREADS:
        raise InputError(
            "this build has no OpenMP. Leave it out, or build with a compiler that has.", place=option("threads")
        )


def flow_trace(fabric: Fabric, seed: int, schedule: Schedule) -> Trace:
    return run_to_end(FlowEngine(fabric, schedule.transfers, seed), schedule.operations)


def simulate_alone(fabric: Fabric, seed: int, schedule: Schedule) -> Floats:
    """See `Context.simulate_alone`."""
    trace = flow_trace(fabric, seed, schedule)
    return trace.delivered_s - trace.start_s
