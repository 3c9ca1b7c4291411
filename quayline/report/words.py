"""Numbers, times and names as people read them. Times come from the marts in the site's zone."""

from collections.abc import Iterable
from datetime import date, datetime

UNKNOWN = "\N{EN DASH}"
# A format for chances, which rounding should not turn into certainties.
CHANCE = "chance"
# From this chance up, the page calls a thing likely.
LIKELY = 0.5


def number(value: float | None, form: str = ",.0f", unit: str = "") -> str:
    if value is None:
        return UNKNOWN
    if form == CHANCE:
        return ">99%" if value > 0.99 else "<1%" if 0 < value < 0.01 else f"{value:.0%}"
    text = format(value, form)
    # Rounding leaves a sign on what has become zero.
    is_zero = not text.strip("+-0.%")
    return (text.lstrip("+-") if is_zero else text.replace("-", "\N{MINUS SIGN}")) + unit


def span(low: float | None, high: float | None) -> str:
    return "" if low is None else f"likely {number(low)} to {number(high)}"


def day(at: date) -> str:
    return f"{at.day} {at:%b %Y}"


def time(at: datetime | None) -> str:
    return f"{at:%a} {at.day} {at:%b %H:%M}" if at else UNKNOWN


def count(how_many: int, one: str, many: str = "") -> str:
    return f"{how_many:,} {one if how_many == 1 else many or one + 's'}"


def some(names: Iterable[str], total: int, most: int = 3) -> str:
    """Name the first few of ``total`` things."""
    named = list(names)[:most]
    return ", ".join(named) + (f" and {total - len(named):,} more" if total > len(named) else "")


def short(text: str, most: int = 28) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
