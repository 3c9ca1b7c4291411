"""The settings under [ais]."""

from pydantic import Field

from quayline.settings.section import Section

TEMPLATE = """\
# [ais]
# max_gap_minutes = 30   # a ship's track breaks at a longer silence
# max_speed_knots = 60   # a position that a ship would need more speed to reach is a jump
"""


class AisSettings(Section, frozen=True):
    max_gap_minutes: float = Field(30, ge=1, le=360)
    max_speed_knots: float = Field(60, ge=10, le=200)
