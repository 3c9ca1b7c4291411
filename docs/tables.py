"""Writes tables.md from the descriptions of dbt's marts: python docs/tables.py"""

import re
from pathlib import Path

import jinja2
import yaml

PAGE = Path(__file__).with_name("tables.md")
MODELS = Path(__file__).parents[1] / "dbt" / "models"
HEAD = """\
# Table reference

Every table of the [warehouse](warehouse.md). `python docs/tables.py` writes this page from the
descriptions in `dbt/models/marts`, which are also each table's and column's comment in DuckDB.
"""


def _texts(pattern: str) -> dict[Path, str]:
    return {path: path.read_text(encoding="utf-8") for path in sorted(MODELS.glob(pattern))}


def reference() -> str:
    blocks = re.compile(r"{% docs (\w+) %}(.*?){% enddocs %}", re.DOTALL)
    shared = dict(blocks.findall("".join(_texts("**/*.md").values())))

    def described(entry: dict) -> str:
        text = jinja2.Template(entry["description"]).render(doc=shared.__getitem__)
        return " ".join(text.split()).replace("|", r"\|").replace("<", r"\<")

    index, sections = ["| Subject | Tables |", "|---|---|"], []
    for path, text in _texts("marts/*.yml").items():
        marts = yaml.safe_load(text)["models"]
        links = ", ".join(f"[`{mart['name']}`](#{mart['name']})" for mart in marts)
        index.append(f"| {path.stem.removeprefix('_')} | {links} |")
        for mart in marts:
            sections += ["", f"## {mart['name']}", "", described(mart), ""]
            sections += ["| Column | Meaning |", "|---|---|"]
            sections += [f"| `{own['name']}` | {described(own)} |" for own in mart["columns"]]
    return "\n".join([HEAD, *index, *sections, ""])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
