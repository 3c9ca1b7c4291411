"""Both rail forecasts on real records: every rival through `quayline run`, and what the genetic
search adds over several seeds.

    python -m benchmarks.rail_scores path/to/rail [scores] [seeds] [--sites FOLDER]

The folder holds toronto_incidents.csv.gz and bologna_stops.csv.gz.
"""

import argparse
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import QUAYLINE
from models.forecasting.problem import Problem
from models.forecasting.splits import Split, as_known
from quayline.lake import Lake
from quayline.rail import arrivals_of, incidents_of
from quayline.site import Site
from quayline.sql import query

MANUAL = Path(__file__).parents[1] / "docs" / "rail.md"
SEEDS = 5

# Runs of two stops have no report between their ends, and are easier than the rest.
MIDWAY_OF_LONGER_RUNS = """
with midway as (
    select run_id, max(place) as place
    from fct_train_stops join fct_train_runs as runs using (run_id)
    where runs.stops >= 3 and actual_at is not null
        and scheduled_at - departs_at <= arrives_at - scheduled_at
    group by run_id
)
select method, count(*) as n, avg(abs(forecast - actual)) as mae
from fct_backtest_predictions join midway on entity_id = run_id || '|' || place
where model = 'rail' and target = 'minutes_late'
group by method order by mae
"""


@dataclass(frozen=True)
class Railway:
    file: str
    feed: str
    timezone: str
    problem_of: Callable[[Site], Problem]

    def site(self, data: Path, sites: Path) -> Site:
        """Return its site, read with the manual's own layouts and run once."""
        folder = sites / self.file.partition("_")[0]
        if not folder.exists():
            layouts = re.findall(r"```toml\n(\[\[feeds.*?)```", MANUAL.read_text(), re.DOTALL)
            text = "\n".join([f'[site]\ntimezone = "{self.timezone}"', *layouts])
            shutil.copy(data / self.file, Site.create(folder, text=text).inbox / self.feed)
            subprocess.run([QUAYLINE, "run", folder], check=True)
        return Site.open(folder)


RAILWAYS = {
    "toronto": Railway(
        "toronto_incidents.csv.gz", "train_incidents", "America/Toronto", incidents_of
    ),
    "bologna": Railway("bologna_stops.csv.gz", "train_stops", "Europe/Rome", arrivals_of),
}


def show(title: str, rows: pd.DataFrame) -> None:
    print(f"\n## {title}\n\n{rows.to_markdown(floatfmt='.3f')}", flush=True)


def scores(name: str, site: Site) -> None:
    rows = query(site, "from fct_model_scores where is_latest").to_pandas()
    rows["method"] += np.where(rows["is_served"], " (served)", "")
    wide = rows.pivot(index="metric", columns="method", values="value")
    show(f"{name}: every method", wide.assign(n=rows.groupby("metric")["n"].max()))
    if len(midway := query(site, MIDWAY_OF_LONGER_RUNS).to_pandas()):
        show(f"{name}: from midway, runs of three stops or more", midway.set_index("method"))


def encoded(site: Site, problem: Problem) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the rows that were known when the test period began, and those of that period."""
    (target,), rows = problem.targets, Lake(site).features(f"{problem.name}_features")
    labelled = rows.dropna(subset=target)
    starts = Split.of(labelled["made_at"]).test_starts
    early = as_known(labelled, starts, [target]).dropna(subset=target)
    early = early.sample(min(len(early), problem.most_rows), random_state=0)
    late = labelled[labelled["made_at"] >= starts]
    late = late[late["is_midway"]] if "is_midway" in late else late
    encoder = problem.fit_encoder(rows, [target])
    return tuple(
        encoder.encode(own.drop(columns=["known_at", target]), rows).join(own[["made_at", target]])
        for own in (early, late)
    )


def seeds(name: str, site: Site) -> None:
    problem = RAILWAYS[name].problem_of(site)
    (target,), (training, test) = problem.targets, encoded(site, problem)
    results = []
    for method in ("ga_mlp", "mlp"):
        for seed in range(SEEDS):
            fitted = problem.methods[method].fit(training, [target], seed)
            made = problem.blend({method: fitted.predict(test)}, method)[target]
            results.append((method, (made - test[target]).abs().mean()))
    table = pd.DataFrame(results, columns=["method", "mae"]).groupby("method")
    show(f"{name}: {SEEDS} seeds", table.agg(["mean", "std"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["scores", "seeds"])
    parser.add_argument("--sites", type=Path, help="keeps the sites here, to use them again")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in RAILWAYS:
            site = RAILWAYS[name].site(given.data, given.sites or Path(scratch))
            if "scores" in given.parts:
                scores(name, site)
            if "seeds" in given.parts:
                seeds(name, site)


if __name__ == "__main__":
    main()
