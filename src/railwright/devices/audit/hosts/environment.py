"""The variables of NCCL, NVSHMEM and UCX."""

import re

from railwright.devices.audit.hosts.model import Library
from railwright.devices.audit.hosts.state import HostState
from railwright.devices.audit.hosts.values import number
from railwright.devices.lines import Status

NAME = r"(?:NCCL|RCCL|NVSHMEM|UCX|FI|OMPI_MCA_(?:btl|pml|mtl)|MORI_RDMA|MC_(?:IB|GID))_\w{1,60}|OMPI_MCA_(?:btl|pml)"
"""Of variables that bear on RDMA, known here or not."""
IS_NAME = re.compile(NAME).fullmatch
_UCX_TRANSPORT = r"(?:IB|RC|DC|UD)(?:_MLX5|_VERBS)?"
_LIBRARIES: dict[str, Library] = {"NCCL": "NCCL", "NVSHMEM": "NVSHMEM", "UCX": "UCX"}
_NUMERIC = re.compile(
    rf"NCCL_(?:IB_TC|GIN_IB_TC|CROSS_NIC|PXN_DISABLE|P2P_PXN_LEVEL)|(?:NVSHMEM_IB|UCX_{_UCX_TRANSPORT})_TRAFFIC_CLASS"
    r"|(?:NCCL|NVSHMEM|UCX)_IB_GID_INDEX|(?:NCCL|NVSHMEM)_IB_ROCE_VERSION_NUM"
)
_FOR_RDMA = re.compile(
    rf"NCCL_(?:IB_(?!DISABLE)|GIN_)|NVSHMEM_(?:IB_|IBGDA_|HCA_|ENABLE_NIC_PE)|UCX_{_UCX_TRANSPORT}_",
)
_HARMLESS = re.compile(
    # Logs, paths and time-outs; what stays inside a server; how a collective is cut up; the bootstrap sockets.
    r"(?:NCCL|RCCL|NVSHMEM|UCX|FI)_(?:\w*_)?(?:DEBUG\w*|LOG\w*|INFO|VERSION|HOME|ROOT|DIR|PATH|PREFIX|TESTS?\w*|TIMEOUT\w*)"
    r"|NCCL_(?:ASYNC_ERROR_HANDLING|BLOCKING_WAIT|AVOID_RECORD_STREAMS|LAUNCH_\w+|CHECK\w+|RAS_\w+|SET_\w+|PROFILER_\w+"
    r"|COMM_\w+|TOPO_\w+|GRAPH_\w+|IGNORE_CPU_AFFINITY|SHM_\w+|NVLS_\w+|NVB_\w+|MNNVL_\w+|CUMEM_\w+|DMABUF_ENABLE"
    r"|P2P_(?:DISABLE|LEVEL|DIRECT_DISABLE)|ALGO|PROTO|BUFFSIZE|NTHREADS|(?:MIN|MAX)_\w+"
    r"|\w+_(?:THRESHOLD|CHUNKSIZE)|NCHANNELS_\w+|COLLNET_\w+|TUNER_\w+|RUNTIME_CONNECT|\w+_REGISTER|WIN_ENABLE|PXN_C2C"
    r"|SOCKET_\w+|NSOCKS_PERTHREAD|OOB_NET_\w+|NET_GDR_\w+|NET_SHARED_\w+|GDRCOPY_\w+|GDR_FLUSH_DISABLE"
    # Control messages are meant to have a queue of their own, and the service level yields to DSCP.
    r"|IB_(?:FIFO_TC|SL|RETRY_CNT|QPS_PER_CONNECTION|SPLIT_DATA_ON_QPS|ADAPTIVE_ROUTING|PCI_RELAXED_ORDERING"
    r"|CUDA_SUPPORT|MERGE_\w+|USE_INLINE|RETURN_ASYNC_EVENTS|ECE_ENABLE|OOO_RQ))"
    r"|RCCL_(?:MSCCL\w+|GDR_FLUSH_\w+|LL128_\w+)"
    r"|NVSHMEM_(?:SYMMETRIC_SIZE|BOOTSTRAP\w*|DISABLE_(?:CUDA_VMM|P2P|NVLS|NCCL|GDRCOPY)|\w+_SUPPORT|USE_\w+|IB_SL"
    r"|HCA_\w+|ENABLE_NIC_PE_MAPPING|IBGDA_(?:NUM_\w+|NIC_HANDLER)|QP_DEPTH|MAX_TEAMS|CUMEM_GRANULARITY)"
    r"|UCX_(?:MEMTYPE_\w+|RNDV_\w+|WARN_\w+|HANDLE_ERRORS|ERROR_SIGNALS|MAX_\w+|CUDA_\w+|IB_(?:SL|PCI_RELAXED_ORDERING))"
)
_UCX_RDMA = re.compile(r"\\?(?:all|ib|srd|(?:rc|dc|ud)(?:_\w+)?)")


def set_variable(state: HostState, name: str, value: str | None) -> Status:
    """`value` is None if the file does not show it, and empty for a variable that is unset."""
    config = state.config
    if library := _LIBRARIES.get(name.partition("_")[0]):
        config.libraries.setdefault(library, state.line)
        if value != "" and _FOR_RDMA.match(name):
            config.over_rdma.setdefault(library, state.line)
    if _HARMLESS.fullmatch(name):
        return "harmless"
    try:
        if value is None or "$" in value or "`" in value:
            raise ValueError
        _model(state, name, value.strip())
    except ValueError:
        config.unresolved.add(name)
        return "not understood"
    return "modelled"


def _model(state: HostState, name: str, value: str) -> None:
    config = state.config
    if _NUMERIC.fullmatch(name):
        state.put(name, state.launch, None if value in ("", "-1", "auto") else _integer(name, value))
    elif name == "NCCL_IB_HCA":
        state.names_device(value)
        state.put("rdma_devices", state.launch, value or None)
    elif name in ("NCCL_GIN_TYPE", "NCCL_GIN_ENABLE", "NVSHMEM_IB_ENABLE_IBGDA"):
        # Type 2 is NCCL's proxy, whose queue pairs the kernel makes.
        if value.lower() not in ("", "0", "2", "false", "no"):
            config.gpu_initiated.add(_LIBRARIES[name.partition("_")[0]])
    elif name == "NCCL_CONF_FILE":
        config.includes_files = True
    elif name == "NCCL_NET_PLUGIN" and value.lower() in ("", "none"):
        return
    elif _turns_rdma_off(name, value.lower()):
        state.put("rdma_off", (name, state.launch), name)
    else:
        state.put("rdma_off", (name, state.launch), None)
        if value and name != "NCCL_IB_DISABLE":
            config.over_rdma.setdefault(_LIBRARIES[name.partition("_")[0]], state.line)
        if value.lower() == "ibdevx":
            config.gpu_initiated.add("NVSHMEM")


def _integer(name: str, value: str) -> int:
    """NCCL reads with strtoll, to which a leading zero means octal."""
    if name.startswith("NCCL_") and re.fullmatch(r"0[0-9]{1,3}", value):
        value = str(int(value, 8))
    return number(value, 255)


def _turns_rdma_off(name: str, value: str) -> bool:
    if name == "NCCL_IB_DISABLE":
        return number(value or "0", 255) != 0
    if name == "NCCL_NET" and value in ("", "ib", "socket"):
        return value == "socket"
    if name == "NVSHMEM_REMOTE_TRANSPORT" and value in ("", "ibrc", "ibdevx", "ucx", "none"):
        return value == "none"
    if name == "UCX_TLS":
        listed = set(value.removeprefix("^").split(","))
        if value.startswith("^"):
            return "ib" in listed or {"rc", "dc", "ud"} <= listed
        return bool(value) and not any(map(_UCX_RDMA.fullmatch, listed))
    if name == "UCX_NET_DEVICES":
        # An RDMA device is named with its port, as in mlx5_0:1.
        return value not in ("", "all") and not re.search(r"[:^]", value)
    raise ValueError
