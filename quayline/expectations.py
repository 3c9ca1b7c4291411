"""Great Expectations suites: is what arrived plausible?

The reader has rejected what is impossible. These catch a file that is wrong as a whole, such as
minutes given as hours or two columns swapped, and only warn.
"""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from quayline.datasets import raw
from quayline.digests import digest
from quayline.feeds.declaration import Feed
from quayline.files import replacing
from quayline.key_drift import days_moved
from quayline.lake import Lake
from quayline.ledger import Delivery, Ledger
from quayline.site import Site

MOSTLY = 0.97
# A file that is wrong as a whole shows it in its first rows.
MOST_ROWS_JUDGED = 1_000_000
# Berth plans repeat a call as it is revised; a key that is no key repeats far more.
LEAST_DISTINCT_SHARE = 0.5
KEYS_ARE_DISTINCT = "keys_are_distinct"
DAYS_MOVED = "days_moved"


@dataclass(frozen=True)
class Verdict:
    name: str
    passed: bool
    finding: str


@dataclass(frozen=True)
class _Range:
    low: float
    high: float
    mostly: float = MOSTLY
    advice: str = ""


def _usual_ranges(feed: Feed) -> dict[str, _Range]:
    ranges = {own.name: _Range(*own.usual) for own in feed.columns if own.usual}
    ranges |= {own.name: _Range(*own.usual) for own in feed.intervals}
    if feed.steady_time:
        advice = (
            f" This is how far {feed.steady_time} differs between rows of one key. If ids are "
            "reused, later rows hide earlier ones: make the id unique with `select`."
        )
        ranges[DAYS_MOVED] = _Range(0, 14, 0.99, advice)
    return ranges


def describe_suite(feed: Feed) -> dict[str, str]:
    """Return each expectation's name and what it expects, without loading the library."""
    distinct = f"Expects at least {LEAST_DISTINCT_SHARE:.0%} of keys to be distinct."
    return ({KEYS_ARE_DISTINCT: distinct} if feed.key else {}) | {
        f"{name}_is_usual": f"Expects {usual.mostly:.0%} of {name} to lie between {usual.low:g} "
        f"and {usual.high:,g}.{usual.advice}"
        for name, usual in _usual_ranges(feed).items()
    }


def check_latest(site: Site, feed: Feed) -> list[Verdict]:
    """Judge the deliveries read last. The verdicts stand until any is read or withdrawn."""
    loaded = [delivery for delivery in Ledger(site, feed.name).deliveries if delivery.is_loaded]
    newest = max((delivery.read_at for delivery in loaded), default=None)
    batch = [delivery for delivery in loaded if delivery.read_at == newest]
    subject = digest(describe_suite(feed), newest, [delivery.delivery for delivery in loaded])
    cache = site.work / "expectations" / f"{feed.name}.json"
    if cache.exists() and (kept := json.loads(cache.read_text()))["digest"] == subject:
        return [Verdict(**verdict) for verdict in kept["verdicts"]]

    verdicts = _validate(_measures(Lake(site), feed, batch, loaded), feed)
    with replacing(cache) as draft:
        draft.write_text(json.dumps({"digest": subject, "verdicts": list(map(asdict, verdicts))}))
    return verdicts


def _measures(
    lake: Lake, feed: Feed, batch: list[Delivery], loaded: list[Delivery]
) -> dict[str, np.ndarray]:
    """Return the values that each expectation judges, or nothing if the batch has no rows."""
    ranged = [own.name for own in feed.columns if own.usual]
    times = [name for own in feed.intervals for name in (own.start, own.end)]
    needed = {"_delivery", *ranged, *times, feed.key and "_key", feed.steady_time}
    parts = dict.fromkeys(own.part for own in batch)
    rows = lake.head(raw(feed), parts, MOST_ROWS_JUDGED, list(filter(None, needed)))
    if any(own.is_small for own in batch):
        rows = rows[rows["_delivery"].isin([own.delivery for own in batch])]
    if rows.empty:
        return {}

    measures = {name: rows[name].to_numpy(float, na_value=np.nan) for name in ranged}
    for own in feed.intervals:
        measures[own.name] = (rows[own.end] - rows[own.start]).to_numpy() / np.timedelta64(1, "h")
    if feed.key:
        keys = pa.chunked_array(rows["_key"]).combine_chunks().dictionary_encode()
        # A key that comes again in a later delivery is an update, not a repeat.
        numbers = rows["_delivery"].to_numpy() * len(rows) + keys.indices.to_numpy()
        measures[KEYS_ARE_DISTINCT] = numbers
        if feed.steady_time:
            is_whole = len(rows) == sum(own.rows_accepted for own in batch)
            others = [own for own in loaded if not is_whole or own.read_at != batch[0].read_at]
            measures[DAYS_MOVED] = days_moved(lake, feed, keys, rows[feed.steady_time], others)
    return measures


def _validate(measures: dict[str, np.ndarray], feed: Feed) -> list[Verdict]:
    if not measures:
        return [Verdict(name, True, "No rows.") for name in describe_suite(feed)]

    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("lake").add_dataframe_asset(feed.name)
    batches = asset.add_batch_definition_whole_dataframe("latest")

    # A frame for each, since the library copies all of a frame's columns for each of its metrics.
    def judge(values: np.ndarray, expectation: gx.expectations.Expectation) -> Any:
        batch = batches.get_batch({"dataframe": pd.DataFrame({"value": values}, copy=False)})
        return batch.validate(expectation, result_format="BASIC")

    verdicts = []
    if feed.key:
        distinct = gx.expectations.ExpectColumnProportionOfUniqueValuesToBeBetween(
            column="value", min_value=LEAST_DISTINCT_SHARE
        )
        outcome = judge(measures[KEYS_ARE_DISTINCT], distinct)
        finding = f"{outcome.result['observed_value']:.0%} are distinct."
        verdicts.append(Verdict(KEYS_ARE_DISTINCT, bool(outcome.success), finding))
    for name, usual in _usual_ranges(feed).items():
        between = gx.expectations.ExpectColumnValuesToBeBetween(
            column="value", min_value=usual.low, max_value=usual.high, mostly=usual.mostly
        )
        values = measures[name]
        # If the least and the greatest are usual then so are the million between them.
        outcome = judge(np.array([np.fmin.reduce(values), np.fmax.reduce(values)]), between)
        if outcome.result["unexpected_count"]:
            outcome = judge(values, between)
        finding = _finding(outcome.result, int(np.count_nonzero(~np.isnan(values))))
        verdicts.append(Verdict(f"{name}_is_usual", bool(outcome.success), finding))
    return verdicts


def _finding(result: dict, known: int) -> str:
    examples = ", ".join(f"{value:,.6g}" for value in result["partial_unexpected_list"][:3])
    finding = f"{result['unexpected_count']:,} of {known:,} values are unusual"
    return f"{finding}, such as {examples}." if examples else f"{finding}."
