"""What the simulated port imports, for whom, and how carelessly the shipping papers say so.

The companies are invented. Each product and trade has a hidden pace, the logarithm of how much
longer than usual its boxes stay. Their spread follows the dwell paper, where classes of cargo
average 36 to 134 hours and classes of owner 54 to 90.
"""

import io

import numpy as np
import pandas as pd

OWNERS = 1_500

_GOODS = """\
hs_code;trade;kind;tonnes;origins;wordings
020230;meat;reefer;25;BR AU AR;FROZEN BONELESS BEEF|FRZ BEEF CUTS B/L|BEEF TRIMMINGS, FROZEN
020329;meat;reefer;25;ES BR US;FROZEN PORK BELLY|FRZN PORK MEAT|PORK SHOULDER FROZEN
020714;meat;reefer;26;BR US TH;FROZEN CHICKEN WINGS|CHICKEN PAWS FROZEN|FRZ POULTRY CUTS
030354;fish;reefer;24;NO JP;FROZEN MACKEREL|MACKEREL W/R FROZEN|FROZEN FISH (SCOMBER SCOMBRUS)
030617;fish;reefer;21;EC IN VN;FROZEN SHRIMP|VANNAMEI SHRIMPS HOSO|FRZ PRAWNS
040690;dairy;reefer;22;NZ NL;CHEDDAR CHEESE|CHEESE BLOCKS|GOUDA CHEESE 48+
080390;fruit;reefer;20;PH EC;FRESH BANANAS|CAVENDISH BANANA|GREEN BANANAS
080929;fruit;reefer;19;CL;FRESH CHERRIES|SWEET CHERRY 5KG
040221;dairy;dry;24;NZ AU;WHOLE MILK POWDER|FULL CREAM MILK PWD|WMP 25KG
090111;food;heavy;19;BR VN CO;GREEN COFFEE BEANS|COFFEE NOT ROASTED|ARABICA COFFEE
100630;food;heavy;25;TH VN PK;WHITE RICE 5% BROKEN|MILLED RICE|JASMINE RICE
120190;food;heavy;24;US CA;SOYBEANS|SOYA BEANS NON-GMO|YELLOW SOYBEAN
151190;food;tank;22;MY ID;RBD PALM OLEIN|REFINED PALM OIL
190531;food;dry;11;DK MY ID;SWEET BISCUITS|BUTTER COOKIES|ASSORTED BISCUITS
200919;drinks;heavy;22;BR ES;ORANGE JUICE CONCENTRATE|ORANGE JUICE CONC.|CONC ORANGE JUICE
220300;drinks;dry;22;DE BE MX;BEER IN CANS|LAGER BEER|MALT BEER 24X500ML
220421;drinks;dry;17;FR CL AU;RED WINE|BOTTLED WINE 750ML|STILL WINES OF GRAPES
230120;food;dry;25;PE CL;FISHMEAL|STEAM DRIED FISH MEAL
251611;stone;heavy;27;IN BR;ROUGH GRANITE BLOCKS|GRANITE BLOCK
260300;metal;heavy;26;PE CL;COPPER CONCENTRATE|COPPER ORE CONC.
271019;chemicals;heavy;17;SG KR;LUBRICATING OIL|BASE OIL SN500|LUBE OIL IN DRUMS
283691;chemicals;heavy;20;CL AR;LITHIUM CARBONATE|LITHIUM CARBONATE BATTERY GRADE
290531;chemicals;tank;23;SA KR;MONO ETHYLENE GLYCOL|ETHYLENE GLYCOL (MEG)
300490;medicine;dry;8;DE CH IN;MEDICAMENTS|PHARMACEUTICAL TABLETS|MEDICINES FOR RETAIL SALE
320611;chemicals;heavy;20;US AU;TITANIUM DIOXIDE PIGMENT|TIO2 RUTILE PIGMENT
330499;retail;dry;10;FR KR JP;SKIN CARE CREAM|COSMETICS|BEAUTY PREPARATIONS
340250;retail;dry;18;JP KR;LAUNDRY DETERGENT|WASHING LIQUID
390120;plastics;dry;25;SA US AE;HIGH DENSITY POLYETHYLENE|HDPE RESIN|POLYETHYLENE HD GRANULES
390210;plastics;dry;25;SA KR SG;POLYPROPYLENE|PP HOMOPOLYMER|POLYPROPYLENE RESIN
390740;plastics;heavy;18;TH KR;POLYCARBONATE RESIN|POLYCARBONATE PELLETS
392690;plastics;dry;9;JP VN;PLASTIC ARTICLES|PLASTIC FITTINGS|MOULDED PLASTIC PARTS
400122;rubber;heavy;20;TH ID MY;NATURAL RUBBER TSR20|NATURAL RUBBER STR 20
401110;vehicles;dry;12;TH JP;NEW CAR TYRES|PASSENGER CAR TIRES|RADIAL TYRES
410411;textiles;heavy;22;BR US;WET BLUE COW HIDES|WET BLUE BOVINE LEATHER
440321;wood;dry;26;NZ DE;PINE LOGS|RADIATA PINE LOG
440711;wood;dry;25;FI CA SE;SAWN PINE TIMBER|PINE LUMBER KD|SAWNWOOD PINE 2'' X 4''
470329;paper;dry;25;BR ID CL;BLEACHED HARDWOOD KRAFT PULP|EUCALYPTUS WOOD PULP
480411;paper;dry;24;US SE;KRAFTLINER|UNBLEACHED KRAFT LINER BOARD|KRAFT PAPER ROLLS
520100;textiles;dry;22;US BR AU;RAW COTTON|COTTON NOT CARDED OR COMBED
520512;textiles;dry;20;VN IN PK;COTTON YARN|100% COTTON CARDED YARN
610910;clothes;dry;10;BD VN;COTTON T-SHIRTS|MEN'S KNITTED T SHIRT|LADIES' TEE SHIRTS
640399;clothes;dry;8;VN ID IT;LEATHER FOOTWEAR|MEN'S LEATHER SHOES
690721;stone;heavy;26;IT ES;PORCELAIN TILES|CERAMIC FLOOR TILE
720918;metal;heavy;24;JP KR;COLD ROLLED STEEL COIL|CR STEEL SHEET IN COILS
731815;machines;heavy;19;JP DE;STEEL BOLTS AND SCREWS|HEX BOLTS|FASTENERS: SCREWS + BOLTS
740311;metal;heavy;25;CL CD;COPPER CATHODES|REFINED COPPER CATHODE GRADE A
760200;metal;dry;21;US MY GB;ALUMINIUM SCRAP|ALUMINUM SCRAP TENSE
840991;vehicles;dry;15;JP DE;ENGINE PARTS|PARTS FOR PETROL ENGINES
841370;machines;dry;12;DE DK;CENTRIFUGAL PUMPS|WATER PUMP SETS
842952;machines;open;22;JP KR;HYDRAULIC EXCAVATOR|CRAWLER EXCAVATOR
845710;machines;open;14;DE JP;CNC MACHINING CENTRE|VERTICAL MACHINING CENTER
848210;machines;heavy;17;JP DE;BALL BEARINGS|DEEP GROOVE BALL BEARING
850440;electronics;dry;12;TH DE;STATIC CONVERTERS|POWER SUPPLY UNITS|INVERTERS
850760;electronics;dry;17;KR JP;LITHIUM ION BATTERIES|LI-ION BATTERY CELLS UN3480
852852;electronics;dry;9;VN KR;LCD MONITORS|COMPUTER MONITOR 27 INCH
853400;electronics;dry;10;JP TH;PRINTED CIRCUIT BOARDS|BARE PRINTED CIRCUITS
870829;vehicles;dry;11;DE JP US;AUTO BODY PARTS|CAR DOOR PANELS|AUTOMOTIVE PARTS CKD
870840;vehicles;dry;18;JP DE;GEAR BOXES|AUTOMATIC TRANSMISSIONS FOR CARS
901890;medicine;dry;7;US DE;MEDICAL INSTRUMENTS|SURGICAL APPLIANCES
940360;furniture;dry;11;VN IT PL;WOODEN FURNITURE|DINING TABLES, OAK|K/D WOOD CABINETS
950300;retail;dry;8;VN DK;TOYS|PLASTIC TOY BRICKS|CHILDREN'S TOYS
"""
_TRADES = {
    "meat": "MEAT PROCESSING|MEAT PACKERS|RESTAURANTS",
    "fish": "SEAFOOD|FISH PROCESSING",
    "dairy": "DAIRY|DAIRY PRODUCTS",
    "fruit": "FRUIT WHOLESALE|FRESH PRODUCE",
    "food": "FOODS|GRAIN MILLS|FOOD INDUSTRIAL",
    "drinks": "BEVERAGES|WINES & SPIRITS",
    "stone": "STONE|BUILDING MATERIALS|CONSTRUCTION",
    "metal": "METALS|STEEL|SMELTING",
    "chemicals": "CHEMICAL|PAINTS & COATINGS|PETROCHEMICAL",
    "medicine": "PHARMACEUTICAL|MEDICAL DEVICES",
    "retail": "SUPERMARKETS|DEPARTMENT STORE|RETAIL",
    "plastics": "PLASTICS|PLASTIC PACKAGING",
    "rubber": "RUBBER|TYRE",
    "vehicles": "AUTO PARTS|MOTORS|AUTOMOTIVE",
    "textiles": "TEXTILE|SPINNING & WEAVING",
    "wood": "TIMBER|WOOD PRODUCTS",
    "paper": "PAPER|PULP & PAPER|PRINTING",
    "clothes": "GARMENTS|APPAREL",
    "machines": "MACHINERY|HEAVY EQUIPMENT",
    "electronics": "ELECTRONICS|ELECTRIC",
    "furniture": "FURNITURE|HOME FURNISHING",
}
# Many names say nothing of what the company buys.
_MUTE_TRADES = ("TRADING", "IMPORT & EXPORT", "LOGISTICS", "HOLDINGS", "INTERNATIONAL")
_TOWNS = ("", "", "NINGBO ", "SUZHOU ", "HANGZHOU ", "WUXI ", "HEFEI ", "NANTONG ")
_SYLLABLES = "AN BAO CHEN DA FENG GUO HAI JIN KANG LONG MING NUO PENG RUI SHUN TAI XIN YUAN ZE"
_LEGAL_FORMS = (" CO., LTD.", " CO LTD", " CO.,LTD", " COMPANY LIMITED", "")
_NO_OWNER = ("TO ORDER", "TO THE ORDER OF SHIPPER", "SAME AS NOTIFY PARTY", "N/A")
_NO_CARGO = ("GENERAL CARGO", "FAK", "CONSOLIDATED CARGO", "AS PER INVOICE", "SPARE PARTS", "???")
_PACKAGES = ("CTNS", "CARTONS OF", "PKGS", "PALLETS")


def draw_goods(random: np.random.Generator) -> pd.DataFrame:
    goods = pd.read_csv(io.StringIO(_GOODS), sep=";", dtype={"hs_code": str})
    # Tanks and open tops carry too few products to average out, so their type alone sets the pace.
    is_special = goods["kind"].isin(["tank", "open"])
    return goods.assign(cargo_pace=np.where(is_special, 0, random.normal(0, 0.28, len(goods))))


def draw_owners(goods: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Return the importers, the largest first, each with its three usual rows of ``goods``."""
    trade_pace = dict(zip(_TRADES, random.normal(0, 0.16, len(_TRADES)), strict=True))
    owners = []
    for rank in range(OWNERS):
        # Taken in turn, so that every seed gives a port with the same mix of cargo.
        staple = rank * 23 % len(goods)
        trade = goods["trade"].iloc[staple]
        says = _MUTE_TRADES if random.random() < 0.3 else _TRADES[trade].split("|")
        brand = "".join(random.choice(_SYLLABLES.split(), 2, replace=False))
        is_large = rank < 60
        name = f"{random.choice(_TOWNS)}{brand} {random.choice(says)}{' GROUP' * is_large}"
        owners.append(
            {
                "name": name,
                "goods": [staple, *random.choice(np.flatnonzero(goods["trade"] == trade), 2)],
                "share": 1 / (rank + 12),
                "owner_pace": trade_pace[trade] + random.normal(0, 0.25) - 0.1 * is_large,
                # A warehouse fills and empties over a few months.
                "cycle_phase": random.uniform(0, 2 * np.pi),
                "clears_early": random.beta(2.4, 3.2),
                "uses_free_time": random.beta(0.3, 3.0),
            }
        )
    return pd.DataFrame(owners)


def _pick(options: tuple[str, ...] | list[str], random: np.random.Generator) -> str:
    return options[int(random.random() * len(options))]


def _mistyped(text: str, random: np.random.Generator) -> str:
    slip = random.random()
    if slip < 0.04:
        place = int(random.random() * len(text))
        return " ".join((text[:place] + text[place + 1 :]).split())
    return text.title() if slip < 0.08 else text


def owner_text(name: str, random: np.random.Generator) -> str:
    if random.random() < 0.04:
        return _pick(_NO_OWNER, random)
    form = _LEGAL_FORMS[0] if random.random() < 0.7 else _pick(_LEGAL_FORMS, random)
    return _mistyped(name + form, random)


def cargo_text(wordings: str, hs_code: str, random: np.random.Generator) -> str:
    if random.random() < 0.055:
        return _pick(_NO_CARGO, random)
    text = _mistyped(_pick(wordings.split("|"), random), random)
    counted, boilerplate, tail = random.random(3)
    if counted < 0.2:
        text = f"{20 * random.integers(1, 60)} {_pick(_PACKAGES, random)} {text}"
    if boilerplate < 0.12:
        text = f"{_pick(('STC', 'SAID TO CONTAIN', 'S.T.C.:'), random)} {text}"
    if tail < 0.06:
        return f"{text} HS CODE: {hs_code[:4]}.{hs_code[4:]}"
    if tail < 0.14:
        return f"{text} PO NO. {random.integers(10_000, 99_999)}"
    return f"{text} FREIGHT PREPAID" if tail < 0.2 else text
