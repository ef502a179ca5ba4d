from railwright.engine.packet.scheduled._stage import LeafStage

class Ingress(LeafStage):
    def __init__(self, nodes: int, timeout: int, lossless: int) -> None: ...
