"""Sections as one HTML file, with its style, scripts and downloads inside it."""

import base64
import hashlib
import io
from collections.abc import Sequence
from datetime import date, datetime
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa

from quayline.output import write_csv
from quayline.report import words
from quayline.report.marts import Marts, within
from quayline.report.parts import Section, Table

PAGE = Path(__file__).parent / "page"
SCRIPTS = ("charts.js", "tracks.js", "map.js", "page.js")
SHOWN_ROWS = 100
SHOWN_BYTES = 20_000


def _wall_clock(at: date) -> str:
    """Plotly knows no time zones, so it is given what the site's clocks show."""
    return at.strftime("%Y-%m-%d %H:%M" if isinstance(at, datetime) else "%Y-%m-%d")


def _cell(value: Any, form: str | None, year: int) -> str:
    if value is None:
        return words.UNKNOWN
    if isinstance(value, datetime):
        return words.time(value) if value.year == year else f"{words.day(value)} {value:%H:%M}"
    if isinstance(value, date):
        return words.day(value)
    if isinstance(value, str):
        return value
    return words.number(value, form or (",.1f" if isinstance(value, float) else ",d"))


def _column(name: str, values: pa.ChunkedArray, form: str | None, year: int) -> dict[str, Any]:
    shown = values.to_pylist()
    cells = [_cell(value, form, year) for value in shown]
    is_number = pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
    # Only long text may wrap.
    kind = "number" if is_number else "long" if max(map(len, cells)) > 20 else "short"
    risks = [form == words.CHANCE and (value or 0) >= words.LIKELY for value in shown]
    return {"name": name, "kind": kind, "cells": cells, "risks": risks}


def _columns(table: Table, year: int) -> list[dict[str, Any]]:
    """Return the columns that have any value, with their first cells as text."""
    rows = within(table.excerpt.rows[:SHOWN_ROWS], SHOWN_BYTES)
    return [
        _column(name, values, table.formats.get(name), year)
        for name, values in zip(rows.column_names, rows.columns, strict=True)
        if values.null_count < len(values)
    ]


def _download(table: Table) -> str:
    text = io.StringIO()
    write_csv(table.excerpt.rows, text)
    # Without the byte order mark, Excel garbles names that are not ASCII.
    return "data:text/csv;base64," + base64.b64encode(text.getvalue().encode("utf-8-sig")).decode()


def _policy(scripts: Sequence[str]) -> str:
    """Let the browser run these very scripts, and fetch nothing."""
    digests = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; "
        "img-src data: blob:; base-uri 'none'; form-action 'none'"
    )


def render(marts: Marts, sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {
        "default": _wall_clock,
        "separators": (",", ":"),
        "ensure_ascii": False,
        "allow_nan": False,
    }
    environment.globals.update(
        words=words, download=_download, columns=lambda table: _columns(table, marts.as_of.year)
    )
    plotly = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    own = "\n".join((PAGE / name).read_text("utf-8") for name in SCRIPTS)
    scripts = [Path(str(plotly)).read_text("utf-8"), own]
    alerts = [(section, alert) for section in sections for alert in section.alerts]
    return environment.get_template("index.html").render(
        site=marts.site,
        feeds=marts.feeds,
        sections=sorted(sections, key=lambda section: section.is_empty),
        alerts=sorted(alerts, key=lambda found: not found[1].is_urgent),
        style=(PAGE / "report.css").read_text("utf-8"),
        scripts=scripts,
        policy=_policy(scripts),
    )
