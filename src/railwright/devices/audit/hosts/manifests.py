"""YAML and JSON: Kubernetes manifests, Helm values, Compose files and netplan."""

import re
import shlex
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any

from railwright.devices.audit.hosts import dcb, kernel_files, netplan
from railwright.devices.audit.hosts.environment import IS_NAME, set_variable
from railwright.devices.audit.hosts.scripts import ReadText, read_script
from railwright.devices.audit.hosts.signs import NETWORKING
from railwright.devices.audit.hosts.state import HostState
from railwright.devices.lines import Status
from railwright.errors import InputError, Key
from railwright.files.yaml import MAX_BYTES, MAX_VALUES, Document, parse_yaml

_OPENING = re.compile(
    r"(?:[ \t]*+(?:#[^\n]*+)?\n)*+[ \t]*+(?:---|%YAML|- |\{|\[\s*+[{\"]|[\"']?[\w./-]++[\"']?:(?:\s|$))"
)
_SEPARATOR = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)
_TEMPLATE = r"\{\{[^{}\n]*+\}\}|\{%[^{}\n]*%\}"
_TEMPLATE_LINE = re.compile(rf"^[ \t]*+(?:(?:{_TEMPLATE})[ \t]*+)++$", re.MULTILINE)
_BLOCK_SCALAR = re.compile(r"(?:^|\s)([|>])[-+0-9]{0,2}\s*+(?:#.*)?$")
_REFERENCE = re.compile(r"\$\((\w+)\)")
_LEVELS = 4
"""What a document adds to the depth of nesting, as walking it recurses."""
_ONLY_NAMES = ("name", "description", "k8s.v1.cni.cncf.io/networks")
_INCLUDES = ("envFrom", "env_file")
_NETWORK_KEYS = re.compile(r"(?i:.*(?:mtu|dscp|pfc))|trust|tos")


def is_yaml(text: str) -> bool:
    return not text.startswith("#!") and bool(_OPENING.match(text))


def read_yaml_text(state: HostState, text: str, first_line: int, step: int, read_text: ReadText) -> None:
    for part in _SEPARATOR.split(text):
        walker = _Walker(state, part, first_line, step, read_text)
        if not walker.read():
            state.line = first_line
            state.note("YAML that cannot be read", "not understood")
            state.config.includes_files = True
            read_script(state, part, first_line, step, read_text)
        first_line += step * part.count("\n")


class _Walker:
    def __init__(self, state: HostState, text: str, first_line: int, step: int, read_text: ReadText) -> None:
        self._state, self._text, self._read_text = state, text, read_text
        self._first_line, self._step = first_line, step
        self._source = text.split("\n")
        self._document = Document(None, {})
        self._is_secret = False

    def read(self) -> bool:
        state, outer, depth = self._state, self._state.context, self._state.depth
        text = re.sub(_TEMPLATE, "$template", _TEMPLATE_LINE.sub("", self._text))
        if text.lstrip().startswith(("{", "[")):
            text = text.replace("\t", " ")
        if len(text) > MAX_BYTES or state.budget <= 0:
            return False
        try:
            self._document = parse_yaml(text, "")
            state.depth += _LEVELS
            self._walk(self._document.data, (), ())
        except InputError:
            state.budget -= MAX_VALUES
            return False
        finally:
            state.context, state.depth = outer, depth
        for at, line in enumerate(self._source):
            if _TEMPLATE_LINE.match(line):
                # Such a line may add variables, or leave some out.
                state.line = self._first_line + self._step * at
                state.note(line, "not understood")
                state.config.includes_files |= bool(re.search(r"toYaml|include|range|template", line))
        return True

    def _text_of(self, value: object) -> str:
        text = str(value).lower() if isinstance(value, bool) else str(value)
        self._spend(len(text))
        return text

    def _spend(self, size: int) -> None:
        self._state.budget -= size
        if self._state.budget <= 0:
            raise InputError("aliases add too much")

    def _go_to(self, key: Key, path: tuple[str, ...]) -> None:
        self._state.line = self._first_line + self._step * (self._document.lines.get(key, 1) - 1)
        self._state.context = " > ".join(path)

    def _walk(self, data: Any, key: Key, path: tuple[str, ...]) -> None:
        """`path` names a list's items by their names, which stay when others are added."""
        self._spend(4)
        if isinstance(data, dict):
            self._mapping(data, key, path)
        elif isinstance(data, list):
            for at, item in enumerate(data):
                name = item.get("name") if isinstance(item, dict) else None
                self._walk(item, (*key, at), (*path, name) if isinstance(name, str) else path)
        elif data is not None:
            self._go_to(key, path)
            self._scalar(self._text_of(data), key)

    def _mapping(self, data: dict[str, Any], key: Key, path: tuple[str, ...]) -> None:
        state, name = self._state, data.get("name")
        if isinstance(name, str) and key and ({"value", "valueFrom"} & data.keys() or IS_NAME(name)):
            self._go_to((*key, "value" if "value" in data else "name"), path[:-1])
            self._variable(name, None if "valueFrom" in data else data.get("value", ""))
            return
        if isinstance(kind := data.get("kind"), str):
            self._is_secret = kind == "Secret"
            metadata = data.get("metadata")
            path = (*path, f"{kind} {metadata.get('name', '')}".strip() if isinstance(metadata, dict) else kind)
        state.config.launches |= bool({"containers", "image"} & data.keys())
        for name, value in data.items():
            self._go_to((*key, name), path)
            self._spend(len(name))
            if IS_NAME(name) or kernel_files.IS_SYSCTL(name):
                self._variable(name, None if self._is_secret else value)
            elif name in dcb.JSON_KEYS:
                state.note(f"{name}: {self._text_of(value)}", dcb.read_json(state, name, value))
            elif name in _INCLUDES:
                state.config.includes_files = True
                state.note(f"{name}: {self._text_of(value)}", "not understood")
            elif not (name in ("command", "args") and isinstance(value, list)):
                self._walk(value, (*key, name), (*path, name))
        self._command(data, key, path)

    def _variable(self, name: str, value: Any) -> None:
        state = self._state
        text = None if value is None or isinstance(value, dict | list) else self._filled(self._text_of(value))
        status: Status = "harmless"
        state.launch += 1
        if IS_NAME(name):
            status = set_variable(state, name, text)
        elif kernel_files.IS_SYSCTL(name):
            try:
                status = kernel_files.set_sysctl(state, name, text or "")
            except ValueError:
                status = "not understood"
        elif text and re.search(r"\s", text) and NETWORKING.search(text):
            self._read_text(state, text, state.line, 0)
        state.shell_variables[name] = f"${name}" if text is None else text
        state.note(f"{name}={self._text_of(value) if text is None else text}", status)

    def _filled(self, text: str) -> str:
        """Kubernetes fills in `$(NAME)` from the variables before it."""

        def value(reference: re.Match[str]) -> str:
            known = self._state.shell_variables.get(reference[1], reference[0])
            return known if len(known) < 100 else reference[0]

        return _REFERENCE.sub(value, text)

    def _command(self, data: dict[str, Any], key: Key, path: tuple[str, ...]) -> None:
        """A container's `command` and `args` are one command line. A script in it keeps its own lines."""
        state, words = self._state, []
        for at, item in self._arguments(data, key):
            self._go_to(at, path)
            text = self._filled(self._text_of(item))
            if re.search(r"\s", text):
                self._nested(text, at)
            else:
                words.append((state.line, shlex.quote(text)))
        if words:
            # Continued lines keep each word on the line that it has in the file.
            first = min(line for line, _ in words)
            parts, reached = [], first
            for line, word in sorted(words, key=lambda each: each[0]):
                parts += ["\\\n" * (line - reached), word]
                reached = line
            self._spend(reached - first)
            read_script(state, " ".join(parts), first, 1, self._read_text)

    def _arguments(self, data: dict[str, Any], key: Key) -> Iterator[tuple[Key, Any]]:
        for name in ("command", "args"):
            if isinstance(data.get(name), list):
                yield from (((*key, name, at), item) for at, item in enumerate(data[name]))

    def _scalar(self, text: str, key: Key) -> None:
        state = self._state
        section = next((at for at, part in enumerate(key) if part in netplan.SECTIONS), None)
        name = next((part for part in reversed(key) if isinstance(part, str)), "")
        if section is not None:
            try:
                sections = reduce(getitem, key[:section], self._document.data)
                state.note(text, netplan.read_value(state, sections, key[section:], text))
            except ValueError:
                state.note(text, "not understood")
        elif _NETWORK_KEYS.fullmatch(name):
            state.note(text, "not understood")
        elif name not in _ONLY_NAMES and re.search(r"[\s=]", text) and NETWORKING.search(text):
            self._nested(text, key)
        else:
            state.note(text, "harmless")

    def _nested(self, text: str, key: Key) -> None:
        state = self._state
        at = min(self._document.lines.get(key, 1), len(self._source)) - 1
        block = _BLOCK_SCALAR.search(self._source[at][-200:])
        state.launch += 1
        if block:
            self._read_text(state, text, state.line + self._step, self._step if block[1] == "|" else 0)
        else:
            self._read_text(state, text, state.line, 0)
