import pytest
from hypothesis import HealthCheck, settings

from quayline.site import Site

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
