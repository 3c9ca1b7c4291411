"""A tiny site after its first night, and what a second night should make of it."""

import shutil

import pytest

from quayline.site import Site
from tests.faults.nights import FIRST_NIGHT, SETTINGS, deliver_second_night, run
from tests.support import configure, drop, simulated_calls


@pytest.fixture(scope="session")
def first_night(tmp_path_factory):
    """A site with a warehouse, too few calls to train on, and the rest waiting in its inbox."""
    site = configure(Site.create(tmp_path_factory.mktemp("faults") / "port"), SETTINGS)
    drop(site, "first.csv", simulated_calls()[:FIRST_NIGHT].to_csv(index=False))
    done = run(site)
    assert done.returncode == 0, done.stderr
    deliver_second_night(site)
    return site


@pytest.fixture(scope="session")
def copy_of(tmp_path_factory):
    def copy(site):
        return Site.open(shutil.copytree(site.root, tmp_path_factory.mktemp("faults") / "port"))

    return copy


@pytest.fixture(scope="session")
def clean(first_night, copy_of):
    """The second night, with nothing in its way."""
    site = copy_of(first_night)
    done = run(site)
    assert done.returncode == 0, done.stderr
    return site
