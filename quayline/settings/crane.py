"""The settings under [crane]."""

from typing import Annotated

from pydantic import Field

from quayline.settings.section import Section

TEMPLATE = """\
# [crane]
# table_points = 41                  # at most this many speeds, and angles, in a look-up table
# trials = true                      # unless set, anti-sway trials run once there are samples
# trial_moves_m = [20, 40, 60]
# trial_ropes_m = [10, 20, 30]
# trial_rope_errors = [-0.1, 0, 0.1] # 0.1: the rope is 10% longer than controllers are told
# trial_seconds = 90
# trial_swing_deg = 2
# trial_gust_m_s = 15
# trolley_speed_m_s = 4              # the simulated drive's limits
# trolley_acceleration_m_s2 = 0.8
# angle_noise_deg = 0.02             # the simulated sway sensor's standard deviation
"""

_Move = Annotated[float, Field(ge=1, le=200)]
_Rope = Annotated[float, Field(ge=5, le=80)]
_RopeError = Annotated[float, Field(ge=-0.5, le=0.5)]


class CraneSettings(Section, frozen=True):
    table_points: int = Field(41, ge=5, le=501)
    trials: bool | None = None
    trial_moves_m: list[_Move] = Field([20.0, 40.0, 60.0], min_length=1, max_length=10)
    trial_ropes_m: list[_Rope] = Field([10.0, 20.0, 30.0], min_length=1, max_length=10)
    trial_rope_errors: list[_RopeError] = Field([-0.1, 0.0, 0.1], min_length=1, max_length=5)
    trial_seconds: float = Field(90.0, ge=30, le=300)
    trial_swing_deg: float = Field(2.0, ge=-20, le=20)
    trial_gust_m_s: float = Field(15.0, ge=-40, le=40)
    trolley_speed_m_s: float = Field(4.0, ge=0.5, le=8)
    trolley_acceleration_m_s2: float = Field(0.8, ge=0.1, le=2)
    angle_noise_deg: float = Field(0.02, ge=0, le=1)
