"""Each crane's fitted control surface, and the anti-sway trials."""

from quayline.report import figures, words
from quayline.report.figures import axis, column
from quayline.report.marts import Marts, grouped
from quayline.report.parts import Card, Chart, Section, Table

MOST_CRANES = 40
SCENARIOS = {"calm": "In calm", "swing": "With a swinging load", "gust": "In a gust"}
CONTROLLERS = {
    "fuzzy": "Fuzzy",
    "lqr": "LQR",
    "zvd": "ZVD shaping",
    "zv": "ZV shaping",
    "bang_bang": "No anti-sway",
}

_SURFACES = f"""
with lines as (
    select crane, angle_index, any_value(round(angle, 4)) as angle,
        list(round(speed, 4) order by speed_index) as speeds,
        list(round(power, 4) order by speed_index) as powers
    from fct_crane_surface
    group by all
)
select crane, any_value(speeds) as speeds, list(angle order by angle_index) as angles,
    list(powers order by angle_index) as powers
from lines
group by crane
order by crane
limit {MOST_CRANES}
"""
_TRIALS = """
select scenario, controller, count(*) as moves, count(settle_seconds) as settled,
    avg(settle_seconds) as seconds, median(residual_sway_m) as sway_m
from fct_crane_trials
group by all
order by settled desc, seconds, sway_m
"""
_RULES = """
select crane as "Crane", speed_set as "If speed is", angle_set as "and angle is",
    power_set as "then power is", samples as "Samples"
from dim_crane_rules
order by crane, rule
"""


def _surfaces(marts: Marts) -> Card:
    views = {}
    # Contours, since a 3-D surface needs WebGL, which remote desktops and printers often lack.
    for crane, speeds, angles, powers in marts.connection.sql(_SURFACES).fetchall():
        contours = {
            "type": "contour",
            "x": speeds,
            "y": angles,
            "z": powers,
            "colorscale": [[0, "#f1f6fb"], [0.5, "#6fa8dc"], [1, figures.INK]],
            "line": {"color": "white", "width": 0.5},
            "colorbar": {"title": {"text": "Power"}, "thickness": 10, "outlinewidth": 0},
            "hovertemplate": "speed %{x:.3g}, angle %{y:.3g}: power %{z:.3g}",
            "name": "",
        }
        layout = {"xaxis": axis("Trolley speed"), "yaxis": axis("Rope angle")}
        views[words.short(crane, 60)] = [Chart([contours], layout, 320)]
    note = "The power that the fitted rules ask for, in the samples' units. A design aid only."
    return Card("Control surface", note, views)


def _trials(marts: Marts) -> Card:
    by_scenario = grouped(marts.rows(_TRIALS), "scenario")
    views = {}
    for scenario, name in SCENARIOS.items():
        if rows := by_scenario.get(scenario):
            labels = [CONTROLLERS.get(key) or key for key in column(rows, "controller")]
            texts = [
                f"{row['seconds']:.1f} s ({row['settled']} of {row['moves']})"
                if row["settled"]
                else f"never: {row['sway_m']:.2f} m of sway remains"
                for row in rows
            ]
            colours = [figures.BLUE if label == "Fuzzy" else figures.GREY for label in labels]
            seconds = [value or 0 for value in column(rows, "seconds")]
            views[name] = [figures.ranking(labels, seconds, texts, "Seconds", colours, 320)]
    note = "Simulated moves: the mean time until the load hangs still, and how many settle."
    return Card("Sway trials", note, views)


def section(marts: Marts) -> Section:
    rules = Table("crane_rules", "dim_crane_rules", marts.excerpt(_RULES))
    note = "A rule with no samples behind it is a guess."
    return Section(
        "Cranes",
        [_surfaces(marts), _trials(marts), Card("Fuzzy rules", note, {"": [rules]}, is_wide=True)],
        {("crane_samples",): "each crane's control surface and fuzzy rules"},
    )
