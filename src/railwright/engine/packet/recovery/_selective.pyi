from railwright.engine.packet.recovery._base import Recovery

class SelectiveRepeat(Recovery):
    def __init__(self, one_path: bool, reorder_window: int = 0) -> None: ...
