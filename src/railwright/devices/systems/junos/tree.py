"""A Junos config as a tree of words, which braces and `set` lines both spell."""

import re
from collections.abc import Iterator

from railwright.devices.systems.limits import Budget, check_depth
from railwright.errors import InputError

_REST = r"""[^\s{};\[\]"]*+"""
_WORD = rf"""[^\s{{}};\[\]"#/<]{_REST}(?:(?<=[/:])\[[\d,-]++\]{_REST})?"""
"""Such as `mtu` or `et-0/0/[0-3]`."""
_TOKEN = re.compile(
    "|".join(
        (
            f"{_WORD}(?: {_WORD})*+",
            r"[\n{};\[\]]",
            r'"(?:[^"\\]|\\.)*+"?',
            r"#[^\n]*",
            r"/\*.*?(?:\*/|\Z)",
            r"<[^<>\s]*+>",
            f"[/<]{_REST}",
        )
    ),
    re.DOTALL,
)
_VERBS = frozenset({"set", "delete", "deactivate", "activate", "insert"})
_TAGS = frozenset({"inactive:", "protect:", "replace:"})


class Node(dict[str, "Node"]):
    """The words that may follow one. True if it is in the config, whether or not any follow."""

    __slots__ = ("line", "rank")
    line: int
    rank: int
    """0 if it was set here. What is inherited ranks the higher, the less it counts."""

    def __missing__(self, word: str) -> "Node":
        return ABSENT

    def __bool__(self) -> bool:
        return self.line > 0

    def grow(self, word: str, line: int, rank: int = 0) -> "Node":
        self[word] = child = Node()
        child.line, child.rank = line, rank
        return child

    def at(self, path: str) -> "Node":
        node = self
        for word in path.split():
            node = node[word]
        return node

    @property
    def own(self) -> list[str]:
        """The words that come from the source that counts most."""
        if len(self) < 2:
            return list(self)
        best = min(child.rank for child in self.values())
        return [word for word, child in self.items() if child.rank == best]

    @property
    def value(self) -> str:
        return self.own[-1] if len(self) > 1 else next(iter(self), "")

    @property
    def value_line(self) -> int:
        return self[self.value].line or self.line

    def find(self, word: str) -> "Node":
        """An option of a statement, which may follow its other options on the same line."""
        found = [node[word] for node in self.walk() if word in node]
        return min(found, key=lambda node: (node[node.value].rank, -node.value_line), default=ABSENT)

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.values()


def new_root(line: int = 1) -> Node:
    return Node().grow("", line)


ABSENT = new_root(0)


def _depth(words: list[str]) -> int:
    return words.index("[") if "[" in words else len(words)


class Parser:
    def __init__(self, name: str, budget: Budget) -> None:
        self.root = new_root()
        self.not_understood: list[int] = []
        self.inactive: list[Node] = []
        self._name, self._budget = name, budget
        self._deactivated: set[tuple[str, ...]] = set()

    def parse(self, text: str) -> None:
        blocks, line = [(self.root, 0)], 1
        words: list[str] = []
        for token in _TOKEN.findall(text + "\n"):
            if (first := token[0]) not in '\n;{}"#/':
                words += token.split(" ")
            elif first == "\n":
                if words and len(blocks) == 1:
                    self._command(words, line)
                    words = []
                line += 1
            elif first == ";" or first == "{":
                if len(blocks) == 1 and words and words[0] in _VERBS:
                    continue
                node, depth = blocks[-1]
                check_depth(depth := depth + max(_depth(words), 1), self._name, line)
                node = self._statement(node, words, line)
                if first == "{":
                    blocks.append((node, depth))
                words = []
            elif first == "}":
                if len(blocks) == 1:
                    raise InputError("this brace closes nothing", place=f"{self._name}:{line}")
                blocks.pop()
                words = []
            elif first == '"' or token.startswith("/*"):
                if len(token) < 2 or not token.endswith('"' if first == '"' else "*/"):
                    raise InputError("this quotation or comment never ends", place=f"{self._name}:{line}")
                if first == '"':
                    words.append(token[1:-1])
                line += token.count("\n")
            elif first == "/":
                words.append(token)
        if len(blocks) > 1:
            cause = "this block never ends. Is the file cut short?"
            raise InputError(cause, place=f"{self._name}:{blocks[-1][0].line}")
        for path in self._deactivated:
            self.inactive.append(self._remove(list(path)))

    def _statement(self, node: Node, words: list[str], line: int) -> Node:
        while words and words[0] in _TAGS:
            if words.pop(0) == "inactive:":
                self.inactive.append(node := new_root(line))
        return self._add(node, words, line) if words else new_root(line)

    def _command(self, words: list[str], line: int) -> None:
        verb, path = words[0], words[1:]
        if verb not in _VERBS or not path:
            self.not_understood.append(line)
        elif verb == "set":
            check_depth(_depth(path), self._name, line)
            self._add(self.root, path, line)
        elif verb == "delete":
            self._remove(path)
        elif verb == "insert":
            self._insert(path, line)
        elif verb == "deactivate":
            self._deactivated.add(tuple(path))
        else:
            self._deactivated.discard(tuple(path))

    def _add(self, node: Node, words: list[str], line: int) -> Node:
        if "[" in words:
            start = words.index("[")
            end = words.index("]", start) if "]" in words[start:] else len(words)
            node = self._add(node, words[:start], line) if start else node
            for word in words[start + 1 : end]:
                if word not in node:
                    node.grow(word, line)
            return node
        parent = node
        for word in words:
            parent, node = node, node[word] if word in node else node.grow(word, line)
        if node.line != line and not len(node):
            # A value that is set again is the last one once more.
            parent[words[-1]], node.line = parent.pop(words[-1]), line
        return node

    def _parent(self, path: list[str]) -> Node:
        node = self.root
        for word in path[:-1]:
            node = node[word]
        return node

    def _remove(self, path: list[str]) -> Node:
        return self._parent(path).pop(path[-1], ABSENT)

    def _insert(self, words: list[str], line: int) -> None:
        """Such as `… term a before term b`."""
        at = next((at for at, word in enumerate(words) if at and word in ("before", "after")), 0)
        parent, moved, other = self._parent(words[:at]), words[at - 1], words[-1]
        if not (at and moved != other and moved in parent and other in parent):
            self.not_understood.append(line)
            return
        self._budget.spend(len(parent))
        order = [word for word in parent if word != moved]
        order.insert(order.index(other) + (words[at] == "after"), moved)
        for word in order:
            parent[word] = parent.pop(word)
