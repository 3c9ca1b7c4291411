"""The feeds for yard stacking."""

from quayline.feeds.declaration import UPDATED_AT, Column, Feed
from quayline.feeds.keys import bare_number

YARD_POSITIONS = Feed(
    name="yard_positions",
    description="Where each box stands in the yard, from the terminal's system.",
    columns=(
        Column("container_number"),
        Column("block"),
        Column("bay", "count", least=1),
        Column("row", "count", least=1),
        Column("tier", "count", least=1, usual=(1, 9)),
        UPDATED_AT,
    ),
    required=(("container_number",), ("block",), ("bay",), ("row",), ("tier",)),
    key=bare_number,
)

FEEDS = (YARD_POSITIONS,)
