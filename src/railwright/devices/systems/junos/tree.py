"""A Junos config as a tree of words, which braces and `set` lines both spell."""

from collections.abc import Iterable, Iterator

from railwright.devices.systems.junos.grammar import UNKNOWN, Rule

INACTIVE = "inactive:"
"""Stays under a deactivated port, unit or part of BGP, so that the reader can tell what is off and where."""


class Node(dict[str, "Node"]):
    """The words that may follow one. True if it is in the config, whether or not any follow."""

    __slots__ = ("line", "rule")
    line: int
    rule: Rule

    def __missing__(self, word: str) -> "Node":
        return ABSENT

    def __bool__(self) -> bool:
        return self.line > 0

    def grow(self, word: str, line: int, rule: Rule) -> "Node":
        self[word] = child = Node()
        child.line, child.rule = line, rule
        return child

    def rivals(self, rule: Rule) -> list[str]:
        """The words here that one with this rule would replace."""
        return [word for word, child in self.items() if child.rule.choice == rule.choice] if rule.choice else []

    def at(self, path: str) -> "Node":
        return self.below(path.split())

    def below(self, words: Iterable[str]) -> "Node":
        node = self
        for word in words:
            node = node[word]
        return node

    @property
    def value(self) -> str:
        for word in self:
            return word
        return ""

    @property
    def value_line(self) -> int:
        for child in self.values():
            return child.line
        return self.line

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.values()


ABSENT = Node().grow("", 0, UNKNOWN)
