"""Fits the cranes whose samples have changed, and registers all cranes as one version."""

from collections.abc import Callable

import pandas as pd

from models.crane import fleet
from models.crane.evaluation import SERVED, Fit, fit_and_score
from quayline.crane.names import targets
from quayline.crane.plots import surfaces_png
from quayline.crane.samples import MODEL, Samples
from quayline.digests import digest
from quayline.moment import current_moment
from quayline.tracking import Tracking
from quayline.training import NO_DATA, Lesson, Trained, Training, learn


def train(
    samples: Samples, *, only_if_due: bool, report: Callable[[str], object] = lambda step: None
) -> tuple[Training, dict[str, Fit]]:
    """Return what happened, and the fits that were made anew."""
    site = samples.site
    if not samples.usable:
        lacking = Training("Not trained: no crane has samples that can be fitted.")
        return lacking if samples.shortages else NO_DATA, {}
    as_of, tracking = current_moment(site).as_of, Tracking(site)
    fresh: dict[str, Fit] = {}

    def fit() -> Trained:
        last = tracking.newest_by(MODEL, as_of) if only_if_due else None
        earlier = fleet.load(tracking.saved(MODEL, last.number)).fits if last else {}
        for crane, rows in samples.usable.items():
            if crane not in earlier or earlier[crane].digest != samples.digests[crane]:
                report(f"Fitting crane {crane} to {len(rows):,} samples.")
                fresh[crane] = fit_and_score(rows)
        fits = {crane: fresh.get(crane) or earlier[crane] for crane in samples.usable}
        return _trained(samples, fits)

    # As an option, any change in the samples is due at once: a new crane must not wait a week.
    outcomes = pd.DataFrame(samples.digests.items())
    total = sum(map(len, samples.usable.values()))
    lesson = Lesson(MODEL, as_of, as_of, {"samples": digest(samples.digests)}, outcomes, total)
    return learn(site, lesson, fit, only_if_due=only_if_due), fresh


def _trained(samples: Samples, fits: dict[str, Fit]) -> Trained:
    target_of = targets(fits)
    scores = pd.concat(
        [fit.scores.assign(target=target_of[crane]) for crane, fit in fits.items()],
        ignore_index=True,
    )
    plot = surfaces_png(
        {target_of[crane]: (fit.controller, samples.usable[crane]) for crane, fit in fits.items()},
        is_simulated=samples.site.settings.site.simulated,
    )
    served = scores.assign(is_served=scores["method"] == SERVED)
    return Trained({MODEL: fleet.Fleet(fits)}, served, pd.DataFrame(), plot)
