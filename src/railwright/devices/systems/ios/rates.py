"""The rates of shapers and policers."""

import re

from railwright.devices.model import RateLimit
from railwright.devices.systems.ios.parser import Parsed
from railwright.devices.systems.ios.statements import Statement

_BPS = {"bps": 1, "kbps": 1e3, "mbps": 1e6, "gbps": 1e9}
_RATE = r"(?:percent (\d{1,3})|(\d{1,15})(?: (percent|[kmg]?bps))?)"
_BURST = r"(?: (?:burst-size |bc )?\d+(?: (?:[km]?bytes|ms|us))?)?"
_LIMIT = re.compile(
    rf"(?:(?:rate|cir|average|min \d+(?: \w+)? max) )?{_RATE}{_BURST}(?: conform transmit(?: violate drop)?)?", re.ASCII
)


def limit(parsed: Parsed, statement: Statement, unit: str = "bps") -> RateLimit | None:
    """From the words after `shape` or `police`. Packets a second, a second rate and marking down cast doubt."""
    if not statement:
        return None
    if not (match := _LIMIT.fullmatch(statement.value)):
        parsed.doubt(statement.line, "a shaper or a policer")
        return None
    if match[1] or match[3] == "percent":
        return RateLimit(share=int(match[1] or match[2]) / 100, line=statement.line)
    return RateLimit(bps=int(match[2]) * _BPS[match[3] or unit], line=statement.line)
