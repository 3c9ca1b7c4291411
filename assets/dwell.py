"""The assets of dwell time."""

from assets.domain import Domain, Months


def domain(months: Months) -> Domain:
    return Domain()
