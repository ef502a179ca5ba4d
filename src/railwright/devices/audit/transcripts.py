"""A config that was saved from a terminal, among prompts and the output of other commands."""

import re

_SHOW = r"(?:sudo )?(?:nv (?:config )?)?sh(?:ow?)?\b"
_LEAD = r"[A-Za-z][\w.@:~/()-]{0,120}[#>$]|-{5,40}(?= )|`"
"""A prompt, or what begins a title in a support bundle."""
_LEADS = re.compile(rf"\n({_LEAD}) ?{_SHOW}")
_LED = re.compile(rf"({_LEAD}) ?(.*)")
_SHOWS_CONFIG = re.compile(r"\bsh(?:ow?)? +(?:run|start|conf)|config show|display (?:set|inheritance)|^show\s*$")


def config_in(text: str) -> tuple[str, int]:
    """The text with all else blanked, so that lines keep their numbers, and how many lines that was."""
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if not (leads := set(_LEADS.findall(f"\n{text}"))):
        return text, 0
    lines, blanked, in_other_output = text.split("\n"), 0, False
    for at, line in enumerate(lines):
        is_config = not in_other_output
        if (led := _LED.match(line)) and led[1] in leads:
            command = led[2]
            in_other_output = bool(re.match(_SHOW, command)) and not _SHOWS_CONFIG.search(command)
            is_config = command.startswith(("nv set ", "nv unset "))
        if not is_config:
            lines[at], blanked = "", blanked + bool(line.strip())
    return "\n".join(lines), blanked
