import json

import pandas as pd
import pytest
import shapely

from quayline.errors import QuaylineError
from quayline.navigation.zones_file import read_zones, write_proposal

SQUARE = shapely.box(129, 35, 129.01, 35.01)


def collection(shape=SQUARE, **properties):
    geometry = shape and shapely.geometry.mapping(shape)
    return json.dumps({"features": [{"properties": properties, "geometry": geometry}]})


def test_zones_are_read_as_a_map_editor_saves_them(tmp_path):
    crossed = shapely.Polygon([(0, 0, 5), (1, 1, 5), (1, 0, 5), (0, 1, 5)])
    path = tmp_path / "zones.geojson"
    path.write_text(collection(crossed, Kind=" Berth", NAME=7), encoding="utf-8-sig")

    [zone] = read_zones(path).itertuples()

    assert (zone.name, zone.kind, zone.geometry.area) == ("7", "berth", 0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "must be a GeoJSON FeatureCollection"),
        (collection(kind="birth"), "feature 1: unknown kind 'birth'. Did you mean 'berth'"),
        (collection(name="B1"), 'needs the property "kind"'),
        (collection(None, kind="berth"), "no GeoJSON feature with a geometry"),
        (collection(shapely.Point(129, 35), kind="berth"), "this Point has no area"),
        (collection(shapely.box(35, 129, 36, 130), kind="port"), "longitude, then latitude"),
    ],
)
def test_a_bad_zones_file_is_refused_with_its_cause(tmp_path, text, message):
    path = tmp_path / "zones.geojson"
    path.write_text(text)

    with pytest.raises(QuaylineError, match=message):
        read_zones(path)


def test_a_proposal_is_a_zones_file_and_is_never_written_over_once_edited(tmp_path):
    path = tmp_path / "zones.proposed.geojson"
    zones = pd.DataFrame({"name": ["berth 1"], "kind": "berth", "outline": SQUARE.wkt})

    assert write_proposal(path, zones) and write_proposal(path, zones.assign(name="berth 2"))
    assert read_zones(path)["name"].tolist() == ["berth 2"]
    path.write_text(path.read_text().replace("berth 2", "North quay"))

    assert not write_proposal(path, zones)
    assert read_zones(path)["name"].tolist() == ["North quay"]
