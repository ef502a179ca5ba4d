"""Workloads turn their settings into a Schedule. Each is a subclass of `WorkloadSettings`, registered below."""

from typing import Annotated

from railwright.settings import ByKind
from railwright.workload.collectives.sweep import Collective
from railwright.workload.flows.settings import Flows
from railwright.workload.inference.settings import Inference
from railwright.workload.storage.checkpoint import Checkpoint
from railwright.workload.storage.data_loading import DataLoading
from railwright.workload.traces.settings import Replay
from railwright.workload.training.settings import Training

Workload = Annotated[Training | Inference | Collective | Flows | Checkpoint | DataLoading | Replay, ByKind]
