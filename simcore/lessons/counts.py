"""A share of intervals or of students, as a sentence gives it."""

from collections.abc import Collection

from simcore.lessons.wording import FEW, percent


def out_of(flags: Collection[bool]) -> str:
    """How many are true, with the percentage if there are enough for one."""
    count = f"{sum(flags):,} of {len(flags):,}"
    return count if len(flags) < FEW else f"{count} ({percent(sum(flags) / len(flags))})"
