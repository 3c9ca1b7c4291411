"""Dwell time on a site that has been run: the race, and scoring beside CatBoost's bare `predict`.

quayline demo demo-site
python benchmarks/dwell.py demo-site
"""

import argparse
import time
import timeit
from pathlib import Path

import pandas as pd

from models.dwell.features import Place
from models.dwell.owners import pickups, with_owners
from models.dwell.race import lesson, race
from models.dwell.stays import STATES, on_entering
from quayline.bank import with_codes
from quayline.dwell import FEATURES
from quayline.lake import Lake
from quayline.site import Site

BOXES = 100_000


def show(title: str, rows: pd.DataFrame) -> None:
    print(f"\n## {title}\n\n{rows.to_markdown(floatfmt='.3f')}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    site = Site.open(parser.parse_args().site)
    visits = Lake(site).features(FEATURES)
    known = with_codes(site, lesson(visits, visits["as_of"].iloc[0]))

    started = time.perf_counter()
    result = race(known, Place(site.timezone, site.settings.site.country))
    print(f"The race on {len(known):,} boxes took {time.perf_counter() - started:.0f} s.")
    for metric in ("mae", "gain_from_text"):
        own = result.scores[result.scores["metric"] == metric]
        show(metric, own.pivot(index="method", columns="target", values="value"))
    served = result.scores[result.scores["is_served"]]
    show("The served method", served.pivot(index="metric", columns="target", values="value"))

    rows = pd.concat([on_entering(known, state) for state in STATES], ignore_index=True)
    rows = rows.sample(BOXES, replace=len(rows) < BOXES, random_state=0)
    rows = rows.sort_values("in_at", ignore_index=True)
    history, fit = pickups(known), result.final
    own = [(pair, with_owners(rows[rows["state"] == state])) for state, pair in fit.pairs.items()]
    designs = [(s.trees, s.inputs(each, history)[1]) for (s, _), each in own if s.trees is not None]
    frames = [(r.trees, r.inputs(each)) for (_, r), each in own]
    texts = [
        (trees, frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str")))
        for trees, frame in frames
    ]
    contenders = {
        "Quayline: features, curves, quantiles, free time": lambda: fit.forecast(rows, history),
        "bare predict of the same trees": lambda: [t.predict(x) for t, x in designs],
        "bare predict of the regression, on text": lambda: [t.predict(x) for t, x in texts],
        "bare predict of the regression, on categories": lambda: [t.predict(x) for t, x in frames],
        "SHAP reasons, for a tenth of the boxes": lambda: fit.explain(rows[::10], history),
    }
    seconds = {
        name: min(timeit.repeat(run, number=1, repeat=5)) for name, run in contenders.items()
    }
    show(f"Scoring {BOXES:,} boxes, best of five", pd.Series(seconds).to_frame("seconds"))


if __name__ == "__main__":
    main()
