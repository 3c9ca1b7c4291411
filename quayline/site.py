"""The site: the one folder that holds a port's settings, data and models."""

import json
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Self

from pydantic import ValidationError

from quayline.errors import QuaylineError
from quayline.feeds import FEEDS
from quayline.files import replacing
from quayline.settings import Settings, SiteSettings, explain, load_settings, template

SETTINGS_FILE = "quayline.toml"

# The version of what lies under store/. Raising it needs a tested migration from every earlier one.
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Site:
    root: Path
    settings: Settings

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        """Read a site's settings. Nothing is written."""
        root = Path(folder).expanduser().resolve()
        if not (root / SETTINGS_FILE).is_file():
            raise QuaylineError(
                f"{root} is not a site: it has no {SETTINGS_FILE}. Make one with `quayline init`."
            )
        site = cls(root, load_settings(root / SETTINGS_FILE))
        if site._format_file.exists():
            version = json.loads(site._format_file.read_text())["version"]
            if version > FORMAT_VERSION:
                raise QuaylineError(
                    f"{root} is in site format {version}, and this Quayline reads up to "
                    f"{FORMAT_VERSION}. Upgrade Quayline."
                )
        return site

    @classmethod
    def create(
        cls, folder: Path, *, timezone: str = "UTC", country: str | None = None, text: str = ""
    ) -> Self:
        """Make an empty site, with ``text`` as its settings or else the commented template."""
        root = folder.expanduser().resolve()
        if (root / SETTINGS_FILE).exists():
            raise QuaylineError(f"{root} is a site already. Edit its {SETTINGS_FILE} instead.")
        if root.is_file():
            raise QuaylineError(f"{root} is a file. Name a folder for the site.")
        try:
            given = SiteSettings(name=root.name, timezone=timezone, country=country)
        except ValidationError as error:
            raise QuaylineError("\n".join(explain(error))) from None
        text = text or Template(template()).safe_substitute(
            name=json.dumps(given.name, ensure_ascii=False),
            timezone=given.timezone,
            country=f'country = "{given.country}"' if given.country else '# country = "KR"',
        )
        with replacing(root / SETTINGS_FILE) as draft:
            draft.write_text(text, encoding="utf-8")
        site = cls.open(root)
        site.make_folders()
        return site

    def make_folders(self) -> None:
        """Add whatever is missing, as in a hand-made site or after `.work/` was deleted."""
        for folder in (self.work, *(self.inbox / feed for feed in FEEDS)):
            folder.mkdir(parents=True, exist_ok=True)
        if not self._format_file.exists():
            with replacing(self._format_file) as draft:
                draft.write_text(json.dumps({"version": FORMAT_VERSION}))

    @property
    def timezone(self) -> str:
        return self.settings.site.timezone

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def store(self) -> Path:
        return self.root / "store"

    @property
    def work(self) -> Path:
        return self.root / ".work"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def report(self) -> Path:
        return self.root / "reports" / "index.html"

    @property
    def _format_file(self) -> Path:
        return self.store / "format.json"
