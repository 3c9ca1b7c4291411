"""What quayline.toml may say, and the errors for what it may not."""

import tomllib
from collections.abc import Iterable
from datetime import date, time
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from quayline.errors import QuaylineError, suggest
from quayline.feeds import FEEDS


def _check_names(kind: str, given: Iterable[str], known: Iterable[str]) -> None:
    for name in given:
        if name not in known:
            raise ValueError(f"unknown {kind} {name!r}. {suggest(name, known)}")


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


Zone = Annotated[str, AfterValidator(_zone)]
DateOrder = Literal["dmy", "mdy", "ymd"]


class Section(BaseModel, frozen=True):
    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            _check_names("setting", given, cls.model_fields)
        return given


class SiteSettings(Section, frozen=True):
    name: str = "Port"
    timezone: Zone = "UTC"
    country: Annotated[str, AfterValidator(_country)] | None = None
    unlocode: str | None = None
    history_starts: date | None = None
    nightly_at: time = time(3, 30)
    mlflow_port: int = Field(5000, ge=1, le=65535)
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


class HandlingSettings(Section, frozen=True):
    seeds: int = Field(3, ge=1, le=100)
    paper_rivals: bool = False
    trust_planned_departures: bool = False
    plan_lost_after_days: float = Field(7, gt=0, le=365)
    stay_lost_after_days: float = Field(14, gt=0, le=365)


class Settings(Section, frozen=True):
    site: SiteSettings = SiteSettings()
    feeds: dict[str, list[Layout]] = {}
    withdrawn: dict[str, list[int]] = {}
    handling: HandlingSettings = HandlingSettings()

    @model_validator(mode="before")
    @classmethod
    def _refuse_misplaced_keys(cls, given: Any) -> Any:
        homes = {
            key: title
            for title, field in cls.model_fields.items()
            for key in getattr(field.annotation, "model_fields", ())
        }
        for title, section in given.items():
            for key in section if isinstance(section, dict) else [title]:
                if homes.get(key, title) != title:
                    raise ValueError(f"{key!r} belongs under [{homes[key]}].")
        return given

    @model_validator(mode="after")
    def _name_real_feeds_and_columns(self) -> Self:
        _check_names("feed", [*self.feeds, *self.withdrawn], FEEDS)
        for feed, layouts in self.feeds.items():
            for layout in layouts:
                ours = FEEDS[feed].column_names
                for name, heading in layout.columns.items():
                    if name not in ours and heading in ours:
                        raise ValueError(f'`columns` takes our name first: {heading} = "{name}".')
                _check_names(f"{feed} column", layout.columns, ours)
        return self

    def layout(self, feed: str, file: str) -> Layout:
        """Return the first layout that matches a file's name or its path within the inbox."""
        names = (file.lower(), PurePosixPath(file).name.lower())
        for layout in self.feeds.get(feed, []):
            if any(fnmatchcase(name, layout.files.lower()) for name in names):
                break
        else:
            layout = Layout()
        return layout.model_copy(update={"timezone": layout.timezone or self.site.timezone})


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
