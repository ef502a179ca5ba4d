"""The latency that a service is to meet."""

from pydantic import Field

from railwright.settings import Settings
from railwright.units import Seconds


class Target(Settings):
    """What a request may take at most, as its client sees it."""

    ttft: Seconds | None = None
    """Until the first token."""
    tpot: Seconds | None = None
    """For each further token, on average."""
    latency: Seconds | None = None
    """Until the last token."""
    share: float = Field(0.99, gt=0, le=1)
    """The share of requests that must meet all of these."""
