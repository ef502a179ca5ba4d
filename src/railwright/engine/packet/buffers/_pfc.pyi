from railwright.engine.packet.buffers._shared import SharedBuffer

class PfcBuffer(SharedBuffer):
    shallow: bool
    def __init__(self, alpha: float, reserve: int, resume_offset: int) -> None: ...
