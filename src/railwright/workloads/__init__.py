"""Workloads turn their settings into a Schedule. Each is a subclass of `WorkloadSettings`, registered below."""

from typing import Annotated

from railwright.settings import ByKind
from railwright.workloads.collectives.sweep import Collective
from railwright.workloads.flows.settings import Flows
from railwright.workloads.inference.settings import Inference
from railwright.workloads.storage.checkpoint import Checkpoint
from railwright.workloads.storage.data_loading import DataLoading
from railwright.workloads.traces.settings import Replay
from railwright.workloads.training.settings import Training

Workload = Annotated[Training | Inference | Collective | Flows | Checkpoint | DataLoading | Replay, ByKind]
