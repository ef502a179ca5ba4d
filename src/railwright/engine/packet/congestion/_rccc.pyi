from railwright.engine.packet.congestion._base import CongestionControl

class Rccc(CongestionControl):
    def __init__(self, network_rtt: float) -> None: ...
