from railwright.devices.systems.ios.grammar import Command, Grammar
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.statements import Statement

class Mode:
    grammar: Grammar
    sections: list[Statement]
    line: int
    command: Command

def read_lines(parsed: Parsed, name: str, grammar: Grammar, flat: bool, with_history: bool) -> None: ...
