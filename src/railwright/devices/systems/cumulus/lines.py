"""The statements that stand once a config has been read to its end, alike in both its forms."""

from collections.abc import Iterator

from railwright.devices.lines import Line, Status
from railwright.devices.systems.cumulus.read import device_of
from railwright.devices.systems.cumulus.statements import Statement, statements
from railwright.devices.systems.cumulus.tree import Config


def lines(text: str, name: str) -> list[Line]:
    stated = statements(text, name)
    config = Config(stated, name)
    # Only the readers can tell that some statements are beyond the model.
    device_of(config)
    found = list(_settings(config))
    found += (_as_stated(each, "not understood") for each in config.unread)
    found += (_as_stated(each, "modelled") for each in config.dropped_lists)
    # A reader may point to the line that began an interface or rule, which a later one has overridden.
    missing = config.not_understood - {line.number for line in found}
    found += (_as_stated(each, "not understood") for each in stated if each[2] in missing)
    return sorted(found, key=lambda line: line.number)


def _as_stated(statement: Statement, status: Status) -> Line:
    verb, words, number = statement
    text = " ".join([f"nv {verb}", *words] if verb in ("set", "unset") else words)
    return Line("", " ".join(text.split()), number, status)


def _settings(config: Config) -> Iterator[Line]:
    for path, node in config.root.leaves():
        if id(node) not in config.emptied:
            status: Status = "harmless" if node.key.harmless else "modelled"
            text = " ".join(["nv set", *path, *(node.value or "").split()])
            yield Line("", text, node.line, "not understood" if node.line in config.not_understood else status)
