"""What holds on a Cumulus port: its own profiles, else `default-global`, else what `qos roce` or the factory sets."""

from typing import Literal

from railwright.devices.model import PRIORITIES, Ecn, Qos
from railwright.devices.systems import values
from railwright.devices.systems.cumulus.tree import ABSENT, Node
from railwright.devices.systems.values import number

GLOBAL = "default-global"
PROFILES = ("pfc", "link-pause", "mapping", "congestion-control", "egress-scheduler")
ROCE_PRIORITY, CNP_PRIORITY = 3, 6
POLL_MS, POLLS = 100, 3
ALPHAS = {f"alpha_1_{2**n}": 2.0**-n for n in range(7, 0, -1)} | {f"alpha_{2**n}": 2.0**n for n in range(7)}
_KMIN, _KMAX = 150_000, 1_500_000
_TRUST: dict[str, Literal["dscp", "cos", "none"]] = {"l3": "dscp", "both": "dscp", "l2": "cos", "port": "none"}


def roce_mode(qos: Node) -> str:
    """Empty if it is off."""
    roce = qos.at("roce")
    return roce.word("mode") or "lossless" if roce.is_on(default=roce.line > 0) else ""


def traffic_classes(qos: Node) -> dict[int, int]:
    """The queue of each priority."""
    stated, roce = qos.at("egress-queue-mapping", GLOBAL, "switch-priority"), roce_mode(qos)
    usual = {p: p if not roce or p in (ROCE_PRIORITY, CNP_PRIORITY) else 0 for p in sorted(PRIORITIES)}
    return usual | {p: queue for p in usual if (queue := stated.number(str(p), "traffic-class")) is not None}


def read_qos(qos: Node, profiles: dict[str, str], watchdog_line: int, line: int) -> tuple[Qos, int | None]:
    """For ports with these profiles, and the length of cable that their buffers are sized for, if it is stated."""
    mode, queue_of = roce_mode(qos), traffic_classes(qos)
    pfc, pause, mapping, marking, scheduler = (qos.at(kind, profiles[kind]) for kind in PROFILES)
    roce_line = qos.line_of("roce", "mode") or qos.at("roce").line
    line = roce_line or pfc.line or line
    listed = PRIORITIES.intersection(map(number, pfc.at("switch-priority")))
    implied = {ROCE_PRIORITY} if mode.startswith("lossless") and profiles["pfc"] == GLOBAL else set()
    lossless = frozenset(listed or implied) if _either_way(pfc) else frozenset()
    trust = _TRUST.get(mapping.word("trust"), "dscp" if mode and profiles["mapping"] == GLOBAL else "cos")
    marked = _ecn(marking, {0, ROCE_PRIORITY} if mode else {0}, profiles["congestion-control"] == GLOBAL, roce_line)
    shares = _shares(scheduler, bool(mode), profiles["egress-scheduler"] == GLOBAL)
    reserved, threshold = pfc.number("port-buffer"), pfc.number("xoff-threshold")
    shared = qos.at("advance-buffer-config", GLOBAL, "ingress-lossless-buffer")
    poll_ms, polls = qos.number("pfc-watchdog", "polling-interval"), qos.number("pfc-watchdog", "robustness")
    lines = {
        "lossless": pfc.line_of("switch-priority") or roce_line,
        "global_pause": pause.line,
        "watchdog_s": watchdog_line,
        "trust": mapping.line_of("trust"),
        "dscp_priority": mapping.line_of("dscp") or mapping.line_of("trust"),
        "ecn": marking.line_of("traffic-class", str(queue_of[min(lossless, default=ROCE_PRIORITY)]), "ecn"),
        "headroom_bytes": pfc.line_of("port-buffer"),
        "pause_alpha": shared.line_of("shared-alpha"),
        "pause_bytes": shared.line_of("shared-bytes"),
    }
    settings = Qos(
        lossless=lossless,
        global_pause=(pause.line > 0 or profiles["link-pause"] != GLOBAL) and _either_way(pause),
        watchdog_s=(poll_ms or POLL_MS) * (polls or POLLS) / 1000 if watchdog_line else 0,
        trust=trust,
        dscp_priority=_dscp_priority(mapping) if trust == "dscp" else None,
        ecn={priority: marked[queue] for priority, queue in queue_of.items() if queue in marked},
        headroom_bytes=max(reserved - threshold, 0) if lossless and reserved and threshold else None,
        pause_alpha=ALPHAS.get(shared.word("shared-alpha")),
        pause_bytes=shared.number("shared-bytes"),
        strict=frozenset(priority for priority, queue in queue_of.items() if shares.get(queue) == 0),
        weights={priority: shares[queue] for priority, queue in queue_of.items() if shares.get(queue)},
        names=profiles | {f"queue {priority}": str(queue) for priority, queue in queue_of.items()},
        dscp_lines={
            dscp: one.line_of("switch-priority")
            for key, one in mapping.at("dscp").items()
            if (dscp := number(key)) is not None
        },
        line=line,
        lines=values.set_lines(**lines),
    )
    return settings, pfc.number("cable-length") or qos.number("roce", "cable-length")


def _either_way(profile: Node) -> bool:
    return not all(profile.word(direction).startswith("disable") for direction in ("tx", "rx"))


def _dscp_priority(mapping: Node) -> dict[int, int]:
    stated = {word: node.number("switch-priority") for word, node in mapping.at("dscp").items()}
    return {dscp: dscp // 8 if (priority := stated.get(str(dscp))) is None else priority for dscp in range(64)}


def _ecn(profile: Node, usual: set[int], is_global: bool, line: int) -> dict[int, Ecn]:
    """By queue."""
    marked = {}
    for queue in PRIORITIES:
        node = profile.at("traffic-class", str(queue))
        if (node.line or (is_global and queue in usual)) and not node.word("ecn").startswith("disable"):
            percent = node.number("probability")
            keys = {"kmin": "min-threshold", "kmax": "max-threshold", "pmax": "probability"}
            marked[queue] = Ecn(
                kmin=node.number("min-threshold") or _KMIN,
                kmax=node.number("max-threshold") or _KMAX,
                pmax=1 if percent is None else percent / 100,
                line=node.line or line,
                lines={name: node.line_of(key) for name, key in keys.items() if key in node},
            )
    return marked


def _shares(profile: Node, roce: bool, is_global: bool) -> dict[int, int]:
    """Each queue's percent of the link, or 0 if it is strict."""
    usual = {0: 50, ROCE_PRIORITY: 50, CNP_PRIORITY: 0} if roce else {queue: 12 + queue % 2 for queue in PRIORITIES}
    shares = usual if is_global else {}
    for queue in PRIORITIES:
        if (node := profile.at("traffic-class", str(queue))) is ABSENT:
            continue
        if node.word("mode") == "strict":
            shares[queue] = 0
        elif percent := node.number("bw-percent"):
            shares[queue] = percent
        elif "bw-percent" in node or not shares.get(queue):
            shares.pop(queue, None)
    return shares
