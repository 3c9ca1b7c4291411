"""The assets of the crane controller."""

from assets.domain import Domain, Months


def domain(months: Months) -> Domain:
    return Domain()
