"""A site's zones.geojson, and the proposal that is written when it has none."""

import hashlib
import json
from pathlib import Path
from typing import Any

import pandas as pd
import shapely

from models.navigation.zones import COLUMNS, KINDS, LIMIT
from quayline.errors import QuaylineError, suggest
from quayline.files import replacing

ZONES_FILE, PROPOSAL_FILE = "zones.geojson", "zones.proposed.geojson"
_LIMIT_WORDS = ("port_limit", "port limit", "limit")


def read_zones(path: Path) -> pd.DataFrame:
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise QuaylineError(f"{path}: save this file as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise QuaylineError(f"{path} is not valid JSON: {error}") from None
    features = content.get("features") if isinstance(content, dict) else None
    if not features or not isinstance(features, list):
        raise QuaylineError(
            f"{path} must be a GeoJSON FeatureCollection with a polygon for each zone. "
            "Without the file, zones are proposed from where ships stop."
        )
    zones = []
    for number, feature in enumerate(features, start=1):
        try:
            zones.append(_zone(feature, number))
        except ValueError as error:
            raise QuaylineError(f"{path}, feature {number}: {error}") from None
    return pd.DataFrame(zones, columns=COLUMNS)


def _zone(feature: Any, number: int) -> tuple[str, str, shapely.Geometry]:
    try:
        shape = shapely.force_2d(shapely.geometry.shape(feature["geometry"]))
        given = {key.lower(): value for key, value in (feature.get("properties") or {}).items()}
    except (AttributeError, LookupError, TypeError, ValueError, shapely.errors.ShapelyError):
        raise ValueError("it is no GeoJSON feature with a geometry.") from None
    kind = str(given.get("kind") or "").strip().lower()
    kind = LIMIT if kind in _LIMIT_WORDS else kind
    if kind not in KINDS:
        problem = f"unknown kind {kind!r}." if kind else 'it needs the property "kind".'
        raise ValueError(f"{problem} {suggest(kind, KINDS)}")
    # Outlines that are drawn by hand often cross themselves.
    area = shapely.make_valid(shape, method="structure", keep_collapsed=False)
    if not area.area:
        raise ValueError(f"this {shape.geom_type} has no area. Draw the water that ships lie in.")
    if not shapely.box(-180, -90, 180, 90).covers(area):
        raise ValueError("coordinates must be longitude, then latitude, in degrees (EPSG:4326).")
    name = given.get("name")
    return f"{kind} {number}" if name in (None, "") else str(name), kind, area


def write_proposal(path: Path, zones: pd.DataFrame) -> bool:
    """Write ``name``, ``kind`` and ``outline``. Return false, and leave it, if it was edited."""
    features = [
        {
            "type": "Feature",
            "properties": {"kind": zone.kind, "name": zone.name},
            "geometry": shapely.geometry.mapping(shapely.from_wkt(zone.outline)),
        }
        for zone in zones.itertuples()
    ]
    text = _sealed((",\n".join(map(json.dumps, features)) + "\n]}\n").encode())
    earlier = path.read_bytes() if path.exists() else None
    if earlier is not None and earlier != _sealed(earlier.partition(b"\n")[2]):
        return False
    if earlier != text:
        with replacing(path) as draft:
            draft.write_bytes(text)
    return True


def _sealed(body: bytes) -> bytes:
    """Add a first line by which any later change to the file can be told."""
    seal = hashlib.sha256(body).hexdigest()[:16]
    return f'{{"type": "FeatureCollection", "proposal": "{seal}", "features": [\n'.encode() + body
