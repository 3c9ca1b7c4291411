"""The assets of yard stacking."""

from assets.domain import Domain, Months


def domain(months: Months) -> Domain:
    return Domain()
