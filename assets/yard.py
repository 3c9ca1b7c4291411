"""Yard stacking: the simulations, the advice and the outlook."""

from typing import Any

import dagster as dg

from assets.domain import Domain, Months
from assets.metadata import result
from assets.resources import Port
from quayline import yard
from quayline.datasets.yard import YARD_BACKTESTS, YARD_TUNING
from quayline.yard_summary import summarize_yard

INPUTS = ["yard_features", "dwell_curves"]
SHOWN: dict[str, Any] = {"group_name": "yard", "kinds": {"python", "parquet"}}


def _result(port: Port, done: yard.Done) -> dg.MaterializeResult:
    return result(port.site, done.summary, done.rows, is_idle=done is yard.NO_BOXES)


@dg.asset(deps=INPUTS, **SHOWN)
def yard_simulations(port: Port) -> dg.MaterializeResult:
    """Replays the dwell forecast's test period under each stacking strategy, when it is new."""
    return _result(port, yard.simulate(port.site))


@dg.asset(deps=[*INPUTS, "yard_position_features", yard_simulations], **SHOWN)
def stack_advice(port: Port) -> dg.MaterializeResult:
    """A departure class for each import box, and a slot for each that is arriving."""
    return _result(port, yard.advise(port.site))


@dg.asset(deps=[*INPUTS, yard_simulations], **SHOWN)
def yard_outlook(port: Port) -> dg.MaterializeResult:
    """Gate-outs and boxes in the yard on each of the next seven days, with a range."""
    return _result(port, yard.look_ahead(port.site))


def domain(months: Months) -> Domain:
    writers = {dataset.name: [yard_simulations] for dataset in (YARD_BACKTESTS, YARD_TUNING)}
    return Domain([yard_simulations, stack_advice, yard_outlook], writers, summarize_yard)
