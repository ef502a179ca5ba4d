"""Software versions that the site's advisory file names."""

import time
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from railwright.devices.audit.context import AuditContext
from railwright.devices.audit.inventory import Switch
from railwright.devices.audit.verdicts import Unknown, Verdict, Violation
from railwright.devices.systems import SYSTEMS
from railwright.errors import nearest
from railwright.files import display
from railwright.formats.table import read_table
from railwright.wording import listed

DAY_S = 86_400


def advised_against(context: AuditContext) -> Iterator[Verdict]:
    path = context.site.audit.advisories
    if path is None:
        yield from (Unknown(switch, "no site.audit.advisories lists faulty versions") for switch in context.switches)
        return
    rows = _read(path)

    @cache
    def advisories(nos: str, version: str) -> list[str]:
        return [name for system, pattern, name in rows if system == nos and fnmatchcase(version.lower(), pattern)]

    days = (time.time() - path.stat().st_mtime) / DAY_S
    for switch in context.switches:
        config = switch.config
        if config.version is None:
            yield Unknown(switch, "the config does not name its software version")
        elif named := advisories(config.nos, config.version):
            message = f"{switch.system.title} {config.version} is named in {listed(dict.fromkeys(named))}."
            advice = "Upgrade to a release that fixes it, or waive this if the fault cannot be reached."
            yield Violation(switch, config.line_of("version"), "error", message, advice)
        if days > 1:
            yield _stale(switch, path, days)


def _stale(switch: Switch, path: Path, days: float) -> Violation:
    age = "over a day" if days < 2 else f"{int(days):,} days"
    message = f"The advisory file {display(path)} is {age} old, so a newer fault would go unseen."
    return Violation(switch, 0, "warning", message, "Refresh it from the vendors' advisories every day.")


def _read(path: Path) -> list[tuple[str, str, str]]:
    table = read_table(path, ("nos", "version", "advisory"))
    spellings = {each.lower(): name for name, system in SYSTEMS.items() for each in (name, system.title)}
    spellings |= {"nx-os": "nxos"}
    systems = table.text("nos")
    for row, nos in enumerate(systems):
        if nos.lower() not in spellings:
            table.refuse(row, f"nos: there is no system {nos[:40]!r}. {nearest(nos, SYSTEMS)}")
    rows = zip(systems, table.text("version"), table.prose("advisory"), strict=True)
    return [(spellings[nos.lower()], version.lower(), advisory) for nos, version, advisory in rows]
