"""An inference job. Every run loads this module, and only one that serves loads the service."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from railwright.formats.request_trace import RequestTrace
from railwright.workload.base import Job, News, Turn
from railwright.workload.inference.clients import Clients, Delays
from railwright.workload.inference.target import Target

if TYPE_CHECKING:
    from railwright.workload.inference.handover import Handover
    from railwright.workload.inference.pool import PoolPlan
    from railwright.workload.inference.service import Service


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

    def drive(self) -> Generator[Turn, News, Self]:
        from railwright.workload.inference.service import Service

        service = Service(self)
        yield from service.run()
        return replace(self, schedule=service.operations.schedule(), service=service)
