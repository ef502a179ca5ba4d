"""Works out what one command of a script does to the host's settings."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from railwright.devices.audit.hosts import broadcom, dcb, interfaces, kernel_files, nvidia, pollara
from railwright.devices.audit.hosts.environment import IS_NAME, NAME, set_variable
from railwright.devices.audit.hosts.shell_syntax import Word
from railwright.devices.audit.hosts.signs import NETWORKING
from railwright.devices.audit.hosts.state import HostState
from railwright.devices.lines import Status

TOOLS: dict[str, Callable[[HostState, list[str]], Status]] = {
    "mlnx_qos": nvidia.mlnx_qos,
    "cma_roce_tos": nvidia.cma_roce_tos,
    "cma_roce_mode": nvidia.cma_roce_mode,
    "dcb": dcb.dcb,
    "lldptool": dcb.lldptool,
    "bnxt_setupcc.sh": broadcom.setupcc,
    "bnxtqos": broadcom.bnxtqos,
    "niccli": broadcom.niccli,
    "niccli.x86_64": broadcom.niccli,
    "nicctl": pollara.nicctl,
    "ip": interfaces.ip,
    "ifconfig": interfaces.ifconfig,
    "ethtool": interfaces.ethtool,
    "sysctl": kernel_files.sysctl,
}
_OTHER_TOOLS = re.compile(
    r"tc|ip6?tables\S*|nft|firewall-cmd|ufw|route|arp|bridge|brctl|ifup|ifdown|netplan|networkctl|nmcli|dhclient|devlink"
    r"|ovs-\w+|mstconfig|mstreg|mlx(?:config|reg|link|privhost)|dcbtool|rmmod"
)
"""They change the network in ways that are not read."""
_CHANGES_NOTHING = re.compile(
    r"echo|printf|cat|grep|egrep|less|read|awk|cut|sort|head|tail|wc|tr|ls|cd|mkdir|rmdir|chmod|which|type|command|test|\[\[?|:"
    r"|true|false|set|sleep|date|hostname|exit|return|printenv|show_gids|ibdev2netdev|ibstat\w*|ibv_\w+|lspci|lsmod"
    r"|nvidia-smi|apt|apt-get|yum|dnf|pip3?|git|wget|curl|ulimit|module|FROM|LABEL|WORKDIR|COPY"
)
_WRAPPERS = re.compile(
    r"sudo|env|exec|eval|time|timeout|nohup|xargs|chroot|nsenter|ssh|pdsh|clush|srun|docker|kubectl|oc|bash|sh|RUN"
)
_LAUNCHERS = re.compile(
    r"srun|sbatch|SBATCH|PBS|BSUB|mpirun|mpiexec\S*|torchrun|deepspeed|accelerate|horovodrun|python[0-9.]*|docker|podman"
    r"|apptainer|singularity|vllm|ray|\w+_perf"
)
_RUNS_NEXT = re.compile(r"\b(?:ba)?sh -[a-z]*c[a-z]*$")
_DECLARES = ("export", "declare", "typeset", "readonly", "local", "ENV", "ARG")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=(.*)", re.DOTALL)
_PASSED = re.compile(rf"(?:^|[=,]|^-[xe])(?:(?:SINGULARITY|APPTAINER)ENV_)?({NAME})=")
_NEXT_IN_LIST = re.compile(r",[A-Za-z_]\w*=")
_IN_OTHER_SYNTAX = re.compile(rf"(?<![\w$])({NAME})\]? ?[=:,] ?([^\s;]*)")
"""As Python, TOML and the like set a variable, once its quotes are gone."""
_HIDDEN_CHANGE = re.compile(
    r"(?:\$\(|`)(?:sudo )?(?:mlnx_qos|cma_roce|dcb|nicc|bnxt).*(?:set|update|--pfc|--trust|-t )"
)
"""A setting that is made inside a command substitution."""
_MPI_TRANSPORT = re.compile(r"-mca (?:btl|pml) (?!ucx)")
_TAKES_NAME_AND_VALUE = ("-genv", "-env", "setenv")


class Call(NamedTuple):
    state: HostState
    words: list[Word]
    """With variables filled in."""
    output: str
    """The file that it writes to, if any."""
    given: Word | None
    """What it reads."""
    assign: Callable[[str, str], None]
    read_nested: Callable[[Word], None]


def run(call: Call) -> None:
    try:
        status = _status(call)
    except ValueError:
        status = "not understood"
    words = [word.text for word in call.words if "\n" not in word.text]
    call.state.note(" ".join([*words, ">", call.output] if call.output else words), status)


def worst(statuses: Iterable[Status]) -> Status:
    found = set(statuses)
    if "not understood" in found:
        return "not understood"
    return "modelled" if "modelled" in found else "harmless"


def printed(words: list[str]) -> str:
    """What `echo` or `printf` prints."""
    rest = [word for word in words[1:] if word not in ("-n", "-e")]
    if words[0] == "printf" and len(rest) == 2:
        rest = [rest[0].replace("%s", rest[1], 1).replace("%d", rest[1], 1)]
    return " ".join(rest).replace("\\n", ";").strip("; ")


def _status(call: Call) -> Status:
    state, words = call.state, [word.text for word in call.words]
    first = words[0]
    if first in TOOLS or first == "echo":
        return _run_program(call, first, words[1:])
    if kernel_files.IS_SYSCTL(first.partition("=")[0]):
        name, _, value = " ".join(words).partition("=")
        return kernel_files.set_sysctl(state, name, value)
    if first in ("ENV", "setenv") and len(words) > 2 and "=" not in words[1]:
        return _declare(call, [Word(f"{words[1]}={' '.join(words[2:])}", state.line)])
    if first == "unset":
        return _declare(call, [Word(f"{name}=", state.line) for name in words[1:]])
    if first.startswith("Description="):
        return "harmless"
    if first in _DECLARES or all(map(_ASSIGNMENT.match, words)):
        return _declare(call, call.words)
    if first in ("source", "."):
        if re.search(r"activate|conda|venv|os-release|modules/init|mpivars", " ".join(words)):
            return "harmless"
        state.config.includes_files = True
        raise ValueError
    programs = [word.rpartition("/")[2] for word in words]
    at = next(at for at, word in enumerate([*words, ""]) if not _ASSIGNMENT.match(word))
    if _WRAPPERS.fullmatch(programs[at]):
        at = next((each for each in range(at + 1, len(words)) if _is_known(programs[each])), at)
    outer = state.machine
    if "ssh" in programs[: at + 1]:
        state.machine = next((word for word in words[programs.index("ssh") + 1 :] if not re.match(r"-|\w+=", word)), "")
    try:
        if not _is_known(programs[at]) and not _CHANGES_NOTHING.fullmatch(programs[at]):
            return _launch(call, programs[at])
        return worst([*_passed(state, call.words[:at]), _run_program(call, programs[at], words[at + 1 :])])
    finally:
        state.machine = outer


def _is_known(program: str) -> bool:
    return program in (*TOOLS, "echo", "tee", "modprobe") or bool(_OTHER_TOOLS.fullmatch(program))


def _run_program(call: Call, program: str, arguments: list[str]) -> Status:
    state = call.state
    if program in TOOLS:
        if call.given:
            raise ValueError
        return TOOLS[program](state, arguments)
    if program in ("echo", "printf") and call.output:
        return _write(call, call.output, Word(printed([program, *arguments]), state.line))
    if program == "cat" and call.output and call.given:
        return _write(call, call.output, call.given)
    if program == "tee":
        paths = (path for path in arguments if not path.startswith("-"))
        return worst(_write(call, path, call.given or Word("$input", state.line)) for path in paths)
    if _CHANGES_NOTHING.fullmatch(program) and not call.output.startswith(("/sys/", "/proc/")):
        return "harmless"
    if program == "modprobe" and not any("=" in word or word == "-r" for word in arguments):
        return "harmless"
    raise ValueError


def _declare(call: Call, words: list[Word]) -> Status:
    state = call.state
    statuses: list[Status] = []
    for word in words:
        if not (assignment := _ASSIGNMENT.match(word.text)):
            continue
        name, appends, value = assignment.groups()
        if appends:
            value = f"{state.shell_variables.get(name, '')} {value}"
        call.assign(name, value if len(value) < 4000 else f"${name}")
        if _PASSED.search(value.replace(" ", ",")):
            # Arguments that are kept for a later command, or systemd's Environment.
            statuses += _passed(state, [Word(each, word.line) for each in value.split()])
        elif IS_NAME(name):
            statuses.append(_set(state, name, value, word.line))
        elif name == "EnvironmentFile":
            state.config.includes_files = True
            statuses.append("not understood")
        elif _HIDDEN_CHANGE.search(value[:1000]):
            statuses.append("not understood")
    return worst(statuses)


def _set(state: HostState, name: str, value: str | None, line: int) -> Status:
    """A variable on a continued line is a statement of its own. The result is what it means for the whole command."""
    first, state.line = state.line, line
    status = set_variable(state, name, value)
    if line != first:
        state.note(f"{name}={value}", status)
    state.line = first
    return status if line == first else "harmless"


def _write(call: Call, path: str, content: Word) -> Status:
    status = kernel_files.write(call.state, path, content.text.strip())
    if status is None and NETWORKING.search(content.text) and not re.search(r"(?i)log|\.(?:out|txt)$|^/dev/", path):
        call.read_nested(content)
    return status or "harmless"


def _launch(call: Call, program: str) -> Status:
    """Any other program. It may be given variables, or a script to run."""
    state, scripts = call.state, dict.fromkeys(_scripts(call))
    arguments = [word for word in call.words if word not in scripts]
    words = [word.text for word in arguments]
    state.config.launches |= any(_LAUNCHERS.fullmatch(word.rpartition("/")[2]) for word in words)
    state.launch += 1
    statuses = _passed(state, arguments)
    for script in scripts:
        call.read_nested(script)
    state.launch += 1
    text = " ".join(words)
    if any(word.startswith(("--env-file", "--export-file")) for word in words):
        state.config.includes_files = True
        raise ValueError
    if call.output.startswith(("/sys/", "/proc/")) or _MPI_TRANSPORT.search(text):
        raise ValueError
    if statuses:
        return worst(statuses)
    if settings := _IN_OTHER_SYNTAX.findall(text):
        # The value is checked, but its language is not known: NCCL's own file ignores a name with a space after it.
        found = {set_variable(state, name, value.rstrip(",}") or None) for name, value in settings}
        return "harmless" if found == {"harmless"} else "not understood"
    if _LAUNCHERS.fullmatch(program):
        return "harmless"
    state.config.unresolved.update(filter(IS_NAME, words))
    return "not understood" if NETWORKING.search(text) else "harmless"


def _scripts(call: Call) -> Iterator[Word]:
    for at, word in enumerate(call.words):
        before = " ".join(each.text for each in call.words[max(at - 2, 0) : at])
        if _RUNS_NEXT.search(before[-20:]) or (re.search(r"\s", word.text) and NETWORKING.search(word.text)):
            yield word
    if call.given and NETWORKING.search(call.given.text):
        yield call.given


def _passed(state: HostState, words: list[Word]) -> list[Status]:
    """Variables among arguments, as in `mpirun -x`, `docker -e` and `srun --export`."""
    statuses = []
    for at, (word, line) in enumerate(words):
        if IS_NAME(word) and at and words[at - 1].text in _TAKES_NAME_AND_VALUE and at + 1 < len(words):
            statuses.append(_set(state, word, words[at + 1].text, line))
        for passed in _PASSED.finditer(word):
            following = _NEXT_IN_LIST.search(word, passed.end(), passed.end() + 1000)
            value = word[passed.end() : following.start() if following else passed.end() + 1000]
            statuses.append(_set(state, passed[1], value.removesuffix(",ALL").rstrip(",]"), line))
    return statuses
