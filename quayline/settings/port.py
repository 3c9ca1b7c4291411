"""The settings under [port]."""

from typing import Annotated

from pydantic import Field, StringConstraints

from quayline.settings.section import Section

TEMPLATE = """\
# [port]
# times_agree_within_hours = 1       # the log and AIS disagree if their times are further apart
# crane_break_minutes = 60           # a longer gap between a crane's moves is not crane time
# rail_cutoff_hours = 0              # a box must be released this long before its train leaves

# [[port.berths]]                    # only where the capacity learned from the log is wrong
# terminal = "NORTH"                 # leave it out to mean every berth of this name
# name = "B1"
# capacity = 2                       # ships that can lie there at once
"""

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class BerthSettings(Section, frozen=True):
    terminal: _Name | None = None
    name: _Name
    capacity: int = Field(ge=1, le=50)


class PortSettings(Section, frozen=True):
    berths: list[BerthSettings] = Field([], max_length=2_000)
    times_agree_within_hours: float = Field(1, gt=0, le=48)
    crane_break_minutes: float = Field(60, ge=5, le=1_440)
    rail_cutoff_hours: float = Field(0, ge=0, le=168)
