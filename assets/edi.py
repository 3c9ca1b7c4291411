"""The assets of EDI and container visits."""

from assets.domain import Domain, Months


def domain(months: Months) -> Domain:
    return Domain()
