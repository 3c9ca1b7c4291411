"""The assets of cargo and owner codes."""

from assets.domain import Domain, Months


def domain(months: Months) -> Domain:
    return Domain()
