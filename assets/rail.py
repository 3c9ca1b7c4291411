"""The assets of trains."""

from assets.domain import Domain, Months


def domain(months: Months) -> Domain:
    return Domain()
