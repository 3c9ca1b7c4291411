"""Boxes with the codes of their texts."""

import pandas as pd

from models.coding.labels import checked
from models.coding.nomenclatures import LEVELS, nomenclature
from models.coding.wording import key_of
from quayline.datasets.coding import TEXT_CODES
from quayline.lake import Lake
from quayline.site import Site

_GIVEN = {"cargo": [*LEVELS, "validity"], "owner": [*LEVELS, "size", "validity"]}


def with_codes(site: Site, rows: pd.DataFrame) -> pd.DataFrame:
    """Add the codes of ``cargo_text`` and ``owner_text``, as the asset `text_codes` left them.

    Returns:
        The rows with ``cargo_level_1`` to ``_3``, ``cargo_validity``, ``owner_level_1`` to ``_3``,
        ``owner_size`` and ``owner_validity``, null where unknown. A box's own ``hs_code``, if the
        rows have one and it is in the nomenclature, comes before the code of its text.
    """
    added: dict[str, object] = {}
    for kind, columns in _GIVEN.items():
        banked = Lake(site).read(TEXT_CODES, [kind], ["key", *columns])
        texts = rows[f"{kind}_text"].astype("str")
        keys = texts.map({text: key_of(text) for text in texts.dropna().unique().tolist()})
        codes = banked.drop_duplicates("key").set_index("key").reindex(keys)
        codes = codes.reset_index(drop=True).astype("str")
        if kind == "cargo" and "hs_code" in rows and rows["hs_code"].notna().any():
            codes = _as_declared(codes, rows["hs_code"].astype("str").reset_index(drop=True))
        added |= {f"{kind}_{name}": codes[name].array for name in columns}
    return rows.assign(**added)


def _as_declared(codes: pd.DataFrame, written: pd.Series) -> pd.DataFrame:
    scheme = nomenclature("hs")
    code = checked(written, scheme)
    declared = scheme.table().reindex(code).reset_index(drop=True)[LEVELS]
    is_whole = declared["level_3"].notna()
    declared["validity"] = is_whole.map({True: "valid", False: "insufficient"})
    # A declared heading that agrees with the text leaves the text's subheading standing.
    agrees = (codes["level_1"] == code) | (codes["level_2"] == code)
    return codes.mask(code.notna() & ~agrees, declared, axis=0)
