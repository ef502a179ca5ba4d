from railwright.engine.packet.congestion._base import CongestionControl
from railwright.fabric.transports import Tcp

class Dctcp(CongestionControl):
    def __init__(self, settings: Tcp) -> None: ...
