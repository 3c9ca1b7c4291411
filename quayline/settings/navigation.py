"""The settings under [navigation]."""

from typing import Literal

from pydantic import Field

from quayline.settings.section import Section

TEMPLATE = """\
# [navigation]
# state_days = 30            # how many of the data's last days fct_vessel_states holds
# history_minutes = 20       # how far back the CRBM looks
# hidden_units = 20
# patterns = 5               # the groups that k-means looks for
# default_fuel = "MDO"       # or "HFO", for ships whose fuel is not in the register
# sulphur_percent = 0.5      # of oil fuels; 0.1 in a sulphur control area
# nox_control_area = false   # whether ships built from 2016 meet Tier III here
"""


class NavigationSettings(Section, frozen=True):
    state_days: int = Field(30, ge=1, le=36_500)
    history_minutes: int = Field(20, ge=1, le=20)
    hidden_units: int = Field(20, ge=1, le=100)
    patterns: int = Field(5, ge=2, le=20)
    default_fuel: Literal["MDO", "HFO"] = "MDO"
    sulphur_percent: float = Field(0.5, ge=0, le=4.5)
    nox_control_area: bool = False
