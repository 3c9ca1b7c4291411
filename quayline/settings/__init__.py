"""What quayline.toml may say, and the errors for what it may not."""

import tomllib
from datetime import date, time
from difflib import get_close_matches
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, Field, SecretStr, ValidationError, model_validator

from quayline.errors import QuaylineError
from quayline.feeds import FEEDS
from quayline.settings.ais import AisSettings
from quayline.settings.cluster import ClusterSettings
from quayline.settings.coding import CodingSettings
from quayline.settings.crane import CraneSettings
from quayline.settings.dwell import DwellSettings
from quayline.settings.edi import EdiSettings
from quayline.settings.handling import HandlingSettings
from quayline.settings.navigation import NavigationSettings
from quayline.settings.port import PortSettings
from quayline.settings.rail import RailSettings
from quayline.settings.section import Section, check_names
from quayline.settings.stale_after_hours import StaleAfterHours
from quayline.settings.yard import YardSettings


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        cities = [z for z in available_timezones() if name.lower() in z.lower().split("/")]
        near = cities or get_close_matches(name, available_timezones(), cutoff=0.85)
        advice = f"Did you mean {near[0]!r}?" if near else 'Use a tz name such as "Europe/Berlin".'
        raise ValueError(f"unknown time zone {name!r}. {advice}") from None
    return name


def _country(code: str) -> str:
    if len(code) != 2 or not code.isalpha():
        raise ValueError(f'{code!r} is not a two-letter country code such as "KR".')
    return code.upper()


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f'unknown encoding {name!r}. Try "cp1252", "cp949" or "utf-16".') from None
    return name


def _web_address(address: SecretStr) -> SecretStr:
    if not address.get_secret_value().startswith(("http://", "https://")):
        raise ValueError("it must start with https:// or http://.")
    return address


Zone = Annotated[str, AfterValidator(_zone)]
DateOrder = Literal["dmy", "mdy", "ymd"]


class SiteSettings(Section, frozen=True):
    name: str = "Port"
    timezone: Zone = "UTC"
    country: Annotated[str, AfterValidator(_country)] | None = None
    unlocode: str | None = None
    history_starts: date | None = None
    nightly_at: time = time(3, 30)
    mlflow_port: int = Field(5000, ge=1, le=65535)
    webhook: Annotated[SecretStr, AfterValidator(_web_address)] | None = None
    keep_days: int = Field(90, ge=1, le=36_500)
    simulated: bool = False


class Layout(Section, frozen=True):
    """How to read the files of one feed whose names match ``files``."""

    files: str = "*"
    encoding: Annotated[str, AfterValidator(_encoding)] = "utf-8-sig"
    timezone: Zone | None = None
    date_order: DateOrder | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    columns: dict[str, str] = {}
    select: str | None = None

    @model_validator(mode="after")
    def _refuse_what_cannot_apply(self) -> Self:
        if self.files.startswith(("inbox/", "/")):
            raise ValueError('`files` is a pattern within the feed\'s folder, such as "*.csv".')
        if self.columns and self.select:
            raise ValueError("give `columns` or `select`, not both.")
        return self


class Settings(Section, frozen=True):
    site: SiteSettings = SiteSettings()
    feeds: dict[str, list[Layout]] = {}
    withdrawn: dict[str, list[int]] = {}
    cluster: ClusterSettings | None = None
    handling: HandlingSettings = HandlingSettings()
    edi: EdiSettings = EdiSettings()
    coding: CodingSettings = CodingSettings()
    dwell: DwellSettings = DwellSettings()
    yard: YardSettings = YardSettings()
    ais: AisSettings = AisSettings()
    navigation: NavigationSettings = NavigationSettings()
    rail: RailSettings = RailSettings()
    crane: CraneSettings = CraneSettings()
    port: PortSettings = PortSettings()
    stale_after_hours: StaleAfterHours = StaleAfterHours()

    @model_validator(mode="before")
    @classmethod
    def _refuse_misplaced_keys(cls, given: Any) -> Any:
        homes: dict[str, list[str]] = {}
        for title, field in cls.model_fields.items():
            for key in getattr(field.annotation, "model_fields", ()):
                homes.setdefault(key, []).append(title)
        for title, section in given.items():
            for key in section if isinstance(section, dict) else [title]:
                is_feed = title in ("feeds", "withdrawn") and key in FEEDS
                if title not in homes.get(key, [title]) and not is_feed:
                    places = " or ".join(f"[{home}]" for home in homes[key])
                    raise ValueError(f"{key!r} belongs under {places}.")
        return given

    @model_validator(mode="after")
    def _name_real_feeds_and_columns(self) -> Self:
        check_names("feed", [*self.feeds, *self.withdrawn], FEEDS)
        for feed, layouts in self.feeds.items():
            for layout in layouts:
                ours = FEEDS[feed].column_names
                for name, heading in layout.columns.items():
                    if name not in ours and heading in ours:
                        raise ValueError(f'`columns` takes our name first: {heading} = "{name}".')
                check_names(f"{feed} column", layout.columns, ours)
        return self

    def layout(self, feed: str, file: str) -> Layout:
        """Return the first layout that matches a file's name or its path within the inbox."""
        names = (file.lower(), PurePosixPath(file).name.lower())
        for layout in self.feeds.get(feed, []):
            if any(fnmatchcase(name, layout.files.lower()) for name in names):
                break
        else:
            layout = Layout()
        zone = layout.timezone or FEEDS[feed].timezone or self.site.timezone
        return layout.model_copy(update={"timezone": zone})


DOMAIN_SECTIONS = [
    title
    for title in Settings.model_fields
    if title not in ("site", "feeds", "withdrawn", "cluster")
]


def template() -> str:
    """Return the commented settings of a new site, with $name, $timezone and $country to fill."""
    parts = [import_module(f"{__name__}.{title}").TEMPLATE for title in DOMAIN_SECTIONS]
    head = Path(__file__).with_name("site.toml").read_text(encoding="utf-8")
    return "\n".join(filter(None, [head, *parts]))


def load_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise QuaylineError(f"{path}: save this file as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise QuaylineError(f"{path} is not valid TOML: {error}") from None
    except ValidationError as error:
        raise QuaylineError("\n".join(f"{path}: {line}" for line in explain(error))) from None


def explain(error: ValidationError) -> list[str]:
    """Return a line for each problem, led by the setting's dotted name."""
    lines = []
    for problem in error.errors():
        where = ".".join(part for part in problem["loc"] if isinstance(part, str))
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "list_type" and where.startswith("feeds."):
            message = f"write its heading with double brackets, as [[{where}]]."
        lines.append(f"{where}: {message}" if where else message)
    return lines
