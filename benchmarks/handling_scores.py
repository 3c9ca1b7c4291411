"""Handling time on Busan's real calls: every rival through `quayline run`, a replay, and the
paper's protocol.

    python -m benchmarks.handling_scores path/to/busan_calls.csv
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import QUAYLINE
from models.catalog import problem_named
from models.forecasting.forecaster import Forecaster
from models.forecasting.metrics import score
from models.forecasting.splits import as_known
from quayline.lake import Lake
from quayline.site import SETTINGS_FILE, Site
from quayline.sql import query
from quayline.tracking import Tracking

TOLERANCES = (1, 4, 6, 10)
REPLAYED = "2023-01-01"


def run(site: Site, *options: str) -> None:
    subprocess.run([QUAYLINE, "run", site.root, *options], check=True, stdout=subprocess.DEVNULL)


def show(title: str, rows: pd.DataFrame) -> None:
    print(f"\n## {title}\n\n{rows.to_markdown(floatfmt='.3f')}", flush=True)


def scores_by(rows: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    scored = {
        name: {"n": len(own), **score(own)} for name, own in rows.groupby(groups, observed=True)
    }
    return pd.DataFrame(scored).T[["n", "mae", "bias", "coverage"]]


def backtest(site: Site, log: pd.DataFrame) -> None:
    tested = query(site, "from fct_backtest_predictions").to_pandas()
    source = tested["entity_id"].map(log.set_index("call_id")["departure_source"])
    actual = tested[source == "actual"]
    scores = query(site, "from fct_model_scores where is_latest").to_pandas()
    wide = scores.pivot(index="method", columns="metric", values="value")
    wide["mae_actual_departures"] = scores_by(actual, actual["method"])["mae"]
    show("Every method on the test period", wide.sort_values("validation_mae").T)
    served = tested[tested["is_served"]]
    show(f"The served method, {served['method'].iloc[0]}", scores_by(served, source))


def replay(site: Site, forecaster: Forecaster) -> None:
    """Score what the replay issued, and what its model would have said to ships at berth."""
    issued = query(site, "from fct_handling_forecasts where state = 'planned'").to_pandas()
    days = (issued["berthing_at"] - issued["made_at"]) / pd.Timedelta(days=1)
    ahead = pd.cut(days, [-np.inf, 7, 30, np.inf], labels=["up to 7", "7 to 30", "over 30"])
    show(f"Planned calls, by days ahead of {REPLAYED}", scores_by(issued, ahead))

    calls = Lake(site).features("handling_features")
    later = calls[calls["made_at"] > forecaster.cutoff]
    made = []
    for spent in (6, 12, 24, 36):
        rows = later[later["berth_hours"] > spent].assign(berth_hours_spent=spent)
        made.append(forecaster.predict(rows, calls).assign(actual=rows["berth_hours"], spent=spent))
    at_berth = pd.concat(made, ignore_index=True)
    show("Ships at berth, by hours spent", scores_by(at_berth, at_berth["spent"]))


def hindsight(site: Site) -> None:
    """Follow the paper: train on 80%, test on the last 300 calls, with vessel rate as an input."""
    calls = Lake(site).features("handling_features")
    train, test = calls.iloc[: int(0.8 * len(calls))], calls.tail(300)
    moves = calls["discharge_moves"] + calls["load_moves"]
    vessel_rate = moves / calls["berth_hours"]

    problem, targets = problem_named("handling", {"timezone": site.timezone}), ["berth_hours"]
    known = as_known(calls, train["made_at"].max(), targets)
    encoder = problem.fit_encoder(known, targets)
    honest = encoder.encode(calls, calls).join(calls[targets])
    leaking = honest.assign(x_vessel_rate=np.log(vessel_rate))
    forecasts = {}
    for name, rows in {"known at berthing": honest, "HINDSIGHT: vessel rate": leaking}.items():
        fitted = problem.methods["amo_hcr_dla"].fit(rows.loc[train.index], targets, 0)
        forecasts[f"amo_hcr_dla, {name}"] = fitted.predict(rows.loc[test.index])["berth_hours"]
    logs = np.column_stack([np.ones(len(calls)), np.log(moves), np.log(vessel_rate)])
    line = np.linalg.lstsq(logs[train.index], np.log(train["berth_hours"]))[0]
    forecasts["line in logs, HINDSIGHT: vessel rate"] = np.exp(logs[test.index] @ line)
    scored = {
        name: score(pd.DataFrame({"forecast": made, "actual": test["berth_hours"]}), TOLERANCES)
        for name, made in forecasts.items()
    }
    show("The paper's protocol", pd.DataFrame(scored).T[["mae", "within_1h", "within_4h"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", type=Path)
    calls = parser.parse_args().calls
    with tempfile.TemporaryDirectory() as folder:
        site = Site.create(Path(folder) / "busan", timezone="Asia/Seoul", country="KR")
        shutil.copy(calls, site.inbox / "vessel_calls")
        run(site, "--as-of", REPLAYED)
        replayed = Forecaster.load(Tracking(site).saved("handling", 1), problem_named)
        with (site.root / SETTINGS_FILE).open("a") as settings:
            settings.write("[handling]\npaper_rivals = true\n")
        run(site)
        backtest(site, pd.read_csv(calls))
        replay(site, replayed)
        hindsight(site)


if __name__ == "__main__":
    main()
