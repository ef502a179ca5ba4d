from railwright.engine.packet.balancers._base import Balancer

class Multipath(Balancer):
    def __init__(self, path_count: int) -> None: ...
