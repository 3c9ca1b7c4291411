"""A table of quayline.toml, which refuses keys that it does not know."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, model_validator

from quayline.errors import suggest


def check_names(kind: str, given: Iterable[str], known: Iterable[str]) -> None:
    for name in given:
        if name not in known:
            raise ValueError(f"unknown {kind} {name!r}. {suggest(name, known)}")


class Section(BaseModel, frozen=True):
    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            check_names("setting", given, cls.model_fields)
        return given
