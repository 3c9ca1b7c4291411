"""The datasets of navigation. All are derived, and quayline/navigation keeps them up to date."""

import pyarrow as pa

from quayline.datasets.types import FLAG, NUMBER, TEXT, TIME, WHOLE, schema
from quayline.lake import Dataset


def _derived(name: str, /, **types: pa.DataType) -> Dataset:
    return Dataset(name, schema(**types), is_kept=False)


_SINGLE, _CODE = pa.float32(), pa.int16()
_PLACE = {"latitude": NUMBER, "longitude": NUMBER}
_PERIOD = {"mmsi": WHOLE, "started_at": TIME, "ended_at": TIME}
_STOP = {
    **_PERIOD,
    **_PLACE,
    "spread_m": NUMBER,
    "swing_deg": NUMBER,
    "is_start_seen": FLAG,
    "is_end_seen": FLAG,
}

PORT_STAYS = _derived(
    "port_stays",
    **_STOP,
    port_call_id=TEXT,
    kind=TEXT,
    zone=TEXT,
    hours=NUMBER,
    is_in_port=FLAG,
    is_open=FLAG,
)

PORT_CALLS = _derived(
    "port_calls",
    port_call_id=TEXT,
    mmsi=WHOLE,
    state=TEXT,
    arrived_at=TIME,
    anchored_at=TIME,
    berthed_at=TIME,
    unberthed_at=TIME,
    departed_at=TIME,
    last_seen_at=TIME,
    anchorage=TEXT,
    berth=TEXT,
    anchor_hours=NUMBER,
    wait_hours=NUMBER,
    berth_hours=NUMBER,
    shifts=WHOLE,
    warning_times_unseen=FLAG,
)

PORT_ZONES = _derived("port_zones", name=TEXT, kind=TEXT, outline=TEXT, is_proposed=FLAG)

FLEET = _derived(
    "fleet",
    mmsi=WHOLE,
    imo=WHOLE,
    vessel_name=TEXT,
    length_m=NUMBER,
    reported_type=TEXT,
    emission_type=TEXT,
    emission_type_source=TEXT,
    teu_capacity=NUMBER,
    main_engine_kw=NUMBER,
    design_speed_knots=NUMBER,
    design_draught_m=NUMBER,
    built_year=WHOLE,
    fuel=TEXT,
    particulars=TEXT,
    not_estimated=TEXT,
)

EMISSIONS = _derived(
    "emissions",
    mmsi=WHOLE,
    hour_at=TIME,
    phase=TEXT,
    is_in_port=FLAG,
    minutes=WHOLE,
    **dict.fromkeys(("main_engine_kwh", "auxiliary_kwh", "boiler_kwh"), NUMBER),
    **dict.fromkeys(("fuel_kg", "co2_kg", "nox_kg", "so2_kg", "pm10_kg", "pm25_kg"), NUMBER),
    particulars=TEXT,
    not_estimated=TEXT,
)

VESSEL_STATES = _derived(
    "vessel_states",
    mmsi=WHOLE,
    minute_at=TIME,
    **_PLACE,
    speed_knots=_SINGLE,
    rotation=_SINGLE,
    pattern=TEXT,
    crbm_pattern=TEXT,
    reported_status=_CODE,
    inferred_status=_CODE,
    status_confidence=_SINGLE,
    is_status_contradicted=FLAG,
    model_version=WHOLE,
)

INFERRED_TYPES = _derived("inferred_types", mmsi=WHOLE, inferred_type=TEXT, type_confidence=NUMBER)
CALL_ROUTES = _derived("call_routes", port_call_id=TEXT, route=TEXT)
ROUTES = _derived("routes", route=TEXT, line=TEXT, width_m=NUMBER, model_version=WHOLE)

DATASETS = (
    PORT_STAYS,
    PORT_CALLS,
    PORT_ZONES,
    FLEET,
    EMISSIONS,
    VESSEL_STATES,
    INFERRED_TYPES,
    CALL_ROUTES,
    ROUTES,
)

# dbt reads none of these: they pass from one step to the next.
_SETTLED = dict.fromkeys(("settled_minutes", "anchored_minutes", "moored_minutes"), NUMBER)
SPELLS = _derived(
    "spells",
    **_PERIOD,
    **_PLACE,
    **_SETTLED,
    **{f"{end}_{axis}": NUMBER for end in ("first", "last") for axis in _PLACE},
    **dict.fromkeys(("heading_minutes", "heading_north", "heading_east"), NUMBER),
    settled_at=TIME,
    is_still=FLAG,
    sailed_m=NUMBER,
    scatter_m2=NUMBER,
)
STOPS = _derived("stops", **_STOP, **_SETTLED)
SIGHTINGS = _derived("sightings", **_PERIOD, is_stopped=FLAG, is_in_port=FLAG)
WAYPOINTS = _derived("waypoints", mmsi=WHOLE, minute_at=TIME, **_PLACE)
APPROACHES = _derived("approaches", port_call_id=TEXT, ended_at=TIME, **_PLACE)
