"""What holds for every model of the demo port: it can be rolled back, and it can be served."""

import json
import shutil
from pkgutil import resolve_name

import pandas as pd
import pytest

from benchmarks.serving import documented_requests
from models.catalog import load_served
from quayline import dwell, rail
from quayline.crane.designs import publish_designs
from quayline.crane.samples import read_samples
from quayline.datasets.dwell import CURVE_PERIODS, DWELL_CURVES
from quayline.datasets.navigation import VESSEL_STATES
from quayline.lake import Lake
from quayline.moment import current_moment
from quayline.navigation.parts import read
from quayline.navigation.states import update_states
from quayline.scoring import issue
from quayline.site import Site
from quayline.tracking import Tracking
from quayline.training import Lesson, Trained, learn

REQUESTS = documented_requests()


def forecasts(site, name):
    problem = load_served(Tracking(site).saved(name, 1)).forecaster.problem
    return issue(site, problem).forecasts["model_version"]


def estimates(site, name):
    for path in site.store.glob(f"lake/issued_forecasts/{name}-*"):
        path.unlink()
    return rail.estimate_incidents(site).forecasts["model_version"]


def curves(site, name):
    dwell.write_curves(site)
    made = Lake(site).read(DWELL_CURVES, CURVE_PERIODS, ["model_version"])
    return pd.concat([made, dwell.issue(site).forecasts])["model_version"]


def states(site, name):
    update_states(site, current_moment(site).as_of)
    return read(site, VESSEL_STATES)["model_version"]


def tables(site, name):
    publish_designs(read_samples(site), only_if_due=True)
    return pd.concat(map(pd.read_csv, site.root.glob("exports/crane/*.csv")))["model_version"]


USES = {
    "handling": (forecasts, "models.catalog:load_served"),
    "rail": (forecasts, "models.catalog:load_served"),
    "rail_incidents": (estimates, "models.catalog:load_served"),
    "dwell": (curves, "models.dwell.served:load"),
    "crane": (tables, "models.crane.fleet:load"),
    "navigation": (states, "models.navigation.model:Navigator.load"),
}


@pytest.fixture(scope="module")
def copy(demo, tmp_path_factory):
    unneeded = shutil.ignore_patterns("inbox", "dbt", "dagster", "*.duckdb")
    home = tmp_path_factory.mktemp("registered") / "port"
    site = Site.open(shutil.copytree(demo.root, home, ignore=unneeded))
    few_days = {"navigation": site.settings.navigation.model_copy(update={"state_days": 2})}
    return Site(site.root, site.settings.model_copy(update=few_days))


def train_again(site, name, loader):
    """Register the first version's files once more, as a training would its own."""
    tracking, now = Tracking(site), current_moment(site).as_of
    first = tracking.saved(name, 1)

    class Again:
        def __getattr__(self, attribute):
            return getattr(resolve_name(loader)(first), attribute)

        def save(self, folder):
            shutil.copytree(first, folder, dirs_exist_ok=True)

    scores = pd.DataFrame(
        [{"target": "t", "method": "m", "metric": "mae", "value": 1.0, "n": 1, "is_served": True}]
    )
    lesson = Lesson(name, now, now, {"attempt": len(tracking.versions(name))}, scores, 1)
    trained = Trained({name: Again()}, scores, pd.DataFrame(), b"")
    return learn(site, lesson, lambda: trained, only_if_due=True).summary


@pytest.mark.parametrize("name", USES)
def test_moving_the_alias_rolls_a_model_back_until_it_is_released(copy, name):
    (use, loader), client = USES[name], Tracking(copy).client
    assert train_again(copy, name, loader) == "Version 2 is the champion."
    assert set(use(copy, name)) == {2}

    client.set_registered_model_alias(name, "champion", "1")
    assert "stays pinned" in train_again(copy, name, loader)
    assert set(use(copy, name)) == {1}

    client.delete_registered_model_alias(name, "champion")
    assert train_again(copy, name, loader) == "Version 4 is the champion."


def served(site, name):
    """Return a function that answers a request's body as MLflow's server does."""
    import mlflow
    from mlflow.pyfunc.scoring_server import invocations

    model = mlflow.pyfunc.load_model(Tracking(site).location(name, 1))

    def ask(body):
        schema = model.metadata.get_input_schema()
        reply = invocations(json.dumps(body), "application/json", model, schema)
        return json.loads(reply.response)["predictions"]

    return ask


def test_every_registered_model_answers_the_manuals_request(demo):
    names = Tracking(demo).registry()
    assert set(REQUESTS) == set(USES) <= set(names)
    for name in names:
        records = REQUESTS[max(filter(name.startswith, REQUESTS), key=len)]
        answers = served(demo, name)({"dataframe_records": records})
        assert len(answers) >= len(records)
        assert not pd.DataFrame(answers).isna().any(axis=None)


def test_a_request_means_the_same_in_each_of_mlflows_forms(demo):
    from mlflow.exceptions import MlflowException

    ask, [box] = served(demo, "dwell"), REQUESTS["dwell"]
    [plain] = ask({"dataframe_records": [box]})

    assert ask({"inputs": {name: [value] * 2 for name, value in box.items()}}) == [plain] * 2
    codes = [box | {"cargo_level_1": code} for code in (int(box["cargo_level_1"]), None)]
    assert ask({"dataframe_records": codes})[0] == plain
    for record, reason in (({"came": 1}, "Use in_at"), (box | {"carrier": ["A"]}, "not a list")):
        with pytest.raises(MlflowException, match=reason):
            ask({"dataframe_records": [record]})
