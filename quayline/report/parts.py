"""What a page is made of. All text in these parts is plain: the page escapes it, once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from quayline.report.marts import Excerpt


@dataclass(frozen=True)
class Chart:
    """A Plotly figure. It is drawn once it is seen, and a newline is its only markup."""

    kind: ClassVar = "chart"
    traces: list[dict[str, Any]]
    layout: dict[str, Any]
    height: int = 280
    least_width: int = 0


@dataclass(frozen=True)
class Table:
    """A result under its columns' names, with a CSV file of the same.

    Attributes:
        name: The file's name, without its ending.
        mart: Where the rows that were left out can be found.
        formats: For columns of fractions that want other than one decimal.
    """

    kind: ClassVar = "table"
    name: str
    mart: str
    excerpt: Excerpt
    formats: Mapping[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.excerpt.total)


@dataclass(frozen=True)
class Map:
    kind: ClassVar = "map"
    data: dict[str, Any]


@dataclass(frozen=True)
class Text:
    kind: ClassVar = "text"
    text: str


Block = Chart | Table | Map | Text


@dataclass(frozen=True)
class Card:
    """One question's answer. With several views, the reader picks one by its name."""

    title: str
    note: str
    views: Mapping[str, Sequence[Block]]
    is_wide: bool = False

    def __bool__(self) -> bool:
        return any(any(blocks) for blocks in self.views.values())


def card(title: str, note: str, *blocks: Block | None, is_wide: bool = False) -> Card:
    return Card(title, note, {"": [block for block in blocks if block]}, is_wide)


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    note: str = ""
    unit: str = ""


@dataclass(frozen=True)
class Alert:
    headline: str
    detail: str = ""
    is_urgent: bool = False


@dataclass(frozen=True)
class Section:
    """A part of the page. Empty cards are left out.

    Attributes:
        fills: What each feed, or any one of several, brings. It is said of those with no data.
        alerts: What needs attention, for the top of the page.
        glance: Figures for the top of the page.
        tiles: Figures for the top of the section.
    """

    name: str
    cards: Sequence[Card]
    fills: Mapping[tuple[str, ...], str]
    alerts: Sequence[Alert] = ()
    glance: Sequence[Tile] = ()
    tiles: Sequence[Tile] = ()
    note: str = ""

    @property
    def is_empty(self) -> bool:
        return not any(self.cards)
