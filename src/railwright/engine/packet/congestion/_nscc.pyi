from railwright.engine.packet.congestion._base import CongestionControl

class Nscc(CongestionControl):
    def __init__(self, network_rtt: float, target: float, bytes_per_s: float, mtu: float, header: float) -> None: ...
