"""The settings under [yard]."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from quayline.settings.section import Section

TEMPLATE = """\
# [yard]
# restack_within = "block"           # or "bay": where a box that is dug out may be put down
# class_hours = [24, 48, 96, 168]    # the hours left that part the departure classes
# occupancies = [0.2, 0.4, 0.6, 0.8] # at which the strategies are compared
# seeds = 3                          # replays of each strategy
# position_lost_after_days = 30      # an unknown box that positions omit for this long is gone

# [[yard.blocks]]                    # one for each block that takes imports
# name = "A"                         # as in yard_positions
# holds = "20ft"                     # or "40ft" or "reefer"
# rows = 12
# bays = 20                          # or their numbers, such as [2, 6, 10]
# tiers = 7
"""

Bay = Annotated[int, Field(ge=1, le=500)]


class BlockSettings(Section, frozen=True):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    holds: Literal["20ft", "40ft", "reefer"]
    rows: int = Field(12, ge=1, le=50)
    bays: Bay | Annotated[list[Bay], Field(min_length=1)] = 20
    tiers: int = Field(7, ge=1, le=12)

    @property
    def bay_numbers(self) -> list[int]:
        return sorted(range(1, self.bays + 1) if isinstance(self.bays, int) else set(self.bays))


class YardSettings(Section, frozen=True):
    blocks: list[BlockSettings] = Field([], max_length=500)
    restack_within: Literal["block", "bay"] = "block"
    class_hours: list[Annotated[float, Field(gt=0, le=8760)]] = Field(
        [24, 48, 96, 168], min_length=1
    )
    occupancies: list[Annotated[float, Field(ge=0.05, le=0.95)]] = Field(
        [0.2, 0.4, 0.6, 0.8], min_length=1, max_length=20
    )
    seeds: int = Field(3, ge=1, le=100)
    position_lost_after_days: float = Field(30, gt=0, le=3650)

    @property
    def slots(self) -> int | None:
        """The boxes that all blocks hold, if any block is described."""
        return sum(b.rows * len(b.bay_numbers) * b.tiers for b in self.blocks) or None

    @model_validator(mode="after")
    def _refuse_repeats(self) -> Self:
        names = [block.name.casefold() for block in self.blocks]
        if twice := [block.name for block in self.blocks if names.count(block.name.casefold()) > 1]:
            raise ValueError(f"block {twice[0]!r} is listed twice.")
        if self.class_hours != sorted(set(self.class_hours)):
            raise ValueError("class_hours must rise, as in [24, 48, 96].")
        return self
