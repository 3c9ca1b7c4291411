"""Great Expectations suites: is what arrived plausible?

The reader has rejected what is impossible. These catch a file that is wrong as a whole, such as
minutes given as hours or two columns swapped, and only warn.
"""

import hashlib
import json
from dataclasses import asdict, dataclass

import pandas as pd

from quayline.datasets import raw
from quayline.feeds.declaration import Feed
from quayline.files import replacing
from quayline.lake import Lake
from quayline.ledger import Ledger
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
    subject = repr((describe_suite(feed), newest, [delivery.delivery for delivery in loaded]))
    digest = hashlib.sha256(subject.encode()).hexdigest()
    cache = site.work / "expectations" / f"{feed.name}.json"
    if cache.exists() and (kept := json.loads(cache.read_text()))["digest"] == digest:
        return [Verdict(**verdict) for verdict in kept["verdicts"]]

    rows = Lake(site).head(raw(feed), dict.fromkeys(own.part for own in batch), MOST_ROWS_JUDGED)
    rows = rows[rows["_delivery"].isin([own.delivery for own in batch])]
    if time := feed.steady_time:
        every = Lake(site).read(raw(feed), [delivery.part for delivery in loaded], ["_key", time])
        times = every.groupby("_key", sort=False)[time]
        days = (times.max() - times.min()) / pd.Timedelta(days=1)
        rows[DAYS_MOVED] = days.reindex(rows["_key"]).to_numpy()
    verdicts = validate(rows, feed)
    with replacing(cache) as draft:
        draft.write_text(json.dumps({"digest": digest, "verdicts": list(map(asdict, verdicts))}))
    return verdicts


def validate(rows: pd.DataFrame, feed: Feed) -> list[Verdict]:
    if rows.empty:
        return [Verdict(name, True, "No rows.") for name in describe_suite(feed)]

    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    ranges = _usual_ranges(feed)
    hours = {i.name: (rows[i.end] - rows[i.start]) / pd.Timedelta(hours=1) for i in feed.intervals}
    frame = rows.assign(**hours)[list(ranges)].astype(float)

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    suite = context.suites.add(gx.ExpectationSuite(name=feed.name))
    if feed.key:
        # A key that comes again in a later delivery is an update, not a repeat.
        frame["key"] = rows.groupby(["_delivery", "_key"], sort=False).ngroup()
        suite.add_expectation(
            gx.expectations.ExpectColumnProportionOfUniqueValuesToBeBetween(
                column="key", min_value=LEAST_DISTINCT_SHARE, meta={"name": KEYS_ARE_DISTINCT}
            )
        )
    for name, usual in ranges.items():
        suite.add_expectation(
            gx.expectations.ExpectColumnValuesToBeBetween(
                column=name,
                min_value=usual.low,
                max_value=usual.high,
                mostly=usual.mostly,
                meta={"name": f"{name}_is_usual"},
            )
        )
    asset = context.data_sources.add_pandas("lake").add_dataframe_asset(feed.name)
    batch = asset.add_batch_definition_whole_dataframe("latest").get_batch({"dataframe": frame})
    return [
        Verdict(
            outcome.expectation_config.meta["name"], bool(outcome.success), _finding(outcome.result)
        )
        for outcome in batch.validate(suite).results
    ]


def _finding(result: dict) -> str:
    if "observed_value" in result:
        return f"{result['observed_value']:.0%} are distinct."
    known = result["element_count"] - result["missing_count"]
    examples = ", ".join(f"{value:,.6g}" for value in result["partial_unexpected_list"][:3])
    finding = f"{result['unexpected_count']:,} of {known:,} values are unusual"
    return f"{finding}, such as {examples}." if examples else f"{finding}."
