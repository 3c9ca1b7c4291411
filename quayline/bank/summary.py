"""The coding of texts in a few lines."""

from quayline.site import Site
from quayline.sql import query


def describe_run(run: dict) -> str:
    """Say what one row of `fct_coding_runs` says."""
    parts = [f"{run['new_texts']:,} new {run['kind']} texts"]
    if run["bank_hit_rate"] is not None:
        parts.append(f"bank hit rate {run['bank_hit_rate']:.0%}")
    if run["requests"]:
        tokens = run["input_tokens"] + run["output_tokens"]
        parts.append(f"{run['coded_by_gemini']:,} coded by Gemini")
        parts.append(f"{tokens:,} tokens for {run['cost_usd']:.2f} USD")
    if "consistency_level_1" in run:
        shares = " / ".join(f"{run[f'consistency_level_{n}']:.0%}" for n in (1, 2, 3))
        parts.append(f"consistency by level {shares}")
    return ", ".join(parts) + "."


def summarize_codes(site: Site) -> list[str]:
    lines = []
    for kind in ("cargo", "owner"):
        sql = f"select validity, count(*) as n from dim_{kind}_codes group by 1 order by 2 desc"
        if counts := query(site, sql).to_pylist():
            listed = ", ".join(f"{row['n']:,} {row['validity']}" for row in counts)
            lines.append(f"{kind.title()} texts: {listed}.")
    return lines
