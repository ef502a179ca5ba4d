from railwright.engine.packet.core._world import Hardware
from railwright.engine.packet.rows import RowTables

class Runs:
    running: int
    def __init__(self, hardware: Hardware, rows: RowTables) -> None: ...
    def unfinished(self) -> list[tuple[int, int, int, int]]: ...
