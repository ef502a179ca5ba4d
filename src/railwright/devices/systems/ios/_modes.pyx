"""Types a config's lines as a switch's command line takes them, entering and leaving its modes."""

cimport cython

from railwright.devices.systems.ios.statements cimport Statement, make

import re

from railwright.devices.systems.ios.grammar import ANYTHING, Command, Grammar
from railwright.devices.systems.ios.statements import UNREAD
from railwright.devices.systems.limits import check_depth
from railwright.errors import InputError

_BANNER = re.compile(r"banner (?:motd|login|exec)(?: (\^C|.)(.*))?|comment")
_EXITS = ("exit", "exit-address-family", "exit-vrf", "end")
_UNKNOWN = Grammar()
_NO_COMMAND = Command(status="not understood")
_NO_HEADER = Command()


@cython.final
cdef class Mode:
    cdef Py_ssize_t indent  # Of the line that opened it.
    cdef readonly object grammar
    cdef readonly list sections  # Those that it fills.
    cdef readonly Py_ssize_t line
    cdef readonly object command


cdef Mode _mode(Py_ssize_t indent, grammar, list sections, Py_ssize_t line, command):
    cdef Mode mode = Mode.__new__(Mode)
    mode.indent, mode.grammar, mode.sections, mode.line, mode.command = indent, grammar, sections, line, command
    return mode


def read_lines(parsed, name, grammar, bint flat, bint with_history):
    cdef list texts = parsed.texts, sections, modes = [_mode(-1, grammar, [parsed.root], 0, _NO_HEADER)]
    cdef Mode current, mode = modes[0]
    cdef Py_ssize_t indent, depth, end, number = 0
    cdef str line, words
    cdef tuple plain
    # Most lines are settings that stand again under each port. Those that a mode has met take a short cut.
    cdef dict repeats = {}, met = {}, settings = parsed.root.settings
    while number < len(texts):
        line = texts[number]
        number += 1
        plain = met.get(line)
        if plain is not None:
            settings[plain[0]] = make(number, plain[1], plain[2], False)
            continue
        indent = 0
        while indent < len(line) and line[indent].isspace():
            indent += 1
        if indent == len(line) or line[indent] in "!#":
            continue
        words = _single_spaced(line, indent)
        if line[indent] in "bc":
            end = _banner_end(words, texts, name, number)
            if end:
                parsed.others[number] = (modes[0],)
                number = end
                continue
        depth = len(modes) - 1
        while indent <= (<Mode>modes[depth]).indent:
            depth -= 1
        command = None if flat else (<Mode>modes[depth]).grammar.command(words)
        if command is None:
            depth = _taking(modes, None if flat else depth, words)
            command = (<Mode>modes[depth]).grammar.command(words)
        del modes[depth + 1:]
        current = modes[depth]
        sections = current.sections
        key, inner, keys, arguments, negation, is_plain, status, _, within = <tuple>(command or _NO_COMMAND)
        if within and status != "harmless":
            # No mode that a range opens has inline sections.
            sections = [(<Statement>sections[0]).enter(within, number)] if sections else sections
        if with_history and key:
            parsed.history += [(section, command, number) for section in sections]
        if is_plain and len(sections) == 1:
            (<Statement>sections[0]).settings[key] = make(number, arguments, not negation, False)
            if current is mode and not (within or flat or with_history):
                met[line] = key, arguments, not negation
                continue
        elif key:
            if len(sections) == 1 and (keys is None or len(keys) == 1):
                taken = (<Statement>sections[0]).take(command, number)
            else:
                taken = _take(parsed.budget, sections, command, number)
            if inner is not None and not negation:
                modes.append(_mode(indent, inner, taken, number, command))
        else:
            _pass_over(parsed, modes, sections, command, number, indent, words, flat)
            check_depth(len(modes), name, number)
        if modes[len(modes) - 1] is not mode:
            mode, met = modes[len(modes) - 1], {}
            if len(mode.sections) == 1:
                met = repeats.setdefault((mode.grammar, mode.indent), met)
                settings = (<Statement>mode.sections[0]).settings


cdef str _single_spaced(str line, Py_ssize_t indent):
    cdef Py_ssize_t at, last = len(line) - 1
    for at in range(indent, last + 1):
        if line[at].isspace() and (line[at] != " " or at == last or line[at + 1] == " "):
            return " ".join(line.split())
    return line[indent:]


def _taking(list modes, indented, words):
    """The mode of a line that is unknown where its indent puts it, or in a file without indents.

    As on a switch, that is the innermost open mode that takes it.
    """
    commands = [(depth, modes[depth].grammar.command(words)) for depth in range(indented or 0, len(modes))]
    known = [(bool(command.name), depth) for depth, command in commands if command]
    if indented is None:
        return max(known)[1] if known else len(modes) - 1
    return max(known)[1] if known and max(known)[0] else indented


cdef list _take(budget, list sections, command, Py_ssize_t line):
    budget.spend(len(sections) * len(command.keys or [command.name]))
    return [statement for section in sections for statement in section.take(command, line)]


cdef int _pass_over(
    parsed, list modes, list sections, command, Py_ssize_t number, Py_ssize_t indent, str words, bint flat
) except -1:
    """A line that no rule takes may still leave a mode, or open one."""
    if words in _EXITS:
        del modes[1 if words == "end" else max(1, len(modes) - flat):]
        parsed.has_end |= words == "end"
        return 0
    _note(parsed, modes, sections, command, number)
    # Without indents nothing ends a block, and one that takes any line would swallow the rest.
    if command and command.inner and not (flat and command.inner is ANYTHING):
        modes.append(_mode(indent, command.inner, [], number, _NO_HEADER))
    elif number in parsed.unread and not flat:
        modes.append(_mode(indent, _UNKNOWN, [], number, _NO_HEADER))
    return 0


def _note(parsed, list modes, list sections, command, line):
    parsed.others[line] = tuple(modes)
    if command and command.status == "harmless":
        return
    parsed.unread.add(line)
    what = command.doubt if command else modes[len(modes) - 1].grammar.doubt
    if what:
        sections = sections or next(mode.sections for mode in reversed(modes) if mode.sections)
        _take(parsed.budget, sections, Command(UNREAD, keys=[str(line)], arguments=(what,)), line)


cdef Py_ssize_t _banner_end(str words, list texts, name, Py_ssize_t number) except -1:
    """The number of its last line, or 0 if this is no banner. Its first line is given all of it."""
    cdef Py_ssize_t at
    banner = _BANNER.fullmatch(words)
    if not banner:
        return 0
    end = banner[1]
    if end and end in banner[2]:
        return number
    for at in range(number, len(texts)):
        if end in texts[at] if end else texts[at].strip() == "EOF":
            texts[number - 1] = " ".join([words, *texts[number:at + 1]])
            return at + 1
    raise InputError("this banner or comment never ends. Is the file cut short?", place=f"{name}:{number}")
