"""Four leaves of two hosts under two spines, exported once for each system and then edited."""

import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import railwright

DESIGN = {
    "cluster": {"gpus": 8, "server": "bare"},
    "networks": {"backend": {"switch": {"base": "generic", "ports": 4}, "transport": "roce"}},
}
REACHABILITY = {"host-unreachable", "roce-dropped", "link-mismatch", "reachability-unknown", "capacity-lost"}


@cache
def exported(nos):
    with TemporaryDirectory() as folder:
        return {path.name: path.read_text() for path in railwright.plan(DESIGN).export(nos, folder)}


def written(folder, nos, *edits):
    """Each edit is a switch, a pattern and its replacement, or a switch and what to type after its config."""
    texts = {Path(name).stem: [name, text] for name, text in exported(nos).items()}
    for switch, *edit in edits:
        if len(edit) == 1:
            texts[switch][1] = texts[switch][1].removesuffix("end\n") + f"{edit[0]}\n"
        else:
            texts[switch][1], count = re.subn(*edit, texts[switch][1])
            assert count, edit
    folder.mkdir(exist_ok=True)
    for name, text in texts.values():
        (folder / name).write_text(text)
    return folder


def of_reachability(audit):
    return [each for each in audit.findings if each.rule in REACHABILITY]


def line_of(finding):
    return Path(finding.file).read_text().split("\n")[finding.line - 1].strip()
