"""From a file's headings to a feed's columns, by name, by `columns` or by `select`."""

import re

from quayline.errors import QuaylineError, suggest
from quayline.feeds.cells import Cells, plain
from quayline.feeds.declaration import Feed
from quayline.settings import Layout

_WORD = r'"([^"]+)"|(\w+)'


def wanted_headings(feed: Feed, layout: Layout) -> set[str]:
    """Return the plain forms of the headings that a file of this layout is likely to have."""
    words = [quoted or bare for quoted, bare in re.findall(_WORD, layout.select or "")]
    return {plain(name) for name in (*feed.column_names, *layout.columns.values(), *words)} - {""}


def match_headings(cells: Cells, feed: Feed, layout: Layout) -> dict[str, int]:
    """Return, for each of the feed's columns that the table has, its position."""
    plains = [plain(heading) for heading in cells.headings]

    def positions(heading: str) -> list[int]:
        exact = [i for i, own in enumerate(cells.headings) if own == heading.strip()]
        return exact or [i for i, own in enumerate(plains) if own and own == plain(heading)]

    mapped = {name: positions(heading) for name, heading in layout.columns.items()}
    taken = {position for found in mapped.values() for position in found}
    matches = {}
    for name in feed.column_names:
        found = mapped.get(name) or [i for i in positions(name) if i not in taken]
        if any(not cells.columns[i].equals(cells.columns[found[0]]) for i in found[1:]):
            raise QuaylineError(
                f"two columns are headed {cells.headings[found[0]]!r}. Rename or remove one."
            )
        if found:
            matches[name] = found[0]
        elif name in layout.columns:
            heading = layout.columns[name]
            raise QuaylineError(
                f"`columns` takes {name} from {heading!r}, but it has no such heading. "
                f"{suggest(heading, filter(None, cells.headings))}"
            )
    for group in feed.required:
        if not matches.keys() & set(group):
            seen = ", ".join(repr(heading[:40]) for heading in cells.headings[:40] if heading)
            fix = (
                f"Have `select` return it, as in `... as {group[-1]}`."
                if layout.select
                else f"Under [[feeds.{feed.name}]] in quayline.toml, set "
                f'columns = {{ {group[-1]} = "its heading" }}.'
            )
            if "\0" in "".join(cells.headings):
                fix = 'They hold zero bytes: set `encoding`, such as "utf-16-le".'
            raise QuaylineError(
                f"it has no column {' or '.join(group)}. Its headings are {seen}. {fix}"
            )
    return matches
