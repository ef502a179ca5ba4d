"""An audit in SARIF 2.1.0, which code hosts and security dashboards read."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from railwright.devices.audit.checking import UNREADABLE
from railwright.devices.audit.record import Audited, DeviceFinding
from railwright.devices.audit.rules import RULES
from railwright.files.destination import FileKind, check_destination

_SARIF = FileKind("SARIF log", "a SARIF log", "audit.sarif", b'{\n  "version": "2.1.0"', (".sarif",))
_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def check_sarif_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    check_destination(path, _SARIF, inputs)


def sarif_text(audited: Audited) -> str:
    titles = {name: rule.title for name, rule in RULES.items()} | {UNREADABLE: "A config cannot be read"}
    rules = [{"id": name, "shortDescription": {"text": title}} for name, title in titles.items()]
    run = {
        "tool": {"driver": {"name": "Railwright", "version": audited.run.railwright, "rules": rules}},
        "results": [_result(finding) for finding in (*audited.findings, *audited.waived)],
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(finding: DeviceFinding) -> dict[str, Any]:
    path = Path(finding.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    text = "\n".join([f"{finding.device}: {finding.message} {finding.advice}", *finding.commands])
    return {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": {"text": _plain(text)},
        "locations": [
            {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line or 1}}}
        ],
        "suppressions": [{"kind": "external", "justification": finding.waiver}] if finding.waiver else [],
    }


def _plain(text: str) -> str:
    """In a message, braces would be placeholders and brackets links."""
    return text.translate(str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]"}))
