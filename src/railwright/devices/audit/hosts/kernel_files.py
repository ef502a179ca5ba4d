"""Settings that are written to sysfs, configfs and /proc/sys."""

import re

from railwright.devices.audit.hosts.state import HostState
from railwright.devices.audit.hosts.values import number, options
from railwright.devices.lines import Status

IS_SYSCTL = re.compile(r"-?(?:net|kernel|vm|fs)[./][\w./*$-]+").fullmatch
_ARP = re.compile(r"net\.ipv4\.conf\.(.+)\.(arp_ignore|arp_announce|arp_filter|rp_filter)")
_HARMLESS_SYSCTL = re.compile(
    r"(?:kernel|vm|fs)\..+|net\.(?:core\..+|ipv4\.(?:tcp_\w+|udp_\w+|ip_local_port_range|neigh\..+))"
)
_NETWORKING = re.compile(r"/net/|infiniband|rdma|mlx|bnxt|ionic|traffic_class|roce|ecn|dscp")
_DCQCN_SWITCH = re.compile(r"(.*)/ecn/(roce_[nr]p)/enable/([^/]+)")
_DCQCN_TUNING = re.compile(
    r".*/(?:ecn/roce_[nr]p|cc_params)/(?:(?:[nr]p_)?(?:cnp_\w+|min_time_between_cnps|dce_tcp_\w+|rate_\w+|rpg_\w+"
    r"|clamp_tgt_rate\w*|initial_alpha_value))"
)
_BROADCOM = re.compile(r".*/bnxt_re/([^/]+)/ports/[^/]+/cc/(\w+)")
_BROADCOM_TUNING = ("apply", "cc_mode", "cnp_dscp", "cnp_prio", "roce_prio", "ecn_marking")


def sysctl(state: HostState, words: list[str]) -> Status:
    status: Status = "harmless"
    for option, word in options(words, ("-w", "-q", "-e", "-n", "-a", "-p", "--system", "--write", "--quiet")):
        name, equals, value = word.partition("=")
        if option in ("-p", "--system"):
            raise ValueError
        if equals and set_sysctl(state, name, value) == "modelled":
            status = "modelled"
    return status


def set_sysctl(state: HostState, name: str, value: str) -> Status:
    name = name.strip().removeprefix("-").replace("/", ".")
    if arp := _ARP.fullmatch(name):
        # A value for `default` reaches every interface that has none of its own. A loop is taken to cover them all.
        nic = "all" if arp[1] == "default" or "$" in arp[1] or "*" in arp[1] else arp[1]
        level = number(value.strip(), 8)
        if level or arp[1] != "default":
            state.config.arp[nic, arp[2]] = level
        return "modelled"
    if _HARMLESS_SYSCTL.fullmatch(name):
        return "harmless"
    raise ValueError


def write(state: HostState, path: str, value: str) -> Status | None:
    """None if the path is an ordinary file's."""
    folder, _, name = path.rpartition("/")
    if path.startswith("/proc/sys/"):
        return set_sysctl(state, path.removeprefix("/proc/sys/"), value)
    state.names_device(path)
    if name == "traffic_class":
        state.put("forced_class", folder, None if value == "-1" else number(value, 255))
    elif name == "default_roce_tos":
        state.put("cm_class", folder, number(value, 255))
    elif name == "default_roce_mode" and value in ("IB/RoCE v1", "RoCE v2"):
        state.put("cm_version", folder, int(value[-1]))
    elif name == "mtu" and folder.startswith("/sys/class/net/"):
        state.set_mtu(folder.rpartition("/")[2], number(value, 65535))
    elif path.endswith("/qos/trust") and value in ("dscp", "pcp"):
        nic = path.removesuffix("/qos/trust").rpartition("/")[2]
        state.uses("mlnx_qos", nic)
        state.put("trust", nic, value)
    elif switch := _DCQCN_SWITCH.fullmatch(path):
        state.put("dcqcn_off", switch.groups(), None if number(value, 1) else number(switch[3], 7))
    elif broadcom := _BROADCOM.fullmatch(path):
        return _broadcom(state, broadcom[1], broadcom[2], value)
    elif _DCQCN_TUNING.fullmatch(path):
        return "harmless"
    elif path.startswith("/sys/") or "/" not in path or "$" in folder:
        if _NETWORKING.search(path) and "." not in name:
            raise ValueError
        return "harmless" if path.startswith("/sys/") else None
    else:
        return None
    return "modelled"


def _broadcom(state: HostState, device: str, name: str, value: str) -> Status:
    state.uses("bnxt_re", device)
    if name == "roce_dscp":
        state.put("cm_class", device, 4 * number(value, 63))
    elif name == "ecn_enable":
        state.put("dcqcn_off", device, None if number(value, 1) else "all")
    elif name == "disable_prio_vlan_tx":
        state.put("trust", device, "dscp" if number(value, 1) else "pcp")
    elif name in _BROADCOM_TUNING:
        return "harmless"
    else:
        raise ValueError
    return "modelled"
