import os

import pytest
from hypothesis import HealthCheck, settings

from quayline.files import locked
from quayline.site import Site
from tests.support import quayline
from tests.watching import watched

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    max_examples=40,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def site(tmp_path):
    return Site.create(tmp_path / "port", timezone="Asia/Seoul", country="KR")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The simulated port, run once through the installed command. Copy it before any change."""
    home = tmp_path_factory.getbasetemp()
    # Each of xdist's workers has a folder of its own within the session's.
    home = (home.parent if "PYTEST_XDIST_WORKER" in os.environ else home) / "demo"
    with locked(home / "lock"):
        if not (home / "passed").exists():
            assert not (home / "demo-site").exists(), "The demo failed in another worker."
            (home / "models.py").write_text("raise SystemExit('this hid our package')")
            done = quayline("demo", "--years", 0.3, cwd=home, env=watched(home / "watch.log"))
            assert (done.returncode, done.stderr) == (0, "")
            assert "on simulated data" in done.stdout
            (home / "passed").touch()
    return Site.open(home / "demo-site")
