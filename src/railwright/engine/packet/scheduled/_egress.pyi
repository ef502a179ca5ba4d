from railwright.engine.packet.scheduled._stage import LeafStage

class Egress(LeafStage):
    def __init__(self, nodes: int, timeout: int, credit: int, window: int) -> None: ...
