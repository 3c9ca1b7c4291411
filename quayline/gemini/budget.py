"""What requests cost, and the cap on a run's spending."""

from dataclasses import astuple, dataclass
from typing import Self

from quayline.settings.coding import GeminiSettings


@dataclass(frozen=True)
class Usage:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    searches: int = 0
    cost_usd: float = 0.0

    def __add__(self, other: Self) -> "Usage":
        return Usage(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


class Budget:
    """One run's money. A request is sent only if the most that it can cost is still there."""

    def __init__(self, settings: GeminiSettings) -> None:
        self.settings, self.left_usd = settings, settings.most_usd_per_run

    def price(self, input_tokens: int, output_tokens: int, searches: int) -> Usage:
        """Return the usage of one request."""
        cost = (
            input_tokens * self.settings.usd_per_million_input_tokens / 1e6
            + output_tokens * self.settings.usd_per_million_output_tokens / 1e6
            + searches * self.settings.usd_per_thousand_searches / 1e3
        )
        return Usage(1, input_tokens, output_tokens, searches, cost)

    def reserve(self, most: Usage) -> bool:
        if most.cost_usd > self.left_usd:
            return False
        self.left_usd -= most.cost_usd
        return True

    def settle(self, most: Usage, used: Usage) -> None:
        self.left_usd += most.cost_usd - used.cost_usd
