"""The commands of `nicctl`, for AMD's Pollara NICs."""

from railwright.devices.audit.hosts.state import HostState
from railwright.devices.audit.hosts.values import is_on, number, numbers, options
from railwright.devices.lines import Status

_PAUSE = {"--pause-type", "--rx-pause", "--tx-pause"}


def nicctl(state: HostState, words: list[str]) -> Status:
    if words[:1] in (["show"], ["clear"], ["--version"]):
        state.uses("nicctl", "")
        return "harmless"
    given = list(options(words, ("--all", "-a", "--disable")))
    path = " ".join(value for name, value in given if not name)
    named = {name: value for name, value in given if name not in ("", "--all", "-a")}
    port = named.pop("-p", "") or named.pop("--port", "")
    state.uses("nicctl", port)
    if path == "update qos" and named.keys() == {"--classification-type"}:
        if (trust := named["--classification-type"].lower()) not in ("dscp", "pcp"):
            raise ValueError
        state.put("trust", port, trust)
    elif path == "update qos dscp-to-priority" and named.keys() == {"--dscp", "--priority"}:
        state.map_dscp(port, numbers(named["--dscp"], 63), number(named["--priority"], 7))
    elif path == "update qos pfc" and named.keys() == {"--priority", "--no-drop"}:
        state.change_pfc(port, dict.fromkeys(numbers(named["--priority"], 7), is_on(named["--no-drop"])))
    elif path == "update port":
        _update_port(state, port, named)
    elif path == "update dcqcn":
        device = named.get("-r") or named.get("--roce-device", "")
        state.put("dcqcn_off", (device, named.get("-i") or named.get("--profile-id")), None)
        if "--disable" in named:
            raise ValueError
    elif path in ("update qos scheduling", "update qos dscp-to-purpose"):
        return "harmless"
    else:
        raise ValueError
    return "modelled"


def _update_port(state: HostState, port: str, named: dict[str, str]) -> None:
    if "--mtu" in named:
        state.set_mtu(port, number(named["--mtu"], 65535))
    if "--pause-type" in named:
        kind = named["--pause-type"].lower()
        if kind not in ("pfc", "link", "none"):
            raise ValueError
        directions = [is_on(named[name]) for name in ("--rx-pause", "--tx-pause") if name in named]
        state.put("global_pause", port, (kind == "link" and any(directions or [True])) or None)
        state.put("unpaused", (port, "port"), None if kind == "pfc" and all(directions) else frozenset(range(8)))
    elif named.keys() & _PAUSE:
        raise ValueError
    if named.keys() - _PAUSE - {"--mtu", "--auto-neg", "--admin-state"} or named.get("--admin-state", "up") != "up":
        raise ValueError
