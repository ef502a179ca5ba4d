"""Follows a shell script without running it. Env files, sysctl files, Dockerfiles and systemd units read as scripts."""

import re
from collections.abc import Callable
from contextlib import nullcontext

from railwright.devices.audit.hosts import commands
from railwright.devices.audit.hosts.expansion import LONGEST_RANGE, expanded, expanded_text, fields
from railwright.devices.audit.hosts.shell_syntax import DEEPEST, Block, Command, Word, parse
from railwright.devices.audit.hosts.signs import NETWORKING
from railwright.devices.audit.hosts.state import HostState

ReadText = Callable[[HostState, str, int, int], None]
"""Reads a text of any kind, given its first line and whether its lines count."""

_DIRECTIVE = re.compile(r"^#(?=SBATCH |PBS |BSUB )|^[ \t]*Exec(?:Start|StartPre|StartPost)=-?", re.MULTILINE)
_COMMENT_IN_CONTINUATION = re.compile(r"(?<=\\\n)(?:[ \t]*+#[^\n]*+\n)++")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")


def read_script(state: HostState, text: str, first_line: int, step: int, read_text: ReadText) -> None:
    text = _DIRECTIVE.sub("", text)
    if re.search(r"^FROM ", text, re.MULTILINE):
        text = _COMMENT_IN_CONTINUATION.sub(lambda match: "\\\n" * match[0].count("\n"), text)
    _Interpreter(state, step, read_text).run(parse(text, first_line, step))


class _Interpreter:
    def __init__(self, state: HostState, step: int, read_text: ReadText) -> None:
        self._state, self._step, self._read_text = state, step, read_text
        self._functions: dict[str, Block] = {}
        self._uncalled: dict[int, Block] = {}
        self._before: list[dict[str, str | None]] = []
        """For each open branch, what the variables that it changed were before."""

    def run(self, script: Block) -> None:
        self._body(script)
        while self._uncalled:
            self._branch(self._uncalled.pop(next(iter(self._uncalled))))

    def _body(self, block: Block) -> None:
        self._state.depth += 1
        for node in block.body:
            if isinstance(node, Command):
                self._command(node)
            elif node.kind == "function":
                self._functions[node.head[0].text] = self._uncalled[id(node)] = node
            elif node.kind == "branch":
                self._branch(node)
            elif node.kind == "loop":
                self._loop(node)
            else:
                self._body(node)
        self._state.depth -= 1

    def _branch(self, block: Block) -> None:
        """Afterwards, a variable that the branch gave another value is unknown."""
        self._before.append({})
        with self._state.branching():
            self._body(block)
        for name, before in self._before.pop().items():
            if before not in (None, "", self._state.shell_variables[name]):
                self._assign(name, f"${name}")

    def _assign(self, name: str, value: str) -> None:
        if self._before:
            self._before[-1].setdefault(name, self._state.shell_variables.get(name))
        self._state.shell_variables[name] = value

    def _loop(self, block: Block) -> None:
        state = self._state
        if not block.head:
            self._body(block)
            return
        name = block.head[0].text
        values = [value for word in block.head[2:] for value in fields(state, word.text)]
        if not values or len(values) > LONGEST_RANGE or any(re.search(r"[$`*{]", value) for value in values):
            values = [f"${name}"]
        for done, value in enumerate(values):
            if done and state.budget <= 0:
                state.line = block.head[0].line
                state.note("for " + " ".join(word.text for word in block.head), "not understood")
                break
            state.budget -= 20 + len(block.body)
            self._assign(name, value)
            self._body(block)

    def _command(self, command: Command) -> None:
        state = self._state
        state.budget -= 20 + sum(len(word.text) for word in (*command.words, command.output, command.given) if word)
        words = command.words
        if words:
            state.line = words[0].line
        if not command.is_plain:
            words = [Word(text, word.line) for word in words for text in self._fields(word.text)]
        if not words:
            return
        state.line = words[0].line
        # What follows a test, or a failure, may not run.
        is_conditional = command.after == "||" or (command.after == "&&" and state.follows_test)
        state.follows_test = is_conditional or words[0].text in ("[", "[[", "test", "grep")
        with state.branching() if is_conditional else nullcontext():
            if words[0].text in self._functions:
                self._call(words)
            else:
                output = expanded(state, command.output.text) if command.output else ""
                commands.run(commands.Call(state, words, output, self._input(command), self._assign, self._nested))

    def _fields(self, word: str) -> list[str]:
        if not _ASSIGNMENT.match(word):
            return fields(self._state, word)
        name, _, value = word.partition("=")
        if value.startswith("("):
            return [f"{name}=" + " ".join(each for item in value[1:-1].split() for each in fields(self._state, item))]
        return [expanded(self._state, word)]

    def _input(self, command: Command) -> Word | None:
        """What it reads from a here-document or from `echo`, or from `cat` with either."""
        state, source = self._state, command.piped
        if source and not command.given and source.words:
            if source.words[0].text in ("echo", "printf"):
                text = commands.printed([expanded(state, word.text) for word in source.words])
                return Word(text, source.words[0].line)
            command = source
        return command.given and Word(expanded_text(state, command.given.text), command.given.line)

    def _call(self, words: list[Word]) -> None:
        state, function = self._state, self._functions[words[0].text]
        arguments = [word.text for word in words[1:]]
        text = " ".join([words[0].text, *arguments])
        if state.depth >= DEEPEST or state.budget <= 0:
            state.note(text, "not understood")
            return
        state.note(text, "harmless")
        self._uncalled.pop(id(function), None)
        given = {str(at): arguments[at - 1] if at <= len(arguments) else "" for at in range(1, 10)}
        given |= dict.fromkeys("@*", " ".join(arguments))
        outer = {name: state.shell_variables.pop(name) for name in given if name in state.shell_variables}
        state.shell_variables.update(given)
        self._body(function)
        for name in given:
            state.shell_variables.pop(name, None)
        state.shell_variables.update(outer)

    def _nested(self, word: Word) -> None:
        state, line = self._state, self._state.line
        state.budget -= len(word.text)
        if state.depth < DEEPEST and state.budget > 0:
            self._read_text(state, word.text, word.line, self._step)
        elif NETWORKING.search(word.text):
            state.note(word.text, "not understood")
        state.line = line
