"""The statements that stand once a config has been read to its end, alike in both its forms."""

from collections.abc import Iterator

from railwright.devices.lines import Line, Status
from railwright.devices.systems.cumulus.read import device_of
from railwright.devices.systems.cumulus.statements import statements
from railwright.devices.systems.cumulus.tree import Config


def lines(text: str, name: str) -> list[Line]:
    config = Config(statements(text, name), name)
    # Only the readers can tell that some statements are beyond the model.
    device_of(config)
    found = list(_settings(config))
    for verb, words, number in (*config.unread, *config.dropped_lists):
        spelled = " ".join([f"nv {verb}", *words] if verb in ("set", "unset") else words)
        status: Status = "not understood" if number in config.not_understood else "modelled"
        found.append(Line("", " ".join(spelled.split()), number, status))
    return sorted(found, key=lambda line: line.number)


def _settings(config: Config) -> Iterator[Line]:
    for path, node in config.root.leaves():
        if id(node) not in config.emptied:
            status: Status = "harmless" if node.key.harmless else "modelled"
            text = " ".join(["nv set", *path, *(node.value or "").split()])
            yield Line("", text, node.line, "not understood" if node.line in config.not_understood else status)
