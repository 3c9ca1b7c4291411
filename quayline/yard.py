"""The yard's input and output: dwell curves and visits in, simulations, advice and outlook out."""

import hashlib
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq

from models.dwell.curves import EDGES, given
from models.dwell.stays import HOUR
from models.yard import advice, outlook, simulation
from models.yard.clock import Clock
from models.yard.ground import Block, Plan, area_of
from models.yard.stays import Curves, usual_stays
from quayline.datasets.dwell import DWELL_CURVES
from quayline.datasets.yard import (
    STACK_ADVICE,
    YARD_BACKTESTS,
    YARD_OUTLOOK,
    YARD_SIMULATIONS,
    YARD_TUNING,
)
from quayline.lake import Lake
from quayline.moment import current_moment
from quayline.site import Site

# Raise it when the simulations would come out differently, and sites run them again.
REVISION = 3
PART = "latest"
UNTUNED_POLICY = "cautious"
BACKTEST_PERIODS = ("validation", "test")
# Forecasts made at one moment replace each other in this order.
STATES = ("announced", "IN", "CR", "CP")


@dataclass(frozen=True)
class Done:
    summary: str
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)


NO_BOXES = Done("No import boxes.")


def simulate(site: Site) -> Done:
    """Compare the strategies and backtest the outlook, unless what they rest on is unchanged."""
    lake = Lake(site)
    made_from, tuning = _fingerprint(site), lake.read(YARD_TUNING, [PART])
    if made_from in tuning["made_from"].array:
        summary = f"Unchanged. {tuning['summary'].iloc[0]}"
        return Done(summary, lake.read(YARD_SIMULATIONS, [PART]))
    for dataset in (YARD_TUNING, YARD_SIMULATIONS, YARD_BACKTESTS):
        lake.remove(dataset, PART)
    if not lake.features_file("yard_features").metadata.num_rows:
        return NO_BOXES
    visits, validation, test = backtest_inputs(site)
    if not all(len(period.served.at_arrival(visits)) for period in (validation, test)):
        return Done("No simulations: the dwell forecast has no backtest yet.")

    settings, clock = site.settings.yard, _clock(site)
    usual = usual_stays(visits, validation.served)
    backtests = outlook.backtest(visits, validation.served, test.served, usual, clock)
    lake.write(YARD_BACKTESTS, PART, backtests)
    rows = simulation.compare(
        visits,
        validation,
        test,
        usual,
        _plan(site),
        occupancies=sorted(set(settings.occupancies)),
        seeds=settings.seeds,
        next_run=clock.next_run,
    )
    if rows.empty:
        fewest = simulation.FEWEST_BOXES
        return Done(f"No simulations: each period of the dwell backtest needs {fewest} boxes.")
    rows = rows.assign(model_version=test.served.rows["model_version"].iloc[0])
    lake.write(YARD_SIMULATIONS, PART, rows)
    summary, policy = f"{len(rows):,} simulations.", simulation.policy_for_advice(rows)
    if policy == simulation.FALLBACK:
        summary += " The forecasts did not beat levelling, so the advice levels."
    chosen = {"made_from": made_from, "summary": summary, "policy": policy}
    lake.write(YARD_TUNING, PART, pd.DataFrame([chosen]))
    return Done(summary, rows)


def backtest_inputs(site: Site) -> tuple[pd.DataFrame, simulation.Period, simulation.Period]:
    """Return the visits, and the forecasts of the dwell model's validation and test periods."""
    lake = Lake(site)
    validation, test = (
        simulation.Period(_curves(lake, period), _curves(lake, period, "no_text"))
        for period in BACKTEST_PERIODS
    )
    return _visits(lake, pc.field("in_at").is_valid()), validation, test


def advise(site: Site) -> Done:
    """Give a class to each box that is here or announced, and a slot to each with no position."""
    lake, plan, now = Lake(site), _plan(site), current_moment(site).as_of
    boxes = _visits(lake, pc.field("state") != "OUT")
    if boxes.empty:
        lake.remove(STACK_ADVICE, PART)
        return NO_BOXES
    positions = lake.features("yard_position_features")
    names = {block.name.casefold(): block.name for block in plan.blocks}
    positions["block"] = positions["block"].map(lambda name: names.get(name.casefold(), name))
    curves = _current_curves(lake, now)
    tuned = next(iter(lake.read(YARD_TUNING, [PART])["policy"]), UNTUNED_POLICY)
    policy = tuned if len(curves) else simulation.FALLBACK
    rows = advice.advise(
        boxes,
        curves,
        positions,
        plan,
        simulation.our_rule(policy),
        class_hours=site.settings.yard.class_hours,
        now=now,
    ).assign(
        policy=policy,
        model_version=curves.rows["model_version"].max(),
    )
    lake.write(STACK_ADVICE, PART, rows)
    classes, slots = rows[["departure_class", "tier"]].count()
    sentences = [f"{len(rows):,} boxes: {classes:,} given a class and {slots:,} a slot."]
    if not classes:
        sentences.append("Classes wait for a dwell model.")
    if full := (rows["no_slot_reason"] == advice.NO_ROOM).sum():
        hint = "" if plan.blocks else " List [[yard.blocks]] to use ground that is empty now."
        sentences.append(f"{full:,} found no free slot.{hint}")
    for block, fault in advice.misdescribed(positions, plan).items():
        sentences.append(f"Block {block!r} gets no boxes: {fault}. Check [[yard.blocks]].")
    return Done(" ".join(sentences), rows)


def look_ahead(site: Site) -> Done:
    """Forecast the coming week's gate-outs and stock."""
    lake, now = Lake(site), current_moment(site).as_of
    is_recent = pc.field("out_at").is_null() | (pc.field("out_at") > now - outlook.LOOKS_BACK)
    visits = _visits(lake, pc.field("in_at").is_valid() & is_recent)
    lake.remove(YARD_OUTLOOK, PART)
    if visits.empty:
        return NO_BOXES
    curves = _current_curves(lake, now)
    if not len(curves):
        return Done("No outlook: no box has a dwell forecast.")
    here = curves.survival_of(visits[visits["out_at"].isna()])
    rows = outlook.Flows(visits, _clock(site)).expected(now, here)
    if rows.empty:
        return Done("No outlook: it needs a week of visits.")
    slots = site.settings.yard.slots
    rows = outlook.calibrated(rows, lake.read(YARD_BACKTESTS, [PART])).assign(slots=slots)
    lake.write(YARD_OUTLOOK, PART, rows)
    gate_outs = rows.loc[rows["measure"] == "gate_outs", "forecast"].sum()
    return Done(f"{gate_outs:,.0f} gate-outs expected in {outlook.DAYS} days.", rows)


def _plan(site: Site) -> Plan:
    settings = site.settings.yard
    blocks = [Block(b.name, b.holds, b.rows, b.bay_numbers, b.tiers) for b in settings.blocks]
    return Plan(blocks, within_bay=settings.restack_within == "bay")


def _clock(site: Site) -> Clock:
    return Clock(site.timezone, site.settings.site.nightly_at)


def _fingerprint(site: Site) -> str:
    settings = site.settings.yard.model_dump(exclude={"class_hours", "position_lost_after_days"})
    digest = hashlib.sha256(repr((REVISION, settings, _clock(site))).encode())
    for path in map(partial(Lake(site).path, DWELL_CURVES), BACKTEST_PERIODS):
        digest.update(path.read_bytes() if path.exists() else b"")
    return digest.hexdigest()


def _visits(lake: Lake, which: pc.Expression) -> pd.DataFrame:
    visits = lake.features_file("yard_features").read().filter(which).to_pandas()
    return visits.assign(area=area_of(visits))


def _current_curves(lake: Lake, now: pd.Timestamp) -> Curves:
    """Return the newest curves, brought up to now in case an earlier run made them."""
    curves = _curves(lake, "current").newest()
    spent = ((now - curves.rows["made_at"]) / HOUR).where(curves.rows["state"] != "announced", 0)
    return Curves(curves.rows, given(curves.survival, spent.to_numpy(float)))


def _curves(lake: Lake, period: str, variant: str = "served") -> Curves:
    path = lake.path(DWELL_CURVES, period)
    table = pq.ParquetFile(path).read() if path.exists() else DWELL_CURVES.schema.empty_table()
    table = table.filter(pc.field("variant") == variant)
    survival = pc.list_flatten(table["curve"]).to_numpy().reshape(-1, len(EDGES))
    rows = table.drop_columns("curve").to_pandas()
    order = np.argsort(pd.Index(STATES).get_indexer(rows["state"]), kind="stable")
    return Curves(rows, survival).take(order)
