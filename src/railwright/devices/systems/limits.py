"""How far a reader follows a config's nesting, ranges and groups."""

from railwright.errors import InputError

DEEPEST = 64
MOST_EXPANDED = 500_000


def check_depth(depth: int, name: str, line: int) -> None:
    if depth > DEEPEST:
        raise InputError(f"this is nested deeper than the limit of {DEEPEST} levels", place=f"{name}:{line}")


class Budget:
    """Ranges, groups and profiles let a short file stand for a vast one."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._left = MOST_EXPANDED

    def spend(self, statements: int) -> None:
        self._left -= statements
        if self._left < 0:
            cause = f"its ranges, groups and profiles stand for more than the limit of {MOST_EXPANDED:,} statements"
            raise InputError(cause, place=self._name)
