"""Commands that change a NIC's settings, in the words of the tool that made them.

`$NIC` and `$HCA` stand for each interface and RDMA device.
"""

from railwright.devices.audit.hosts.model import HostConfig, Tool
from railwright.devices.queueing import traffic_class

_BROADCOM_CNP = 48, 7
"""The driver's default DSCP and priority."""
_BROADCOM_CC = "/sys/kernel/config/bnxt_re/$HCA/ports/1/cc"
_BROADCOM_CLI: dict[Tool, str] = {"bnxtqos": 'bnxtqos -dev="$NIC"', "niccli": 'niccli -i "$INDEX"'}


class NicFixes:
    """For the setting on one line, given RoCE's DSCP and priority."""

    def __init__(self, config: HostConfig, line: int, dscp: int, priority: int) -> None:
        self._config, self._dscp, self._priority = config, dscp, priority
        self._tool = config.tools.get(line)

    def pause(self, priorities: frozenset[int]) -> list[str]:
        tool, listed = self._tool, ",".join(map(str, sorted(priorities)))
        if tool == "mlnx_qos":
            return ['mlnx_qos -i "$NIC" --pfc ' + ",".join(str(int(each in priorities)) for each in range(8))]
        if tool == "bnxt_setupcc.sh" and priorities <= {self._priority}:
            return self._setupcc(pauses=bool(priorities))
        if tool in _BROADCOM_CLI:
            return [f"{_BROADCOM_CLI[tool]} set_pfc enabled={listed or 'none'}"]
        if tool == "niccli qos":
            return [f'niccli -i "$INDEX" qos --pfc --enable {listed or "0xFF"}']
        if tool == "lldptool":
            return [f'lldptool -T -i "$NIC" -V PFC enabled={listed or "none"}']
        if tool == "nicctl":
            others = {each for setting in self._config.lossless for each in setting.value} - priorities
            return [
                *self.stop_global_pause(),
                *(f"nicctl update qos pfc --priority {each} --no-drop enable" for each in sorted(priorities)),
                *(f"nicctl update qos pfc --priority {each} --no-drop disable" for each in sorted(others)),
            ]
        return [" ".join(['dcb pfc set dev "$NIC" prio-pfc all:off', *(f"{each}:on" for each in sorted(priorities))])]

    def stop_global_pause(self) -> list[str]:
        if self._tool == "nicctl":
            return ["nicctl update port --all --pause-type pfc --rx-pause enable --tx-pause enable"]
        return ['ethtool -A "$NIC" rx off tx off']

    def trust_dscp(self) -> list[str]:
        if self._tool == "nicctl":
            return ["nicctl update qos --classification-type dscp"]
        if self._tool == "bnxt_setupcc.sh":
            return self._setupcc()
        if self._tool == "bnxt_re":
            return _in_configfs("disable_prio_vlan_tx", 1)
        return ['mlnx_qos -i "$NIC" --trust dscp']

    def map_dscp(self, found_priority: int) -> list[str]:
        tool, dscp, priority = self._tool, self._dscp, self._priority
        old, new = f"{found_priority},5,{dscp}", f"{priority},5,{dscp}"
        if tool == "mlnx_qos":
            return [f'mlnx_qos -i "$NIC" --dscp2prio set,{dscp},{priority}']
        if tool == "bnxt_setupcc.sh":
            return self._setupcc()
        if tool == "nicctl":
            return [f"nicctl update qos dscp-to-priority --dscp {dscp} --priority {priority}"]
        if tool in _BROADCOM_CLI:
            commands = [f"{_BROADCOM_CLI[tool]} set_apptlv {each}" for each in (f"-d app={old}", f"app={new}")]
        elif tool == "niccli qos":
            commands = [
                f'niccli -i "$INDEX" qos --apptlv {each}' for each in (f"--del --app {old}", f"--add --app {new}")
            ]
        elif tool == "lldptool":
            commands = [f'lldptool -T -i "$NIC" -V APP {each}' for each in (f"-d app={old}", f"app={new}")]
        else:
            return [f'dcb app replace dev "$NIC" dscp-prio {dscp}:{priority}']
        # Priority 0 needs no entry, so there may be none to delete.
        return commands if found_priority else commands[1:]

    def set_default_class(self) -> list[str]:
        byte = traffic_class(self._dscp)
        if self._tool == "bnxt_setupcc.sh":
            return self._setupcc()
        if self._tool == "bnxt_re":
            return _in_configfs("roce_dscp", self._dscp)
        if self._config.vendors - {"NVIDIA"}:
            return in_rdma_cm("default_roce_tos", str(byte))
        return [f'cma_roce_tos -d "$HCA" -t {byte}']

    def start_dcqcn(self) -> list[str]:
        if self._tool == "bnxt_setupcc.sh":
            return self._setupcc()
        if self._tool == "bnxt_re":
            return _in_configfs("ecn_enable", 1)
        return [f'echo 1 > "/sys/class/net/$NIC/ecn/roce_{side}/enable/{self._priority}"' for side in ("np", "rp")]

    def _setupcc(self, *, pauses: bool = True) -> list[str]:
        cnp_dscp, cnp_priority = self._config.cnp or _BROADCOM_CNP
        roce = f"-m {3 if pauses else 2} -s {self._dscp} -r {self._priority}"
        return [f'bnxt_setupcc.sh -d "$HCA" -i "$NIC" {roce} -p {cnp_dscp} -c {cnp_priority}']


def in_rdma_cm(name: str, value: str) -> list[str]:
    folder = "/sys/kernel/config/rdma_cm/$HCA"
    return [f'mkdir -p "{folder}"', f'echo "{value}" > "{folder}/ports/1/{name}"']


def _in_configfs(name: str, value: int) -> list[str]:
    return [
        'mkdir -p "/sys/kernel/config/bnxt_re/$HCA"',
        f'echo -n {value:#x} > "{_BROADCOM_CC}/{name}"',
        f'echo -n 0x1 > "{_BROADCOM_CC}/apply"',
    ]
