import pytest
from support import cluster, fabric

from railwright.engine.packet.congestion._base import CongestionControl
from railwright.engine.packet.protocols import TRANSPORTS, protocol_for, registered_transport
from railwright.fabric.transports import REAL_TRANSPORTS


def protocol_of(kind):
    network = fabric(cluster(2, transport=kind)).backend
    return protocol_for(network, slice(0, len(network.graph.routes.groups)), may_fail=False)


def test_every_transport_is_registered():
    assert set(TRANSPORTS) == set(REAL_TRANSPORTS)
    assert all(callable(registered_transport(kind)) for kind in TRANSPORTS)


@pytest.mark.parametrize(
    ("kind", "control"),
    [("roce", "Dcqcn"), ("uet", "Nscc"), ("srd", "RttControl"), ("tcp", "Dctcp"), ("ttpoe", "FixedWindow")],
)
def test_a_transport_gets_its_congestion_control(kind, control):
    congestion = protocol_of(kind).congestion
    assert isinstance(congestion, CongestionControl)
    assert type(congestion).__name__ == control


def test_an_unregistered_transport_is_refused(monkeypatch):
    monkeypatch.delitem(TRANSPORTS, "uet")
    with pytest.raises(LookupError, match="'uet' is not registered"):
        protocol_of("uet")


def test_a_misnamed_module_is_refused(monkeypatch):
    monkeypatch.setitem(TRANSPORTS, "uet", "ultra:configure")
    with pytest.raises(ModuleNotFoundError, match="ultra"):
        protocol_of("uet")
