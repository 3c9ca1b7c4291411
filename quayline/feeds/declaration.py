"""What a feed declares. The reader's schema, the key and the expectations all follow from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Column:
    """One of a feed's columns.

    Attributes:
        least: A row with a value below this is rejected.
        usual: A check warns if many values lie outside this range.
        unit: A pattern for the unit that people may type after a value.
        label: Likewise for a word before it.
        is_numeral: An id of digits, which a spreadsheet may have grouped in thousands.
        yes_words: A flag's own words for true, in lower case.
        no_words: Likewise for false.
    """

    name: str
    kind: Literal["text", "time", "count", "number", "flag"] = "text"
    least: float | None = None
    usual: tuple[float, float] | None = None
    unit: str = ""
    label: str = ""
    is_numeral: bool = False
    yes_words: tuple[str, ...] = ()
    no_words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Interval:
    """The hours between two of a row's times, with the same two rules as a column."""

    name: str
    start: str
    end: str
    usual: tuple[float, float]
    may_be_negative: bool = False


@dataclass(frozen=True)
class Feed:
    """A kind of table that a port delivers.

    Attributes:
        required: Groups of columns. A row needs a value in at least one column of each group.
        key: Gives each typed row the text by which later rows replace it. Without one,
            rows have no ``_key`` and the domain drops repeats itself.
        steady_time: A time that moves little between one key's rows, unless the key is reused.
        reader: "module:function" of a ``Reader``, for files that are more than plain tables.
        joint_reader: Likewise of a ``JointReader``, for a feed that comes as many small files.
        redactor: Likewise of a ``Redactor``, if the store may not keep a file as it came.
        revision: Raise it when that reader would read some file differently.
        section: The section of the settings whose change means reading the files again.
        timezone: Of times with no offset, where that is not the site's.
    """

    name: str
    description: str
    columns: tuple[Column, ...]
    required: tuple[tuple[str, ...], ...]
    key: Callable[[pd.DataFrame], pd.Series] | None
    steady_time: str | None = None
    intervals: tuple[Interval, ...] = ()
    reader: str | None = None
    joint_reader: str | None = None
    redactor: str | None = None
    revision: int = 0
    section: str | None = None
    timezone: str | None = None

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]


UPDATED_AT = Column("updated_at", "time")
