"""The assets of AIS tracks."""

from assets.domain import Domain, Months


def domain(months: Months) -> Domain:
    return Domain()
