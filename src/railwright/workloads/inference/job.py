"""An inference job. Every run loads this module, and only one that serves loads the service."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from railwright.formats.request_trace import RequestTrace
from railwright.workloads.base import Completions, Job, Submission
from railwright.workloads.inference.clients import Clients, Delays
from railwright.workloads.inference.target import Target

if TYPE_CHECKING:
    from railwright.workloads.inference.handover import Handover
    from railwright.workloads.inference.pool import PoolPlan
    from railwright.workloads.inference.service import Service


@dataclass(frozen=True)
class InferenceJob(Job):
    """Until it has run, its schedule holds the templates that it repeats."""

    gpus: int
    requests: RequestTrace
    concurrency: int | None
    clients: Clients | None
    delays: Delays
    target: Target | None
    pools: "list[PoolPlan]"
    """One, or prefill and then decode."""
    handover: "Handover | None"
    end_template: int
    service: "Service | None" = None
    """Once it has run."""

    def drive(self) -> Generator[Submission, Completions, Self]:
        from railwright.workloads.inference.service import Service

        service = Service(self)
        yield from service.run()
        return replace(self, schedule=service.operations.schedule(), service=service)
