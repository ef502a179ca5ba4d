"""What a watch reports. The fields are the keys of its JSON."""

from datetime import UTC, datetime
from typing import Literal

from railwright.results.records import ClusterFinding, Finding, Record

INTERVAL_S = 30
LOOPBACK = "127.0.0.1"
LISTEN = f"{LOOPBACK}:9987"
"""Where the metrics are served by default."""
ALERT_LABELS = ("rule", "severity", "network", "device", "port", "link")

NoticeType = Literal["opened", "escalated", "closed", "stale", "fresh", "note"]


class Alert(ClusterFinding):
    """Its place stays that of the finding that opened it. Its message is the latest."""

    network: str
    device: str
    port: str
    link: str
    began: str | None
    opened: str
    stale: bool = False
    """Some of the counters behind it are missing, so it cannot close."""


class Notice(Record):
    """A change, which makes one line of output."""

    version: Literal[1] = 1
    time: str
    type: NoticeType
    message: str
    alert: Alert | None = None


class Status(Record):
    version: Literal[1] = 1
    prometheus: str
    findings: list[Finding]
    """The alerts, and what is stale."""
    alerts: list[Alert]
    stale: bool
    stale_devices: list[str]
    data_age_s: float | None
    """Of the newest sample."""
    series: int
    """Those that are in the design and fresh."""
    polls: int
    failed_polls: int
    poll_s: float
    cannot_see: list[str]


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
