from railwright.engine.packet.core._hardware import Hardware
from railwright.engine.packet.transfer_tables import TransferTables

class ActiveOperations:
    running: int
    def __init__(self, hardware: Hardware, tables: TransferTables) -> None: ...
    def unfinished(self) -> list[tuple[int, int, int, int]]: ...
