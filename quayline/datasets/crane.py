"""The datasets of the crane controller. Each can be made again from the model or the settings."""

from quayline.datasets.types import FLAG, NUMBER, TEXT, WHOLE, schema
from quayline.lake import Dataset

CRANE_SURFACE = Dataset(
    "crane_surface",
    schema(
        crane=TEXT,
        speed_index=WHOLE,
        angle_index=WHOLE,
        speed=NUMBER,
        angle=NUMBER,
        power=NUMBER,
        mlp_power=NUMBER,
        neuro_fuzzy_power=NUMBER,
        is_clamped=FLAG,
        target=TEXT,
        lookup_file=TEXT,
        model_version=WHOLE,
    ),
    is_kept=False,
)

CRANE_RULES = Dataset(
    "crane_rules",
    schema(
        crane=TEXT,
        rule=WHOLE,
        speed_set=TEXT,
        angle_set=TEXT,
        power_set=TEXT,
        words=TEXT,
        samples=WHOLE,
        model_version=WHOLE,
    ),
    is_kept=False,
)

CRANE_SETS = Dataset(
    "crane_sets",
    schema(
        crane=TEXT,
        variable=TEXT,
        label=TEXT,
        centre=NUMBER,
        width=NUMBER,
        low=NUMBER,
        high=NUMBER,
        model_version=WHOLE,
    ),
    is_kept=False,
)

CRANE_TRIALS = Dataset(
    "crane_trials",
    schema(
        controller=TEXT,
        scenario=TEXT,
        move_m=NUMBER,
        rope_m=NUMBER,
        rope_error=NUMBER,
        settle_seconds=NUMBER,
        optimal_seconds=NUMBER,
        residual_sway_m=NUMBER,
        peak_sway_m=NUMBER,
        settings_digest=TEXT,
    ),
    is_kept=False,
)

DATASETS: tuple[Dataset, ...] = (CRANE_SURFACE, CRANE_RULES, CRANE_SETS, CRANE_TRIALS)
