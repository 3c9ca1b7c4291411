"""The feeds for the crane controller."""

from quayline.feeds.declaration import UPDATED_AT, Column, Feed

CRANE_SAMPLES = Feed(
    name="crane_samples",
    description="The power that a crane's drive was given at a trolley speed and a rope angle.",
    columns=(
        Column("crane"),
        Column("speed", "number", unit="m/s"),
        Column("angle", "number", unit="\u00b0|deg"),
        Column("power", "number", unit="kw"),
        UPDATED_AT,
    ),
    required=(("speed",), ("angle",), ("power",)),
    # The whole row is the key, so no row replaces another and staging only drops repeats.
    key=None,
)

FEEDS: tuple[Feed, ...] = (CRANE_SAMPLES,)
