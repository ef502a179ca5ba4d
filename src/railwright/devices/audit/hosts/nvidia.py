"""The commands of NVIDIA's mlnx-tools."""

from railwright.devices.audit.hosts.state import HostState
from railwright.devices.audit.hosts.values import number, options
from railwright.devices.lines import Status

_SCHEDULING = ("-p", "--prio_tc", "-s", "--tsa", "-t", "--tcbw")
_HARMLESS = (*_SCHEDULING, "--cable_len", "--prio2buffer", "--buffer_size", "-a", "-P", "--get_pfc", "-h", "--help")


def mlnx_qos(state: HostState, words: list[str]) -> Status:
    given = list(options(words, ("-a", "-h", "--help")))
    names = {name for name, _ in given}
    nic = next((value for name, value in given if name in ("-i", "--interface")), "$NIC")
    state.asked.append(nic)
    state.uses("mlnx_qos", nic)
    # The tool refuses the two together, but only after it has set PFC.
    is_refused = {"--trust", "--dscp2prio"} <= names
    status: Status = "not understood" if is_refused else "harmless"
    for name, value in given:
        if name in ("-i", "--interface", *_HARMLESS) or (is_refused and name in ("--trust", "--dscp2prio")):
            continue
        try:
            _apply(state, nic, name, value)
        except ValueError:
            status = "not understood"
        status = "modelled" if status == "harmless" else status
    return status


def _apply(state: HostState, nic: str, name: str, value: str) -> None:
    items = value.split(",")
    if name in ("-f", "--pfc", "-F", "--specific_pfc") and len(items) == 8:
        kept = "x" if name in ("-F", "--specific_pfc") else None
        state.change_pfc(nic, {at: bool(number(flag, 1)) for at, flag in enumerate(items) if flag != kept})
    elif name == "--trust" and value in ("dscp", "pcp"):
        state.put("trust", nic, value)
    elif name == "--dscp2prio" and value == "flush":
        state.clear_dscp(nic)
    elif name == "--dscp2prio" and len(items) == 3 and items[0] == "set":
        state.map_dscp(nic, [number(items[1], 63)], number(items[2], 7))
    elif name == "--dscp2prio" and len(items) == 3 and items[0] == "del":
        state.unmap_dscp(nic, number(items[1], 63), number(items[2], 7))
    elif not ((name in ("-d", "--dcbx") and value == "os") or (name in ("-r", "--ratelimit") and set(items) == {"0"})):
        raise ValueError


def cma_roce_tos(state: HostState, words: list[str]) -> Status:
    return _set_for_rdma_cm(state, words, "-t", "cm_class", 255)


def cma_roce_mode(state: HostState, words: list[str]) -> Status:
    return _set_for_rdma_cm(state, words, "-m", "cm_version", 2)


def _set_for_rdma_cm(state: HostState, words: list[str], option: str, setting: str, most: int) -> Status:
    given = dict(options(words, ("-h",)))
    if given.keys() - {"-d", "-p", "-h", option}:
        raise ValueError
    if option not in given:
        return "harmless"
    state.put(setting, (given.get("-d", "mlx5_0"), given.get("-p", "1")), number(given[option], most))
    return "modelled"
