"""Reading the forecasts that a chance rests on, and storing the chances."""

import pandas as pd

from quayline.datasets import BACKTESTS, ISSUED_FORECASTS
from quayline.datasets.port import CHANCE_OUTCOMES
from quayline.lake import Dataset, Lake, moment_part
from quayline.moment import Moment


def issued_now(lake: Lake, model: str, target: str, moment: Moment) -> pd.DataFrame:
    rows = lake.read(ISSUED_FORECASTS, [moment_part(model, moment.as_of)])
    return rows[rows["target"] == target]


def parts_until(lake: Lake, dataset: Dataset, name: str, moment: Moment) -> list[str]:
    """Return the parts that `moment_part` named for moments up to this one, oldest first."""
    return [part for part in lake.parts(dataset, name) if part <= moment_part(name, moment.as_of)]


def held_out(lake: Lake, model: str, target: str, moment: Moment) -> pd.DataFrame:
    """Return the backtest of the model's newest training up to the moment."""
    rows = lake.read(BACKTESTS, parts_until(lake, BACKTESTS, model, moment)[-1:])
    return rows[rows["target"] == target]


def store_outcomes(lake: Lake, event: str, source: str, rows: pd.DataFrame) -> None:
    lake.write(CHANCE_OUTCOMES, f"{event}-{source}", rows.assign(event=event, source=source))
