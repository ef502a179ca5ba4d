from railwright.engine.packet.congestion._base import CongestionControl

class FixedWindow(CongestionControl):
    def __init__(self, packets: int, hosts: int) -> None: ...
