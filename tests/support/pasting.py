"""Applies the commands that an audit prints to a config's text, as the switch would."""

import json
import re
import shlex
import subprocess

_SHELL = 'sudo() { "$@"; }\n' + "".join(
    f"{program}() {{ printf '%q ' {program} \"$@\"; echo; }}\n"
    for program in ("nv", "sonic-db-cli", "config", "pfcwd", "systemctl")
)


def applied(nos, text, commands):
    """The operator does what a fix asks first, and then pastes the commands that it held back."""
    script = "\n".join(re.sub("^[!#]   ", "", line) for line in commands)
    if nos not in ("sonic", "cumulus"):
        return f"{text}\n{script.replace('<', '').replace('>', '')}\n"
    # The shell's programs only report their arguments.
    calls = subprocess.run(["bash", "-ec", _SHELL + script], capture_output=True, text=True, check=True).stdout
    return f"{text}\n{calls}" if nos == "cumulus" else _applied_to_sonic(text, calls)


def _applied_to_sonic(text, calls):
    tables = json.loads(text)

    def put(table, row, **fields):
        tables.setdefault(table, {}).setdefault(row, {}).update(fields)

    for call in calls.splitlines():
        match shlex.split(call):
            case ["sonic-db-cli", "CONFIG_DB", "hset", key, *fields]:
                pairs = zip(fields[::2], fields[1::2], strict=True)
                put(*key.split("|", 1), **{k.rstrip("@"): v.split(",") if "@" in k else v for k, v in pairs})
            case ["sonic-db-cli", "CONFIG_DB", "hsetnx", key, field, value]:
                table, row = key.split("|", 1)
                put(table, row, **{field: value} | tables.get(table, {}).get(row, {}))
            case ["sonic-db-cli", "CONFIG_DB", "del", key]:
                table, row = key.split("|", 1)
                tables[table].pop(row, None)
            case ["config", "interface", "mtu", port, mtu]:
                put("PORT", port, mtu=mtu)
            case ["config", "interface", "startup", port]:
                put("PORT", port, admin_status="up")
            case ["config", "feature", "state", feature, state]:
                put("FEATURE", feature, state=state)
            case ["pfcwd", "start", "--action", action, "--restoration-time", _, *ports, detection]:
                for port in ports:
                    put("PFC_WD", port, action=action, detection_time=detection)
            case other:
                assert other[:2] in (["config", "save"], ["pfcwd", "interval"], ["systemctl", "restart"])
    return json.dumps(tables, indent=2)
