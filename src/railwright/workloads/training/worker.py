"""The work of one pipeline stage, for a set of replicas that move in step."""

import numpy as np

from railwright.arrays import Ints
from railwright.schedule import ScheduleBuilder
from railwright.workloads.base import Context
from railwright.workloads.collectives.communicator import Communicator
from railwright.workloads.training.costs import Costs, Group, Phase
from railwright.workloads.training.pipeline import Pass


class Worker:
    def __init__(self, builder: ScheduleBuilder, context: Context, costs: Costs, replicas: Ints, stage: int) -> None:
        """`replicas` holds their ranks, by replica, stage, context shard and tensor shard."""
        self._builder, self._context, self._costs = builder, context, costs
        self._replicas, self._stage = replicas, stage
        layout, ranks = costs.layout, replicas[:, stage]
        groups: dict[Group, Ints] = {
            "tp": ranks.reshape(-1, layout.tp),
            "cp": ranks.swapaxes(1, 2).reshape(-1, layout.cp),
            "ep": ranks.reshape(-1, layout.ep, layout.cp * layout.tp).swapaxes(1, 2).reshape(-1, layout.ep),
        }
        self._groups = {name: Communicator(builder, context, members) for name, members in groups.items()}
        self._peers: dict[int, Communicator] = {}
        self._last_sends: dict[int, int] = {}
        self.rank_group = builder.add_rank_group(ranks)
        self.pending: list[int] = []
        """What its next work waits for."""
        self.passes: dict[Pass, tuple[int, int]] = {}
        """The first and last operation of each."""
        self.sends: dict[Pass, int] = {}
        """By the pass that waits for it."""

    def run(self, work: Pass, phases: list[Phase], weights: int | None, beside_s: float) -> None:
        """One part of the model, once its weights have come. Data-parallel traffic runs beside it for `beside_s`."""
        first, label = len(self._builder), "forward" if work.forward else "backward"
        overlapped = [phase for phase in phases if phase.overlapped]
        if weights is not None:
            self.pending = [*self.pending, weights]
        # This also gives overlapped work one start.
        if overlapped or beside_s:
            beside_s += sum(map(self._kernel_s, overlapped))
            self.share_processors(min(beside_s, sum(phase.compute_s for phase in phases)))
        for phase in phases:
            before = self.pending
            self._work(label, phase.compute_s)
            if phase.imbalance_s:
                self._work("imbalance", phase.imbalance_s)
            if phase.overlapped:
                self.pending = self.pending + self._communicate(phase, before)
            else:
                self.pending = self._communicate(phase, self.pending)
        self.passes[work] = self.passes.get(work, (first,))[0], self.pending[-1]

    def share_processors(self, duration_s: float) -> None:
        """What compute loses while a communication kernel holds some of the GPU for so long."""
        self._work("overlap", duration_s * self._costs.kernels.gpu.communication_share)

    def send(self, work: Pass) -> None:
        """Each GPU sends its share of the activations, or of their gradients, to its peer in the next stage."""
        layout, chunk = self._costs.layout, work.chunk + (1 if work.forward else -1)
        if not 0 <= chunk < len(layout.chunks):
            return
        peer = chunk % layout.pp
        if peer not in self._peers:
            pairs = np.stack((self._replicas[:, self._stage], self._replicas[:, peer]), axis=-1).reshape(-1, 2)
            self._peers[peer] = Communicator(self._builder, self._context, pairs)
        after = [*self.pending, self._last_sends.get(peer)]
        send = self._peers[peer].send(self.rank_group, "pp", after, self._costs.activation_bytes / layout.tp)
        self.sends[Pass(work.forward, work.microbatch, chunk)] = self._last_sends[peer] = send
        if not self._costs.recipe.framework.pp_overlap:
            self.pending = [send]

    def _work(self, label: str, duration_s: float) -> None:
        self.pending = [self._builder.add(self.rank_group, label, self.pending, duration_s)]

    def _communicate(self, phase: Phase, after: list[int]) -> list[int]:
        for group, op, size_bytes, repeats in phase.traffic:
            busiest = self._costs.busiest_load if group == "ep" else 1.0
            after = [self._groups[group].add(self.rank_group, group, after, op, "auto", size_bytes, repeats, busiest)]
        return after

    def _kernel_s(self, phase: Phase) -> float:
        each_s = (
            n * self._groups[group].kernel_s(op, size, phase.compute_s / n) for group, op, size, n in phase.traffic
        )
        return min(sum(each_s), phase.compute_s)
