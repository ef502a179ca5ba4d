"""A Junos config as the `set` statements that it comes to, without their verb."""

from collections import Counter
from collections.abc import Iterator

from railwright.devices.lines import Line, Status
from railwright.devices.systems.junos.parser import Parser, Path
from railwright.devices.systems.junos.read import read
from railwright.devices.systems.junos.tree import INACTIVE, Node
from railwright.devices.systems.limits import Budget

_ORDERED = frozenset({"term", "import", "export", "input-list", "output-list", "apply-groups"})


def lines(text: str, name: str) -> list[Line]:
    unknown = set(read(text, name).not_understood)
    parser = Parser(text, name, Budget(name))
    statements = list(_statements(parser.root, ()))
    unused = _unused([path for path, _ in statements])
    found = [Line("", stray.text, stray.line, "not understood") for stray in parser.strays]
    found += [Line("", f"deactivate {_text(path)}", line, "modelled") for path, line in parser.inactive]
    for path, node in statements:
        is_ordered = len(path) > 1 and path[-2] in _ORDERED
        if node.line in unknown or is_ordered or not len(node):
            status = _status(node, node.line in unknown, _definition(path) in unused)
            found.append(Line("", _text(path), node.line, status, _text(path[:-1]) if is_ordered else ""))
    return _in_order(found)


def _statements(node: Node, path: Path) -> Iterator[tuple[Path, Node]]:
    """Each statement, each member of an ordered list, and each block that opens on a line of its own."""
    for word, child in node.items():
        if INACTIVE not in child:
            if (
                not len(child)
                or (path and path[-1] in _ORDERED)
                or all(one.line != child.line for one in child.values())
            ):
                yield (*path, word), child
            yield from _statements(child, (*path, word))


def _status(node: Node, is_unknown: bool, is_unused: bool) -> Status:
    if is_unknown:
        return "not understood"
    return "harmless" if is_unused or node.rule.status == "harmless" else "modelled"


def _definition(path: Path) -> str | None:
    """The name of the group, policy, list or filter that a statement is part of."""
    match path:
        case (
            ("groups", name, *_)
            | ("policy-options", "policy-statement" | "prefix-list" | "community" | "as-path", name, *_)
            | ("firewall", "filter" | "policer", name, *_)
            | ("firewall", "family", _, "filter", name, *_)
        ):
            return name
    return None


def _unused(paths: list[Path]) -> set[str]:
    """Definitions whose name stands nowhere but at the head of their own statements."""
    defined = Counter(name for path in paths if (name := _definition(path)) and " " not in name)
    mentions = Counter(part for path in paths for word in path for part in word.split(" "))
    return {name for name, count in defined.items() if mentions[name] == count}


def _text(path: Path) -> str:
    return " ".join(f'"{word}"' if not word or (" " in word and word[0] != "(") else word for word in path)


def _in_order(found: list[Line]) -> list[Line]:
    """By line, but the members of a list as `insert` left them."""
    members: dict[str, list[Line]] = {}
    for line in reversed(found):
        members.setdefault(line.sequence, []).append(line)
    by_number = sorted(found, key=lambda line: line.number)
    return [members[line.sequence].pop() if line.sequence else line for line in by_number]
