"""Shell text as a tree of commands. Any text is taken, since job files are often templates or fragments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

DEEPEST = 24
SUBSTITUTION = r"\$\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)|`[^`]*+`"
PARAMETER = r"\$\{(?:[^{}\n]++|\{[^{}\n]*+\})*+\}"
DOUBLE_QUOTED = rf'"(?:[^"\\$]++|\\.|{SUBSTITUTION}|\$)*+"'
_ARRAY = r"(?<==)\([^()]*+\)"
_WORD = rf"""(?:[^\s;&|()<>'"\\$`]++|'[^']*+'|{DOUBLE_QUOTED}|\\.|{SUBSTITUTION}|{PARAMETER}|{_ARRAY}|[$'"`\\])++"""
_TOKEN = re.compile(
    rf"(?:[^\S\n]|\\\n)*+(?:#[^\n]*+|(?P<redirect>[0-9&]?(?:<<<|<<-?|>>|[<>]&?))"
    rf"|(?P<end>\n|;;&?|&&|\|\||\|&?|\(\)|[;&()]|\Z)|(?P<word>{_WORD}))",
    re.DOTALL,
)
PLAIN_WORD = r"[\w./,:=-]++"
_PLAIN_LINE = re.compile(rf" *+({PLAIN_WORD}(?: {PLAIN_WORD})*+)(?: > (?!/dev/null)({PLAIN_WORD}))?\n")
"""Most lines of a generated script, which are several times quicker to split than to take token by token."""


class Word(NamedTuple):
    text: str
    """With its quotes."""
    line: int


@dataclass
class Command:
    words: list[Word] = field(default_factory=list)
    after: str = ""
    """The operator before it."""
    ending: str = ""
    output: Word | None = None
    """The file that it writes to."""
    given: Word | None = None
    """Its here-document or here-string."""
    piped: "Command | None" = None
    """The command whose output it reads."""
    is_plain: bool = False
    """Its words are known to need no expansion."""


@dataclass
class Block:
    kind: Literal["script", "branch", "case", "loop", "group", "function"]
    head: list[Word] = field(default_factory=list)
    """A function's name, or what follows `for`."""
    body: "list[Command | Block]" = field(default_factory=list)


def parse(text: str, first_line: int, step: int) -> Block:
    """`step` is 0 if the text's lines are not lines of the file, as in a JSON string."""
    builder = _Builder()
    for command in _commands(text, first_line, step):
        builder.add(command)
    return builder.open[0]


def _commands(text: str, line: int, step: int) -> Iterator[Command]:
    at, command, redirect = 0, Command(), ""
    on_line: list[Command] = []
    documents: list[tuple[Command, str]] = []
    while True:
        is_line_start = not (on_line or command.words or command.output or command.given or redirect or documents)
        if is_line_start and (plain := _PLAIN_LINE.match(text, at)):
            words = [Word(each, line) for each in plain[1].split()]
            yield Command(words, command.after, "\n", Word(plain[2], line) if plain[2] else None, is_plain=True)
            at, command.after = plain.end(), "\n"
            line += step
            continue
        if not (token := _TOKEN.match(text, at)):
            return
        kind = token.lastgroup
        start = token.start(kind) if kind else token.end()
        line += step * text.count("\n", at, start)
        piece, at = text[start : token.end()], token.end()
        word = Word(piece, line)
        line += step * piece.count("\n")
        if kind == "redirect":
            redirect = piece
        elif kind == "word":
            if not redirect:
                command.words.append(word)
            elif redirect in (">", ">>", "1>", "&>") and piece != "/dev/null":
                command.output = word
            elif redirect == "<<<":
                command.given = word
            elif redirect in ("<<", "<<-"):
                documents.append((command, piece.strip("'\"\\")))
            redirect = ""
        elif kind == "end" and (command.words or piece != "\n" or command.after not in ("|", "&&", "||")):
            command.ending, redirect = piece, ""
            on_line.append(command)
            command = Command(after=piece, piped=command if piece == "|" else None)
            if piece in ("\n", ""):
                for reader, delimiter in documents:
                    end, following = _document_end(text, at, delimiter)
                    reader.given = Word(text[at:end], line)
                    line, at = line + step * text.count("\n", at, following), following
                yield from on_line
                on_line, documents = [], []
            if not piece:
                return


def _document_end(text: str, at: int, delimiter: str) -> tuple[int, int]:
    """Where the closing line begins, and where the next does."""
    while at < len(text):
        following = text.find("\n", at) + 1 or len(text)
        if text[at:following].strip() == delimiter:
            return at, following
        at = following
    return at, at


class _Builder:
    def __init__(self) -> None:
        self.open = [Block("script")]
        self._function: list[Word] = []

    def add(self, command: Command) -> None:
        words, taken = command.words, 0
        if self.open[-1].kind == "case" and not (words and words[0].text == "esac"):
            if command.ending == ")":
                self._begin(Block("branch"))
            if command.ending in (")", "|") or not words:
                return
        for at, word in enumerate(words):
            if at and words[at - 1].text == "function":
                self._function = [word]
            elif word.text != "function" and not self._keyword(word.text):
                break
            taken += 1
        command.words = words = words[taken:]
        first = words[0].text if words else ""
        if command.ending == "()" and len(words) == 1:
            self._function = words
        elif first in ("for", "select"):
            self._begin(Block("loop", words[1:]))
        elif first == "case":
            self._begin(Block("case"))
            if command.ending == ")":
                self._begin(Block("branch"))
        elif words:
            self.open[-1].body.append(command)
        if command.ending.startswith(";;"):
            self._end("branch")

    def _keyword(self, word: str) -> bool:
        if word == "then":
            self._begin(Block("branch"))
        elif word in ("elif", "else", "fi"):
            self._end("branch")
            if word == "else":
                self._begin(Block("branch"))
        elif word == "esac":
            if self.open[-1].kind != "case":
                self._end("branch")
            self._end("case")
        elif word in ("while", "until"):
            self._begin(Block("loop"))
        elif word == "done":
            self._end("loop")
        elif word == "{":
            self._begin(Block("function" if self._function else "group", self._function))
            self._function = []
        elif word == "}":
            self._end("function" if self.open[-1].kind == "function" else "group")
        else:
            return word in ("if", "do", "!")
        return True

    def _begin(self, block: Block) -> None:
        if len(self.open) < DEEPEST:
            self.open[-1].body.append(block)
            self.open.append(block)

    def _end(self, kind: str) -> None:
        if self.open[-1].kind == kind:
            self.open.pop()
