"""A server's RoCE settings, from its scripts, job files and manifests, and from what its tools print."""

from collections.abc import Sequence

from railwright.devices.audit.hosts.manifests import is_yaml, read_yaml_text
from railwright.devices.audit.hosts.model import HostConfig
from railwright.devices.audit.hosts.scripts import read_script
from railwright.devices.audit.hosts.shell_syntax import DEEPEST
from railwright.devices.audit.hosts.signs import mentions_pollara, resembles_host
from railwright.devices.audit.hosts.state import HostState
from railwright.devices.audit.hosts.terminal import is_log, read_log
from railwright.devices.lines import Line

__all__ = ["HostConfig", "host_lines", "read_host", "resembles_host"]


def read_host(text: str) -> HostConfig:
    return _read(text).finish()


def host_lines(text: str) -> Sequence[Line]:
    """With variables filled in. A loop's statements are listed once for each round."""
    return sorted(_read(text).lines.values(), key=lambda line: line.number)


def _read(text: str) -> HostState:
    state, text = HostState(len(text)), text.replace("\r\n", "\n")
    if mentions_pollara(text):
        state.config.vendors.add("AMD")
    if is_log(text):
        read_log(state, text, 1, 1, _read_text)
    else:
        _read_text(state, text, 1, 1)
    return state


def _read_text(state: HostState, text: str, first_line: int, step: int) -> None:
    """Each kind may hold the other: a manifest a script, and a script a here-document."""
    if state.depth >= DEEPEST:
        state.line = first_line
        state.note(text, "not understood")
    elif is_yaml(text):
        read_yaml_text(state, text, first_line, step, _read_text)
    else:
        read_script(state, text, first_line, step, _read_text)
