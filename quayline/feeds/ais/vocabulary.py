"""The headings and words of published AIS tables, above all NOAA's and Denmark's."""

from quayline.feeds.cells import plain

# For a column that no heading names, the first of these that the table has.
HEADINGS = {
    "mmsi": ("userid", "sourcemmsi"),
    "reported_at": (
        "basedatetime", "timestamputc", "datetimeutc", "timeutc", "timestamp", "datetime",
        "msgtime", "tstamp", "epoch", "time",
    ),
    "latitude": ("lat",),
    "longitude": ("lon", "lng", "long"),
    "speed_knots": ("sog", "speedoverground"),
    "course_deg": ("cog", "courseoverground", "course"),
    "heading_deg": ("heading", "trueheading"),
    "nav_status": ("navigationalstatus", "navigationstatus", "navstat", "status"),
    "imo": ("imonumber",),
    "vessel_name": ("shipname", "name"),
    "ship_type": ("vesseltype",),
    "length_m": ("length",),
    "draught_m": ("draught", "draft"),
}  # fmt: skip
NOAA_HEADING, DANISH_HEADING = "basedatetime", "typeofmobile"
# NOAA once stored the 12 bits of a course, in tenths of a degree, as a signed number.
NOAA_COURSE_WRAP = 409.6


def _by_word(codes: dict[int, str]) -> dict[str, int]:
    return {plain(word): code for code, words in codes.items() for word in words.split("|")}


_UNKNOWN = "undefined|unknown|unknown value|not defined|not available|default"
STATUSES = _by_word(
    {
        0: "under way using engine|under way",
        1: "at anchor|anchored",
        2: "not under command",
        3: "restricted maneuverability|restricted manoeuvrability|restricted manoeuverability",
        4: "constrained by her draught|constrained by draught|constrained by her draft",
        5: "moored",
        6: "aground",
        7: "engaged in fishing",
        8: "under way sailing",
        9: "reserved for future amendment [HSC]",
        10: "reserved for future amendment [WIG]",
        11: "power-driven vessel towing astern",
        12: "power-driven vessel pushing ahead or towing alongside",
        13: "reserved for future use",
        14: "AIS-SART|AIS-SART is active|AIS-SART (active); MOB-AIS; EPIRB-AIS",
        15: _UNKNOWN,
    }
)
SHIP_TYPES = _by_word(
    {
        0: f"reserved|{_UNKNOWN}",
        20: "WIG",
        30: "fishing",
        31: "towing",
        32: "towing long/wide",
        33: "dredging",
        34: "diving",
        35: "military",
        36: "sailing",
        37: "pleasure|pleasure craft",
        40: "HSC|high speed craft",
        50: "pilot|pilot vessel",
        51: "SAR|search and rescue",
        52: "tug",
        53: "port tender",
        54: "anti-pollution",
        55: "law enforcement",
        56: "spare 1",
        57: "spare 2",
        58: "medical",
        59: "not party to conflict",
        60: "passenger",
        70: "cargo",
        80: "tanker",
        90: "other",
    }
)
# Until 2017 NOAA gave the US Coast Guard's service of a ship. Each becomes the AIS code of the
# group in which NOAA lists it.
NOAA_SERVICES = dict.fromkeys(range(1001, 1026), 90) | {
    service: code
    for code, services in {
        30: (1001, 1002),
        31: (1023, 1025),
        35: (1021,),
        37: (1019,),
        60: (1012, 1013, 1014, 1015),
        70: (1003, 1004, 1016),
        80: (1017, 1024),
    }.items()
    for service in services
}
