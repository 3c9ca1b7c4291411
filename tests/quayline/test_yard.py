import pandas as pd
import pytest

from quayline import yard
from quayline.datasets.dwell import DWELL_CURVES
from quayline.errors import QuaylineError
from quayline.lake import Lake
from quayline.site import Site
from tests.support import HOUR, build, configure
from tests.yard_support import START, curves_of, imports

NOW = START + 63 * 24 * HOUR
VISITS = imports()
HERE = VISITS[VISITS["out_at"] > NOW]
SETTINGS = "[yard]\nseeds = 1\noccupancies = [0.5]\n"
A, B, C, D = HERE["visit_id"].iloc[:4]
GONE, BACK = VISITS[VISITS["out_at"].between(NOW - 20 * HOUR, NOW - 5 * HOUR)]["visit_id"].iloc[:2]
POSITIONS = [
    (A, 1, 1, 30),
    (A, 2, 1, 2),
    (A, 3, 1, -2),
    (B, 4, 1, 30),
    (f"{C[:4].lower()} {C[4:]}", 4, 1, 2),
    (GONE, 5, 1, 30),
    (BACK, 6, 1, 2),
    ("EXPU0000001", 7, 1, 24 * 40),
    (D, 8, 1, 24 * 40),
]


def deliver(site, feed, rows):
    (site.inbox / feed).mkdir(parents=True, exist_ok=True)
    rows.to_csv(site.inbox / feed / "rows.csv", index=False)


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    site = configure(Site.create(tmp_path_factory.mktemp("yard") / "port"), SETTINGS)
    iso_type = VISITS["size_ft"].map({20: "22", 40: "42"}) + VISITS["is_reefer"].map(
        {True: "R1", False: "G1"}
    )
    boxes = VISITS[["in_at", "out_at"]].assign(container_number=VISITS["visit_id"])
    deliver(site, "containers", boxes.assign(iso_type=iso_type))
    places = pd.DataFrame(POSITIONS, columns=["container_number", "bay", "tier", "hours_ago"])
    seen_at = NOW - places.pop("hours_ago") * HOUR
    deliver(site, "yard_positions", places.assign(block="A", row=1, updated_at=seen_at))
    build(site, NOW, "yard_features", "yard_position_features")
    return site


def forecast(site):
    """Write what the dwell model would."""
    lake = Lake(site)
    ids = lake.features("yard_features").set_index("container_number")["visit_id"]
    periods = {"validation": (VISITS, 14, 35), "test": (VISITS, 35), "current": (HERE,)}
    for period, days in periods.items():
        curves = curves_of(*days)
        rows = curves.rows.assign(
            visit_id=curves.rows["visit_id"].map(ids), curve=list(curves.survival), period=period
        )
        lake.write(DWELL_CURVES, period, rows.assign(state="IN", variant="served", model_version=1))


def test_a_box_stands_where_it_was_last_seen_unless_it_left_or_was_displaced(port):
    positions = Lake(port).features("yard_position_features").set_index("container_number")

    assert positions["bay"].to_dict() == {A: 2, C: 4, BACK: 6, D: 8}
    assert positions.index[positions["visit_id"].isna()].tolist() == [BACK]


def test_without_a_dwell_model_boxes_are_listed_and_nothing_is_simulated(port):
    for period in ("validation", "test", "current"):
        Lake(port).remove(DWELL_CURVES, period)

    assert "no backtest" in yard.simulate(port).summary
    assert yard.look_ahead(port).rows.empty
    rows = yard.advise(port).rows
    assert (len(rows), rows["departure_class"].count()) == (len(HERE), 0)
    assert set(rows["policy"]) == {"levelling"}


def test_simulations_run_again_only_when_what_they_rest_on_changes(port):
    def is_run(settings):
        return not yard.simulate(configure(port, settings)).summary.startswith("Unchanged")

    forecast(port)

    assert is_run(SETTINGS)
    assert not is_run(SETTINGS + "class_hours = [12]")
    assert is_run(SETTINGS + 'restack_within = "bay"')
    assert yard.advise(port).rows["departure_class"].count() == len(HERE)
    gate_outs = yard.look_ahead(port).rows.query("measure == 'gate_outs'")
    assert gate_outs["forecast"].sum() == pytest.approx(len(VISITS) / 9, rel=0.15)
    assert (gate_outs["p10"] < gate_outs["p90"]).all()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[[yard.blocks]]\nname = "A"\nholds = "20ft"\n' * 2, "listed twice"),
        ('[[yard.blocks]]\nname = "A"\nholds = "20ft"\ntier = 4', "tiers"),
        ("[yard]\nclass_hours = [48, 24]", "must rise"),
        ("[yard]\noccupancies = [60]", "occupancies"),
    ],
)
def test_a_mistaken_yard_setting_is_named(site, text, complaint):
    with pytest.raises(QuaylineError, match=complaint):
        configure(site, text)
