"""The feeds that describe the quay's work."""

from quayline.feeds.declaration import UPDATED_AT, Column, Feed
from quayline.feeds.keys import bare_number, joined

CRANE_MOVES = Feed(
    name="crane_moves",
    description="Each lift of a quay crane, from the terminal system's move history.",
    columns=(
        Column("call_id"),
        Column("crane"),
        Column("moved_at", "time"),
        Column("container_number"),
        Column("kind"),
        UPDATED_AT,
    ),
    required=(("call_id",), ("crane",), ("moved_at",)),
    key=lambda moves: joined(moves.assign(box=bare_number(moves)), ("crane", "moved_at", "box")),
)

FEEDS = (CRANE_MOVES,)
