"""The tables behind emissions.

Power and fuel are the Fourth IMO GHG Study's, as open implementations code it. Air pollutants
follow the US EPA's method for port inventories.
"""

from typing import NamedTuple

PHASES = ("berth", "anchor", "manoeuvring", "sea")


class Demand(NamedTuple):
    """Kilowatts in each of ``PHASES``."""

    auxiliary: tuple[int, int, int, int]
    boiler: tuple[int, int, int, int]


# By the least capacity in TEU.
CONTAINER_DEMAND = {
    0: Demand((370, 450, 790, 410), (250, 250, 240, 0)),
    1_000: Demand((820, 910, 1750, 900), (340, 340, 310, 0)),
    2_000: Demand((610, 910, 1900, 920), (460, 450, 430, 0)),
    3_000: Demand((1100, 1350, 2500, 1400), (480, 480, 430, 0)),
    5_000: Demand((1100, 1400, 2800, 1450), (590, 580, 550, 0)),
    8_000: Demand((1150, 1600, 2900, 1800), (620, 620, 540, 0)),
    12_000: Demand((1300, 1800, 3250, 2050), (630, 630, 630, 0)),
    14_500: Demand((1400, 1950, 3600, 2300), (630, 630, 630, 0)),
    20_000: Demand((1400, 1950, 3600, 2300), (700, 700, 700, 0)),
}
OTHER_DEMAND = {
    "general_cargo": Demand((720, 370, 1450, 520), (150, 150, 130, 0)),
    "bulk": Demand((150, 250, 680, 260), (130, 130, 120, 0)),
    "tanker": Demand((720, 520, 600, 510), (2700, 270, 270, 270)),
    "ferry": Demand((1100, 1100, 1100, 1100), (390, 380, 260, 0)),
    "tug": Demand((100, 80, 210, 80), (0, 0, 0, 0)),
    "fishing": Demand((200, 200, 200, 200), (0, 0, 0, 0)),
}
# Those rows are each for one class of size, and would be absurd for a water taxi or a bunker barge.
SHORTEST_M = {"general_cargo": 100, "bulk": 100, "tanker": 100, "ferry": 100}

# Rough medians of container ships, by the least length in metres.
TYPICAL_COLUMNS = ("teu_capacity", "main_engine_kw", "design_speed_knots", "design_draught_m")
TYPICAL_CONTAINER_SHIPS = {
    80: (700, 6_600, 18.5, 7.8),
    150: (1_700, 13_320, 20.8, 9.9),
    200: (3_000, 21_770, 23.5, 12.0),
    250: (5_500, 36_560, 26.0, 13.0),
    300: (8_700, 62_920, 25.9, 14.5),
    350: (15_000, 71_760, 26.0, 15.5),
}
LONGEST_SHIP_M = 460

SLOW, MEDIUM, HIGH = range(3)
MAIN_ENGINE_SPEED = {"ferry": MEDIUM, "tug": HIGH, "fishing": HIGH}
# Grams of fuel a kWh, for each speed of engine and each age. Auxiliaries are high-speed engines.
AGE_BOUNDS = (1984, 2001)
HFO_G_KWH = ((205, 185, 175), (215, 195, 185), (225, 205, 195))
MDO_G_KWH = ((190, 175, 165), (200, 185, 175), (210, 190, 185))
HFO_BOILER_G_KWH, MDO_BOILER_G_KWH = 340, 320

CO2_PER_FUEL = {"HFO": 3.114, "MDO": 3.206, "LNG": 2.750, "methanol": 1.375}
# The tables have no column for the last two, which take the mass that holds MDO's energy.
MASS_RATIO = {"HFO": 1.0, "MDO": 1.0, "LNG": 42.7 / 48.0, "methanol": 42.7 / 19.9}

TIER_BOUNDS = (2000, 2011, 2016)
SLOW_HFO_NOX_G_KWH = (18.1, 17.0, 15.3, 3.6)
SLOW_MDO_NOX_G_KWH = (17.0, 16.0, 14.4, 3.4)
FASTER_NOX_G_KWH = (13.8, 12.2, 10.5, 2.6)
BOILER_NOX_G_KWH = 2.0
SO2_PER_SULPHUR = 2 * 0.97753
PM10_G_KWH = {"HFO": 0.5761, "MDO": 0.1545}
PM10_PER_SULPHUR = 0.02247 * 7
PM25_SHARE = 0.92
