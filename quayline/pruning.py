"""Removing old model versions and what a killed run left behind.

Inputs, the code bank, issued forecasts and scores are never touched.
"""

import shutil
from datetime import datetime, timedelta

from quayline.datasets import BACKTESTS
from quayline.files import DRAFTS
from quayline.lake import Lake, moment_part
from quayline.registry import CUTOFF_TAG, PINNED_TAG, Version
from quayline.site import Site
from quayline.tracking import Tracking

NEWEST_VERSIONS_KEPT = 3
# A younger draft may belong to a writer that is still at work.
DRAFT_ABANDONED_AFTER = timedelta(days=1)


def prune_drafts(site: Site, now: datetime) -> int:
    drafts = [*site.root.glob(DRAFTS), *site.store.rglob(DRAFTS), *site.work.rglob(DRAFTS)]
    limit = (now - DRAFT_ABANDONED_AFTER).timestamp()
    abandoned = [path for path in drafts if path.is_file() and path.stat().st_mtime < limit]
    for path in abandoned:
        path.unlink(missing_ok=True)
    return len(abandoned)


def prune_versions(site: Site, now: datetime) -> int:
    tracking = Tracking(site)
    limit = (now - timedelta(days=site.settings.site.keep_days)).timestamp() * 1000
    removed = 0
    for name, model in tracking.registry().items():
        versions = model.versions
        # The last of each month stays, so that any past moment can still be replayed.
        monthly = {f"{v.cutoff.tz_convert(site.timezone):%Y-%m}": v for v in versions}
        kept = {v.number for v in [*monthly.values(), *versions[-NEWEST_VERSIONS_KEPT:]]}
        kept |= {v.number for v in versions if PINNED_TAG in v.tags}
        kept |= set(model.aliases.values())
        for version in model.every_version:
            is_old = version.created_ms < limit and version.number not in kept
            if is_old and _remove(tracking, name, version):
                removed += 1
    return removed


def _remove(tracking: Tracking, name: str, version: Version) -> bool:
    """Remove a version, unless a person registered it, or a copy that shares its files."""
    location = tracking.location(name, version.number)
    if not location.startswith(f"{tracking.artifacts_uri}/"):
        return False
    users = sum(
        tracking.location(other, each.number) == location
        for other, model in tracking.registry().items()
        for each in model.every_version
    )
    folder = tracking.folder_of(name, version.number).parent
    if users > 1 or tracking.client.get_logged_model(folder.name).name != name:
        return False
    tracking.client.delete_model_version(name, str(version.number))
    tracking.client.delete_logged_model(folder.name)
    shutil.rmtree(folder, ignore_errors=True)
    if CUTOFF_TAG in version.tags and all(
        other.cutoff != version.cutoff for other in tracking.versions(name)
    ):
        Lake(tracking.site).remove(BACKTESTS, moment_part(name, version.cutoff))
    return True
