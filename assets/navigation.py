"""The assets of navigation patterns, port calls and emissions."""

from assets.domain import Domain, Months


def domain(months: Months) -> Domain:
    return Domain()
