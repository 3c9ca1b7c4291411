"""Publishes the champion's surfaces, rules and sets, and a look-up table for each crane."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import pyarrow as pa

from models.crane import description, fleet
from models.crane.evaluation import Fit
from quayline.crane.names import targets
from quayline.crane.samples import MODEL, Samples
from quayline.datasets.crane import CRANE_RULES, CRANE_SETS, CRANE_SURFACE
from quayline.digests import digest
from quayline.files import replacing
from quayline.lake import Lake
from quayline.moment import current_moment
from quayline.output import write_csv
from quayline.registry import Version
from quayline.site import Site
from quayline.tracking import Tracking

EXPORTS = Path("exports/crane")
# A replay must not put a past table where a PLC engineer looks for the current one.
REPLAYED = EXPORTS / "replay"
PART = "champion"
# Of the power's range.
MOST_TABLE_ERROR = 0.05
_EXPORTED = ["speed_index", "angle_index", "speed", "angle", "power", "crane", "model_version"]


@dataclass(frozen=True)
class Designs:
    summary: str
    rules: pd.DataFrame
    warnings: list[str] = field(default_factory=list)


def publish_designs(samples: Samples, *, only_if_due: bool) -> Designs:
    site, lake, tracking = samples.site, Lake(samples.site), Tracking(samples.site)
    moment = current_moment(site)
    version = tracking.serving_at(MODEL, moment.as_of) if samples.usable else None
    folder = REPLAYED if moment.is_replay else EXPORTS
    note = site.work / "lake" / "crane_designs.json"
    made_from, known = json.loads(note.read_text()) if note.exists() else ("", [])
    if only_if_due and version and made_from == _made_from(samples, version, folder):
        return Designs("The look-up tables are up to date.", lake.read(CRANE_RULES, [PART]), known)

    fits = fleet.load(tracking.saved(MODEL, version.number)).fits if version else {}
    earlier_files = set(lake.read(CRANE_SURFACE, [PART], ["lookup_file"])["lookup_file"])
    surfaces, rules, sets, warnings = [], [], [], []
    for crane, target in targets(fits).items():
        fit, file = fits[crane], str(folder / f"{target}.csv")
        label = {"crane": crane, "model_version": version and version.number}
        surface = description.surface(fit.controller, site.settings.crane.table_points)
        surfaces.append(surface.assign(**label, target=target, lookup_file=file))
        rules.append(description.rules(fit.controller).assign(**label))
        sets.append(description.sets(fit.controller).assign(**label))
        _export(site, file, surfaces[-1])
        earlier_files.discard(file)
        doubts = _doubts(fit, surface, samples.usable.get(crane))
        warnings += [f"Crane {crane!r}: {doubt}" for doubt in doubts]
    # The table of a crane that has no fit any more must not pass for a current one.
    for file in earlier_files:
        if Path(file).is_relative_to(folder):
            (site.root / file).unlink(missing_ok=True)
    for dataset, own in ((CRANE_SURFACE, surfaces), (CRANE_RULES, rules), (CRANE_SETS, sets)):
        lake.write(dataset, PART, pd.concat(own or [pd.DataFrame()]))
    with replacing(note) as draft:
        draft.write_text(json.dumps([_made_from(samples, version, folder), warnings]))

    if not version:
        return Designs("No look-up tables: no crane is fitted.", pd.DataFrame())
    summary = f"{len(fits):,} look-up table(s) from version {version.number}, in {folder}/."
    return Designs(summary, pd.concat(rules), warnings)


def _made_from(samples: Samples, version: Version | None, folder: Path) -> str:
    """Return what, if it changed, calls for new tables. A deleted one is thus written again."""
    site, run = samples.site, version and version.run_id
    files = sorted(path.name for path in (site.root / folder).glob("*.csv"))
    settings = site.settings.crane.table_points, site.settings.site.simulated
    return digest(samples.digests, run, settings, str(folder), files)


def _export(site: Site, file: str, surface: pd.DataFrame) -> None:
    rows = surface[_EXPORTED].assign(is_simulated=site.settings.site.simulated)
    with replacing(site.root / file) as draft, draft.open("w", encoding="utf-8") as stream:
        write_csv(pa.Table.from_pandas(rows, preserve_index=False), stream)


def _doubts(fit: Fit, surface: pd.DataFrame, rows: pd.DataFrame | None) -> list[str]:
    doubts = []
    if wild := fit.score("wild_samples"):
        doubts.append(f"{wild:,.0f} sample(s) lie far beyond all the others, and were not used.")
    if (own := fit.score("mae")) >= (mean := fit.score("mae", "mean")):
        doubts.append(
            f"on samples left out, its rules miss by {own:.3g} and the plain mean by {mean:.3g}. "
            "Do not rely on its table between the samples."
        )
    error = 0 if rows is None else description.interpolation_error(fit.controller, surface, rows)
    if error > MOST_TABLE_ERROR:
        doubts.append(
            f"its look-up table strays from its rules by {error:.0%} of the power's range. Look "
            "for a wild speed or angle among its samples, or raise `table_points` under [crane]."
        )
    return doubts
