"""What MLflow needs of a model in order to register and serve it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, Protocol

import pandas as pd

ResponseKind = Literal["double", "long", "string", "boolean"]


class Servable(Protocol):
    @property
    def loader(self) -> str:
        """The "module:name", within `models`, of what loads it from its folder."""

    @property
    def needs(self) -> Sequence[str]:
        """The packages that it imports when served."""

    @property
    def request_columns(self) -> Sequence[str]: ...

    @property
    def response_columns(self) -> Mapping[str, ResponseKind]: ...

    def answer(self, request: pd.DataFrame) -> pd.DataFrame:
        """Answer a caller's untyped rows, or raise a ``ValueError`` that says what is wrong."""

    def save(self, folder: Path) -> None:
        """Fill an empty folder, in plain formats and no pickle, for later releases to read."""
