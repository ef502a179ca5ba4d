"""The commands of Broadcom's bnxt_setupcc.sh, bnxtqos and niccli."""

from railwright.devices.audit.hosts.dcb import set_app
from railwright.devices.audit.hosts.model import Tool
from railwright.devices.audit.hosts.state import HostState
from railwright.devices.audit.hosts.values import number, numbers, options
from railwright.devices.lines import Status

_PFC_ONLY, _CC_ONLY = 1, 2
_DEVICE = ("-dev", "--dev", "-i", "--index", "--pci")
_FLAGS = (
    "-d",
    "--del",
    "-a",
    "--add",
    "--pfc",
    "--apptlv",
    "--ets",
    "-E",
    "--show",
    "--list",
    "--listdev",
    "--version",
)
_QUERIES = ("get_qos", "getqos", "show", "--show", "--list", "--listdev", "listdev", "--version", "getoption")
_SCHEDULING = ("set_ets", "ets", "--ets", "-E")


def setupcc(state: HostState, words: list[str]) -> Status:
    """The script replaces all of a NIC's PFC and application entries."""
    given = list(options(words))
    named = dict(given)
    if named.keys() - {"-d", "-i", "-m", "-v", "-r", "-s", "-c", "-p", "-b", "-t", "-C", "-u"}:
        raise ValueError
    mode, priority = number(named.get("-m", "3"), 3), number(named.get("-r", ""), 7)
    dscp = number(named["-s"], 63) if "-s" in named else None
    nics = [value for name, value in given if name == "-i"]
    if not (mode and nics):
        raise ValueError
    for nic in nics:
        state.uses("bnxt_setupcc.sh", nic)
        state.set_pfc(nic, [] if mode == _CC_ONLY else [priority])
        for direction in ("rx", "tx"):
            state.put("global_pause", (nic, direction), None)
        state.put("trust", nic, "pcp" if named.get("-v") == "1" else "dscp")
        state.put("dcqcn_off", named.get("-d", nic), "all" if mode == _PFC_ONLY else None)
        state.clear_dscp(nic)
        if dscp is not None:
            state.map_dscp(nic, [dscp], priority)
            state.put("cm_class", named.get("-d", nic), 4 * dscp)
    if "-p" in named and "-c" in named:
        state.config.cnp = number(named["-p"], 63), number(named["-c"], 7)
    return "modelled"


def bnxtqos(state: HostState, words: list[str]) -> Status:
    return _set_qos(state, words, "bnxtqos")


def niccli(state: HostState, words: list[str]) -> Status:
    return _set_qos(state, words, "niccli qos" if "qos" in words else "niccli")


def _set_qos(state: HostState, words: list[str], tool: Tool) -> Status:
    named: dict[str, str] = {}
    for option, word in options(words, _FLAGS):
        name, _, value = word.partition("=")
        named[option or name] = word if option else value
    nic = next((named[name] for name in _DEVICE if name in named), "")
    state.asked.append(nic)
    state.uses(tool, nic)
    if named.keys() & {"set_pfc", "pfc", "--pfc"}:
        enabled = named.get("enabled") or named.get("--enable") or named.get("-enable") or "?"
        state.set_pfc(nic, [] if enabled.lower() == "0xff" else numbers(enabled, 7))
        return "modelled"
    if named.keys() & {"set_apptlv", "apptlv", "--apptlv"}:
        entry = named.get("app") or named.get("--app") or named.get("-app") or ""
        return set_app(state, nic, entry, deletes="-d" in named or "--del" in named)
    if named.keys() & {*_QUERIES, *_SCHEDULING}:
        return "harmless"
    raise ValueError
