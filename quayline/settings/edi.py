"""The settings under [edi]."""

from pydantic import Field

from quayline.settings.section import Section

TEMPLATE = """\
# [edi]
# lost_after_days = 90               # a box in the yard this long, with no gate-out, is lost
"""


class EdiSettings(Section, frozen=True):
    lost_after_days: float = Field(90, gt=0, le=3650)
