"""How far a generative coder agrees with itself when it is asked the same thing again."""

import pandas as pd

from models.coding.nomenclatures import LEVELS


def consistency(calls: pd.DataFrame) -> dict[str, float]:
    """Return, by level, the mean share of a text's answers that equal its commonest answer.

    Args:
        calls: ``key`` and the three levels of each answer. "No code" is an answer too, and a text
            with one answer is left out.
    """
    repeated = calls[calls.duplicated("key", keep=False)].fillna(dict.fromkeys(LEVELS, ""))
    by_text = repeated.groupby("key")
    return {
        level: float(by_text[level].value_counts(normalize=True).groupby("key").max().mean())
        for level in LEVELS
    }
