"""The settings under [dwell]."""

from pydantic import Field

from quayline.settings.section import Section

TEMPLATE = """\
# [dwell]
# free_days = 7                      # free time from discharge, for a box with no due date
"""


class DwellSettings(Section, frozen=True):
    free_days: float = Field(7, ge=0, le=365)
