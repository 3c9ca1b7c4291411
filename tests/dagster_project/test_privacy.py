"""The demo runs every domain, watched and with a made-up key in its environment."""

from tests.watching import KEY, files_holding, noted


def test_a_whole_run_names_no_address_beyond_loopback(demo):
    log = demo.root.parent / "watch.log"
    assert "quayline" in noted(log, "process")
    assert noted(log, "outside") == set()


def test_the_key_is_in_no_log_no_runs_settings_and_nowhere_in_mlflow(demo):
    assert files_holding(demo.root, "champion")
    assert files_holding(demo.root, KEY) == []
