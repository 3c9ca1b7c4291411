"""Saving a fitted thing whose whole state is plain numbers and text."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

STATE_FILE = "state.json"


@dataclass(frozen=True)
class SavedAsJson:
    def save(self, folder: Path) -> None:
        (folder / STATE_FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / STATE_FILE).read_text()))
