"""A config that was saved from a terminal, among prompts and the output of other commands."""

import re

_PROMPT = r"[A-Za-z][\w.@:~/()-]{0,120}[#>$]"
_SHOW = r"(?:sudo )?(?:nv (?:config )?)?sh(?:ow?)?\b"
_HEADING = re.compile(
    rf"\n(?:{_PROMPT} ?(?={_SHOW})|-{{5,40}} (?={_SHOW})|`(?={_SHOW})|{_PROMPT}(?=[ \r]{{0,8}}$))(.*)", re.MULTILINE
)
"""A prompt with a show command or with none, or a title in a support bundle."""
_SHOWS_CONFIG = re.compile(r"\bsh(?:ow?)? +(?:run|start|conf)|config show|display (?:set|inheritance)|^show\s*$")


def config_in(text: str) -> tuple[str, int]:
    """The text with all else blanked, so that lines keep their numbers, and how many lines that was."""
    if "\n" not in text:
        text = text.replace("\r", "\n")
    kept, *rest = _HEADING.split(f"\n{text}")
    parts, blanked = [kept], 0
    for command, output in zip(rest[::2], rest[1::2], strict=True):
        is_other = bool(command.strip()) and not _SHOWS_CONFIG.search(command)
        parts.append("\n" + ("\n" * output.count("\n") if is_other else output))
        blanked += 1 + is_other * output.rstrip().count("\n")
    return "".join(parts)[1:], blanked
