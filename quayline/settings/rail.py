"""The settings under [rail]."""

from pydantic import Field

from quayline.settings.section import Section

TEMPLATE = """\
# [rail]
# station = "PORT YARD"     # the site's own, as the feed names it; else each run's last stop
# on_time_minutes = 5       # a train no later than this is punctual
# days_ahead = 7            # runs that depart this soon are forecast
# lost_after_hours = 24     # a run this overdue, with no report, is lost
# population = 16           # networks in each generation of GA-MLP
# generations = 10
"""


class RailSettings(Section, frozen=True):
    station: str | None = Field(None, min_length=1)
    on_time_minutes: float = Field(5, ge=0, le=1_440)
    days_ahead: float = Field(7, gt=0, le=365)
    lost_after_hours: float = Field(24, gt=0, le=720)
    population: int = Field(16, ge=4, le=256)
    generations: int = Field(10, ge=1, le=100)
