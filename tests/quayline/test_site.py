import re
from pathlib import Path

import pytest

from quayline.errors import QuaylineError
from quayline.settings import Settings
from quayline.site import SETTINGS_FILE, Site
from tests.support import configure


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('timzone = "UTC"', "site: unknown setting 'timzone'. Did you mean 'timezone'"),
        ("[handlng]", "Did you mean 'handling'"),
        ("[handling]\nseeds = 0", "handling.seeds: .*greater than or equal to 1"),
        ("[[feeds.vessel_call]]", "Did you mean 'vessel_calls'"),
        ('[feeds.vessel_calls]\nfiles = "*"', r"\[\[feeds.vessel_calls\]\]"),
        ('[[feeds.vessel_calls]]\ncolumns = { berth_at = "A" }', "Did you mean 'berthed_at'"),
        ('[[feeds.vessel_calls]]\ntimezone = "Seoul"', "Did you mean 'Asia/Seoul'"),
        ('[[feeds.vessel_calls]]\nencoding = "hex"', "unknown encoding"),
        ("seeds = 2", r"belongs under \[handling\]"),
        ('[[feeds.vessel_calls]]\ncolumns = { ATB = "berthed_at" }', 'berthed_at = "ATB"'),
        ('[[feeds.vessel_calls]]\nfiles = "inbox/vessel_calls/*"', "within the feed's folder"),
        ('country = "Korea"', "two-letter"),
        ("name = Busan", "not valid TOML.*line 3"),
    ],
)
def test_a_wrong_setting_names_the_file_and_the_fix(site, text, message):
    with pytest.raises(QuaylineError, match=f"{SETTINGS_FILE}.*{message}"):
        configure(site, text)


def test_the_templates_examples_are_valid_and_its_defaults_are_the_real_ones(site):
    path = site.root / SETTINGS_FILE
    path.write_text(re.sub(r"(?m)^# (\[|\w+ = )", r"\1", path.read_text()))
    settings = Site.open(site.root).settings
    assert len(settings.feeds["vessel_calls"]) == 2
    assert settings.handling == Settings().handling
    assert settings.site.nightly_at == Settings().site.nightly_at


def test_the_settings_in_the_docs_are_valid(site):
    page = (Path(__file__).parents[2] / "docs" / "feeds.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    settings = configure(site, "\n".join(examples)).settings
    assert settings.layout("vessel_calls", "schedule_1.xlsx").columns["berthed_at"] == "ATB"
    assert settings.layout("vessel_calls", "busan_1.xlsx").select


def test_the_first_layout_that_matches_a_file_applies(site):
    layouts = """
        [[feeds.vessel_calls]]
        files = "Plan*"
        timezone = "UTC"
        [[feeds.vessel_calls]]
        decimal = ","
    """
    settings = configure(site, layouts).settings
    plan, other = (settings.layout("vessel_calls", name) for name in ("2026/plan_1.csv", "log.csv"))
    assert (plan.timezone, plan.decimal) == ("UTC", None)
    assert (other.timezone, other.decimal) == ("Asia/Seoul", ",")


def test_a_site_is_not_made_twice(site):
    with pytest.raises(QuaylineError, match="a site already"):
        Site.create(site.root)


def test_a_site_from_a_later_release_is_refused(site):
    (site.store / "format.json").write_text('{"version": 999}')
    with pytest.raises(QuaylineError, match="Upgrade"):
        Site.open(site.root)
