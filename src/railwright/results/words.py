"""Wording and number formats that findings, the terminal and HTML share."""

from railwright.units import format_seconds, format_speed


def number(value: float) -> str:
    """Three significant digits, or the whole number with separators."""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def large(value: float) -> str:
    """Text such as 2.57 M."""
    for factor, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if value >= factor * 0.9995:
            return f"{number(value / factor)} {letter}"
    return number(value)


def dollars(usd: float) -> str:
    if usd >= 999_500:
        return f"${large(usd)}"
    return f"${number(usd / 1000)} k" if usd >= 10_000 else f"${usd:,.0f}"


def percent(share: float) -> str:
    return "<0.1%" if 1e-9 < share < 0.0005 else f"{share:.1%}"


def time_or_range(time_s: float, error: float | None) -> str:
    """One figure, or the range that an error gives it."""
    if error is None:
        return format_seconds(time_s)
    return f"{format_seconds(time_s / (1 + error))} to {format_seconds(time_s * (1 + error))}"


def speed(speed_bps: float) -> str:
    """Text such as 400 Gb/s."""
    short = format_speed(speed_bps).removesuffix("b/s")
    digits = short.rstrip("kMGTP")
    return f"{digits} {short.removeprefix(digits)}b/s"
