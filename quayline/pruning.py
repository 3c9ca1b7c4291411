"""Removing old model versions and what a killed run left behind.

Inputs, the code bank, issued forecasts and scores are never touched.
"""

import shutil
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import pandas as pd

from quayline.datasets import BACKTESTS
from quayline.files import DRAFTS
from quayline.lake import Lake, moment_part
from quayline.site import Site
from quayline.tracking import CUTOFF_TAG, PINNED_TAG, Tracking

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
    if not tracking.exists:
        return 0
    limit = (now - timedelta(days=site.settings.site.keep_days)).timestamp() * 1000
    removed = 0
    for model in tracking.client.search_registered_models():
        versions = tracking.versions(model.name)
        # The last of each month stays, so that any past moment can still be replayed.
        monthly = {f"{v.cutoff.tz_convert(site.timezone):%Y-%m}": v for v in versions}
        kept = {v.number for v in [*monthly.values(), *versions[-NEWEST_VERSIONS_KEPT:]]}
        kept |= {v.number for v in versions if PINNED_TAG in v.tags}
        kept |= set(map(int, model.aliases.values()))
        for version in tracking.client.search_model_versions(f"name = '{model.name}'"):
            is_old = version.creation_timestamp < limit and int(version.version) not in kept
            if is_old and _remove(tracking, version):
                removed += 1
    return removed


def _files(tracking: Tracking, version: Any) -> str:
    return tracking.client.get_model_version_download_uri(version.name, version.version)


def _remove(tracking: Tracking, version: Any) -> bool:
    """Remove a version, unless a person registered it, or a copy that shares its files."""
    client, name = tracking.client, version.name
    location = _files(tracking, version)
    home = f"{tracking.artifacts_uri}/"
    is_ours = (
        location.startswith(home) and client.get_logged_model(location.split("/")[-2]).name == name
    )
    users = [v for v in client.search_model_versions() if _files(tracking, v) == location]
    if not is_ours or len(users) > 1:
        return False
    folder = Path(url2pathname(urlparse(location).path)).parent
    client.delete_model_version(name, version.version)
    client.delete_logged_model(folder.name)
    shutil.rmtree(folder, ignore_errors=True)
    if CUTOFF_TAG in version.tags:
        cutoff = pd.Timestamp(version.tags[CUTOFF_TAG])
        if all(other.cutoff != cutoff for other in tracking.versions(name)):
            Lake(tracking.site).remove(BACKTESTS, moment_part(name, cutoff))
    return True
