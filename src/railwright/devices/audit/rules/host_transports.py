"""Whether jobs use RDMA at all, and keep to the paths that the fabric has."""

from collections.abc import Iterator

from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.hosts import HostConfig
from railwright.devices.audit.rules.host_context import OtherFiles, backend_kind, lossless_sets
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation
from railwright.results.records import Severity

_OVER_TCP = "over TCP sockets, through the CPU and outside the lossless queue"
_RDMA_OFF = {
    "NCCL_IB_DISABLE": (f"NCCL_IB_DISABLE is on, so NCCL sends {_OVER_TCP}.", "NCCL_IB_DISABLE=0"),
    "NCCL_NET": (f"NCCL_NET is Socket, so NCCL sends {_OVER_TCP}.", "unset NCCL_NET"),
    "UCX_TLS": (f"UCX_TLS allows no RDMA transport, so UCX sends {_OVER_TCP}.", "unset UCX_TLS"),
    "UCX_NET_DEVICES": (f"UCX_NET_DEVICES names no RDMA device, so UCX sends {_OVER_TCP}.", "unset UCX_NET_DEVICES"),
    "NVSHMEM_REMOTE_TRANSPORT": (
        "NVSHMEM_REMOTE_TRANSPORT is none and IBGDA is off, so NVSHMEM has no RDMA and reaches no other server.",
        "unset NVSHMEM_REMOTE_TRANSPORT",
    ),
}
_NO_PATH = "The design joins no rails, so such a connection times out."
_CROSSES_RAILS = {
    "NCCL_CROSS_NIC": ("lets a ring or tree join NICs of different rails", 0),
    "NCCL_PXN_DISABLE": ("turns off PXN, so a send to a GPU of another rail leaves by the sender's own NIC", 0),
    "NCCL_P2P_PXN_LEVEL": ("turns off PXN, so a send to a GPU of another rail leaves by the sender's own NIC", 2),
}


def rdma_off(context: AuditContext) -> Iterator[Verdict]:
    kind = backend_kind(context)
    if not context.hosts or kind == "tcp":
        return
    has_rdma = kind is not None or any(lossless_sets(context))
    if not has_rdma and any(host.config.tunes_tcp for host in context.hosts):
        return
    for host in context.hosts:
        config = host.config
        for name in sorted(_RDMA_OFF.keys() & config.unresolved):
            yield Unknown(host, f"what {name} is set to is not understood")
        for name, line in config.rdma_off:
            if name == "NVSHMEM_REMOTE_TRANSPORT" and "NVSHMEM" in config.gpu_initiated:
                continue
            if name == "UCX_NET_DEVICES" and any(each.value == "UCX_TLS" for each in config.rdma_off):
                continue
            message, command = _RDMA_OFF[name]
            severity: Severity = "error" if has_rdma else "warning"
            if line in config.conditional:
                severity, message = "warning", f"In one branch of the script, {message}"
            if name.startswith("UCX_"):
                # Beside NCCL, MPI often only starts the job.
                severity = "info" if "NCCL" in config.over_rdma else "warning"
            yield Violation(host, line, severity, message, "Let it use RDMA.", [command])


def cross_rail(context: AuditContext) -> Iterator[Verdict]:
    if not context.fabric:
        for host in context.hosts:
            if any(_crossings(host.config)):
                yield Unknown(host, "only a design tells whether the rails are joined")
        return
    component = context.fabric.backend.graph.component
    if component is None or not component.any():
        return
    setting_for_all = OtherFiles(
        context.hosts, lambda config: not config.launches and "NCCL_CROSS_NIC" in config.variables
    )
    advice = "Keep traffic on its rail, and let it change rails over NVLink."
    for host in context.hosts:
        config = host.config
        for name, value, line in _crossings(config):
            effect, right = _CROSSES_RAILS[name]
            # At 2, NCCL crosses rails only where it expects to gain.
            severity: Severity = "warning" if (name, value) == ("NCCL_CROSS_NIC", 2) else "error"
            message = f"{name} is {value}, which {effect}. {_NO_PATH}"
            yield Violation(host, line, severity, message, advice, [f"{name}={right}"])
        for name in sorted(_CROSSES_RAILS.keys() & config.unresolved):
            yield Unknown(host, f"the file does not show the value of {name}")
        if "NCCL" not in config.libraries or "NCCL_CROSS_NIC" in {*config.variables, *config.unresolved}:
            continue
        if config.includes_files or setting_for_all.beside(host):
            yield Unknown(host, "NCCL_CROSS_NIC is left to another file")
        else:
            message = (
                f"NCCL_CROSS_NIC is not set here, and its default {_CROSSES_RAILS['NCCL_CROSS_NIC'][0]}. {_NO_PATH}"
            )
            yield Violation(host, config.libraries["NCCL"], "warning", message, advice, ["NCCL_CROSS_NIC=0"])


def _crossings(config: HostConfig) -> Iterator[tuple[str, int, int]]:
    for name in _CROSSES_RAILS:
        for value, line in config.variables.get(name, ()):
            if (value == 0) if name == "NCCL_P2P_PXN_LEVEL" else (value != 0):
                yield name, value, line
