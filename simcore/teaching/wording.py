"""Numbers and lists as the lessons write them."""

import math
from collections.abc import Collection, Iterable, Sequence

MISSING = "–"
FEW = 30  # a share of fewer datasets than this is given as a count
HUGE = 1e7  # from here on, powers of ten


def percent(share: float, digits: int = 0) -> str:
    """Never rounds to all or nothing unless it is so."""
    if math.isnan(share):
        return MISSING
    step = 10.0**-digits
    if 0 < 100 * share <= step / 2:
        return f"<{step:g}%"
    if 100 - step / 2 <= 100 * share < 100:
        return f">{100 - step:g}%"
    return f"{100 * share:.{digits}f}%"


def level_percent(level: float) -> str:
    return f"{100 * level:.12g}%"


def number(value: float, digits: int = 3) -> str:
    """Fixed decimals, with more where they would hide a value that is not zero."""
    if math.isnan(value):
        return MISSING
    return f"{value:.1e}".replace("-", "−") if abs(value) >= HUGE else _fixed(value, _digits(value, digits))


def _digits(value: float, least: int) -> int:
    return least if abs(value) < 1e-12 else max(least, -math.floor(math.log10(abs(value))))


def _fixed(value: float, digits: int) -> str:
    return f"{value:z,.{digits}f}".replace("-", "−")


def plus_minus(value: float, mcse: float, digits: int = 3) -> str:
    """Both to the first digit of the error."""
    if math.isnan(value) or math.isnan(mcse):
        return number(value, digits)
    if max(abs(value), mcse) >= HUGE:
        return f"{number(value, 0)} ± {number(mcse, 0)}"
    digits = _digits(mcse, digits if mcse < 0.1 else 1)
    return f"{_fixed(value, digits)} ± {_fixed(mcse, digits)}"


def percent_plus_minus(share: float, mcse: float) -> str:
    return percent(share, 1) + ("" if math.isnan(mcse) else f" ± {100 * mcse:.1f}")


def share_of(share: float, mcse: float, size: int) -> str:
    """A share of `size` datasets. Where its standard error would mislead, the count stands in for it."""
    if math.isnan(share):
        return MISSING
    count = f"{round(share * size):,} of {size:,}"
    if size < FEW:
        return count
    return f"{percent(share)} ({count})" if share in (0, 1) else percent_plus_minus(share, mcse)


def out_of(flags: Collection[bool]) -> str:
    """How many are true, with the percentage if there are enough for one."""
    count = f"{sum(flags):,} of {len(flags):,}"
    return count if len(flags) < FEW else f"{count} ({percent(sum(flags) / len(flags))})"


def duration(seconds: float) -> str:
    if seconds < 90:
        return counted(max(1, round(seconds)), "second")
    return counted(round(seconds / 60), "minute") if seconds < 7200 else counted(round(seconds / 3600), "hour")


def listed(items: Iterable[str], joiner: str = "and") -> str:
    *first, last = items
    return f"{', '.join(first)} {joiner} {last}" if first else last


def shortlist(items: Sequence[str], most: int = 6) -> str:
    return listed(items if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} more"])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
