"""The settings under [handling]."""

from pydantic import Field

from quayline.settings.section import Section

TEMPLATE = """\
# [handling]
# seeds = 3                          # networks in the AMO-HCR-DLA ensemble
# paper_rivals = false               # also race ARIMA, a Gaussian SVM and DLM-CCA
# trust_planned_departures = false   # true only if the log never revises a plan after berthing
# plan_lost_after_days = 7           # a plan this overdue is lost
# stay_lost_after_days = 14          # a ship at berth this long, with no departure, is lost
"""


class HandlingSettings(Section, frozen=True):
    seeds: int = Field(3, ge=1, le=100)
    paper_rivals: bool = False
    trust_planned_departures: bool = False
    plan_lost_after_days: float = Field(7, gt=0, le=365)
    stay_lost_after_days: float = Field(14, gt=0, le=365)
